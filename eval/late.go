package eval

import "github.com/lispy/lispy/lisp"

// Most code is compiled before it runs. Two kinds are compiled when reached, to
// run in the slots of the procedure around them: a call of a macro that could
// not be expanded ahead of time, and a call of an inlined builtin that has since
// been rebound. Such code depends on the run, so it is kept in the Env.

// A lateSite is a call, and all that is needed to compile it again.
type lateSite struct {
	generator
	call *call
	at   *site
}

type lateKey struct {
	site  *lateSite
	macro any // its template or special; nil for a plain call
}

type lateCode struct {
	run        code
	cost, size int
}

// lateCall leaves a form to be compiled when it is reached.
func (a *analyzer) lateCall(cx lexical, form value, callee node) node {
	if cx.scope != nil {
		// The macro may define a name it is given, for the forms after it to use.
		for operand := range form.Cdr().Items() {
			a.m.Spend(0, valueBytes)
			if operand.IsPair() {
				operand = operand.Car()
			}
			if a.isUnknown(cx, operand) {
				a.declareDefined(cx.scope, operand)
			}
		}
		a.pending = append(a.pending, func() { a.pin(cx) })
	}
	c := &call{callee: callee, late: true, form: form, cx: cx, clock: a.clock}
	a.checker.note(cx, c)
	return c
}

func (a *analyzer) isUnknown(cx lexical, name value) bool {
	if name.Kind() != lisp.KindSymbol || keywords[name.Name()] != nil || a.find(cx.scope, name) != nil {
		return false
	}
	return a.m.env.library.initial(name.Name()) == marker(unboundMarker) && !a.m.env.expectsMacro(name.Name())
}

func (g generator) lateSite(c *call) *lateSite { return &lateSite{g, c, g.site(c.cx.at)} }

// run runs the site's code for one macro, compiling it the first time.
func (s *lateSite) run(m *Machine, macro any, compile func() (node, int)) value {
	env, key := m.env, lateKey{s, macro}
	late := env.late[key]
	if late == nil {
		m.suspend(s.at, m.fp+s.next)
		n, cost := compile()
		g := s.generator
		g.layout, g.proc, g.plain = &layout{outer: g.layout}, nil, m.env.rebound
		late = &lateCode{g.above(builtinSlots).expression(n), cost, 0}
		late.size = g.layout.size
		m.sites--
		if env.late == nil {
			env.late = map[lateKey]*lateCode{}
		}
		env.late[key] = late
	}
	if m.fuel -= late.cost; m.fuel < 0 {
		m.settleAt(s.at, 0)
	}
	m.reserve(m.fp + late.size)
	return late.run(m)
}

// stale makes the call that an inlined builtin stood for.
func (s *lateSite) stale(m *Machine) value {
	return s.run(m, nil, func() (node, int) {
		m.Spend(0, 4*nodeBytes)
		return s.call, 0
	})
}

// expand runs the form, given what its operator has turned out to be.
func (s *lateSite) expand(m *Machine, operator value) value {
	var key any = s.call
	mac := asMacro(operator)
	if mac != nil && mac.special != nil {
		key = mac.special
	} else if mac != nil {
		key = mac.expander.template
	}
	return s.run(m, key, func() (node, int) { return s.analyze(m, mac) })
}

func (s *lateSite) analyze(m *Machine, mac *macro) (n node, cost int) {
	a, cx, form := newAnalyzer(m), s.call.cx, s.call.form
	a.clock, a.lateHost = s.call.clock, cx.fn.host()
	cx.fn = &function{template: cx.fn.template, parent: cx.fn, createdAt: a.clock, late: true}
	cx.budget = nil
	if cx.scope != nil {
		a.newScope(&cx).extends = true
	}
	switch {
	case mac == nil:
		n = a.call(cx, form, s.call.callee, nil)
	case mac.special != nil || mac.expander.template.library:
		n = a.expand(cx, form, mac)
	default:
		n = a.expanded(cx, form, m.expandOwn(mac, form))
	}
	a.finish()
	m.env.inlined |= a.unit.inlined
	m.forgetInlining(a.unit)
	if cx.scope != nil {
		n = &block{scope: cx.scope, body: n, at: cx.at}
	}
	return n, cx.fn.cost()
}
