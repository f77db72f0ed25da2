package eval

import (
	"slices"

	"github.com/lispy/lispy/lisp"
)

// A call means what its operator means when it is reached, although macros are expanded before that.
//
// If the text that has been read may replace a macro, its calls are late from the start. A change
// that no text foretold is caught twice. A procedure that is entered afterwards has its body compiled
// again, and one that is running already finds a guard before each expansion.

// expectsNewMeaning reports whether text that has been read may replace the macro that a global holds.
func (env *Env) expectsNewMeaning(name string, macro value) bool {
	count := env.bindings[name]
	if env.program != nil {
		count += env.program.bindings[name]
	}
	return count > 1 || count == 1 && macro == env.library.initial(name)
}

// expandGlobal expands a call of the macro that a global holds now.
func (a *analyzer) expandGlobal(cx lexical, form value, name *globalRef, m *macro) node {
	if a.checker != nil || cx.fn.template.library {
		return a.expand(cx, form, m)
	}
	use := &macroUse{slot: name.slot, macro: m.value(), call: &call{callee: name, late: true, form: form, cx: cx, clock: a.clock}}
	if cx.fn.parent != nil && !cx.operandsExposed && m.special == nil && !m.expander.template.library {
		cx.operandsExposed = true
		a.expose(cx, form.Cdr())
	}
	defined := a.definitions(cx.scope)
	use.expansion = a.expand(cx, form, m)
	use.defines = a.definitions(cx.scope) > defined
	return use
}

func (*analyzer) definitions(s *scope) int {
	if s == nil {
		return 0
	}
	return s.definitions
}

// expose has a closure capture the variables that a macro's operands name, for the sake of what may replace the macro.
func (a *analyzer) expose(cx lexical, operands value) {
	const mostVisited = 1 << 12 // since macros can make forms that share their parts
	pending := []value{operands}
	for visited := 0; len(pending) > 0 && visited < mostVisited; visited++ {
		form := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if a.m.Spend(0, 2); form.IsPair() {
			pending = append(pending, form.Cdr(), form.Car())
		} else if form.Kind() == lisp.KindSymbol {
			if v := a.find(cx.scope, form); v != nil && v.unit == a.unit && v.scope.fn != cx.fn {
				when := a.earliestUse(cx, v)
				v.exposed, v.unsure, v.early = true, v.unsure || v.readyAt > when, v.early || v.storedAt > when
				a.uses = append(a.uses, use{v, cx.fn})
			}
		}
	}
}

func (g generator) macroUse(use *macroUse) code {
	return guarded(g.lateSite(use.call), use, g.operand(use.call.callee), g.expression(use.expansion))
}

//go:noinline
func guarded(s *lateSite, use *macroUse, operator, expansion code) code {
	slot, macro := use.slot, use.macro
	return func(m *Machine) value {
		if m.globals[slot] == macro {
			return expansion(m)
		}
		if use.defines { // and the code after it relies on that
			m.pushSite(s.at, m.fp+s.next)
			m.fail(lisp.Evaluation, "%s defines a variable here, and has changed since this procedure was called; define it first", Describe(use.call.form.Car()))
		}
		return s.expand(m, operator(m))
	}
}

// A slotSet is a set of globals that needs no allocation for the first few.
type slotSet struct {
	first uint64
	rest  []uint64
}

func (s *slotSet) add(slot int) {
	if slot < 64 {
		s.first |= 1 << slot
		return
	}
	for len(s.rest) < slot/64 {
		s.rest = append(s.rest, 0)
	}
	s.rest[slot/64-1] |= 1 << (slot % 64)
}

func (s *slotSet) has(slot int) bool {
	if slot < 64 {
		return s.first>>slot&1 != 0
	}
	return slot/64 <= len(s.rest) && s.rest[slot/64-1]>>(slot%64)&1 != 0
}

// noteMacroChange has calls check their code from now on, if any code has called the global in a slot.
func (m *Machine) noteMacroChange(slot int) {
	if env := m.env; env.called.has(slot) {
		env.macroChanges++
		m.watched = true
		m.noteWatching()
	}
}

// A verdict says whether a unit was stale after so many changes.
type verdict struct {
	changes int
	isStale bool
}

// forgetVerdicts follows an undoing, which may have brought macros back.
func (env *Env) forgetVerdicts() {
	if env.macroChanges > 0 {
		env.macroChanges++
	}
}

// isStale reports whether a macro has come, gone or changed since u was compiled.
func (m *Machine) isStale(u *unit) bool {
	env, known := m.env, &u.verdict
	if env.macroChanges == 0 {
		return false
	}
	if u.lasting {
		if known = env.verdicts[u]; known == nil {
			if known = new(verdict); env.verdicts == nil {
				env.verdicts = map[*unit]*verdict{}
			}
			env.verdicts[u] = known
		}
	}
	if known.changes != env.macroChanges {
		m.owed += len(u.assumptions) / 4
		m.Spend(0, 4*len(u.assumptions))
		*known = verdict{env.macroChanges, slices.ContainsFunc(u.assumptions, func(a assumption) bool { return asMacro(m.globals[a.slot]) != asMacro(a.meaning) })}
	}
	return known.isStale
}

// bodyOf returns the code for a call of p whose arguments and captured variables are in place.
func (m *Machine) bodyOf(p *compiledProc) code {
	if p.whole == nil || !m.isStale(p.home) {
		return p.body
	}
	return func(m *Machine) value { return p.whole.run(m, nil, nil, p.whole.analyzeBody) }
}

// wholeBody returns a site that stands for all of a procedure's body.
func (g generator) wholeBody(fn *function) *lateSite {
	return g.lateSite(&call{cx: lexical{place: fn.template.place, scope: fn.scope.parent, fn: fn}, clock: fn.createdAt})
}

// analyzeBody binds the parameters anew, so that the body may box them.
func (s *lateSite) analyzeBody(a *analyzer, _ *lateCode) (node, int) {
	cx := s.join(a)
	a.recall(s.unit.expansions)
	b := &block{scope: a.newScope(&cx), at: cx.at}
	for i, param := range s.host.template.params {
		b.inits = append(b.inits, &argument{i})
		a.declare(b.scope, param)
	}
	b.body = a.body(cx, s.host.template.body)
	a.finishLate()
	return b, cx.fn.cost()
}
