package gate

import (
	"errors"
	"fmt"

	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// Code says why evidence or a key was refused. Codes never change their meaning.
type Code string

// The codes of refusal. docs/gate.md says when each is given.
const (
	Malformed          Code = "malformed"
	Inconsistent       Code = "inconsistent"
	SignatureMismatch  Code = "signature-mismatch"
	ProofRequired      Code = "proof-required"
	WrongGate          Code = "wrong-gate"
	WrongCandidate     Code = "wrong-candidate"
	WrongTarget        Code = "wrong-target"
	Expired            Code = "expired"
	WitnessMismatch    Code = "witness-mismatch"
	OutcomeNotAccepted Code = "outcome-not-accepted"
	Revoked            Code = "revoked"
)

// A Refusal is the gate's no. Any other error means that the gate could not judge.
type Refusal struct {
	Code Code `json:"code"`
	// Message says what to do, on one line that is safe to show.
	Message string `json:"message"`

	cause error
}

// Refuse returns a refusal. The message may quote evidence: it is cut, and its control characters spelt out.
// As with fmt.Errorf, the refusal wraps an operand of %w.
func Refuse(code Code, format string, args ...any) *Refusal {
	err := fmt.Errorf(format, args...)
	return &Refusal{Code: code, Message: text.SafeLine(text.Cut(err.Error(), 2000)), cause: errors.Unwrap(err)}
}

// refuseFor is Refuse for what a setting would mend.
func refuseFor(setting remedy.Setting, code Code, format string, args ...any) *Refusal {
	refusal := Refuse(code, format, args...)
	refusal.cause = setting
	return refusal
}

// Unwrap returns the error behind the refusal, such as a *lisp.LimitError; or nil.
func (r *Refusal) Unwrap() error { return r.cause }

// A TargetError says that the gate's own runs of its target disagree, or do not
// end. It is for the operator to mend, and no verdict on the candidate.
type TargetError struct {
	// Reason says what went wrong, on one line that is safe to show.
	Reason string
}

func (e *TargetError) Error() string {
	return "the gate's target is at fault, and not the candidate: " + e.Reason +
		"; the operator should pin it again, which looks for the cause"
}

func (r *Refusal) Error() string { return string(r.Code) + ": " + r.Message }
