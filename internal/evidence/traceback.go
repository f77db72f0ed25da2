package evidence

import (
	"fmt"
	"slices"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// Traceback is a failure, as the gate judges it.
type Traceback struct {
	// Type is the category of a condition, or the class of an exception.
	Type    string `json:"type"`
	Message string `json:"message"`
	// Frames has the one that failed first.
	Frames []lisp.Frame `json:"frames"`
	// Quoted is empty, or holds for each frame the source line that pasted text showed, if any.
	Quoted []string `json:"quoted,omitempty"`
	// Cause is the failure that led to this one.
	Cause *Traceback `json:"cause,omitempty"`
	// FrameLimit, in a signature, is the most frames that the target lets a traceback show.
	FrameLimit *int `json:"frame_limit,omitempty"`
}

// MatchFrames refuses as SignatureMismatch frames that differ from the true
// ones. It says where they part, and keeps the true frame to itself.
func MatchFrames(truth, claimed []lisp.Frame) error {
	if slices.Equal(truth, claimed) {
		return nil
	}
	at := 0
	for at < min(len(truth), len(claimed)) && truth[at] == claimed[at] {
		at++
	}
	if at == len(claimed) {
		return Refuse(SignatureMismatch, "the target's traceback has more frames than these %d; %s", at, RunItAgain)
	}
	refusal := Refuse(SignatureMismatch, "the target's traceback does not have %s; %s", describeFrame(at, claimed[at]), RunItAgain)
	refusal.blame = &blame{frames: claimed, index: at}
	return refusal
}

// RunItAgain is the advice for evidence of another run.
const RunItAgain = "run the target unchanged, with the gate's arguments, and send all of what it gives"

func describeFrame(index int, f lisp.Frame) string {
	return fmt.Sprintf("frame %d (%s at %s)", index+1, text.Cut(f.Function, 80), text.Cut(f.Place(), 200))
}

// Impossible refuses as Inconsistent the frame at an index of a traceback, counted from the one that failed.
func Impossible(index int, f lisp.Frame, format string, args ...any) *Refusal {
	refusal := Refuse(Inconsistent, "%s is impossible: %s; run the target, and send its traceback unedited",
		describeFrame(index, f), fmt.Sprintf(format, args...))
	refusal.blame = &blame{index: index, frame: f}
	return refusal
}

// Chain returns a failure and then those that led to it.
func Chain(failure *Traceback) []*Traceback {
	var all []*Traceback
	for ; failure != nil; failure = failure.Cause {
		all = append(all, failure)
	}
	return all
}

// Link is the inverse of Chain.
func Link(all []*Traceback) (failure *Traceback) {
	for i := len(all) - 1; i >= 0; i-- {
		all[i].Cause, failure = failure, all[i]
	}
	return failure
}
