package python

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// Following calls takes a parse of every file, which costs about a second for this much source.
const largestFollowed = 1 << 20

// Check implements gate.Language. It parses the target's files with Python, and runs none.
func (r Runtime) Check(ctx context.Context, target *gate.Target, claimed *gate.Traceback) error {
	s := newSources(target)
	where := s.locate(claimed)
	local := where.localize(claimed)
	names := s.filesOf(local)
	if all, size := s.all(); size <= largestFollowed {
		names = all
	}
	if err := r.outline(ctx, s, names); err != nil {
		return err
	}
	for i, t := range evidence.Chain(local) {
		if err := s.checkException(t, where); err != nil {
			return aboutException(i, t, err)
		}
	}
	if !slices.ContainsFunc(local.Frames, func(f lisp.Frame) bool { return s.holds(f.File) }) {
		return gate.Refuse(gate.Inconsistent, "no frame of the %s is in a file of the target; run the target, and send its traceback unedited",
			text.Cut(local.Type, 80))
	}
	return nil
}

func (s *sources) checkException(t *gate.Traceback, where location) error {
	for i, f := range t.Frames {
		if !s.holds(f.File) {
			if name, inside := where.missing[f.File]; inside {
				return evidence.Impossible(i, f, "the target has no file %s", text.Cut(name, 200))
			}
			continue
		}
		if !isRepeat(t, i) {
			if err := s.checkPlace(t, i); err != nil {
				return err
			}
		}
		if i > 0 {
			if err := s.checkCall(t, i); err != nil {
				return err
			}
		}
	}
	return nil
}

// isRepeat spares a long quotation from being read once for each repeat of its frame.
func isRepeat(t *gate.Traceback, index int) bool {
	return index > 0 && index < len(t.Quoted) && t.Frames[index] == t.Frames[index-1] && t.Quoted[index] == t.Quoted[index-1]
}

// checkPlace checks the line, quotation and function of the frame at an index.
func (s *sources) checkPlace(t *gate.Traceback, index int) error {
	f := t.Frames[index]
	source, count := s.line(f.File, f.Line)
	_, parses := s.Statements[f.File]
	at, found := s.statementAt(f)
	switch {
	case !parses && f.Line <= count+1:
		return nil // Python places and quotes a syntax error loosely
	case source == "":
		return evidence.Impossible(index, f, "%s has %s", f.File, text.Count(count, "line"))
	case index < len(t.Quoted) && t.Quoted[index] != "" && !sameSource(source, t.Quoted[index]):
		return evidence.Impossible(index, f, "that line does not read %q", text.Cut(t.Quoted[index], 200))
	case !found:
		return evidence.Impossible(index, f, "that line holds no statement")
	case !slices.Contains(at.Scopes, f.Function) && !isAnnotation(f.Function):
		return evidence.Impossible(index, f, "that line is in %s, not in %s", at.Scopes[0], text.Cut(f.Function, 80))
	}
	return nil
}

// checkCall checks that the frame at an index can have called the one before.
// Python can call almost anything from anywhere, so it refuses only what is certain.
func (s *sources) checkCall(t *gate.Traceback, index int) error {
	caller, callee := t.Frames[index], t.Frames[index-1]
	at, found := s.statementAt(caller)
	if !found || at.Relays || leavesWith(callee) || slices.Contains(at.Calls, callee.Function) {
		return nil
	}
	// A signature lacks the library frames that may have made the call.
	pasted := len(t.Quoted) > 0
	switch name := text.Cut(callee.Function, 80); {
	case at.Closed && len(at.Calls) == 0:
		return evidence.Impossible(index, caller, "that line calls nothing, so it cannot lead to %s", name)
	case at.Closed:
		return evidence.Impossible(index, caller, "that line calls %s, not %s, so a frame is missing or out of order", strings.Join(at.Calls, " and "), name)
	case pasted && s.holds(callee.File) && slices.Contains(s.CalledByName, callee.Function):
		return evidence.Impossible(index, caller, "that line does not call %s, so a frame is missing or out of order", name)
	}
	return nil
}

// CheckFolder refuses a traceback that the sources in a folder rule out. It also returns it, with paths relative to the folder.
func (r Runtime) CheckFolder(ctx context.Context, root fs.FS, t *gate.Traceback) (*gate.Traceback, error) {
	target, err := gate.Copy(r, root, gate.Invocation{Entry: "."})
	if err != nil {
		return t, err
	}
	return localize(target, t), r.Check(ctx, target, t)
}
