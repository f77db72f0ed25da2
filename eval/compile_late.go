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
	closure    *closure
}

// lateCall leaves a form to be compiled when it is reached.
func (a *analyzer) lateCall(cx lexical, form value, callee node) node {
	if cx.scope != nil {
		// The macro may define a name that it is given or has in its text, for the forms after it to use.
		a.expectDefines(cx, form.Cdr(), 2)
		if ref, isLocal := callee.(*localRef); isLocal {
			a.expectDefines(cx, ref.variable.macroText, 8)
		}
		a.pending = append(a.pending, func() { a.pin(cx) })
	}
	c := &call{callee: callee, late: true, form: form, cx: cx, clock: a.clock}
	a.checker.note(cx, c)
	return c
}

// expectDefines declares the names in forms, down to a depth, that a define could add to the scope.
func (a *analyzer) expectDefines(cx lexical, forms value, depth int) {
	for form := range forms.Items() {
		a.m.Spend(0, valueBytes+len(form.Name()))
		name := form.Name()
		if form.IsPair() && depth > 1 {
			a.expectDefines(cx, form, depth-1)
		}
		if form.Kind() != lisp.KindSymbol || keywords[name] != nil || a.m.env.expectsMacro(name) {
			continue
		}
		// Where a variable is in sight already, a second would only slow each use of it.
		if global, _ := a.m.env.Lookup(name); asMacro(global) == nil && a.find(cx.scope, form) == nil {
			a.unit.private = true
			a.declareDefined(cx.scope, form)
		}
	}
}

func (g generator) lateSite(c *call) *lateSite { return &lateSite{g, c, g.site(c.cx.at)} }

// run runs the site's code for one macro, compiling it the first time. Closure is
// the macro's if that has captured variables, since then each may expand otherwise.
func (s *lateSite) run(m *Machine, macro any, closure *closure, compile func() (node, int)) value {
	env, key := m.env, lateKey{s, macro}
	late := env.late[key]
	if late == nil || late.closure != closure {
		m.pushSite(s.at, m.fp+s.next)
		n, cost := compile()
		g := s.generator
		g.layout, g.proc, g.plain, g.made = &layout{outer: g.layout}, nil, m.env.rebound, new(int)
		late = &lateCode{run: g.reserving(builtinSlots).expression(n), cost: cost, closure: closure}
		late.size = g.layout.size
		m.Spend(0, *g.made*nodeBytes)
		m.sites--
		if env.late == nil {
			env.late = map[lateKey]*lateCode{}
		}
		env.late[key] = late
	}
	if m.fuel -= late.cost; m.fuel < 0 {
		m.refillAt(s.at, 0)
	}
	m.reserve(m.fp + late.size)
	return late.run(m)
}

// deoptimize makes a real call in place of an inlined builtin whose name has been rebound.
func (s *lateSite) deoptimize(m *Machine) value {
	return s.run(m, nil, nil, func() (node, int) { return s.call, 0 })
}

// expand runs the form, given what its operator has turned out to be.
func (s *lateSite) expand(m *Machine, operator value) value {
	var key any = s.call
	var capturing *closure
	mac := asMacro(operator)
	if mac != nil && mac.special != nil {
		key = mac.special
	} else if mac != nil {
		if key = mac.expander.template; len(mac.expander.captured) > 0 || mac.expander.env != m.env {
			capturing = mac.expander
		}
	}
	return s.run(m, key, capturing, func() (node, int) { return s.analyze(m, mac) })
}

func (s *lateSite) analyze(m *Machine, mac *macro) (n node, cost int) {
	a, cx, form := newAnalyzer(m), s.call.cx, s.call.form
	a.clock, a.lateHost = s.call.clock, cx.fn.host()
	cx.fn = &function{template: cx.fn.template, parent: cx.fn, createdAt: a.clock, late: true, within: a.lateHost}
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
		n = a.expanded(cx, form, m.expandProgramMacro(mac, form))
	}
	a.finish()
	m.env.inlined |= a.unit.inlined
	m.deoptimizeIfRebound(a.unit)
	if cx.scope != nil {
		n = &block{scope: cx.scope, body: n, at: cx.at}
	}
	return n, cx.fn.cost()
}
