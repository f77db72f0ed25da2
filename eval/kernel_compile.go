package eval

import (
	"slices"

	"github.com/lispy/lispy/eval/internal/kernel"
	"github.com/lispy/lispy/lisp"
)

// A kernelCompiler turns nodes into a kernel. Each variable has one kind, the join of all that
// is stored in it, so it goes over the nodes until no kind widens. What it cannot compile becomes a Bail.
type kernelCompiler struct {
	emitter
	*compiledKernel
	m      *Machine
	region *region

	cellsByPath map[cellPath]*cell
	kinds       map[inFrame]*kind
	frames      map[inFrame]*kernelFrame
	inOr        map[inFrame]bool // loops with a round that goes through an or
	isRecursive map[*cell]bool
	routines    []*routine // of this pass
	visits      int
	hasExit     bool // some path reaches a checkpoint
}

// An inFrame is a node or a variable, in one of the places where its procedure is inlined.
type inFrame struct {
	frame *kernelFrame
	of    any
}

// A kernelRoot is where a kernel starts: a procedure, or else a round of a loop.
type kernelRoot struct {
	fn   *function
	proc *compiledProc
	at   *site
	cost int
}

const (
	mostVisits    = 4096 // of nodes, in a pass
	mostPasses    = 24
	stepsPerVisit = 2
)

// compileKernel returns nil if no kernel would do. Work is what trying took, in steps.
func compileKernel(m *Machine, r *region, root kernelRoot) (_ *compiledKernel, work int) {
	c := &kernelCompiler{
		compiledKernel: &compiledKernel{latestNil: -1, passedOr: -1}, m: m, region: r,
		cellsByPath: map[cellPath]*cell{}, kinds: map[inFrame]*kind{}, frames: map[inFrame]*kernelFrame{}, inOr: map[inFrame]bool{}, isRecursive: map[*cell]bool{},
	}
	c.constants, c.isUnstable = map[value]int{}, true
	for pass := 0; c.isUnstable; pass++ {
		c.emitter = emitter{code: c.code[:0], isReachable: true, permanents: c.permanents, constants: c.constants}
		c.routines, c.nils, c.visits, c.hasExit = nil, nil, 0, false
		c.root(root)
		for i := 0; i < len(c.routines); i++ {
			c.routine(c.routines[i])
		}
		for _, r := range c.routes {
			if r.to.isAssigned && r.to.isReliedOn() { // the next pass bails at a set! of it, and a loop that rebinds it gets no kernel
				r.to.isAssigned, c.isUnstable = false, true
			}
		}
		if work += stepsPerVisit * (c.visits + 64); pass == mostPasses || c.visits > mostVisits || c.most+c.permanents > kernel.Registers {
			return nil, work
		}
	}
	if !c.hasExit {
		return nil, work
	}
	c.listAssigned()
	c.program, c.Host, c.Stack = c.link(&c.State), c.compiledKernel, &m.kernels.stack
	return c.compiledKernel, work
}

func (c *kernelCompiler) listAssigned() {
	for _, r := range c.routes {
		if cell := r.to; cell.isAssigned && !r.isAlias {
			c.assigned = append(c.assigned, cell)
			if cell.kind == anyKind {
				c.RefsToKeep = append(c.RefsToKeep, uint8(cell.reg))
			} else {
				c.NumsToKeep = append(c.NumsToKeep, uint8(cell.reg))
			}
		}
	}
}

// hidden returns a register that each checkpoint keeps.
func (c *kernelCompiler) hidden(reg *int) int {
	if *reg < 0 {
		*reg = c.permanent()
		c.NumsToKeep = append(c.NumsToKeep, uint8(*reg))
	}
	return *reg
}

// A sink is what becomes of the value of an expression, and where control goes then.
type sink struct {
	use     sinkUse
	to      local
	yes, no label // only a test has no
	afterOr bool  // the value is that of an or, so nil becomes #f
	mayBeOr bool  // that depends on the rounds so far; see noteOr
}

type sinkUse uint8

const (
	dropped sinkUse = iota
	tested
	stored
	returned // by a routine, with the kind of to
	exited   // left to the general code
)

// A kernelScope is what an expression may refer to.
type kernelScope struct {
	*kernelFrame
	loops   *kernelLoop
	defined *definition
}

// A definition is a variable whose define has certainly run.
type definition struct {
	variable *variable
	earlier  *definition
}

func (d *definition) has(v *variable) bool {
	for d != nil && d.variable != v {
		d = d.earlier
	}
	return d != nil
}

func (c *kernelCompiler) kindFor(f *kernelFrame, of any) *kind {
	if c.kinds[inFrame{f, of}] == nil {
		c.kinds[inFrame{f, of}] = new(kind)
	}
	return c.kinds[inFrame{f, of}]
}

func (c *kernelCompiler) newLocal(f *kernelFrame, of any) local {
	return local{reg: c.temporary(), kind: c.kindFor(f, of)}
}

func (c *kernelCompiler) visit() bool {
	if c.visits++; c.visits > mostVisits {
		c.bail()
	}
	return c.isReachable
}

