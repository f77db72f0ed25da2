package eval

import (
	"fmt"

	"github.com/lispy/lispy/lisp"
)

// An analyzer turns the forms of one unit into nodes.
//
// A define anywhere in a body, even in a branch or from a macro, adds a variable
// to that body's scope when it runs. So a body is analyzed in order, and the
// bodies of its inner functions only afterwards, when all its variables are known.
type analyzer struct {
	m       *Machine
	unit    *unit
	pending []func()
	clock   int // ticks at each define and lambda
	uses    []use
	loops   []*loop

	recalled        map[value]value // (macro expansion) by form, from before the code was lifted
	keepsExpansions bool            // as in a template

	assumed  table[int, bool]    // slots that unit has an assumption about
	redefine table[string, bool] // globals that this unit has defined or set so far
	lateHost *function           // for a late expansion, the compiled function that it joins
	checker  *checker            // for lispy check, which runs nothing
}

// lexical is the lexical context of a form: its scope, its function and its position.
type lexical struct {
	place
	scope    *scope
	fn       *function
	depth    int
	certain  bool   // the form runs whenever its scope gets this far
	siblings *scope // the bindings so far of the let whose value this is
	budget   *int   // expansions left to the outermost macro call
	guarded  bool   // inside a try that catches

	operandsExposed bool // those of a macro call around it, in this function
}

// compileSite returns a site for errors in compiling: that of the outermost procedure, whose first call started it.
func (cx lexical) compileSite() *site {
	fn := cx.fn
	for fn.parent != nil {
		fn = fn.parent
	}
	return &site{frames: 1, function: fn.template.name, at: cx.at}
}

func newAnalyzer(m *Machine) *analyzer {
	return &analyzer{m: m, unit: &unit{
		family: m.env.family, epoch: m.log.epoch, program: m.env.program, rebound: m.env.rebound,
		witnessed: m.foldsValues, keepsLocals: m.keepsLocals, private: m.instruments(),
	}}
}

func (a *analyzer) finish() {
	for i := 0; i < len(a.pending); i++ {
		a.pending[i]()
	}
	a.inlineLoops()
	a.capture()
}

func (a *analyzer) tick() int {
	a.clock++
	return a.clock
}

// operand analyzes a form that may not run, or whose value is wanted for something.
func (a *analyzer) operand(cx lexical, form value) node {
	cx.certain = false
	return a.expression(cx, form)
}

func (a *analyzer) operands(cx lexical, forms value) []node {
	nodes := make([]node, 0, min(forms.Len(), 16))
	for form := range forms.Items() {
		nodes = append(nodes, a.operand(cx, form))
	}
	return nodes
}

func (a *analyzer) expression(cx lexical, form value) node {
	if a.m.instruments() {
		return a.probed(cx, form)
	}
	return a.unprobed(cx, form)
}

func (a *analyzer) unprobed(cx lexical, form value) node {
	a.m.Spend(0, nodeBytes)
	cx.fn.size++
	switch form.Kind() {
	case lisp.KindSymbol:
		ref := a.resolve(cx, cx.scope, form)
		a.checker.noteValue(cx, ref)
		return ref
	case lisp.KindPair:
		return a.combination(a.descend(cx, form), form)
	case lisp.KindEmpty:
		return &constant{lisp.Nil()}
	default:
		return &constant{form}
	}
}

// descend enters a list. Macros and eval can nest code deeper than the reader does.
func (a *analyzer) descend(cx lexical, form value) lexical {
	cx.place = cx.moveTo(form)
	a.checker.note(cx, nil)
	if cx.depth++; cx.depth > max(10_000, 2*a.m.limits.ReaderDepth) {
		a.m.push(cx.compileSite())
		a.m.halt(lisp.ResourceLimit, fmt.Sprintf("code nests more than %d deep, as when a macro expands without end", cx.depth-1),
			&lisp.LimitError{Limit: lisp.LimitReaderDepth})
	}
	return cx
}

func (a *analyzer) combination(cx lexical, form value) node {
	head := form.Car()
	if !form.IsList() {
		return a.errorNode(cx, "cannot evaluate the dotted list %s; quote it if it is data", lisp.Brief(form))
	}
	if earlier := a.recalled[form]; a.keepsExpansions && earlier.IsPair() {
		return a.expandedByProgram(cx, form, earlier.Car(), second(earlier))
	}
	if head.Kind() != lisp.KindSymbol {
		if m := asMacro(head); m != nil {
			return a.expand(cx, form, m)
		}
		return a.call(cx, form, a.operand(cx, head), nil)
	}
	if s := keywords[head.Name()]; s != nil {
		return a.special(cx, form, s)
	}
	callee := a.resolve(cx, cx.scope, head)
	meaning, late := a.meaning(callee)
	if m := asMacro(meaning); m != nil {
		if name, isGlobal := callee.(*globalRef); isGlobal {
			return a.expandGlobal(cx, form, name, m)
		}
		return a.expand(cx, form, m)
	}
	if late {
		return a.lateCall(cx, form, callee)
	}
	cx.fn.size++
	a.checker.note(cx, callee)
	return a.call(cx, form, callee, asPrimitive(meaning))
}

