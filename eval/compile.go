package eval

import (
	"context"
	"io"

	"github.com/lispy/lispy/lisp"
)

// A unit is one compilation: a top-level form or an outermost procedure, with the
// procedures inside it. It records its assumptions about globals, so that another
// run can tell whether it may reuse the code.
type unit struct {
	program     *Program // that numbered the globals
	assumptions []assumption
	inlined     uint64
	rebound     bool
	witnessed   bool // it folds assignments into witness 2
	private     bool // it ran a macro of the program's, or named a global that the text does not
	bytes       int  // charged again to each run that reuses the code, so that all runs cost the same
}

// An assumption is what a global meant to the compiler.
type assumption struct {
	slot    int
	name    string
	meaning value
	// asked says that a macro asked whether it is a procedure, and procedure is the answer.
	asked, procedure bool
}

func (u *unit) holds(env *Env) bool {
	for _, a := range u.assumptions {
		v := env.values[a.slot]
		if v != a.meaning && meaningOf(a.name, v) != a.meaning || a.asked && isProcedure(v) != a.procedure {
			return false
		}
	}
	return u.rebound == env.rebound
}

// compiled returns the code of a closure, compiling it on the first call.
func (m *Machine) compiled(c *closure) *compiledProc {
	switch {
	case c.proc != nil:
		return c.proc
	case c.template.library:
		return m.env.library.compile(c.template)
	}
	p := m.compile(c.template)
	c.proc, c.arity = p, c.template.arity()
	return p
}

func (m *Machine) compile(t *template) *compiledProc {
	env := m.env
	p := t.shared.Load()
	// A run that cannot afford the code compiles it, to fail just where it would have.
	if p != nil && p.unit.program == env.program && p.unit.witnessed == m.foldsValues && env.macroNames == nil && p.unit.holds(env) &&
		p.unit.bytes <= m.limits.Memory-m.Usage().Bytes {
		m.Spend(0, p.unit.bytes)
	} else {
		before := m.Usage().Bytes
		p = m.compileAnew(t)
		p.unit.bytes = m.Usage().Bytes - before
		if !p.unit.private && env.program != nil && env.macroNames == nil {
			t.shared.Store(p)
		}
		m.deoptimizeIfRebound(p.unit)
	}
	env.inlined |= p.unit.inlined
	return p
}

// deoptimizeIfRebound turns inlining off if a macro rebound an inlined builtin while u was being compiled.
func (m *Machine) deoptimizeIfRebound(u *unit) {
	for _, a := range u.assumptions {
		if asPrimitive(a.meaning) != nil && m.globals[a.slot] != a.meaning {
			m.env.rebound, m.rebound = true, true
		}
	}
}

func (m *Machine) compileAnew(t *template) *compiledProc {
	a := newAnalyzer(m)
	fn := a.function(lexical{place: t.place}, t)
	a.finish()
	p := generateProc(fn, m.env.rebound, new(int))
	p.unit = a.unit
	return p
}

// compile returns the code of one of the library's own procedures. It is made
// once for the process, at no run's expense.
func (l *Library) compile(t *template) *compiledProc {
	if p := t.shared.Load(); p != nil {
		return p
	}
	free := Limits{Steps: NoLimit, Memory: NoLimit}.Resolved()
	_, failure := l.runIsolated(context.Background(), free, func(m *Machine) { t.shared.Store(m.compileAnew(t)) })
	if failure != nil {
		panic("compiling " + t.name + ": " + failure.Error())
	}
	return t.shared.Load()
}

// runIsolated runs library code on a separate machine, which no program can observe or affect.
func (l *Library) runIsolated(ctx context.Context, limits Limits, work func(*Machine)) (Usage, *Condition) {
	return Run(ctx, NewEnv(l.With(false, nil), nil), Settings{Limits: limits, Output: io.Discard}, work)
}

// newTemplate parses a parameter list, or says what is wrong with it.
func newTemplate(meter lisp.Meter, name string, params, body value, p place) (t *template, problem string) {
	t = &template{name: cutName(name), body: body, place: p}
	t.id = placeID(t.name, p.at)
	for ; params.IsPair(); params = params.Cdr() {
		meter.Spend(0, nodeBytes)
		t.params = append(t.params, params.Car())
	}
	if t.variadic = !params.IsNull(); t.variadic {
		t.params = append(t.params, params)
	}
	// The reference spells a dotted tail as a symbol, and macros written for it build it so.
	if n := len(t.params); !t.variadic && n >= 2 && t.params[n-2].IsSymbol(".") {
		t.params, t.variadic = append(t.params[:n-2], t.params[n-1]), true
	}
	seen := make(map[identifier]bool, len(t.params))
	for _, param := range t.params {
		meter.Spend(0, len(param.Name()))
		switch {
		case param.Kind() != lisp.KindSymbol:
			return nil, "a parameter must be a name, got " + Describe(param)
		case param.IsSymbol("."):
			return nil, "a dot must come just before the last parameter"
		case seen[identifierOf(param)]:
			return nil, "the name " + Describe(param) + " is bound twice"
		}
		seen[identifierOf(param)] = true
	}
	return t, ""
}
