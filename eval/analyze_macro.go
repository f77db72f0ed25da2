package eval

import (
	"errors"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// A recursive macro may stop only at a run-time test. So one call gets this many
// speculative expansions, and the rest happen when they are reached.
const eagerExpansions = 256

// An expansion is the macro call that one of the library's macros is working on.
type expansion struct {
	analyzer *analyzer // nil under macroexpand
	cx       lexical
	env      *Env
}

// expand analyzes a macro call. A program's macro is expanded speculatively; if
// that fails, it is expanded again when the call is reached.
func (a *analyzer) expand(cx lexical, form value, m *macro) node {
	if m.special != nil {
		return a.special(cx, form, m.special)
	}
	if cx.budget == nil {
		cx.budget = new(eagerExpansions)
	}
	if m.expander.template.library {
		expanded, problem := a.m.expandLibraryMacro(m, form, &expansion{a, cx, a.m.env})
		if problem != "" {
			return a.errorNode(cx, "%s", problem)
		}
		a.checker.noteMacro(cx, form, m)
		return a.expanded(cx, form, expanded)
	}
	if earlier := a.recalled[form]; asMacro(earlier.Car()) == m {
		return a.expandedByProgram(cx, form, earlier.Car(), second(earlier))
	}
	a.unit.private = true
	if form.Position().Source == nil || !cx.admits(form.Position()) {
		*cx.budget--
	}
	if *cx.budget >= 0 {
		expanded, stands := a.speculate(cx, form, m)
		if stands {
			return a.expandedByProgram(cx, form, m.value(), expanded)
		}
		if cx.scope != nil {
			eachToplevel(a.m, expanded, func(part value) { a.expectDefines(cx, part.Cdr(), 2) })
		}
	}
	return a.lateCall(cx, form, a.operand(cx, form.Car()))
}

func (a *analyzer) expandedByProgram(cx lexical, form, macro, expanded value) node {
	a.m.SpendOverhead(8 * valueBytes)
	a.unit.private, a.unit.expansions = true, lisp.Cons(lisp.List(form, macro, expanded), a.unit.expansions)
	return a.expanded(cx, form, expanded)
}

func (a *analyzer) expanded(cx lexical, form, expanded value) node {
	if at := form.Position(); cx.admits(at) {
		cx.bounds = at
	} else if cx.bounds.Source == nil && cx.scope != nil {
		cx.bounds = cx.at
	}
	cx.fn.size-- // a macro call is as large as what it becomes
	return a.expression(cx, expanded)
}

func (m *Machine) operandsOf(form value) []value {
	m.Spend(0, valueBytes*form.Len())
	return slices.AppendSeq(make([]value, 0, form.Len()), form.Cdr().Items())
}

// expandProgramMacro runs a macro that the program defined. The compiler chooses
// when that happens, so the witness is off meanwhile.
func (m *Machine) expandProgramMacro(mac *macro, form value) value {
	if mac.expander.env != m.env {
		m.fail(lisp.Capability, "the macro %s belongs to other globals, and cannot write code for these", mac.expander.template.name)
	}
	witness := m.witness
	m.witness = nil
	expanded := m.Apply(mac.expander.value(), m.operandsOf(form)...)
	m.witness = witness
	return expanded
}

// expandLibraryMacro runs a macro of the standard library on a separate machine.
// Like the rest of compiling, it is charged as memory and not as steps.
func (m *Machine) expandLibraryMacro(mac *macro, form value, e *expansion) (expanded value, problem string) {
	operands := m.operandsOf(form)
	limits := m.limits
	limits.Steps, limits.CallDepth = NoLimit, NoLimit
	attempt := func() (Usage, *Condition) {
		limits.Memory = m.MemoryRoom()
		return m.env.library.runIsolated(m.ctx, limits, func(isolated *Machine) {
			isolated.expander, isolated.hostCalls = e, m.hostCalls
			defer func() { m.hostCalls = isolated.hostCalls }()
			expanded = isolated.Apply(mac.expander.value(), operands...)
		})
	}
	usage, failure := attempt()
	if met, _ := errors.AsType[*lisp.LimitError](errOf(failure)); met != nil && met.Limit != lisp.LimitMemory && met.Limit != lisp.LimitTime {
		m.halt(failure.category, failure.message, failure.err)
	}
	if failure != nil && failure.category == lisp.ResourceLimit && m.collect(0) {
		usage, failure = attempt()
	}
	m.Poll()
	m.owed += usage.Steps
	m.Spend(0, usage.Bytes+usage.Steps)
	switch {
	case failure == nil:
		return expanded, ""
	case failure.category == lisp.ResourceLimit:
		m.exceedMemory()
	}
	return expanded, failure.message
}

func errOf(c *Condition) error {
	if c == nil {
		return nil
	}
	return c.err
}

// Expand expands a form until it is no call of a global macro.
func (m *Machine) Expand(form lisp.Value) lisp.Value {
	for form.IsList() && keywords[form.Car().Name()] == nil {
		m.Spend(8+len(form.Car().Name())/32, 0)
		v, _ := m.env.Lookup(form.Car().Name())
		if identifierOf(form.Car()).library {
			v, _ = m.env.library.ownIn(form.Car())
		}
		mac := asMacro(v)
		if mac == nil || mac.special != nil {
			break
		}
		if !mac.expander.template.library {
			form = m.expandProgramMacro(mac, form)
			continue
		}
		expanded, problem := m.expandLibraryMacro(mac, form, &expansion{env: m.env})
		if problem != "" {
			m.fail(lisp.Evaluation, "%s", problem)
		}
		form = expanded
	}
	return form
}

// librarySupport is what the library's LisPy needs from the evaluator.
var librarySupport = Topic{Builtins: []Builtin{
	{Usage: "%placed form like", Run: func(m *Machine, args []value) value {
		m.Spend(0, 4*valueBytes)
		return args[0].At(args[1].Position())
	}},
	{Usage: "%reject who:string expected:string got", Run: func(m *Machine, args []value) value {
		m.failBecause(AsCondition(args[2]), lisp.Evaluation, cutName(args[0].Text())+": expected "+cutName(args[1].Text())+", got "+Describe(args[2]))
		return lisp.Nil()
	}},
	{Usage: "%expect-count n", Run: func(m *Machine, args []value) value {
		if m.env.library.core || args[0].Whole().Kind() != lisp.KindInt {
			m.failBecause(AsCondition(args[0]), lisp.Evaluation, "dotimes: expected an integer count, got "+Describe(args[0]))
		}
		return lisp.Nil()
	}},
	{Usage: "%escapable body:proc", Run: callEscapable},
	{Usage: "%leave tag value", Run: leave},
	{Usage: "%meaning name:symbol body", Run: func(m *Machine, args []value) value {
		if m.expander == nil {
			return lisp.Nil()
		}
		return lisp.Symbol(m.expander.meaning(args[0], args[1]))
	}},
}}

// meaning returns "operator" for a name that is certainly a procedure, macro or
// special form, "variable" for one that only the run can tell, and else "other".
// A name of the library's is "other" if body uses it as a variable.
func (e *expansion) meaning(name, body value) string {
	v, _ := e.env.Lookup(name.Name())
	if a := e.analyzer; a != nil {
		if local := a.find(e.cx.scope, name); local != nil && local.isMacro {
			return "operator"
		} else if local != nil {
			return "variable"
		}
		a.assume(a.globalRef(e.cx, name), true)
		if a.redefine.get(name.Name()) || a.checker.defines(name.Name()) {
			return "variable"
		}
	}
	role := e.env.library.roleOf(name.Name(), v)
	switch {
	case e.env.library.core || keywords[name.Name()] != nil || e.env.expectsMacro(name.Name()), role == programsOperator:
		return "operator"
	case role == librarysOperator && !isOperand(name.Name(), body, new(1<<16)):
		return "operator"
	}
	return "other"
}

// isOperand reports whether a name is one of some operands, or of those of the unquoted calls among them.
// The budget bounds the forms that it visits, since macros can make forms that share their parts.
func isOperand(name string, operands value, budget *int) bool {
	for ; operands.IsPair() && *budget > 0; operands = operands.Cdr() {
		*budget--
		form := operands.Car()
		if form.Car().Kind() == lisp.KindSymbol {
			if form.Car().IsSymbol("quote") {
				continue
			}
			form = form.Cdr()
		}
		if operands.Car().IsSymbol(name) || isOperand(name, form, budget) {
			return true
		}
	}
	return false
}
