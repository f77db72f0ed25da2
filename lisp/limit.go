package lisp

import "strings"

// A Limit is one of the bounds on a run.
type Limit string

// The limits. LimitTime is the context's deadline, LimitFuncCalls a Func's MaxCalls, and the others are fields of Limits.
const (
	LimitSteps         Limit = "steps"
	LimitMemory        Limit = "memory"
	LimitSessionMemory Limit = "session memory"
	LimitCallDepth     Limit = "call depth"
	LimitReaderDepth   Limit = "reader depth"
	LimitSourceBytes   Limit = "source bytes"
	LimitOutputBytes   Limit = "output bytes"
	LimitHostCalls     Limit = "host calls"
	LimitFuncCalls     Limit = "calls of one function"
	LimitTime          Limit = "time"
)

// A LimitError says which limit ended a run. Find it with errors.As.
type LimitError struct{ Limit Limit }

func (e *LimitError) Error() string { return "the limit on " + string(e.Limit) + " is exceeded" }

// Advice returns what to append to a message to tell a Go host how to raise the limit.
func (l Limit) Advice() string {
	switch l {
	case LimitTime:
		return "; raise it with the context's deadline"
	case LimitFuncCalls:
		return "; raise it with Func.MaxCalls"
	}
	field := ""
	for word := range strings.FieldsSeq(string(l)) {
		field += strings.ToUpper(word[:1]) + word[1:]
	}
	return "; raise it with Limits." + field
}

// A Grant is something that a host can let a program reach.
type Grant string

// The grants.
const (
	GrantSources Grant = "sources"
	GrantState   Grant = "state"
	GrantTrusted Grant = "trusted"
	GrantPython  Grant = "python"
	GrantGate    Grant = "gate"
)

// A GrantError says which grant a program lacked. Find it with errors.As.
type GrantError struct{ Grant Grant }

func (e *GrantError) Error() string {
	switch e.Grant {
	case GrantSources:
		return "no source files were granted"
	case GrantTrusted:
		return "files were not granted"
	case GrantPython:
		return "Python was not granted"
	default:
		return "no " + string(e.Grant) + " was granted"
	}
}

// tooDeep returns the error for data that nests past the reader's limit.
func tooDeep(message string) *Error {
	return &Error{Category: ResourceLimit, Message: message, Err: &LimitError{Limit: LimitReaderDepth}}
}
