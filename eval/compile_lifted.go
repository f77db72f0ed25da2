package eval

import (
	"cmp"
	"slices"
)

// Compiled code cannot be stored, or given to other globals. So a fork and a
// snapshot lift a closure out of the code around it: what is left is its source, and
// a box for each free variable. It is compiled again when it is first called.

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

// lifted returns a template with t's source and none of its code.
func (t *template) lifted(free []freeVariable) *template {
	return &template{name: t.name, params: t.params, variadic: t.variadic, body: t.body, library: t.library, place: t.place, id: t.id, free: free}
}

// compileLifted compiles t inside a procedure that has nothing but its free variables.
func (m *Machine) compileLifted(t *template) *compiledProc {
	if p := t.shared.Load(); p != nil {
		return p
	}
	a := newAnalyzer(m)
	var p *compiledProc
	m.compiling(a.unit, func() {
		cx := lexical{place: t.place, fn: &function{template: t}}
		var variables []*variable
		for _, free := range t.free {
			if cx.scope == nil || cx.scope.byName[free.identifier] != nil {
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
	m.env.inlined |= a.unit.inlined
	m.deoptimizeIfRebound(a.unit)
	t.shared.Store(p)
	m.onUndo(func() { t.shared.Store(nil) })
	return p
}
