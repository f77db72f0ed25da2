package eval

import (
	"cmp"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// Compiled code cannot be stored, or given to other globals. So a fork and a
// snapshot lift a closure out of the code around it: what is left is its source, what
// its macros expanded to, and a box for each free variable. It is compiled again when it is first called.

// A freeVariable is what a lifted closure knows of a variable that it captured.
type freeVariable struct {
	identifier
	isMacro bool
	unsure  bool // it may have no value yet, and then the name means what it does further out
}

// freeVariables returns those of a closure, outermost first, and the value or the box of each.
func (c *closure) freeVariables() ([]freeVariable, []value) {
	if c.template.free != nil || len(c.captured) == 0 {
		return c.template.free, c.captured
	}
	captures := c.proc.captures
	order := make([]int, len(captures))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(captures[i].scope.depth, captures[j].scope.depth) })
	free, values := make([]freeVariable, len(order)), make([]value, len(order))
	for to, from := range order {
		v := captures[from]
		free[to], values[to] = freeVariable{v.identifier, v.isMacro, v.unsure && v.defined}, c.captured[from]
	}
	return free, values
}

// expansions returns what the macros in a closure have expanded to, if it has been compiled.
func (c *closure) expansions() value {
	if c.proc == nil {
		return c.template.expansions
	}
	return c.proc.home.expansions
}

// lifted returns a template with c's source and none of its code.
func (c *closure) lifted() *template {
	t := c.template
	free, _ := c.freeVariables()
	return &template{
		name: t.name, params: t.params, variadic: t.variadic, body: t.body, library: t.library, place: t.place, id: t.id,
		free: free, expansions: c.expansions(), keepsExpansions: t.keepsExpansions,
	}
}

// fillUnbound keeps a forged snapshot from showing the marker to code that does not check for it.
func (c *closure) fillUnbound() {
	for i, free := range c.template.free {
		if b := asBox(c.captured[i]); !free.unsure && isMarker(b.value) {
			b.value = lisp.Nil()
		}
	}
}

// recall has the analysis use earlier expansions, so that no macro runs twice.
func (a *analyzer) recall(expansions value) {
	if expansions.IsPair() {
		a.recalled = map[value]value{}
	}
	for expansion := range expansions.Items() {
		a.m.Spend(0, 4*valueBytes)
		a.recalled[expansion.Car()] = expansion.Cdr()
	}
}

// compileLifted compiles t inside a procedure that has nothing but its free variables.
func (m *Machine) compileLifted(t *template) *compiledProc {
	if p := t.shared.Load(); p != nil {
		return p
	}
	a := newAnalyzer(m)
	var p *compiledProc
	m.compiling(a.unit, func() {
		a.keepsExpansions = t.keepsExpansions
		a.recall(t.expansions)
		cx := lexical{place: t.place, fn: &function{template: t}}
		var variables []*variable
		for _, free := range t.free {
			if cx.scope == nil || cx.scope.byName.get(free.identifier) != nil {
				a.newScope(&cx)
			}
			v := a.declareIdentifier(cx.scope, free.identifier)
			if v.pinned, v.isMacro = true, free.isMacro; free.unsure {
				v.defined, v.readyAt, v.storedAt = true, never, never
			}
			variables = append(variables, v)
		}
		fn := a.function(cx, t)
		for _, v := range variables {
			a.noteUse(v, fn) // all, and in order, so that they match the closure's boxes
		}
		a.finish()
		p = generateProc(fn, a.unit, m.env.rebound, new(int))
	})
	m.adopt(a.unit)
	m.deoptimizeIfRebound(a.unit)
	t.shared.Store(p)
	m.onUndo(undoStep{undo: func() { t.shared.Store(nil) }})
	return p
}
