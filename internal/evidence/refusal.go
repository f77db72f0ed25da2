// Package evidence has what the gate shares with programs that only parse and check tracebacks:
// a traceback as it is judged, and a refusal.
package evidence

import (
	"errors"
	"fmt"

	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// Code says why evidence or a key was refused. Codes never change their meaning.
type Code string

// The codes for a traceback. Package gate has the others.
const (
	Malformed         Code = "malformed"
	Inconsistent      Code = "inconsistent"
	SignatureMismatch Code = "signature-mismatch"
)

// A Refusal is the gate's no. Any other error means that the gate could not judge.
type Refusal struct {
	Code Code `json:"code"`
	// Message says what to do, on one line that is safe to show.
	Message string `json:"message"`

	cause error
	blame *blame
}

// A blame points at a frame of the evidence.
type blame struct {
	frames []lisp.Frame // nil until it is known which traceback is meant
	index  int          // -1 for none
	frame  lisp.Frame
}

// Frames returns the traceback that the refused evidence gave, if it was read, and the index of the frame at fault, or -1.
func (r *Refusal) Frames() (frames []lisp.Frame, atFault int) {
	if r.blame == nil || r.blame.frames == nil {
		return nil, -1
	}
	return r.blame.frames, r.blame.index
}

// WithFrames adds to a refusal the frames that it is about: those of the claimed failure, or of one that led to it.
func WithFrames(err error, claimed *Traceback) error {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok || claimed == nil || refusal.blame != nil && refusal.blame.frames != nil {
		return err
	}
	framed, b := *refusal, refusal.blame
	framed.blame = &blame{frames: claimed.Frames, index: -1}
	for t := claimed; b != nil && t != nil; t = t.Cause {
		// A language may have renamed the files.
		if b.index >= 0 && b.index < len(t.Frames) && t.Frames[b.index].Line == b.frame.Line && t.Frames[b.index].Function == b.frame.Function {
			framed.blame = &blame{frames: t.Frames, index: b.index}
			break
		}
	}
	return &framed
}

// Refuse returns a refusal. The message may quote evidence: it is cut, and its control characters spelt out.
// As with fmt.Errorf, the refusal wraps an operand of %w.
func Refuse(code Code, format string, args ...any) *Refusal {
	err := fmt.Errorf(format, args...)
	return &Refusal{Code: code, Message: text.SafeLine(text.Cut(err.Error(), 2000)), cause: errors.Unwrap(err)}
}

// RefuseFor returns a refusal that a setting would mend.
func RefuseFor(setting remedy.Setting, code Code, format string, args ...any) *Refusal {
	refusal := Refuse(code, format, args...)
	refusal.cause = setting
	return refusal
}

// Unwrap returns the error behind the refusal, such as a *lisp.LimitError; or nil.
func (r *Refusal) Unwrap() error { return r.cause }

func (r *Refusal) Error() string { return string(r.Code) + ": " + r.Message }
