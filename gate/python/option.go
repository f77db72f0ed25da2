package python

import (
	"bytes"
	"errors"
	"io/fs"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/lisp"
)

// Option lets an interpreter's programs evaluate .py sources with a runtime.
// Unless that has Sandbox set, they can do what the host can.
func Option(r Runtime) lispy.Option {
	return func(in *lispy.Interpreter) { host.PrivateOf(in).Python = granted{r} }
}

// granted implements builtins.Python.
type granted struct{ Runtime }

func (g granted) Evaluate(m *eval.Machine, root fs.FS, entry string, args []string) *builtins.PythonResult {
	limits := lispy.Limits{OutputBytes: max(m.OutputRoom(), 1), Memory: m.Limits().Memory}
	invocation := gate.Invocation{Entry: entry, Args: args, Limits: limits}
	if deadline, has := m.Context().Deadline(); has {
		invocation.Timeout = time.Until(deadline) + time.Second // the run's own limit, in place of Python's default
	}
	target, err := gate.Copy(g.Runtime, root, invocation)
	if err != nil {
		raise(m, err)
	}
	var printed bytes.Buffer
	result, err := g.execute(m.Context(), target, runJob{ListReads: true}, &printed)
	m.Print(printed.Bytes(), true)
	if err != nil {
		raise(m, err)
	}
	result.File = target.File
	return &result.PythonResult
}

func raise(m *eval.Machine, err error) {
	m.Poll()
	switch {
	case errors.Is(err, ErrLimit):
		m.Fail(lisp.ResourceLimit, "%w", err)
	case errors.Is(err, ErrNoPython), errors.Is(err, gate.ErrNoSandbox):
		m.Fail(lisp.Capability, "%w", err)
	}
	m.Raise(m.NewCondition(eval.Failure{Category: lisp.Evaluation, Message: err.Error(), Err: err, Unread: true}))
}
