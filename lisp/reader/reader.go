// Package reader turns text into forms that remember where they stand.
package reader

import (
	"cmp"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// What participle and the forms take for each token at worst, as BenchmarkRead measures it.
const (
	stepsPerToken       = 64
	bytesPerToken       = 1792
	bytesPerFurtherAtom = 384 // of a run
)

// keptPerToken is what a form keeps for each token, at most.
const keptPerToken = 128

// Options bound the reader and choose its dialect.
type Options struct {
	// MaxDepth bounds the nesting of brackets and quote marks. Default 1,000.
	MaxDepth int
	// Core leaves out what the default profile adds to the reader.
	Core bool
	// Unplaced returns plain data, without positions.
	Unplaced bool
	// FirstOnly stops after one form, so that any text may follow it.
	FirstOnly bool
	// Line and Column, if set, are where the text stands in a longer one.
	Line, Column int
	// MaxBytes, if set, bounds the memory that the forms take.
	MaxBytes int
	// Meter, if set, is charged for the work.
	Meter lisp.Meter
}

// Read returns the forms of a source. Its error is a *lisp.Error.
func Read(source *lisp.Source, options Options) ([]lisp.Value, error) {
	if options.Meter == nil {
		options.Meter = lisp.Unmetered{}
	}
	options.MaxDepth = cmp.Or(options.MaxDepth, 1000)
	start := lisp.Position{Source: source, Line: int32(max(options.Line, 1)), Column: int32(max(options.Column, 1))}
	s := &scanner{Options: options, here: start, rest: source.Text}
	if _, s.isFree = s.Meter.(lisp.Unmetered); s.isFree && !s.Unplaced {
		s.placer = new(lisp.Placer)
	}
	if err := s.scan(); err != nil {
		return nil, err
	}
	return slices.Clip(s.forms), nil
}
