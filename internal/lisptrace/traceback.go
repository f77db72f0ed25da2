package lisptrace

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/python"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
)

var (
	listStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\([\s\pZ]*\([\s\pZ]*(?:[^\s()"]+|"[^"\n]*")[\s\pZ]+"[^"\n]*"[\s\pZ]+\d`)
	})
	shownFrame = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^in (.+) at (.+?):(\d{1,9})(?::(\d{1,9}))?$`) })
	shownGap   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^… \d+ more frames`) })
)

// Parse finds a LisPy traceback in pasted text: the list of frames, the JSON of
// a failed run, or a failure as the command shows it.
func Parse(meter lisp.Meter, pasted string) (*gate.Traceback, error) {
	var t *gate.Traceback
	var list string
	var err error
	meter.Await(len(pasted), 8*len(pasted), func() { t, list, err = parseText(pasted) })
	if list == "" {
		return t, err
	}
	forms, err := reader.Read(&lisp.Source{Name: "traceback", Text: list}, reader.Options{MaxDepth: 8, Unplaced: true, FirstOnly: true, Meter: meter})
	if err != nil {
		return nil, gate.Refuse(gate.Malformed, "the traceback is cut off or damaged (%v); send it whole", err)
	}
	frames, err := lisp.Frames(meter, forms[0])
	if err != nil {
		return nil, gate.Refuse(gate.Malformed, "the traceback is damaged: %v", err)
	}
	return &gate.Traceback{Frames: frames}, nil
}

// parseText returns a traceback, or else the text from where a list of frames starts.
func parseText(pasted string) (t *gate.Traceback, list string, err error) {
	var run struct {
		Error struct{ Traceback []lisp.Frame }
	}
	if json.Unmarshal([]byte(pasted), &run) == nil && len(run.Error.Traceback) > 0 {
		return &gate.Traceback{Frames: run.Error.Traceback}, "", nil
	}
	pasted = text.Unquote(text.Uncolour(pasted))
	if t, err = parseShown(pasted); t != nil || err != nil {
		return t, "", err
	}
	if at := listStart().FindStringIndex(pasted); at != nil {
		return nil, pasted[at[0]:], nil
	}
	return nil, "", gate.Refuse(gate.Malformed, "this text holds no proof and no traceback; run the target, and send what that gives")
}

func parseShown(pasted string) (*gate.Traceback, error) {
	var frames []lisp.Frame
	for line := range strings.Lines(pasted) {
		line = strings.TrimSpace(strings.ReplaceAll(line, "\u00a0", " "))
		if frames != nil && strings.HasPrefix(line, "caused by") {
			break
		}
		if frames != nil && shownGap().MatchString(line) {
			return nil, gate.Refuse(gate.Malformed, "the middle of this traceback is left out; run with --json, and send that")
		}
		if parts := shownFrame().FindStringSubmatch(line); parts != nil {
			number, _ := strconv.Atoi(parts[3])
			column, _ := strconv.Atoi(parts[4])
			frames = append(frames, lisp.Frame{Function: parts[1], File: parts[2], Line: number, Column: column})
		}
	}
	switch {
	case frames == nil:
		return nil, nil
	case frames[len(frames)-1].Function != "toplevel":
		return nil, gate.Refuse(gate.Malformed, "this traceback is cut off before its toplevel frame; send it whole")
	}
	return &gate.Traceback{Frames: frames}, nil
}

// ParseAny finds a traceback of LisPy's or of Python's.
func ParseAny(meter lisp.Meter, pasted string) (*gate.Traceback, error) {
	var t *gate.Traceback
	var err error
	meter.Await(4096+2*len(pasted), 32*len(pasted), func() { t, err = python.Parse(pasted) })
	if err == nil {
		meter.Spend(len(t.Frames), 128*len(t.Frames))
		return t, nil
	}
	if strings.Contains(pasted, "most recent call last") {
		return nil, err
	}
	return Parse(meter, pasted)
}

// IsPython reports whether a traceback is of a Python program.
func IsPython(t *gate.Traceback) bool {
	return t.Quoted != nil || slices.ContainsFunc(t.Frames, func(f lisp.Frame) bool { return files.KindOf(f.File) == files.Python })
}

// Check refuses as inconsistent frames that the sources rule out. It reads the
// files that the frames name, those in also, and what these load.
func (l Loader) Check(m *eval.Machine, frames []lisp.Frame, also []string) error {
	if len(frames) == 0 {
		return gate.Refuse(gate.Inconsistent, "a traceback has at least one frame; send it whole")
	}
	names := slices.Clone(also)
	for _, f := range frames {
		names = append(names, f.File)
	}
	m.Spend(8*len(names), 16*len(names))
	slices.Sort(names)
	var sources []*lisp.Source
	for _, name := range slices.Compact(names) {
		if clean, err := files.Clean(name); err != nil || clean != name || !l.IsSource(name) && !slices.Contains(also, name) {
			continue
		}
		m.Spend(512, 0)
		source, err := l.Open(name)
		if err != nil {
			continue // its frames will be refused
		}
		// A file that does not parse makes one frame, where the reader stopped.
		if bad, ok := errors.AsType[*lisp.Error](l.Parse(source)); ok && frames[0].Place() == bad.At.String() {
			return nil
		}
		sources = append(sources, source)
	}
	program, err := l.Outline(sources...)
	if err != nil {
		return err
	}
	program.Open = program.Open && also == nil
	if i, reason := m.Impossible(program, frames); i >= 0 {
		return gate.Impossible(i, frames[i], "%s", reason)
	}
	return nil
}

// CheckPython is Check for a Python traceback, which it returns with paths relative to the root.
func CheckPython(ctx context.Context, runtime python.Runtime, root fs.FS, t *gate.Traceback) (*gate.Traceback, error) {
	target, err := gate.Pin(runtime, gate.Checkout{Root: root}, gate.Invocation{Entry: "."})
	if err != nil {
		return t, err
	}
	return python.Localize(target, t), runtime.Check(ctx, target, t)
}
