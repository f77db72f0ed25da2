package eval

import (
	"slices"

	"github.com/lispy/lispy/lisp"
)

// A callSite is the parts of a compiled call.
type callSite struct {
	*lateSite
	callee code
	global int // the callee's slot if it is a global, or -1
	args   []code
	offset int // of the arguments
}

func (g generator) call(c *call) code {
	if g.inlines(c) {
		return c.inline.inline.generate(g.inlineSite(c))
	}
	if v := c.calledVariable(); v != nil && v.isInlinedLoop() {
		return g.restartLoop(c, v.procedure)
	}
	s := g.callSite(c)
	switch {
	case c.late:
		return func(m *Machine) value { return s.expand(m, s.callee(m)) }
	case g.tail && g.mayCallItself(c):
		return g.restartProc(s)
	}
	return s.specialized()
}

func (g generator) callSite(c *call) *callSite {
	s := &callSite{lateSite: g.lateSite(c), callee: g.operand(c.callee), global: -1}
	if ref, ok := c.callee.(*globalRef); ok {
		s.global = ref.slot
	}
	g = g.reserving(callSlots)
	s.offset, s.args = g.next, g.operands(c.args)
	g.reserving(len(c.args))
	if !g.plain {
		c.site, c.offset = s.at, s.offset
	}
	return s
}

// mayCall reports whether evaluating nodes may call a procedure, while no inlined builtin has been rebound.
// It looks only so deep.
func (g generator) mayCall(nodes []node, depth int) bool {
	return slices.ContainsFunc(nodes, func(n node) bool {
		switch n := n.(type) {
		case *constant, *localRef, *globalRef:
			return false
		case *call:
			return depth == 0 || !g.inlines(n) || g.mayCall(n.args, depth-1)
		}
		return true
	})
}

// operator may return the unbound marker, which callNonProcedure reports.
func (s *callSite) operator(m *Machine) value {
	if s.global >= 0 {
		return m.globals[s.global]
	}
	return s.callee(m)
}

// callNonProcedure handles an operator that is unbound, a macro, or not callable.
func (s *callSite) callNonProcedure(m *Machine, f value) value {
	switch {
	case f == marker(unboundMarker):
		return s.callee(m)
	case f.Kind() == lisp.KindMacro:
		return s.expand(m, f)
	}
	m.spill(s.offset-1, f)
	return m.callGeneric(s.at, f, m.evaluateInto(s.offset, s.args), len(s.args))
}

func (s *callSite) slowPath(m *Machine) value {
	f := s.operator(m)
	if !isProcedure(f) {
		return s.callNonProcedure(m, f)
	}
	m.stack[m.fp+s.offset-1] = f // for the census
	base := m.evaluateInto(s.offset, s.args)
	if b := asPrimitive(f); b != nil && b.Run != nil {
		return m.callBuiltin(s.at, b, base, len(s.args))
	}
	return m.call(s.at, f, base, len(s.args))
}

func (s *callSite) specialized() code {
	if fields := updatedFields(s.call); fields != nil {
		return updating(s, fields)
	}
	switch len(s.args) {
	case 1:
		return callWith[one](s)
	case 2:
		return callWith[two](s)
	case 3:
		return callWith[three](s)
	}
	return s.slowPath
}

// slotOfArgument returns -1 unless the argument is a mere load.
func (s *callSite) slotOfArgument(i int) int {
	if slot, isPlain := s.plainSlot(s.call.args[i]); isPlain {
		return slot
	}
	return -1
}

// callWith is a call of a fixed number of arguments, with no loop over them.
//
//go:noinline
func callWith[Count fixed](s *callSite) code {
	first, middle, last := s.args[0], s.args[len(s.args)/2], s.args[len(s.args)-1]
	firstSlot, middleSlot, lastSlot := s.slotOfArgument(0), s.slotOfArgument(len(s.args)/2), s.slotOfArgument(len(s.args)-1)
	argsMayCall := s.mayCall(s.call.args, 3)
	return func(m *Machine) value {
		var count Count
		f := s.operator(m)
		if !isProcedure(f) {
			return s.callNonProcedure(m, f)
		}
		if argsMayCall || m.rebound {
			m.stack[m.fp+s.offset-1] = f // for the census
		}
		var x value
		if firstSlot >= 0 {
			x = m.stack[m.fp+firstSlot]
		} else {
			x = first(m)
		}
		base := m.fp + s.offset
		m.stack[base] = x
		if len(count) == 3 {
			if middleSlot >= 0 {
				x = m.stack[m.fp+middleSlot]
			} else {
				x = middle(m)
			}
			m.stack[base+1] = x
		}
		if len(count) > 1 {
			if lastSlot >= 0 {
				x = m.stack[m.fp+lastSlot]
			} else {
				x = last(m)
			}
			m.stack[base+len(count)-1] = x
		}
		if c := asClosure(f); c != nil && c.arity == int32(len(count)) && c.env == m.env {
			if s.tail {
				return m.jump(s.at, c, c.proc, base)
			}
			return m.enter(s.at, c, c.proc, base)
		}
		if b := asPrimitive(f); b != nil && b.Run != nil {
			fits := b.min <= len(count) && len(count) <= b.coreMax && b.kinds[len(count)-1]&kindBit(x) != 0 &&
				(len(count) < 2 || b.kinds[0]&kindBit(m.stack[base]) != 0) && (len(count) < 3 || b.kinds[1]&kindBit(m.stack[base+1]) != 0)
			return m.runBuiltin(s.at, b, base, len(count), fits)
		}
		return m.callGeneric(s.at, f, base, len(count))
	}
}