// flow compiles n for a sink. Control does not go on after it.
func (c *kernelCompiler) flow(s kernelScope, n node, to sink) {
	if !c.visit() {
		return
	}
	defer func(next int) { c.next = next }(c.next)
	switch n := n.(type) {
	case *conditional:
		c.conditional(s, n, to)
	case *logic:
		c.logic(s, n, to)
	case *sequence:
		for _, step := range n.steps[:len(n.steps)-1] {
			done := c.newLabel()
			c.flow(s, step, sink{use: dropped, yes: done})
			c.bind(done)
			if define, is := step.(*assignment); is && define.defines {
				if ref, isLocal := define.target.(*localRef); isLocal {
					s.defined = &definition{ref.variable, s.defined}
				}
			}
		}
		c.flow(s, n.steps[len(n.steps)-1], to)
	case *block:
		c.bindAll(s, n.scope.variables, n.inits)
		c.flow(s, n.body, to)
	case *macroUse:
		c.flow(s, c.expansion(n), to)
	case *loop:
		c.loop(s, n, to)
	case *call:
		c.call(s, n, to)
	default:
		c.deliverLeaf(to, func() term { return c.term(s, n) })
	}
}

func (c *kernelCompiler) expansion(use *macroUse) node {
	if macro := c.cellAt(cellPath{index: use.slot, isGlobal: true}, use.slot); macro != nil && macro.first == use.macro {
		macro.isFixed = true
		return use.expansion
	}
	return &errorExpr{}
}

func (c *kernelCompiler) deliverLeaf(to sink, compute func() term) {
	if to.use == exited {
		c.bail()
	} else {
		c.deliver(to, compute())
	}
}

func (c *kernelCompiler) deliver(to sink, t term) {
	switch {
	case !c.isReachable || to.use == exited:
		c.bail()
	case to.use == tested && t.isConstant && !t.value.IsTrue():
		c.jump(to.no)
	case to.use == tested && t.kind == anyKind && !t.isConstant:
		c.test(to, kernel.Instruction{Op: kernel.IfTrue}, t, t)
	case to.use == dropped || to.use == tested:
		c.jump(to.yes)
	case to.use == stored:
		c.store(to.to, c.converted(to, t))
		c.jump(to.yes)
	default:
		t = c.converted(to, t)
		c.isUnstable = c.isUnstable || c.isReachable && *to.to.kind == noKind // its callers could not go on
		c.widen(to.to, t)
		c.leave(kernel.Instruction{Op: kernel.Return, B: uint8(c.as(*to.to.kind, t).reg)})
	}
}

// converted deals with a nil that may be the value of an or.
func (c *kernelCompiler) converted(to sink, t term) term {
	switch {
	case t.kind != anyKind || t.isConstant && t.value != lisp.Nil():
	case to.afterOr:
		return c.apply(kernel.FalseIfNil, anyKind, t, t)
	case to.mayBeOr:
		c.emit(kernel.Instruction{Op: kernel.RefuseNil, B: uint8(t.reg)})
	}
	return t
}

// test gives a sink the outcome of a test.
func (c *kernelCompiler) test(to sink, in kernel.Instruction, x, y term) {
	c.asTest(to, func(to sink) {
		in.B, in.C, in.When = uint8(x.reg), uint8(y.reg), true
		c.branch(in, to.yes)
		c.jump(to.no)
	})
}

// asTest compiles a test for any sink.
func (c *kernelCompiler) asTest(to sink, compile func(sink)) {
	if to.use == tested {
		compile(to)
		return
	}
	outcomes := sink{use: tested, yes: c.newLabel(), no: c.newLabel()}
	compile(outcomes)
	c.bind(outcomes.yes)
	c.deliver(to, c.constant(lisp.Bool(true)))
	c.bind(outcomes.no)
	c.deliver(to, c.constant(lisp.Bool(false)))
}

func (to sink) negated() sink {
	to.yes, to.no = to.no, to.yes
	return to
}

func (c *kernelCompiler) conditional(s kernelScope, n *conditional, to sink) {
	for i, test := range n.tests {
		if n.results[i] == nil {
			c.decisive(s, test, true, to)
			continue
		}
		holds := sink{use: tested, yes: c.newLabel(), no: c.newLabel()}
		c.flow(s, test, holds)
		c.bind(holds.yes)
		c.flow(s, n.results[i], to)
		c.bind(holds.no)
	}
	c.flow(s, n.otherwise, to)
}

func (c *kernelCompiler) logic(s kernelScope, n *logic, to sink) {
	for _, term := range n.terms[:len(n.terms)-1] {
		c.decisive(s, term, n.isOr, to)
	}
	to.afterOr = to.afterOr || n.isOr
	c.flow(s, n.terms[len(n.terms)-1], to)
}

