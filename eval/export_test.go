package eval

import (
	"slices"

	"github.com/lispy/lispy/lisp"
)

// HasKernel is a builtin that reports whether some code of the run is running as a kernel.
var HasKernel = HostProcedure{Name: "has-kernel?", Run: func(m *Machine, _ []value) value {
	return lisp.Bool(m.kernels != nil && slices.ContainsFunc(slices.Concat(m.kernels.regions[:]...), func(r *region) bool {
		return r.kernel != nil && r.kernel != uncompiled && r.credit > 0
	}))
}}.Value()
