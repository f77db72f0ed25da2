package eval

import "github.com/lispy/lispy/lisp"

// An escape is one call/cc in progress. Leaving it early unwinds as a condition
// that only finally clauses see.
type escape struct {
	tag   value
	outer *escape
}

// callEscapable calls a procedure with a tag that leave takes.
func callEscapable(m *Machine, args []value) (result value) {
	m.Spend(1, 8*valueBytes)
	e := &escape{tag: lisp.Cons(lisp.Nil(), lisp.Nil()), outer: m.escapes}
	c := m.protect(func() {
		m.escapes = e
		m.top += builtinSlots // for the Go frames of protect
		result = m.Invoke(args[0], e.tag)
		m.top -= builtinSlots
	})
	switch m.escapes = e.outer; {
	case c == nil:
		return result
	case c.escape != e:
		m.Spend(failureSteps, 0)
		panic(c)
	}
	return c.data
}

func leave(m *Machine, args []value) value {
	for e := m.escapes; e != nil; e = e.outer {
		if m.Spend(1, 0); e.tag == args[0] {
			m.Spend(failureSteps, conditionBytes)
			c := newCondition(lisp.Evaluation, "call/cc is being left")
			c.escape, c.data = e, args[1]
			panic(c)
		}
	}
	m.fail(lisp.Unsupported, "call/cc: a continuation only leaves its call/cc early; this one has returned already, or lies beyond a host function")
	return lisp.Nil()
}
