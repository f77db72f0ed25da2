package builtins

import (
	"bytes"
	"errors"
	"time"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/lisp"
)

// A process is priced so that the default budget starts a few dozen at most.
const pythonSteps = 2_000_000

func pythonOf(m machine) *python.Runtime {
	runtime := worldOf(m).grants.Python
	if runtime == nil {
		failUngranted(m, lisp.GrantPython)
	}
	m.Commit()
	m.Spend(pythonSteps, 0)
	return runtime
}

func failInPython(m machine, err error) {
	m.Poll()
	switch {
	case errors.Is(err, python.ErrLimit):
		m.Fail(lisp.ResourceLimit, "%w", err)
	case errors.Is(err, python.ErrNoPython), errors.Is(err, python.ErrNoSandbox):
		m.Fail(lisp.Capability, "%w", err)
	}
	m.Raise(m.NewCondition(eval.Failure{Category: lisp.Evaluation, Message: err.Error(), Err: err, Unread: true}))
}

// evaluatePython returns the condition for an uncaught exception, or nil. If
// Python cannot run, it raises: a judge must not take that for a failure.
func evaluatePython(m machine, source *lisp.Source) *eval.Condition {
	runtime, grants := pythonOf(m), worldOf(m).grants
	invocation := gate.Invocation{Entry: source.Name, Args: grants.Args, Limits: eval.Limits{OutputBytes: max(m.OutputRoom(), 1), Memory: m.Limits().Memory}}
	if deadline, has := m.Context().Deadline(); has {
		invocation.Timeout = time.Until(deadline) + time.Second // the run's own limit, in place of Python's default
	}
	target, err := gate.Copy(runtime, grants.Sources, invocation)
	if err != nil {
		failInPython(m, err)
	}
	var printed bytes.Buffer
	result, err := runtime.Evaluate(m.Context(), target, &printed)
	m.Print(printed.Bytes(), true)
	if err != nil {
		failInPython(m, err)
	}
	if result.Exception == nil {
		return nil
	}
	var condition func(t *gate.Traceback, evidence bool) *eval.Condition
	condition = func(t *gate.Traceback, evidence bool) *eval.Condition {
		f := eval.Failure{
			Category: lisp.Evaluation, Message: t.Type, Unread: !evidence,
			Data:    record(m, "type", newString(m, t.Type), "message", newString(m, t.Message)),
			Foreign: result.Signature, Origin: source, Reads: result.Reads, Frames: t.Frames,
			Sources: func(file string) string {
				data, _ := target.File(file)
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
