package eval

import (
	"cmp"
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

// Check analyzes forms from the reader as the compiler would, runs none of the
// program's code, and reports what must fail if it is reached. Loaded holds the
// forms of the files that the program loads; only their definitions count. If
// open, it also loads files that are not known, and any name may be bound.
func (m *Machine) Check(source *lisp.Source, forms, loaded []value, open bool) []Finding {
	c := &checker{m: m, source: source, open: open, globals: map[string]*globalFacts{}, mentioned: map[string]bool{}}
	all := slices.Concat(loaded, forms)
	for _, form := range all {
		for name := range noteMacroNames(form, nil) {
			m.env.expectMacro(name)
		}
		c.survey(form)
	}
	// Whether a name is a special form, a builtin or the program's own depends on
	// definitions anywhere in the text, so a first pass finds those.
	c.analyze(all)
	for name, facts := range c.globals {
		if facts.definitions > 0 && m.env.library.initial(name) == marker(unboundMarker) {
			m.Define(name, lisp.Nil())
		}
	}
	c.settled, c.notes = true, nil
	c.analyze(all)
	for _, n := range c.notes {
		c.judge(n)
	}
	slices.SortStableFunc(c.findings, func(a, b Finding) int { return cmp.Compare(a.At.Start, b.At.Start) })
	return slices.Compact(c.findings)
}

// A checker watches the analyzer. Its methods do nothing on a nil checker.
type checker struct {
	m        *Machine
	source   *lisp.Source
	notes    []note
	findings []Finding
	globals  map[string]*globalFacts
	settled  bool

	open      bool
	dynamic   bool            // the program has eval or macros, so data may become code
	mentioned map[string]bool // names in data and in macro calls, which may get defined
}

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

func (c *checker) analyze(forms []value) {
	for _, form := range forms {
		eachToplevel(c.m, form, func(form value) {
			a := newAnalyzer(c.m)
			a.checker, a.redefine = c, map[string]bool{}
			t := toplevel(form, place{at: lisp.Position{Source: c.source, Line: 1, Column: 1}})
			a.function(lexical{place: t.place}, t)
			a.finish()
		})
	}
}

// survey notes what only running the program could settle.
func (c *checker) survey(form value) {
	head := form.Car()
	switch {
	case form.IsSymbol("eval") || form.IsSymbol("define-macro") || form.IsSymbol("defmacro"):
		c.dynamic = true
	case form.IsSymbol("read-string") || form.IsSymbol("string->symbol"):
		c.mentioned[anyName] = true
	case head.IsSymbol("quote") || head.IsSymbol("quasiquote"):
		c.mention(form)
	}
	for item := range form.Items() {
		c.survey(item)
	}
}

// anyName is mentioned by a program that makes symbols at run time.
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
	if at.Source == c.source && (!cx.guarded || warning) {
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
	if c.m.globals[ref.slot] == marker(unboundMarker) && !c.mayDefine(ref.name.Name()) {
		c.report(cx, ref.at, cx.guarded, c.m.env.unboundMessage(c.m, ref))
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
		if arg != marker(unboundMarker) && !b.param(i).accepts(arg) {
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
