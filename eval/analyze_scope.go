package eval

import (
	"math"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// An identifier is a name, and whether the library wrote it. The library's
// names and a program's never see each other, which keeps its macros hygienic.
type identifier struct {
	name    string
	library bool
}

func identifierOf(symbol value) identifier {
	source := symbol.Position().Source
	return identifier{symbol.Name(), source != nil && source.Library}
}

func cutName(name string) string { return text.Cut(name, longestName) }

// A scope holds the variables of one body: those bound on entry, then those it defines.
type scope struct {
	parent    *scope
	depth     int
	fn        *function
	variables []*variable
	byName    table[identifier, *variable]
	// definitions counts the defines so far.
	definitions int
	// extends marks the scope of a late expansion, whose defines belong to the parent if it has the name.
	extends bool
}

func (s *scope) names(yield func(string) bool) {
	for ; s != nil; s = s.parent {
		for _, v := range s.variables {
			if !v.library && !yield(v.name) {
				return
			}
		}
	}
}

func (s *scope) defines(id identifier) bool {
	for ; s != nil; s = s.parent {
		if v := s.byName.get(id); v != nil && v.isDeclared {
			return true
		}
	}
	return false
}

type variable struct {
	identifier
	scope *scope
	unit  *unit
	// By the analyzer's clock: when code may first rely on the value, and when it
	// is stored. They differ for a procedure, which may rely on itself.
	readyAt, storedAt int
	uses              int
	procedure         *function // that its define gave it
	macroText         value     // the body of the macro that it holds

	defined    bool // by a define, not on entry
	isDeclared bool // by one that the analyzer has seen, and not merely expected
	isMacro    bool
	assigned   bool
	captured   bool
	early      bool // a closure may capture it before it is stored
	unsure     bool // some use must check whether it has a value
	exposed    bool // to a macro, whose next definition may assign it
	pinned     bool // a late expansion may do anything with it
}

const never = math.MaxInt

func (v *variable) boxed() bool {
	return v.pinned || v.captured && (v.assigned || v.early || v.exposed)
}

// A function is a lambda, the body of a named let, or the code of a late expansion.
type function struct {
	template  *template
	parent    *function
	scope     *scope
	body      node
	size      int // expressions in the body, without those of inner functions
	createdAt int
	loop      *loop
	late      bool
	within    *function // for a late expansion or an inlined loop, its host
	captures  []*variable
	capturing map[*variable]bool
}

func (f *function) cost() int { return 1 + f.size/expressionsPerStep }

// host returns the function in whose slots f runs.
func (f *function) host() *function {
	if f.within != nil {
		return f.within
	}
	return f
}

// A use is a variable named from a function other than its own.
type use struct {
	variable *variable
	from     *function
}

func (a *analyzer) newScope(cx *lexical) *scope {
	cx.scope = &scope{parent: cx.scope, fn: cx.fn}
	if cx.scope.parent != nil {
		cx.scope.depth = cx.scope.parent.depth + 1
	}
	cx.certain = true
	return cx.scope
}

func (a *analyzer) declare(s *scope, name value) *variable {
	return a.declareIdentifier(s, identifierOf(name))
}

func (a *analyzer) declareIdentifier(s *scope, id identifier) *variable {
	a.m.Spend(0, nodeBytes+len(id.name))
	v := &variable{identifier: id, scope: s, unit: a.unit}
	s.byName.set(v.identifier, v)
	s.variables = append(s.variables, v)
	return v
}

// declareDefined declares a variable that has no value until a define runs.
func (a *analyzer) declareDefined(s *scope, name value) *variable {
	v := a.declare(s, name)
	v.defined, v.readyAt, v.storedAt = true, never, never
	return v
}

func (a *analyzer) find(s *scope, name value) *variable {
	id := identifierOf(name)
	for ; s != nil; s = s.parent {
		a.m.owed++
		a.m.Spend(0, 1+len(id.name)/8)
		if v := s.byName.get(id); v != nil {
			return v
		}
	}
	return nil
}

// resolve returns what a name means, looking outward from s.
func (a *analyzer) resolve(cx lexical, s *scope, name value) node {
	v := a.find(s, name)
	if v == nil {
		return a.global(cx, name)
	}
	when := a.earliestUse(cx, v)
	ref := &localRef{variable: v}
	if v.readyAt > when {
		a.m.Spend(0, nodeBytes)
		ref.otherwise = a.resolve(cx, v.scope.parent, name)
	}
	if v.unit != a.unit {
		return a.checkLateUse(cx, ref)
	}
	v.unsure = v.unsure || ref.otherwise != nil
	v.early = v.early || cx.fn != v.scope.fn && v.storedAt > when
	a.noteUse(v, cx.fn)
	return ref
}

// earliestUse returns when code may run: no earlier than the outermost function between it and v is made.
func (a *analyzer) earliestUse(cx lexical, v *variable) int {
	when := a.clock
	for f := cx.fn; f != v.scope.fn; f = f.parent {
		a.m.Spend(0, 1)
		when = f.createdAt
	}
	return when
}

func (a *analyzer) noteUse(v *variable, from *function) {
	if v.unit == a.unit {
		v.uses++
	}
	if from != v.scope.fn {
		a.uses = append(a.uses, use{v, from})
	}
}

// checkLateUse checks that a late expansion can reach a variable of code that is already compiled.
func (a *analyzer) checkLateUse(cx lexical, ref *localRef) node {
	v, host := ref.variable, a.lateHost
	present := (v.scope.fn.host() == host || host.capturing[v]) && !v.isInlinedLoop()
	if !present || !v.boxed() && (ref.otherwise != nil || v.assigned && !cx.fn.late) {
		return a.lateCaptureError(cx, v)
	}
	a.noteUse(v, cx.fn)
	return ref
}

func (a *analyzer) lateCaptureError(cx lexical, v *variable) node {
	return a.errorNode(cx, "this macro was unknown, or another, when the code around it was compiled, so it cannot use %s; define the macro first", cutName(v.name))
}

func (v *variable) isInlinedLoop() bool {
	return v.procedure != nil && v.procedure.loop != nil && v.procedure.loop.inlined
}

func (a *analyzer) global(cx lexical, name value) node {
	if identifierOf(name).library {
		if v, found := a.m.env.library.ownIn(name); found {
			return &constant{v}
		}
	}
	a.noteStray(cx, name)
	a.checker.noteName(name)
	return a.globalRef(cx, name)
}

func (a *analyzer) noteStray(cx lexical, name value) {
	if cx.fn.template.library {
		a.unit.strays = append(a.unit.strays, name.Name())
	}
}

func (a *analyzer) globalRef(cx lexical, name value) *globalRef {
	a.m.Spend(0, len(name.Name()))
	ref := &globalRef{name: name, slot: a.m.slot(name.Name()), at: cx.moveTo(name).at, scope: cx.scope}
	cx.at = ref.at
	a.checker.note(cx, nil)
	ref.sibling = cx.siblings != nil && cx.siblings.byName.get(identifierOf(name)) != nil
	if program := a.m.env.program; program == nil || ref.slot >= len(program.initial) {
		a.unit.private = true
	}
	return ref
}

// pin boxes every variable in scope, since a late expansion may capture or assign any of them.
func (a *analyzer) pin(cx lexical) {
	for s := cx.scope; s != nil; s = s.parent {
		for _, v := range s.variables {
			a.m.Spend(0, 2*valueBytes)
			switch {
			case v.library:
			case v.unit == a.unit:
				v.pinned, v.unsure = true, true
				a.noteUse(v, cx.fn)
			case v.scope.fn.host() == a.lateHost && !v.isInlinedLoop() || a.lateHost.capturing[v]:
				a.noteUse(v, cx.fn)
			}
		}
	}
}

// inlineLoops finds the named lets that are only tail-called, and so need no closure. Inner ones come first.
func (a *analyzer) inlineLoops() {
	for i := len(a.loops) - 1; i >= 0; i-- {
		l, jumps := a.loops[i], 0
		eachTail(l.fn.body, func(n node) {
			a.m.Spend(0, 8)
			if c, ok := n.(*call); ok && c.calledVariable() == l.self && len(c.args) == len(l.inits) {
				jumps++
			}
		})
		l.inlined = jumps == l.self.uses && !l.self.assigned
	}
	for _, l := range a.loops {
		if l.inlined {
			l.fn.within = l.fn.parent.host()
		}
	}
}

// capture is closure conversion: it lists the free variables of each function.
func (a *analyzer) capture() {
	for _, u := range a.uses {
		v := u.variable
		if v.isInlinedLoop() {
			continue
		}
		home := v.scope.fn.host()
		for f := u.from.host(); f != home && !f.capturing[v]; f = f.parent.host() {
			a.m.Spend(0, 4*valueBytes)
			if f.capturing == nil {
				f.capturing = map[*variable]bool{}
			}
			f.capturing[v], f.captures = true, append(f.captures, v)
			if v.unit == a.unit {
				v.captured = true
			}
		}
	}
}

// A place is where the code being compiled stands.
type place struct {
	at lisp.Position
	// Inside a macro's expansion, bounds is the macro call. Code from within it
	// keeps its position, and code from the macro's own text takes that of the call.
	bounds lisp.Position
}

func (p place) moveTo(form value) place {
	if at := form.Position(); p.admits(at) {
		p.at = at
	}
	return p
}

func (p place) admits(at lisp.Position) bool {
	if at.Source == nil || at.Source.Library && !p.at.Source.Library {
		return false
	}
	return p.bounds.Source == nil || p.bounds.Contains(at)
}
