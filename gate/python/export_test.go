package python

import (
	"context"
	"io"

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/gate"
)

// These are for the tests in package python_test.
var (
	Localize    = localize
	ModuleEntry = moduleEntry
)

// Evaluate runs the target unaltered, and copies its standard output to output.
// sys.exit with a status other than 0 counts as an uncaught SystemExit.
func (r Runtime) Evaluate(ctx context.Context, target *gate.Target, output io.Writer) (*builtins.PythonResult, error) {
	e, err := r.execute(ctx, target, runJob{ListReads: true}, output)
	if err != nil {
		return nil, err
	}
	return &e.PythonResult, nil
}
