package gate

import "github.com/lispy/lispy/internal/evidence"

// A Refusal is the gate's no. Any other error means that the gate could not judge. Its field Code says why,
// and Message what to do, on one line that is safe to show. Its method Frames points at the frame at fault.
type Refusal = evidence.Refusal

// Code says why evidence or a key was refused. Codes never change their meaning.
type Code = evidence.Code

// The codes of refusal. docs/gate.md says when each is given.
const (
	Malformed               = evidence.Malformed
	Inconsistent            = evidence.Inconsistent
	SignatureMismatch       = evidence.SignatureMismatch
	ProofRequired      Code = "proof-required"
	WrongGate          Code = "wrong-gate"
	WrongCandidate     Code = "wrong-candidate"
	WrongTarget        Code = "wrong-target"
	Expired            Code = "expired"
	WitnessMismatch    Code = "witness-mismatch"
	OutcomeNotAccepted Code = "outcome-not-accepted"
	Revoked            Code = "revoked"
	// OverLimit is a candidate's no, to a gate that asks for more than they allow.
	OverLimit Code = "over-limit"
)

// Refuse returns a refusal, for a Language. It formats as fmt.Errorf does, and makes the message safe to show.
func Refuse(code Code, format string, args ...any) *Refusal {
	return evidence.Refuse(code, format, args...)
}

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
