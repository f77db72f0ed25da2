// Package python makes a Python program a gate's target. It runs the program
// under real CPython, turns pasted tracebacks into data, and judges them against
// the source. docs/python.md gives the formats.
//
// Without a sandbox, the program can do whatever its user can.
package python

import (
	"errors"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/paste/pytrace"
)

// Runtime is the gate's Language for Python. It is safe for concurrent use.
type Runtime struct {
	// Interpreter is the name or path of CPython 3.8 or later. If it is empty,
	// the one that a gate remembers is used, or else python3, python or py on PATH.
	Interpreter string
	// Sandbox confines every run with bubblewrap, on Linux. A target's Invocation can ask for that too.
	Sandbox bool
}

var (
	// ErrNoPython is wrapped by the error for an interpreter that is missing or too old.
	ErrNoPython = errors.New("no usable Python")
	// ErrLimit is wrapped by the error for a run that took too long, printed too much, or outgrew its sandbox.
	ErrLimit = errors.New("limit reached")
)

// Name implements gate.Language.
func (Runtime) Name() string { return "python" }

// External implements gate.Language.
func (r Runtime) External() gate.External { return external{r} }

type external struct{ Runtime }

// Parse implements gate.Language.
func (Runtime) Parse(text string) (*gate.Traceback, error) { return pytrace.Parse(text) }
