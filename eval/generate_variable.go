package eval

import (
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// plainSlot returns the slot of a reference that is a mere load.
func (g generator) plainSlot(n node) (int, bool) {
	if ref, ok := n.(*localRef); ok && ref.otherwise == nil && !ref.variable.boxed() {
		return g.layout.slot(ref.variable), true
	}
	return 0, false
}

func (g generator) local(ref *localRef) code {
	slot := g.layout.slot(ref.variable)
	load := func(m *Machine) value { return m.stack[m.fp+slot] }
	if ref.variable.boxed() {
		load = func(m *Machine) value { return asBox(m.stack[m.fp+slot]).value }
	}
	if ref.otherwise == nil {
		return load
	}
	otherwise := g.operand(ref.otherwise)
	return func(m *Machine) value {
		if v := load(m); v != marker(unboundMarker) {
			return v
		}
		return otherwise(m)
	}
}

func (g generator) global(ref *globalRef) code {
	slot, at, top := ref.slot, g.site(ref.at), g.next
	return func(m *Machine) value {
		v := m.globals[slot]
		if v == marker(unboundMarker) {
			m.pushSite(at, m.fp+top)
			m.failUnbound(ref)
		}
		return v
	}
}

func (g generator) assignment(n *assignment) code {
	source := g.operand(n.value)
	if n.witnessed {
		source = witnessing(source)
	}
	return g.assign(n.target, source, n.defines)
}

func (g generator) assign(target node, source code, defines bool) code {
	ref, isLocal := target.(*localRef)
	if !isLocal {
		return g.assignGlobal(target.(*globalRef), source, defines)
	}
	slot := g.layout.slot(ref.variable)
	store := func(m *Machine) value {
		v := source(m)
		m.stack[m.fp+slot] = v
		return v
	}
	if ref.variable.boxed() {
		store = func(m *Machine) value {
			v := source(m)
			b := asBox(m.stack[m.fp+slot])
			if b.epoch < m.epoch {
				m.logBox(b)
			}
			b.value = v
			return v
		}
	}
	if ref.otherwise == nil {
		return store
	}
	current, otherwise := g.local(&localRef{variable: ref.variable}), g.assign(ref.otherwise, source, false)
	return func(m *Machine) value {
		if current(m) == marker(unboundMarker) {
			return otherwise(m)
		}
		return store(m)
	}
}

func (g generator) assignGlobal(ref *globalRef, source code, defines bool) code {
	slot, name, load := ref.slot, ref.name.Name(), g.global(ref)
	return func(m *Machine) value {
		if !defines && m.globals[slot] == marker(unboundMarker) {
			return load(m)
		}
		v := source(m)
		if cell := &m.globals[slot]; word.Word(v).IsNumber() && word.Word(*cell).IsNumber() {
			m.logGlobal(slot)
			*cell = v
		} else {
			m.setGlobal(slot, name, v)
		}
		return v
	}
}

func (g generator) block(b *block) code {
	offset, inits := g.next, g.operands(b.inits)
	if b.witnessed {
		for i, init := range inits {
			inits[i] = witnessing(init)
		}
	}
	body := g.scoped(b)
	switch len(inits) {
	case 0:
		return body
	case 1:
		init := inits[0]
		return func(m *Machine) value {
			v := init(m)
			m.stack[m.fp+offset] = v
			return body(m)
		}
	}
	return func(m *Machine) value {
		m.evaluateInto(offset, inits)
		return body(m)
	}
}

// scoped generates the body of a block whose first slots have been filled.
func (g generator) scoped(b *block) code {
	g.allocateSlots(b.scope.variables)
	g.scope = b.scope
	return g.prepared(b.scope.variables, b.at, g.expression(b.body))
}

// prepared returns body, preceded by whatever its variables need on entry.
func (g generator) prepared(variables []*variable, where lisp.Position, body code) code {
	var empty, boxed []int
	needed := 0
	for _, v := range variables {
		if v.defined && (v.unsure || v.boxed()) {
			empty, needed = append(empty, g.layout.slot(v)), needed+1
		} else if v.defined && v.unit.keepsLocals {
			empty = append(empty, g.layout.slot(v))
		}
		if v.boxed() {
			boxed = append(boxed, g.layout.slot(v))
		}
	}
	if empty == nil && boxed == nil {
		return body
	}
	g.scope = nil // for as long as its slots are not ready
	at, steps := g.site(where), needed/expressionsPerStep
	return func(m *Machine) value {
		m.fuel -= steps
		m.allocate(at, valueBytes*len(boxed))
		slots := m.stack[m.fp:]
		for _, slot := range empty {
			slots[slot] = marker(unboundMarker)
		}
		for _, slot := range boxed {
			slots[slot] = (&box{slots[slot], m.epoch}).asValue()
		}
		return body(m)
	}
}
