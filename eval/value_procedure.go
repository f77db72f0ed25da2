package eval

import (
	"sync/atomic"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A template is the source of a procedure, or of one top-level form. It is what
// tracebacks and witnesses mean by "the same procedure".
type template struct {
	name       string
	params     []value // symbols; the last takes the rest if variadic
	variadic   bool
	body       value // a list of forms
	toplevel   bool
	library    bool
	place      // where the body stands
	id         uint32
	lasting    bool           // it belongs to a Program or a Library, and so outlives any run
	free       []freeVariable // if it has been taken out of the code around it
	expansions value          // as in a unit, of the code that it was taken out of
	// keepsExpansions, which only a snapshot sets, says that those hold whatever has become of their macros.
	keepsExpansions bool
	// shared is the latest compilation that any run may reuse if its assumptions hold.
	shared atomic.Pointer[compiledProc]
}

func (t *template) required() int {
	if t.variadic {
		return len(t.params) - 1
	}
	return len(t.params)
}

// arity returns the count of arguments that needs no preparation, or -1.
func (t *template) arity() int32 {
	if t.variadic {
		return -1
	}
	return int32(len(t.params))
}

func (t *template) doc() string {
	if t.body.Len() < 2 {
		return ""
	}
	return text.Cut(t.body.Car().Text(), 4096)
}

// A compiledProc is the code of a template. Its frame holds the parameters, then
// the captured variables, then locals and temporaries.
type compiledProc struct {
	body     code
	bit      uint64 // of Machine.attention
	cost     int    // steps for each entry
	size     int    // slots
	params   int
	template *template
	unit     *unit // nil unless this proc was compiled on its own
	home     *unit // that it is part of
	captures []*variable
	fn       *function
	layout   *layout
	whole    *lateSite // for compiling the body again; nil in the library and at top level
}

// A closure is a procedure as a value. One outside any local scope is compiled
// when first called.
type closure struct {
	object   word.Object
	arity    int32  // -1 until compiled, and if variadic
	epoch    uint32 // of the latest run that has no more need to log its code
	env      *Env
	proc     *compiledProc
	template *template
	captured []value
}

const closureBytes = 64

func newClosure(t *template, env *Env) *closure {
	return &closure{object: word.Object{Name: &t.name}, arity: -1, env: env, template: t}
}

func (c *closure) value() value { return value(word.Ref(word.Closure, 0, c)) }

func asClosure(v value) *closure {
	if word.Word(v).Is(word.Closure) {
		return word.Deref[closure](word.Word(v))
	}
	return nil
}

func isProcedure(v value) bool { return word.Word(v).IsKind(word.Procedure) }

// A macro is expanded by a closure, or is a special form that a program may shadow.
type macro struct {
	object   word.Object
	expander *closure
	special  *special
}

func newMacro(expander *closure) value {
	return (&macro{object: expander.object, expander: expander}).value()
}

func (m *macro) value() value { return value(word.Ref(word.Macro, 0, m)) }

func asMacro(v value) *macro {
	if v.Kind() == lisp.KindMacro {
		return word.Deref[macro](word.Word(v))
	}
	return nil
}

// Markers are values that no program sees.
const (
	unboundMarker = iota // in a variable that has no value yet
	jumpMarker           // returned by a tail call, in place of a result
	loopMarker           // and above: returned to restart the loop at that level
)

func marker(n int) value { return value(word.Falsy(word.Private, 2*n)) }

func isMarker(v value) bool { return word.Word(v).Is(word.Private) }

// afterOr converts the value of the last term of an or: nil becomes #f. If that term
// is a tail call, its marker is flagged, and the trampoline converts the result.
func afterOr(v value) value {
	switch w := word.Word(v); {
	case w.IsTrue():
		return v
	case w.Tag() == word.Private:
		return value(word.Falsy(word.Private, w.Size()|1))
	}
	return value(word.Falsy(word.Bool, 0))
}

// A box holds a variable that closures share and someone assigns.
type box struct {
	value value
	epoch uint64 // of the latest undo log that has no more need of its value
}

func (b *box) asValue() value { return value(word.Ref(word.Box, 0, b)) }

func asBox(v value) *box { return word.Deref[box](word.Word(v)) }

func isUnboxed(v value) bool { return word.Word(v).IsNumber() }

const valueBytes = 16
