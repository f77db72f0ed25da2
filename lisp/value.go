// Package lisp holds the values of the language, and prints, compares and
// encodes them. Values are immutable, so goroutines share them freely. A host meets it in
// lispy.Value.Data and in the names of limits and grants; the rest is for lispy's own packages.
package lisp

import "github.com/lispy/lispy/internal/repr/word"

// Value is any value. The zero Value is nil. Compare values with [Equal].
type Value word.Word

// Kind is the type of a value.
type Kind uint8

// The kinds of value.
const (
	KindNil       = Kind(word.Nil)
	KindBool      = Kind(word.Bool)
	KindEmpty     = Kind(word.Empty)
	KindInt       = Kind(word.BigInt)
	KindFloat     = KindInt + 1
	KindString    = Kind(word.String)
	KindSymbol    = Kind(word.Symbol)
	KindPair      = Kind(word.Pair)
	KindDict      = Kind(word.Dict)
	KindProcedure = Kind(word.Procedure)
	KindMacro     = Kind(word.Macro)
	KindCondition = Kind(word.Condition)
	KindHandle    = Kind(word.Handle) // a host's value that is not data
)

// Nil returns nil, which is false and ends every list.
func Nil() Value { return Value{} }

// Empty returns the empty list, which is true and is not nil.
func Empty() Value { return Value(word.Truthy(word.Empty)) }

// Bool returns #t or #f.
func Bool(b bool) Value {
	if b {
		return Value(word.Truthy(word.Bool))
	}
	return Value(word.Falsy(word.Bool, 0))
}

func (v Value) word() word.Word { return word.Word(v) }

// Kind returns the type of v.
func (v Value) Kind() Kind {
	switch w := word.Word(v); {
	case !w.IsNumber():
		return Kind(w.Tag())
	case w.IsInt():
		return KindInt
	}
	return KindFloat
}

// IsTrue reports whether v is anything but #f and nil.
func (v Value) IsTrue() bool { return word.Word(v).IsTrue() }

// IsNull reports whether v is nil or the empty list.
func (v Value) IsNull() bool { return v == Value{} || v == Value(word.Truthy(word.Empty)) }

// A Meter is charged for work before it is done. It stops the work by
// panicking, and whoever passed it in recovers.
type Meter interface {
	// Spend pays for steps of work and bytes of memory.
	Spend(steps, bytes int)
	// Await pays for work that cannot pause to be charged, then does it. The
	// work may be abandoned while it runs, so it must not call the Meter.
	Await(steps, bytes int, work func())
}

// Unmetered is a Meter for work whose size the caller has bounded.
type Unmetered struct{}

// Spend does nothing.
func (Unmetered) Spend(int, int) {}

// Await does the work.
func (Unmetered) Await(_, _ int, work func()) { work() }

// bytesPerStep makes copying or comparing text cost about what a call costs.
const bytesPerStep = 32
