package lisp

import (
	"fmt"

	"github.com/lispy/lispy/internal/repr/word"
)

// Source is a text that forms were read from.
type Source struct {
	Name string
	Text string
	// Library marks the standard library, whose names no program can rebind.
	Library bool
	// Form, if set, is the one value that stands for the whole text.
	Form Value
}

// Position is where a list or a symbol stands. The zero Position is nowhere.
type Position struct {
	Source       *Source
	Line, Column int32 // code points, from 1
	Start, End   int32 // byte offsets
}

// Contains reports whether q lies within p.
func (p Position) Contains(q Position) bool {
	return p.Source == q.Source && p.Start <= q.Start && q.End <= p.End
}

func (p Position) String() string {
	if p.Source == nil {
		return "?"
	}
	return fmt.Sprintf("%s:%d:%d", p.Source.Name, p.Line, p.Column)
}

type placedPair struct {
	pair
	at Position
}

// At returns a pair or symbol equal to v that remembers a position. Other
// values evaluate to themselves and cannot fail, so they come back as they are.
func (v Value) At(at Position) Value {
	switch v.Kind() {
	case KindPair:
		return Value(word.Ref(word.PlacedPair, v.word().Size(), &placedPair{*v.pair(), at}))
	case KindSymbol:
		return Value(word.Ref(word.Symbol, 0, &symbol{v.Name(), at}))
	default:
		return v
	}
}

// Position returns where v was read.
func (v Value) Position() Position {
	switch w := v.word(); {
	case w.Is(word.PlacedPair):
		return word.Deref[placedPair](w).at
	case w.Is(word.Symbol):
		return word.Deref[symbol](w).at
	}
	return Position{}
}

type symbol struct {
	name string
	at   Position
}

// Symbol returns the symbol with this name. Symbols are compared by name, so
// there is no table of them for a program to fill.
func Symbol(name string) Value { return Value(word.Ref(word.Symbol, 0, &symbol{name: name})) }

// IsSymbol reports whether v is the symbol with this name.
func (v Value) IsSymbol(name string) bool { return v.word().Is(word.Symbol) && v.Name() == name }

// Name returns the name of a symbol, procedure or macro, or else "".
func (v Value) Name() string {
	switch v.Kind() {
	case KindSymbol:
		return word.Deref[symbol](v.word()).name
	case KindProcedure, KindMacro:
		return *word.Deref[word.Object](v.word()).Name
	default:
		return ""
	}
}
