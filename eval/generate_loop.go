package eval

// A loop, whether a named let or a self tail call, keeps its variables in place. To
// jump to its top, code stores their new values and returns the loop's marker,
// which every expression in tail position passes up.

//go:noinline
func repeating(body code, again value) code {
	againAfterOr := afterOr(again)
	return func(m *Machine) value {
		result := body(m)
		for result == again {
			result = body(m)
		}
		for result == againAfterOr {
			result = afterOr(body(m))
		}
		return result
	}
}

// A restart is a jump to the top of a loop.
type restart struct {
	at       *site
	template *template // nil for a loop that a macro of the library's wrote
	fn       *function
	bit      uint64 // of Machine.attention
	cost     int
	first    int // the slot of the first variable
	again    value
	slots    []int // of the variables that change
	values   []code
	spare    int // slots for the values, until all are known

	// For a call that may not be to the running procedure after all.
	guard *callSite
	proc  *compiledProc
}

func (g generator) loop(l *loop) code {
	t := l.fn.template
	if !l.inlined {
		named := &assignment{target: &localRef{variable: l.self}, value: l.fn, defines: true}
		start := &call{callee: named, args: l.inits, cx: lexical{place: t.place}}
		return g.block(&block{scope: l.self.scope, body: start, at: t.at})
	}
	inits, enter := g.operands(l.inits), g.restart(l.fn, g.site(t.at), g.next, g.loops+1)
	g.loops++
	g.layout.slots.set(l.self, g.loops) // it needs no slot, so this holds its level
	if !l.self.library {
		g.name, g.outer = t.name, enter.at
	}
	body := repeating(g.scoped(&block{scope: l.fn.scope, body: l.fn.body, at: t.at}), enter.again)
	return func(m *Machine) value {
		m.evaluateInto(enter.first, inits)
		if m.isRoundNotable(enter) && m.attendRound(enter) != enter.again {
			return afterOr(body(m))
		}
		return body(m)
	}
}

func (g generator) restart(fn *function, at *site, first, level int) *restart {
	r := &restart{at: at, template: fn.template, fn: fn, bit: attentionBit(fn.template), cost: fn.cost(), first: first, again: marker(loopMarker + level)}
	if fn.loop != nil && fn.loop.self.library {
		r.template = nil
	}
	return r
}

// isRoundNotable pays for a round, and reports whether attendRound must follow.
func (m *Machine) isRoundNotable(r *restart) bool {
	m.fuel -= r.cost
	return m.fuel < 0 || m.attention&r.bit != 0
}

// attendRound returns the loop's marker.
func (m *Machine) attendRound(r *restart) value {
	if m.fuel < 0 {
		m.refillEntering(r.at, r.template)
		m.noteHot(r.fn, r.at.unit, true)
	}
	switch {
	case !m.watched:
		if m.roundsAsKernel(r) {
			return afterOr(r.again)
		}
	case r.template != nil:
		m.watchEntry(r.at, r.template, m.fp+r.first)
	case m.witness != nil && m.foldsValues && !r.at.owner.library:
		m.witness.foldRound()
	}
	return r.again
}

func (g generator) restartLoop(c *call, fn *function) code {
	first := 0
	if len(c.args) > 0 {
		first = g.layout.slot(fn.scope.variables[0])
	}
	r := g.restart(fn, g.site(c.cx.at), first, g.layout.slot(fn.loop.self))
	return g.restarting(r, c.args, g.reserving(1).next, g.reserving(1).operands(c.args))
}

// mayCallItself reports whether c is likely to be a call of the procedure it stands in.
func (g generator) mayCallItself(c *call) bool {
	if g.proc == nil || g.host.template.arity() != int32(len(c.args)) {
		return false
	}
	if ref, ok := c.callee.(*globalRef); ok {
		return ref.name.Name() == g.host.template.name && len(g.host.captures) == 0
	}
	return callsItself(c, g.host)
}

// callsItself reports whether c certainly calls the closure of fn that is running.
func callsItself(c *call, fn *function) bool {
	v := c.calledVariable()
	return v != nil && v.procedure == fn && !v.assigned && !v.pinned && fn.template.arity() == int32(len(c.args))
}

func (g generator) restartProc(s *callSite) code {
	g.layout.repeats = true
	r := g.restart(g.host, s.at, 0, 0)
	r.cost = g.proc.cost
	if s.global >= 0 {
		r.guard, r.proc = s, g.proc
	}
	return g.restarting(r, s.call.args, s.offset, s.args)
}

func (g generator) restarting(r *restart, args []node, spare int, values []code) code {
	r.spare = spare
	for i, arg := range args {
		if slot, ok := g.plainSlot(arg); !ok || slot != r.first+i || arg.(*localRef).variable.assigned {
			r.slots, r.values = append(r.slots, r.first+i), append(r.values, values[i])
		}
	}
	switch len(r.values) {
	case 1:
		return restartWith[one](r)
	case 2:
		return restartWith[two](r)
	case 3:
		return restartWith[three](r)
	case 4:
		return restartWith[four](r)
	}
	return restartWith[zero](r)
}

// restartWith keeps up to four new values in registers. A Count of zero takes any number.
//
//go:noinline
func restartWith[Count fixed](r *restart) code {
	var values [4]code
	var slots [4]int
	copy(values[:], r.values)
	copy(slots[:], r.slots)
	a, b, c, d := values[0], values[1], values[2], values[3]
	aSlot, bSlot, cSlot, dSlot := slots[0], slots[1], slots[2], slots[3]
	return func(m *Machine) value {
		if s := r.guard; s != nil {
			if c := asClosure(m.globals[s.global]); c == nil || c.proc != r.proc || c.env != m.env {
				return s.slowPath(m)
			}
		}
		var count Count
		if len(count) == 0 {
			base := m.evaluateInto(r.spare, r.values)
			for i, slot := range r.slots {
				m.stack[m.fp+slot] = m.stack[base+i]
			}
			if m.isRoundNotable(r) {
				return m.attendRound(r)
			}
			return r.again
		}
		x := a(m)
		if len(count) > 1 {
			m.spill(r.spare, x)
			y := b(m)
			if len(count) > 2 {
				m.spill(r.spare+1, y)
				z := c(m)
				if len(count) > 3 {
					m.spill(r.spare+2, z)
					w := d(m)
					m.stack[m.fp+dSlot] = w
				}
				m.stack[m.fp+cSlot] = z
			}
			m.stack[m.fp+bSlot] = y
		}
		m.stack[m.fp+aSlot] = x
		if m.isRoundNotable(r) {
			return m.attendRound(r)
		}
		return r.again
	}
}
