package builtins

import (
	"context"
	"io/fs"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/lisp"
)

// Python evaluates and checks .py sources.
type Python interface {
	// Evaluate raises if Python cannot run: a judge must not take that for the source's failure.
	Evaluate(m *eval.Machine, root fs.FS, entry string, args []string) *PythonResult
	// CheckFolder refuses a traceback that the sources rule out.
	CheckFolder(ctx context.Context, root fs.FS, t *evidence.Traceback) (*evidence.Traceback, error)
}

// A PythonResult is how a run ended. Its tracebacks are nil if it was clean.
type PythonResult struct {
	// Exception is the uncaught exception, with the frames in the target's own files.
	Exception *evidence.Traceback
	// Signature is as much of it as is the same for everyone.
	Signature *evidence.Traceback
	// Unparsed means that the exception is a syntax error in a file of the target.
	Unparsed bool
	// Reads has the files that a failed run read.
	Reads *files.Reads
	// File returns a file of the target.
	File func(name string) ([]byte, bool)
}

// A process is priced so that the default budget starts a few dozen at most.
const pythonSteps = 2_000_000

func pythonOf(m machine) Python {
	python := worldOf(m).grants.Python
	if python == nil {
		failUngranted(m, lisp.GrantPython)
	}
	m.AbortIfSpeculating()
	m.Spend(pythonSteps, 0)
	return python
}

// evaluatePython returns the condition for an uncaught exception, or nil.
func evaluatePython(m machine, source *lisp.Source) *eval.Condition {
	grants := worldOf(m).grants
	result := pythonOf(m).Evaluate(m, grants.Sources, source.Name, grants.Args)
	if result.Exception == nil {
		return nil
	}
	var condition func(t *evidence.Traceback, isEvidence bool) *eval.Condition
	condition = func(t *evidence.Traceback, isEvidence bool) *eval.Condition {
		f := eval.Failure{
			Category: lisp.Evaluation, Message: t.Type, Unread: !isEvidence,
			Data:    record(m, "type", newString(m, t.Type), "message", newString(m, t.Message)),
			Foreign: result.Signature, Origin: source, Reads: result.Reads, Frames: t.Frames,
			Sources: func(file string) string {
				data, _ := result.File(file)
				m.Spend(len(data)/bytesPerStep, len(data))
				return string(data)
			},
		}
		if t.Message != "" {
			f.Message += ": " + t.Message
		}
		if result.Unparsed {
			f.Category = lisp.Syntax
		}
		if t.Cause != nil {
			f.Cause = condition(t.Cause, false)
		}
		return m.NewCondition(f)
	}
	return condition(result.Exception, true)
}
