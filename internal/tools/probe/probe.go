// Package probe is how the tools see inside a run. No probe changes a result, a count or a traceback.
package probe

import "github.com/lispy/lispy/lisp"

// A Set is the probes of one run. Any may be nil.
type Set struct {
	Watchers map[Span]Watcher
	Coverage Coverage
	Profile  *Profile
	// Undoes has the run undone afterwards, however it ends.
	Undoes bool
}

// A Span is where a list or a symbol stands in a file.
type Span struct {
	File       string
	Start, End int32
}

// SpanOf returns the zero Span for a form that stands nowhere, or in a library.
func SpanOf(at lisp.Position) Span {
	if at.Source == nil || at.Source.Library {
		return Span{}
	}
	return Span{File: at.Source.Name, Start: at.Start, End: at.End}
}

// A Watcher is told each time that one form is evaluated.
type Watcher interface {
	Begin()
	// End gets the value, or the failure if the watcher catches those. The form then gives nil.
	End(v lisp.Value, failure error)
	Catches() bool
}

// Coverage says of each list and symbol that has been compiled whether it has been evaluated.
type Coverage map[Span]*Mark

// A Mark is the coverage of one form.
type Mark struct {
	Line      int
	IsReached bool
}

// Mark returns the mark of a form, or nil if it has no place.
func (c Coverage) Mark(at lisp.Position) *Mark {
	span := SpanOf(at)
	if c == nil || span.File == "" {
		return nil
	}
	if c[span] == nil {
		c[span] = &Mark{Line: int(at.Line)}
	}
	return c[span]
}
