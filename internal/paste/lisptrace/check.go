// Package lisptrace parses pasted tracebacks, and checks them against sources without running anything.
package lisptrace

import (
	"errors"
	"slices"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/source"
	"github.com/lispy/lispy/lisp"
)

// IsPython reports whether a traceback is of a Python program.
func IsPython(t *evidence.Traceback) bool {
	return t.Quoted != nil || slices.ContainsFunc(t.Frames, func(f lisp.Frame) bool { return files.KindOf(f.File) == files.Python })
}

// Check refuses as inconsistent frames that the sources rule out. It reads the
// files that the frames name, those in also, and what these load.
func Check(m *eval.Machine, l source.Loader, frames []lisp.Frame, also []string) error {
	if len(frames) == 0 {
		return evidence.Refuse(evidence.Inconsistent, "a traceback has at least one frame; send it whole")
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
		file, err := l.Open(name)
		if err != nil {
			continue // its frames will be refused
		}
		// A file that does not parse makes one frame, where the reader stopped.
		if bad, ok := errors.AsType[*lisp.Error](l.Parse(file)); ok && frames[0].Place() == bad.At.String() {
			return nil
		}
		sources = append(sources, file)
	}
	program, err := l.Outline(sources...)
	if err != nil {
		return err
	}
	program.Open = program.Open && also == nil
	if i, reason := m.Impossible(program, frames); i >= 0 {
		return evidence.Impossible(i, frames[i], "%s", reason)
	}
	return nil
}
