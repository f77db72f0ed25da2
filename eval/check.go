package eval

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// A Finding is a mistake that shows without running the program.
type Finding struct {
	At      lisp.Position
	Message string
	// Warning says that the program may mean it.
	Warning bool
}

// An Outline is a program's files, each with its Form, as far as they are known without running it.
type Outline struct {
	Sources []*lisp.Source
	// Open says that it also loads files that are not known, so any name may be bound.
	Open bool
	// Inputs are the names that the host will bind.
	Inputs []string
}

// Check analyzes a program as the compiler would, runs none of its code, and
// reports what in its first source must fail if it is reached.
func (m *Machine) Check(program Outline) []Finding {
	defer m.use(m.env)
	c := m.newChecker(program)
	c.source = program.Sources[0]
	for _, n := range c.notes {
		c.judge(n)
	}
	slices.SortStableFunc(c.findings, func(a, b Finding) int { return cmp.Compare(a.At.Start, b.At.Start) })
	return slices.Compact(c.findings)
}

// newChecker leaves the machine in the globals that it analyzed the program in.
func (m *Machine) newChecker(program Outline) *checker {
	m.use(NewEnv(m.env.library, nil))
	c := &checker{m: m, open: program.Open, globals: map[string]*globalFacts{}, mentioned: map[string]bool{}}
	for _, source := range program.Sources {
		for name := range noteMacroNames(source.Form, nil) {
			m.env.expectMacro(name)
		}
		c.survey(source.Form)
	}
	for _, name := range program.Inputs {
		m.Define(name, lisp.Nil())
	}
	// Whether a name is a special form, a builtin or the program's own depends on
	// definitions anywhere in the text, so a first pass finds those.
	c.analyze(program.Sources)
	for _, name := range slices.Sorted(maps.Keys(c.globals)) {
		switch initial := m.env.library.initial(name); {
		case asMacro(initial) != nil:
			m.env.expectMacro(name) // it depends on the moment, so its calls are left alone
		case initial == marker(unboundMarker) && c.globals[name].definitions > 0:
			m.Define(name, lisp.Nil())
		}
	}
	c.settled, c.notes = true, nil
	c.analyze(program.Sources)
	return c
}

// A checker watches the analyzer. Its methods do nothing on a nil checker.
type checker struct {
	m        *Machine
	source   *lisp.Source
	notes    []note
	findings []Finding
	globals  map[string]*globalFacts
	settled  bool
	foreign  lisp.Position // the latest form of another Lisp's, whose parts would only give more of the same

	open         bool
	dynamic      bool            // the program has eval or macros, so data may become code
	mentioned    map[string]bool // names in data and in macro calls, which may get defined
	quotations   []lisp.Position
	passesMacros bool // so a call of a variable may be a macro call
}

// A note is a node and its context. With no node, it says only that code stands there.
type note struct {
	cx   lexical
	node node
}

// rebinding is a call of dict-set! or dict-update!.
type rebinding struct{ form value }

type globalFacts struct {
	definitions int
	assigned    bool
	procedure   *template
}

func (c *checker) analyze(sources []*lisp.Source) {
	for _, source := range sources {
		eachToplevel(c.m, source.Form, func(form value) {
			a := newAnalyzer(c.m)
			a.checker = c
			t := toplevel(form, place{at: lisp.Position{Source: source, Line: 1, Column: 1}})
			a.function(lexical{place: t.place}, t)
			a.finish()
		})
	}
}

// survey notes what only running the program could settle.
func (c *checker) survey(form value) {
	head := form.Car()
	switch {
	case head.IsSymbol("eval") && form.Len() == 2 && second(form).Car().IsSymbol("read-source"):
		form = second(form).Cdr() // that runs in globals of its own
	case form.IsSymbol("eval") || form.IsSymbol("define-macro") || form.IsSymbol("defmacro"):
		c.dynamic = true
	case form.IsSymbol("read-string") || form.IsSymbol("string->symbol") || form.IsSymbol("read-source"):
		c.mentioned[anyName] = true
	case head.IsSymbol("quote") || head.IsSymbol("quasiquote"):
		if !c.quoted(form) {
			c.mention(form)
			c.quotations = append(c.quotations, form.Position())
		}
	}
	for item := range form.Items() {
		c.survey(item)
	}
}

func (c *checker) quoted(form value) bool {
	return len(c.quotations) > 0 && c.quotations[len(c.quotations)-1].Contains(form.Position())
}

// anyName is mentioned by a program that makes or reads symbols at run time.
const anyName = ""

func (c *checker) mention(form value) {
	eachSymbol(form, func(symbol value) { c.mentioned[symbol.Name()] = true })
}

// mayDefine reports whether code that the checker cannot see may give name a value.
func (c *checker) mayDefine(name string) bool {
	return c.open || c.dynamic && (c.mentioned[name] || c.mentioned[anyName])
}

func (c *checker) defines(name string) bool {
	return c != nil && c.settled && c.globals[name] != nil
}

func (c *checker) note(cx lexical, n node) {
	if c == nil {
		return
	}
	c.m.Spend(0, nodeBytes)
	c.notes = append(c.notes, note{cx, n})
	if late, ok := n.(*call); ok && late.late {
		c.mention(late.form.Cdr())
	}
	if set, ok := n.(*assignment); ok && !c.settled {
		if ref, isGlobal := set.target.(*globalRef); isGlobal {
			c.noteGlobal(ref.name.Name(), set)
		}
	}
}

