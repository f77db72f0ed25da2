package eval

import (
	"slices"

	"github.com/lispy/lispy/lisp"
)

// Most code is compiled before it runs. Two kinds are compiled when reached, to
// run in the slots of the procedure around them: a call of a macro that could
// not be expanded ahead of time, and a call of an inlined builtin that has since
// been rebound. Such code depends on the run, so it is kept in the Env, or
// in the unit around it if that is these globals' own.

// A lateSite is a call, and all that is needed to compile it again.
type lateSite struct {
	generator
	call *call
	at   *site
}

// A lateCache has the code of late sites, for the latest few macros at each.
type lateCache map[*lateSite][]*lateCode

const macrosPerSite = 8

type lateCode struct {
	macro      any      // its template or special; nil for a plain call or a whole body
	closure    *closure // the macro's, if each closure of that template may expand otherwise
	run        code
	cost, size int
	unit       *unit
	expansion  *value // what the macro gave, if it is the program's
}

// A lateAnalysis returns what a site is to run, and its price in steps.
type lateAnalysis func(*analyzer, *lateCode) (node, int)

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

func (g generator) lateSite(c *call) *lateSite {
	at := g.site(c.cx.at)
	at.call = c
	return &lateSite{g, c, at}
}

func (s *lateSite) cache(env *Env) *lateCache {
	if s.unit.lasting {
		return &env.late
	}
	return &s.unit.late
}

// run runs the site's code for one macro, compiling it the first time.
func (s *lateSite) run(m *Machine, macro any, closure *closure, analyze lateAnalysis) value {
	var late *lateCode
	for _, known := range (*s.cache(m.env))[s] {
		if known.macro == macro && known.closure == closure {
			late = known
		}
	}
	if late == nil {
		late = &lateCode{macro: macro, closure: closure}
		s.compile(m, late, analyze)
	} else if m.watched && m.isStale(late.unit) {
		late = &lateCode{macro: macro, closure: closure, expansion: late.expansion}
		s.compile(m, late, analyze)
	}
	if m.fuel -= late.cost; m.fuel < 0 {
		m.refillAt(s.at, 0)
	}
	m.reserve(m.fp + late.size)
	return late.run(m)
}

func (s *lateSite) compile(m *Machine, late *lateCode, analyze lateAnalysis) {
	a, cache := newAnalyzer(m), s.cache(m.env)
	a.unit.outer = s.unit
	m.pushSite(s.at, m.fp+s.next)
	m.compiling(a.unit, func() {
		var n node
		n, late.cost = analyze(a, late)
		g := s.generator
		g.layout, g.unit, g.proc, g.plain, g.made = &layout{outer: g.layout}, a.unit, nil, m.env.rebound, new(int)
		late.run, late.unit = g.reserving(builtinSlots).expression(n), a.unit
		late.size = g.layout.size
		m.Spend(0, *g.made*nodeBytes)
	})
	m.sites--
	if *cache == nil {
		*cache = lateCache{}
	}
	isStamped := !s.unit.lasting && s.unit.epoch == m.log.epoch ||
		slices.ContainsFunc((*cache)[s], func(old *lateCode) bool { return old.unit.epoch == m.log.epoch })
	others := slices.DeleteFunc(slices.Clone((*cache)[s]), func(old *lateCode) bool { return old.macro == late.macro })
	(*cache)[s] = append(others[max(len(others)+1-macrosPerSite, 0):], late)
	// The code may rest on macros that are undone.
	m.onUndo(undoStep{undo: func() { delete(*cache, s) }, unit: s.unit, isStamped: isStamped})
}

// deoptimize makes a real call in place of an inlined builtin whose name has been rebound.
func (s *lateSite) deoptimize(m *Machine) value {
	return s.run(m, nil, nil, func(*analyzer, *lateCode) (node, int) { return s.call, 0 })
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
	return s.run(m, key, capturing, func(a *analyzer, late *lateCode) (node, int) { return s.analyze(a, mac, late) })
}

// join returns the context for code that runs in the slots of the procedure around the site.
func (s *lateSite) join(a *analyzer) lexical {
	cx := s.call.cx
	a.clock, a.lateHost = s.call.clock, cx.fn.host()
	cx.fn = &function{template: cx.fn.template, parent: cx.fn, createdAt: a.clock, late: true, within: a.lateHost}
	cx.budget = nil
	return cx
}

func (a *analyzer) finishLate() {
	a.finish()
	a.m.adopt(a.unit)
	a.m.deoptimizeIfRebound(a.unit)
}

func (s *lateSite) analyze(a *analyzer, mac *macro, late *lateCode) (n node, cost int) {
	m, cx, form := a.m, s.join(a), s.call.form
	if cx.scope != nil {
		a.newScope(&cx).extends = true
	}
	switch {
	case mac == nil:
		n = a.call(cx, form, s.call.callee, nil)
	case mac.special != nil || mac.expander.template.library:
		n = a.expand(cx, form, mac)
	default:
		a.unit.forms = append(a.unit.forms, mac.expander.value())
		if late.expansion == nil {
			late.expansion = new(m.expandProgramMacro(mac, form))
		}
		a.unit.forms = append(a.unit.forms, *late.expansion)
		n = a.expanded(cx, form, *late.expansion)
	}
	a.finishLate()
	if cx.scope != nil {
		n = &block{scope: cx.scope, body: n, at: cx.at}
	}
	return n, cx.fn.cost()
}