// meaning returns the macro or inlinable builtin that a callee names, if any.
// Late is true if the name may become a macro before the call is reached.
func (a *analyzer) meaning(callee node) (meaning value, late bool) {
	switch ref := callee.(type) {
	case *constant:
		return meaningOf(ref.value.Name(), ref.value), false
	case *localRef:
		if ref.otherwise != nil && a.checker == nil { // until it is defined, the name may be a macro
			meaning, late = a.meaning(ref.otherwise)
		}
		return lisp.Nil(), late || asMacro(meaning) != nil || ref.variable.isMacro
	case *globalRef:
		name := ref.name.Name()
		if v := a.m.globals[ref.slot]; asMacro(v) != nil && a.m.env.expectsNewMeaning(name, v) {
			return lisp.Nil(), true
		}
		if !a.redefine.get(name) {
			meaning = a.assume(ref, false).meaning
		}
		if m := asMacro(meaning); m != nil && (a.checker == nil || !a.m.env.expectsMacro(name)) {
			return meaning, false
		}
		if a.m.env.expectsMacro(name) {
			return lisp.Nil(), true
		}
	}
	return meaning, false
}

// assume records that the unit depends on what a global means now.
func (a *analyzer) assume(ref *globalRef, asked bool) assumption {
	v, name := a.m.globals[ref.slot], ref.name.Name()
	fact := assumption{slot: ref.slot, name: name, meaning: meaningOf(name, v), asked: asked}
	if asked {
		fact.role = a.m.env.library.roleOf(name, v)
	}
	if asked || !a.assumed.get(ref.slot) {
		a.assumed.set(ref.slot, true)
		a.unit.assumptions = append(a.unit.assumptions, fact)
	}
	return fact
}

func (a *analyzer) call(cx lexical, form value, callee node, builtin *primitive) node {
	c := &call{callee: callee, form: form, cx: cx, clock: a.clock}
	c.args = a.operands(cx, form.Cdr())
	for _, arg := range c.args {
		used(arg)
	}
	// Inlining at top level would make (define first (first xs)) a rebinding, which slows all that follows.
	if builtin != nil && (!cx.fn.template.toplevel || !a.m.env.expectsRebinding(builtin)) && builtin.inline.takes(len(c.args)) {
		c.inline = builtin
		if _, isGlobal := callee.(*globalRef); isGlobal {
			a.unit.inlined |= builtin.inline.bit
		}
	}
	a.checker.note(cx, c)
	return c
}

func (a *analyzer) body(cx lexical, forms value) node {
	var steps []node
	for form := range forms.Items() {
		steps = append(steps, a.expression(cx, form))
	}
	a.checker.noteBody(cx, steps)
	for _, step := range steps[:max(len(steps)-1, 0)] {
		if c, isCond := step.(*conditional); isCond && c.endsUnmatched() { // whose nil goes nowhere
			c.otherwise = &constant{lisp.Nil()}
		}
	}
	switch len(steps) {
	case 0:
		return &constant{lisp.Nil()}
	case 1:
		return steps[0]
	}
	return &sequence{steps}
}

// function declares the parameters of t, and queues its body.
func (a *analyzer) function(cx lexical, t *template) *function {
	fn := &function{template: t, parent: cx.fn, createdAt: a.tick()}
	cx.fn, cx.siblings, cx.operandsExposed = fn, nil, false
	if !t.toplevel {
		fn.scope = a.newScope(&cx)
		for _, param := range t.params {
			a.declare(fn.scope, param)
		}
	}
	a.checker.note(cx, nil)
	a.pending = append(a.pending, func() { fn.body = a.body(cx, t.body) })
	return fn
}

func (a *analyzer) errorNode(cx lexical, format string, args ...any) node {
	return a.errorNodeOf(lisp.Evaluation, cx, format, args...)
}

func (a *analyzer) errorNodeOf(category lisp.Category, cx lexical, format string, args ...any) node {
	a.m.Spend(0, 2*nodeBytes)
	m := &errorExpr{category, fmt.Sprintf(format, args...), cx.at}
	a.checker.note(cx, m)
	return m
}