// noteValue notes a name that is not in the place of an operator.
func (c *checker) noteValue(cx lexical, n node) {
	if ref, isGlobal := n.(*globalRef); c != nil && isGlobal && asMacro(c.m.globals[ref.slot]) != nil {
		c.passesMacros = true
	}
	c.note(cx, n)
}

func (c *checker) noteGlobal(name string, set *assignment) {
	facts := c.globals[name]
	if facts == nil {
		facts = &globalFacts{}
		c.globals[name] = facts
	}
	if !set.defines {
		facts.assigned = true
		return
	}
	facts.definitions++
	if alias, ok := set.value.(*globalRef); ok && (asMacro(c.m.globals[alias.slot]) != nil || c.m.env.expectsMacro(alias.name.Name())) {
		c.m.env.expectMacro(name)
	}
	if fn, ok := set.value.(*function); ok {
		facts.procedure = fn.template
	}
}

func (c *checker) noteMacro(cx lexical, form value, m *macro) {
	if name := m.expander.template.name; c != nil && (name == "dict-set!" || name == "dict-update!") {
		c.note(cx, &rebinding{form})
	}
}

// report downgrades what a try is there to catch, since a program may fail on purpose.
func (c *checker) report(cx lexical, at lisp.Position, warning bool, message string) {
	if at.Source == c.source && (!cx.guarded || warning) && !c.foreign.Contains(at) {
		c.findings = append(c.findings, Finding{at, message, warning})
	}
}

func (c *checker) judge(n note) {
	switch node := n.node.(type) {
	case *mistake:
		c.report(n.cx, node.at, false, node.message)
	case *globalRef:
		c.judgeName(n.cx, node)
	case *assignment:
		if ref, isGlobal := node.target.(*globalRef); isGlobal && !node.defines {
			c.judgeName(n.cx, ref)
		}
	case *call:
		if !node.late {
			c.judgeCall(n.cx, node)
		}
	case *rebinding:
		c.judgeRebinding(n.cx, node.form)
	}
}

func (c *checker) judgeName(cx lexical, ref *globalRef) {
	name := ref.name.Name()
	inStdlib := isPrivate(name) && c.m.env.library.entries[name] != nil // only its own files use these
	if c.m.globals[ref.slot] == marker(unboundMarker) && !c.mayDefine(name) && !inStdlib {
		c.report(cx, ref.at, cx.guarded, c.m.env.unboundMessage(c.m, ref))
		if spellings[name] != "" && cx.at.Start+1 == ref.at.Start {
			c.foreign = cx.at
		}
	}
}

func (c *checker) judgeCall(cx lexical, n *call) {
	builtin, t := c.calleeOf(n)
	message := ""
	switch literal, isLiteral := n.callee.(*constant); {
	case t != nil && (len(n.args) < t.required() || len(n.args) > len(t.params) && !t.variadic):
		message = t.wrongCount(len(n.args))
	case builtin != nil:
		message = cmp.Or(builtin.wrongCount(len(n.args), c.m.env.library.core), c.wrongLiteral(builtin, n.args))
	case isLiteral && !isProcedure(literal.value):
		message = notCallable(literal.value)
	}
	if message != "" {
		c.report(cx, cx.at, false, message)
	}
}

// calleeOf returns the procedure that a call certainly calls, if there is one.
func (c *checker) calleeOf(n *call) (*native, *template) {
	if v := n.calledVariable(); v != nil && v.procedure != nil && !v.assigned && !v.pinned {
		return nil, v.procedure.template
	}
	if fn, ok := n.callee.(*function); ok {
		return nil, fn.template
	}
	v := c.valueOf(n.callee)
	if closure := asClosure(v); closure != nil {
		return nil, closure.template
	}
	return asNative(v), nil
}

// valueOf returns the value that n certainly has, or one like it; or else the unbound marker.
func (c *checker) valueOf(n node) value {
	switch n := n.(type) {
	case *constant:
		return n.value
	case *function:
		return newClosure(n.template, nil).value()
	case *globalRef:
		name := n.name.Name()
		facts, initial := c.globals[name], c.m.env.library.initial(name)
		switch {
		case c.mayDefine(name):
		case facts == nil && initial == c.m.globals[n.slot]:
			return initial
		case facts != nil && facts.definitions == 1 && !facts.assigned && facts.procedure != nil && initial == marker(unboundMarker):
			return newClosure(facts.procedure, nil).value()
		}
	}
	return marker(unboundMarker)
}

func (c *checker) wrongLiteral(b *native, nodes []node) string {
	args := make([]value, len(nodes))
	for i, n := range nodes {
		args[i] = c.valueOf(n)
	}
	for i, arg := range args {
		if !b.param(i).accepts(arg) {
			return b.wrongType(args, i, b.param(i).expected())
		}
	}
	return ""
}

// judgeRebinding finds a dict-set! that its author expects the caller to see.
func (c *checker) judgeRebinding(cx lexical, form value) {
	v := newAnalyzer(c.m).find(cx.scope, second(form))
	if v == nil || v.defined || v.scope != v.scope.fn.scope || v.scope.fn.loop != nil {
		return
	}
	usedAfterwards := slices.ContainsFunc(c.notes, func(n note) bool {
		c.m.Spend(1, 0)
		ref, ok := n.node.(*localRef)
		return ok && ref.variable == v && n.cx.at.End > cx.at.End
	})
	c.report(cx, cx.at, usedAfterwards || v.scope.fn.template.name == "lambda",
		form.Car().Name()+" rebinds only the parameter "+cutName(v.name)+", so the caller's dict stays as it was; return the new dict, and use that")
}