// decisive gives a sink the value of n if its truth is that given. Otherwise control goes on.
func (c *kernelCompiler) decisive(s kernelScope, n node, truth bool, to sink) {
	outcomes, next := sink{use: tested, yes: c.newLabel(), no: c.newLabel()}, c.next
	decides, goesOn := outcomes.yes, outcomes.no
	if !truth {
		decides, goesOn = goesOn, decides
	}
	t := c.constant(lisp.Bool(truth))
	if (to.use == stored || to.use == returned) && !isInlinedTest(n) {
		t = c.term(s, n)
		c.deliver(outcomes, t)
	} else {
		c.flow(s, n, outcomes)
	}
	c.bind(decides)
	c.deliver(to, t)
	c.bind(goesOn)
	c.next = next
}

func isInlinedTest(n node) bool {
	c, isCall := n.(*call)
	return isCall && c.inline != nil && c.inline.inline.test != nil
}

// term compiles n for its value. Control goes on after it.
func (c *kernelCompiler) term(s kernelScope, n node) term {
	if !c.visit() {
		return term{}
	}
	switch n := n.(type) {
	case *constant:
		return c.constant(n.value)
	case *localRef, *globalRef:
		if l, isKnown := c.variable(s, n); isKnown {
			return l.term()
		}
	case *assignment:
		l, isKnown := c.variable(s, n.target)
		if next := c.next; isKnown && !l.cell.isReliedOn() {
			c.store(l, c.term(s, n.value))
			c.next = next
			return l.term()
		}
	case *unmatched:
		c.move(c.hidden(&c.latestNil), c.constant(lisp.Int(int64(c.noteNil(n.site, noClause)))))
		return c.constant(lisp.Nil())
	case *call:
		if b := c.builtin(s, n); b != nil && b.inline.test == nil {
			return c.builtinValue(s, n, b)
		}
		return c.joined(s, n)
	case *conditional, *logic, *sequence, *block, *macroUse, *loop:
		return c.joined(s, n)
	}
	return c.bail()
}

func (c *kernelCompiler) joined(s kernelScope, n node) term {
	to := sink{use: stored, to: c.newLocal(s.kernelFrame, n), yes: c.newLabel()}
	c.flow(s, n, to)
	c.bind(to.yes)
	return to.to.term()
}

func (c *kernelCompiler) noteNil(at *site, cause nilCause) uint64 {
	c.nils = append(c.nils, nilNote{at, cause})
	return uint64(len(c.nils))
}

func (c *kernelCompiler) variable(s kernelScope, n node) (_ local, isKnown bool) {
	if ref, isLocal := n.(*localRef); isLocal {
		if l, isOwn := s.variables[ref.variable]; isOwn {
			return l, ref.otherwise == nil || s.defined.has(ref.variable)
		}
	}
	if cell := c.cellOf(s.kernelFrame, n); cell != nil {
		return cell.local(), true
	}
	return local{}, false
}

// terms compiles operands in order. It copies a variable that a later one may assign.
func (c *kernelCompiler) terms(s kernelScope, nodes []node) []term {
	terms := make([]term, len(nodes))
	for i, n := range nodes {
		first := c.next
		t := c.term(s, n)
		if isVariable := !t.isConstant && (t.reg < first || t.reg >= c.next); isVariable && mayAssign(nodes[i+1:], 4) && !isImmutable(n) {
			t = c.copied(t)
		}
		terms[i] = t
	}
	return terms
}

func isImmutable(n node) bool {
	ref, isLocal := n.(*localRef)
	return isLocal && !ref.variable.assigned && !ref.variable.boxed()
}

// mayAssign looks only so deep, and so far.
func mayAssign(nodes []node, depth int) bool {
	return len(nodes) > 8 || slices.ContainsFunc(nodes, func(n node) bool {
		switch n := n.(type) {
		case *constant, *localRef, *globalRef:
			return false
		case *call:
			return depth == 0 || n.inline == nil || mayAssign(n.args, depth-1)
		}
		return true
	})
}

// bindAll gives variables registers, and the first of them the values of inits.
func (c *kernelCompiler) bindAll(s kernelScope, variables []*variable, inits []node) []local {
	locals := c.evaluateAll(s, s.kernelFrame, variables, inits)
	c.declare(s.kernelFrame, variables, locals)
	return locals
}

// evaluateAll makes the locals of another frame's variables, or of this one's.
func (c *kernelCompiler) evaluateAll(s kernelScope, f *kernelFrame, variables []*variable, inits []node) []local {
	locals := make([]local, len(inits))
	for i, init := range inits {
		first := c.next
		t := c.term(s, init)
		locals[i] = local{reg: first, kind: c.kindFor(f, variables[i])}
		c.next = max(c.next, first+1)
		c.store(locals[i], t)
		c.next = first
		c.temporary()
	}
	return locals
}

// declare bails if the variables need boxes, or so much preparation that it costs steps.
func (c *kernelCompiler) declare(f *kernelFrame, variables []*variable, first []local) {
	if len(variables) >= expressionsPerStep || slices.ContainsFunc(variables, (*variable).boxed) {
		c.bail()
		return
	}
	for i, v := range variables {
		if i < len(first) {
			f.variables[v] = first[i]
		} else {
			f.variables[v] = c.newLocal(f, v)
		}
	}
}
