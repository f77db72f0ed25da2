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
	keepsLocals bool // it empties the slot of every variable that has no value yet
	private     bool // it ran a macro of the program's, or named a global that the text does not
	// Bytes and owed are charged again to each run that reuses the code, so that all runs cost the same.
	bytes, owed int

	// expansions lists (form macro expansion) for each call of a program's macro.
	expansions value
	strays     []string    // globals that it names, which a library may not
	lasting    bool        // it belongs to a Program or a Library, and any run may reuse it
	deferred   []*template // that it makes closures of
	// A unit that is not lasting belongs to one family of globals, and keeps these alive.
	family   *Env
	epoch    uint64 // of the run that compiled it
	forms    []value
	late     lateCache
	outer    *unit // for late code, that which it joins
	warnings []Finding
	verdict  verdict
}

// An assumption is what a global meant to the compiler.
type assumption struct {
	slot    int
	name    string
	meaning value
	asked   bool // by a macro, for its role
	role    role
}

func (u *unit) holds(env *Env) bool {
	for _, a := range u.assumptions {
		v := env.values[a.slot]
		if v != a.meaning && meaningOf(a.name, v) != a.meaning || a.asked && env.library.roleOf(a.name, v) != a.role {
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
	case c.env == nil:
		return m.env.library.compile(c.template)
	}
	held := m.hold(c.value())
	p := m.compile(c.template)
	m.letGo(held)
	m.logCode(c)
	c.proc, c.arity = p, c.template.arity()
	c.fillUnbound()
	return p
}

func (m *Machine) compile(t *template) *compiledProc {
	if t.free != nil {
		return m.compileLifted(t)
	}
	env := m.env
	p := t.shared.Load()
	// A run that cannot afford the code compiles it, to fail or take a census just where it would have.
	if p != nil && p.unit.program == env.program && p.unit.witnessed == m.foldsValues && p.unit.keepsLocals == m.keepsLocals && !m.instruments() && env.hasOnlyProgram() && p.unit.holds(env) &&
		p.unit.bytes <= m.MemoryRoom() {
		m.owed += p.unit.owed
		m.Spend(0, p.unit.bytes)
	} else {
		p = m.compileAnew(t)
		if !p.unit.private && env.program != nil && env.hasOnlyProgram() {
			p.unit.share(t)
			t.shared.Store(p)
		}
		m.deoptimizeIfRebound(p.unit)
	}
	if p.unit.lasting {
		m.lasting = append(m.lasting, p.unit)
	}
	m.adopt(p.unit)
	return p
}

// adopt notes what the globals must know of code that is about to run in them.
func (m *Machine) adopt(u *unit) {
	env := m.env
	for _, w := range u.warnings {
		m.warn(w.At, w.Message)
	}
	env.inlined |= u.inlined
	for _, a := range u.assumptions {
		env.called.add(a.slot)
	}
}

// share makes the unit of a lasting template last too, and the templates in it.
func (u *unit) share(of *template) {
	if u.lasting = of.lasting; u.lasting {
		u.family, u.forms = nil, nil
		for _, t := range u.deferred {
			t.lasting = true
		}
	}
}

// compiling does the work of making a unit, and notes what that cost.
func (m *Machine) compiling(u *unit, work func()) {
	owed := m.owed
	u.bytes = m.Owning(work)
	m.owed += u.bytes / allocatedPerStep
	u.owed = max(m.owed-owed, 0)
}

// deoptimizeIfRebound turns inlining off if a macro rebound an inlined builtin while u was being compiled.
func (m *Machine) deoptimizeIfRebound(u *unit) {
	for _, a := range u.assumptions {
		if asPrimitive(a.meaning) != nil && m.globals[a.slot] != a.meaning {
			m.env.rebound, m.rebound = true, true
		}
	}
}

func (m *Machine) compileAnew(t *template) (p *compiledProc) {
	a := newAnalyzer(m)
	a.unit.forms = append(a.unit.forms, t.body)
	m.compiling(a.unit, func() {
		a.keepsExpansions = t.keepsExpansions
		a.recall(t.expansions)
		fn := a.function(lexical{place: t.place}, t)
		a.finish()
		p = generateProc(fn, a.unit, m.env.rebound, new(int))
	})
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
	_, failure := l.runIsolated(context.Background(), free, func(m *Machine) {
		p := m.compileAnew(t)
		if p.unit.share(t); len(p.unit.strays) == 0 {
			t.shared.Store(p)
		} else {
			m.fail(lisp.Evaluation, "it uses %s before that is defined", p.unit.strays[0])
		}
	})
	if failure != nil {
		panic("compiling " + t.name + ": " + failure.Error())
	}
	return t.shared.Load()
}

// runIsolated runs library code on a separate machine, which no program can observe or affect.
func (l *Library) runIsolated(ctx context.Context, limits Limits, work func(*Machine)) (Usage, *Condition) {
	own := *l
	own.core, limits.SessionMemory = false, NoLimit
	return Run(ctx, NewEnv(&own, nil), Settings{Limits: limits, Output: io.Discard}, work)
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
