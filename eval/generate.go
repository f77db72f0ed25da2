package eval

import (
	"fmt"

	"github.com/lispy/lispy/lisp"
)

// A generator turns nodes into code. It is passed by value, so that each
// expression has its own idea of the free slots and of tail position.
type generator struct {
	layout *layout
	next   int  // the first free slot
	tail   bool // of the procedure, not merely of a loop
	plain  bool // inline no builtins, and leave the nodes as they are, since other runs may share them
	made   *int // nodes so far, for code that the analyzer has not charged for

	unit *unit
	host *function
	proc *compiledProc // being generated; nil in late code

	scope *scope // whose variables have their slots
	name  string // of the function that frames name: the host, or an inlined loop
	outer *site  // where that loop was entered
	loops int    // inlined loops around this code
}

// A layout numbers the slots of one procedure.
type layout struct {
	slots   table[*variable, int]
	size    int
	repeats bool    // the procedure tail-calls itself
	outer   *layout // for late code, that of the procedure it joins
}

func (l *layout) find(v *variable) (slot int, found bool) {
	for ; l != nil && !found; l = l.outer {
		slot, found = l.slots.find(v)
	}
	return slot, found
}

func (l *layout) slot(v *variable) int {
	slot, found := l.find(v)
	if !found {
		panic("eval: no slot for " + v.name)
	}
	return slot
}

// allocateSlots gives each variable the next free slot.
func (g *generator) allocateSlots(variables []*variable) {
	for i, v := range variables {
		g.layout.slots.set(v, g.next+i)
	}
	*g = g.reserving(len(variables))
}

// reserving returns a generator whose code does not use the next n slots.
func (g generator) reserving(n int) generator {
	g.next += n
	g.layout.size = max(g.layout.size, g.next)
	return g
}

func (g generator) site(at lisp.Position) *site {
	s := &site{tail: g.tail, owner: g.host.template, unit: g.unit, function: g.name, at: at, outer: g.outer, scope: g.scope, layout: g.layout}
	if !g.host.template.library {
		s.frames, s.id = 1, placeID(g.name, at)
		if g.outer != nil {
			s.frames += g.outer.frames
		}
	}
	return s
}

// inner returns a generator for a subexpression that is not in tail position.
func (g generator) inner() generator {
	g.tail = false
	return g
}

func generateProc(fn *function, u *unit, plain bool, made *int) *compiledProc {
	t := fn.template
	p := &compiledProc{cost: fn.cost() + len(fn.captures)/expressionsPerStep, params: len(t.params), template: t, home: u, captures: fn.captures}
	p.fn, p.layout, p.bit = fn, &layout{}, attentionBit(t)
	g := generator{layout: p.layout, tail: !t.toplevel, plain: plain, made: made, unit: u, host: fn, proc: p, name: t.name, scope: fn.scope}
	var variables []*variable
	if fn.scope != nil {
		variables = fn.scope.variables
	}
	g.allocateSlots(variables[:p.params])
	g.allocateSlots(fn.captures)
	onEntry := g
	onEntry.scope = nil
	g.allocateSlots(variables[p.params:])
	p.body = g.prepared(variables, t.at, g.expression(fn.body))
	if !t.library && !t.toplevel {
		p.whole = onEntry.wholeBody(fn)
	}
	if g.layout.repeats {
		p.body = repeating(p.body, marker(loopMarker))
	}
	p.size = g.layout.size
	return p
}

func (g generator) operand(n node) code { return g.inner().expression(n) }

// operands generates code for values that will lie side by side from g.next on.
func (g generator) operands(nodes []node) []code {
	codes := make([]code, len(nodes))
	for i, n := range nodes {
		codes[i] = g.reserving(i).operand(n)
	}
	return codes
}

// evaluateInto puts the values of operands side by side, and returns where.
func (m *Machine) evaluateInto(offset int, operands []code) (base int) {
	base = m.fp + offset
	for i, operand := range operands {
		v := operand(m) // first, since it may move the stack
		m.stack[base+i] = v
	}
	return base
}

func (g generator) expression(n node) code {
	g = g.reserving(1)
	*g.made++
	switch n := n.(type) {
	case *constant:
		v := n.value
		return func(*Machine) value { return v }
	case *localRef:
		return g.local(n)
	case *globalRef:
		return g.global(n)
	case *assignment:
		return g.assignment(n)
	case *conditional:
		return g.conditional(n)
	case *unmatched:
		at := g.site(n.at)
		if !g.plain {
			n.site = at
		}
		return func(m *Machine) value {
			m.noteNil(at, noClause)
			return lisp.Nil()
		}
	case *logic:
		return g.logic(n)
	case *sequence:
		return g.sequence(n)
	case *block:
		return g.block(n)
	case *loop:
		return g.loop(n)
	case *function:
		return g.closure(n)
	case *deferred:
		return g.deferred(n)
	case *macroOf:
		expander := g.operand(n.expander)
		return func(m *Machine) value { return newMacro(asClosure(expander(m))) }
	case *call:
		return g.call(n)
	case *probed:
		return g.probed(n)
	case *macroUse:
		return g.macroUse(n)
	case *argument:
		return func(m *Machine) value { return m.stack[m.fp+n.index] }
	case *tryExpr:
		return g.try(n)
	case *quasi:
		return g.quasi(n)
	case *errorExpr:
		at, top := g.site(n.at), g.next
		return func(m *Machine) value {
			m.pushSite(at, m.fp+top)
			m.failBecause(nil, n.category, n.message)
			return lisp.Nil()
		}
	}
	panic(fmt.Sprintf("eval: no code for a %T", n))
}

func (g generator) closure(fn *function) code {
	p, at := generateProc(fn, g.unit, g.plain, g.made), g.site(fn.template.at)
	from := make([]int, len(fn.captures))
	for i, v := range fn.captures {
		from[i] = g.layout.slot(v)
	}
	arity, bytes := fn.template.arity(), closureBytes+valueBytes*len(from)
	return func(m *Machine) value {
		m.allocate(at, bytes)
		c := newClosure(p.template, m.env)
		c.proc, c.arity, c.epoch, c.captured = p, arity, uint32(m.log.epoch), make([]value, len(from))
		for i, slot := range from {
			c.captured[i] = m.stack[m.fp+slot]
		}
		return c.value()
	}
}

func (g generator) deferred(d *deferred) code {
	at := g.site(d.template.at)
	return func(m *Machine) value {
		m.allocate(at, closureBytes)
		c := newClosure(d.template, m.env)
		c.epoch = uint32(m.log.epoch)
		return c.value()
	}
}
