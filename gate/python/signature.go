package python

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// signature keeps of a chain what is the same on every version and machine.
func (s *sources) signature(raised []exception, anonymous func(string) string) *gate.Traceback {
	var all []*gate.Traceback
	var borrowed []string // the messages that Python or a library worded
	for i, e := range slices.Backward(raised) {
		t := &gate.Traceback{Type: modernType(e.Type), Frames: s.signatureFrames(e.Type, e.Frames)}
		if message := anonymous(e.Message); e.Deliberate && s.holdsInnermost(e) {
			t.Message = maskMessage(message, borrowed)
		} else {
			borrowed = append(borrowed, message)
		}
		if i == 0 || len(t.Frames) > 0 {
			all = append(all, t)
		}
	}
	slices.Reverse(all)
	return evidence.Link(all)
}

// signatureFrames keeps the target's own frames, each at the first line of its statement.
func (s *sources) signatureFrames(kind string, frames []lisp.Frame) []lisp.Frame {
	var kept []lisp.Frame
	seen := map[lisp.Frame]bool{}
	for i, f := range slices.Backward(frames) {
		if !s.holds(f.File) || isInlined(f.Function) {
			continue
		}
		if at, found := s.statementAt(f); found {
			f.Line = at.Line
			if i > 0 && leavesWith(frames[i-1]) {
				f.Line = cmp.Or(at.With, at.Line)
			}
		}
		f.Column = 0
		// Where the stack runs out differs, so a runaway recursion counts up to its first repeat.
		if kind == "RecursionError" && seen[f] {
			break
		}
		kept, seen[f] = append(kept, f), true
	}
	slices.Reverse(kept)
	return kept
}

// isInlined reports whether only some versions give this scope a frame.
func isInlined(function string) bool {
	return function == "<listcomp>" || function == "<setcomp>" || function == "<dictcomp>" || isAnnotation(function)
}

func isAnnotation(function string) bool {
	return function == "__annotate__" || strings.HasPrefix(function, "<generic parameters of ")
}

// leavesWith reports whether a frame ends a with statement. Versions before 3.10
// blame that call on whichever line of the body ran last.
func leavesWith(callee lisp.Frame) bool {
	return callee.Function == "__exit__" || callee.Function == "__aexit__"
}

// modernType gives a class of the standard library that was renamed its latest name.
func modernType(name string) string {
	switch name {
	case "re.error", "sre_constants.error":
		return "re.PatternError"
	case "socket.timeout", "asyncio.exceptions.TimeoutError", "concurrent.futures._base.TimeoutError":
		return "TimeoutError"
	}
	return name
}

// sameType allows for versions before 3.11, which print the module __main__, and leave out
// the classes and functions that a class is nested in; and for tools that print the bare name.
func sameType(truth, claimed string) bool {
	dot := strings.LastIndexByte(claimed, '.')
	if truth == modernType(strings.TrimPrefix(claimed, "__main__.")) {
		return true
	} else if dot < 0 {
		return strings.HasSuffix(truth, "."+claimed)
	}
	module, class := claimed[:dot+1], claimed[dot:]
	return strings.HasSuffix(truth, class) && (module == "__main__." || strings.HasPrefix(truth, module))
}

// Match implements gate.Language. It checks earlier exceptions as far as the paste has them.
func (r Runtime) Match(ctx context.Context, target *gate.Target, signature, claimed *gate.Traceback) error {
	s, local := newSources(target), localize(target, claimed)
	if err := r.outline(ctx, s, s.filesOf(local)); err != nil {
		return err
	}
	truth, shown := signature, *cmp.Or(signature.FrameLimit, new(mostPrinted))
	for i, c := range evidence.Chain(local) {
		frames := s.signatureFrames(c.Type, c.Frames)
		if i > 0 && len(frames) == 0 {
			continue // what a library raises and catches by itself differs between versions
		}
		if truth != nil && len(c.Frames) >= shown && isInnerPart(truth, frames) {
			frames = truth.Frames
		}
		err := matchException(truth, c, frames)
		if err == nil && signature.FrameLimit != nil {
			err = s.checkException(c, location{}) // the gate has not called Check
		}
		if err != nil {
			return aboutException(i, c, err)
		}
		truth = truth.Cause
	}
	return nil
}

// mostPrinted is how many of the innermost frames Python prints, unless sys.tracebacklimit is set.
const mostPrinted = 1000

// isInnerPart reports whether frames are what is left of a signature's when Python leaves out the outer ones.
func isInnerPart(truth *gate.Traceback, frames []lisp.Frame) bool {
	if truth.Type == "RecursionError" {
		// The signature holds one round of the recursion, and the paste may start anywhere in it.
		return !slices.ContainsFunc(frames[min(1, len(frames)):], func(f lisp.Frame) bool { return !slices.Contains(truth.Frames, f) }) &&
			(len(frames) != 1 || slices.ContainsFunc(truth.Frames, func(f lisp.Frame) bool { return f.Function == frames[0].Function }))
	}
	return len(frames) <= len(truth.Frames) && slices.Equal(frames, truth.Frames[:len(frames)])
}

func matchException(truth, claimed *gate.Traceback, frames []lisp.Frame) error {
	const advice = "run the target unchanged, with the gate's arguments, and send all of what it gives"
	if truth == nil || !sameType(truth.Type, claimed.Type) {
		return gate.Refuse(gate.SignatureMismatch, "the target does not fail with %s; %s", text.Cut(claimed.Type, 80), advice)
	}
	if err := evidence.MatchFrames(truth.Frames, frames); err != nil {
		return err
	}
	if !sameMessage(truth.Message, claimed.Message) {
		return gate.Refuse(gate.SignatureMismatch, "the target's message is not %q; %s", text.Cut(claimed.Message, 200), advice)
	}
	return nil
}

// aboutException makes a refusal say so if it is about an earlier exception of a chain.
func aboutException(index int, t *gate.Traceback, err error) error {
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok && index > 0 {
		placed := *refusal
		placed.Message = "in the earlier " + text.SafeLine(text.Cut(t.Type, 80)) + ", " + refusal.Message
		return &placed
	}
	return err
}
