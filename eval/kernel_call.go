package eval

import (
	"slices"

	"github.com/lispy/lispy/eval/internal/kernel"
	"github.com/lispy/lispy/lisp"
)

// A kernelFrame is a procedure in a kernel: the root, one that is inlined, or a routine.
type kernelFrame struct {
	proc      *compiledProc // nil for the host of a root loop
	closure   *cell         // nil for the root
	layout    *layout       // only for the root, whose outer variables are in slots
	variables map[*variable]local
	top       *kernelLoop // for a tail call of it
	caller    *kernelFrame
	isTail    bool // it has replaced its caller
	// What the general code would have in use here, above the root or the routine.
	depth, base, sites int
}

// A kernelLoop is a place to which calls jump: a named let, or the top of a procedure.
type kernelLoop struct {
	fn      *function
	key     inFrame
	params  []local
	start   label
	cost    int
	afterOr bool // as in its sink
	commits bool
	outer   *kernelLoop
}

// A routine is a recursive procedure. It is compiled once, and really called.
type routine struct {
	frame *kernelFrame
	start label
}

const deepestInlining = 16

// frame returns the same frame in every pass.
func (c *kernelCompiler) frame(caller *kernelFrame, of any, as kernelFrame) *kernelFrame {
	f := c.frames[inFrame{caller, of}]
	if f == nil {
		f = new(kernelFrame)
		c.frames[inFrame{caller, of}] = f
	}
	*f = as
	f.variables = map[*variable]local{}
	return f
}

func (c *kernelCompiler) root(root kernelRoot) {
	f, to := c.frame(nil, nil, kernelFrame{proc: root.proc}), sink{use: exited}
	if root.proc != nil {
		f.layout, to = root.proc.layout, sink{use: stored, to: local{reg: c.temporary(), kind: c.kindFor(f, nil)}, yes: c.newLabel()}
	} else {
		f.layout = root.at.layout
	}
	variables := root.fn.scope.variables
	top := &kernelLoop{fn: root.fn, cost: root.cost, commits: root.proc == nil}
	for _, v := range variables[:len(root.fn.template.params)] {
		if v.boxed() {
			c.bail()
			return
		}
		top.params = append(top.params, c.cellAt(cellPath{index: f.layout.slot(v)}, v).local())
	}
	if c.declare(f, variables[len(top.params):], nil); root.fn.loop == nil || !root.fn.loop.inlined {
		f.top = top
	}
	c.body(kernelScope{kernelFrame: f}, top, to)
	if root.proc != nil {
		c.bind(to.yes)
		c.hasExit = c.isReachable
		c.leave(kernel.Instruction{Op: kernel.Finish})
		k, result := c.compiledKernel, to.to.term()
		c.giveResult = func(*Machine) value { return result.kind.valueIn(&k.File, result.reg) }
	}
}

// body compiles a loop or a procedure whose parameters have their values.
func (c *kernelCompiler) body(s kernelScope, l *kernelLoop, to sink) {
	l.key, l.start, l.afterOr, l.outer = inFrame{s.kernelFrame, l.fn}, c.newLabel(), to.afterOr, s.loops
	s.loops, to.mayBeOr = l, to.mayBeOr || c.inOr[l.key]
	c.bind(l.start)
	c.flow(s, l.fn.body, to)
}

func (c *kernelCompiler) loop(s kernelScope, n *loop, to sink) {
	if !n.inlined {
		c.bail()
		return
	}
	l, paid := &kernelLoop{fn: n.fn, cost: n.fn.cost(), params: c.bindAll(s, n.fn.scope.variables, n.inits)}, c.newLabel()
	c.transfer(kernel.Instruction{Op: kernel.Round, Cost: int32(l.cost)}, paid)
	c.bind(paid)
	c.body(s, l, to)
}

// restart stores all the new values at once, and jumps to the top of a loop.
func (c *kernelCompiler) restart(s kernelScope, l *kernelLoop, args []node, to sink) {
	terms := c.terms(s, args)
	for i, param := range l.params {
		isOtherParam := terms[i].reg != param.reg && slices.ContainsFunc(l.params, func(p local) bool { return p.reg == terms[i].reg })
		if c.widen(param, terms[i]); isOtherParam && terms[i].kind == *param.kind {
			terms[i] = c.copied(terms[i])
		}
		terms[i] = c.as(*param.kind, terms[i])
	}
	for i, param := range l.params {
		if terms[i].reg != param.reg && param.cell != nil && c.isReachable {
			param.cell.isAssigned = true
		}
		c.redirect(param.reg, &terms[i])
	}
	for i, param := range l.params {
		terms[i].producer = 0
		c.move(param.reg, terms[i])
	}
	c.noteOr(l, to)
	round := kernel.Instruction{Op: kernel.Round, Cost: int32(l.cost)}
	if l.commits {
		round.Op, c.hasExit = kernel.Commit, c.hasExit || c.isReachable
	}
	c.transfer(round, l.start)
}

// An or turns a nil from its last term into #f. If that term restarts a loop, this
// holds for the value of the whole loop, and of any loop that it goes on to restart.
// The root loop tells the general code so in a register. Any other bails if it gives nil.
func (c *kernelCompiler) noteOr(l *kernelLoop, to sink) {
	switch {
	case l.afterOr || !to.afterOr && !to.mayBeOr:
	case !l.commits:
		c.isUnstable = c.isUnstable || !c.inOr[l.key]
		c.inOr[l.key] = true
	case to.afterOr:
		c.move(c.hidden(&c.passedOr), c.constant(lisp.Int(1)))
	default:
		c.bail()
	}
}

func (c *kernelCompiler) call(s kernelScope, n *call, to sink) {
	v := n.calledVariable()
	if v != nil && v.isInlinedLoop() {
		l := s.loops
		for l != nil && l.fn != v.procedure {
			l = l.outer
		}
		if l == nil { // it is outside the root
			c.bail()
		} else {
			c.restart(s, l, n.args, to)
		}
		return
	}
	if b := c.builtin(s, n); b != nil && to.use != exited {
		c.builtinFlow(s, n, b, to)
	} else if b != nil || n.late || n.site == nil {
		c.bail()
	} else if n.site.tail && s.top != nil && callsItself(n, s.top.fn) {
		c.restart(s, s.top, n.args, to)
	} else {
		c.callProcedure(s, n, to)
	}
}

func (c *kernelCompiler) callProcedure(s kernelScope, n *call, to sink) {
	var p *compiledProc
	closure, _ := n.callee.(*constant)
	cell := c.cellOf(s.kernelFrame, n.callee)
	if cell != nil {
		p = c.m.callee(cell.first)
	} else if closure != nil && asClosure(closure.value) != nil && len(asClosure(closure.value).captured) == 0 {
		p = c.m.callee(closure.value)
	}
	if p == nil || p.params != len(n.args) {
		c.bail()
		return
	}
	if cell != nil {
		cell.callee = p
	}
	callee := kernelFrame{proc: p, closure: cell, caller: s.kernelFrame, depth: s.depth + 1, base: s.base + n.offset, sites: s.sites + 1}
	if n.site.tail {
		c.tailCall(s, n, callee, to)
		return
	}
	inlinings := 0
	for f := s.kernelFrame; f != nil; f, inlinings = f.caller, inlinings+1 {
		if f.proc == p && cell != nil && !c.isRecursive[cell] {
			c.isRecursive[cell], c.isUnstable = true, true
		}
	}
	switch {
	case to.use == exited || inlinings > deepestInlining:
		c.bail()
	case c.isRecursive[cell]:
		c.callRoutine(s, n, callee, to)
	default:
		c.inline(s, n, callee, to)
	}
}

// tailCall follows recordTailCall.
func (c *kernelCompiler) tailCall(s kernelScope, n *call, callee kernelFrame, to sink) {
	t, length := callee.proc.template, 0
	for f := s.kernelFrame; ; f, length = f.caller, length+1 {
		if f.top != nil && f.top.fn.template == t {
			if f.top.fn == callee.proc.fn && (len(callee.proc.captures) == 0 || f.closure == callee.closure) {
				c.restart(s, f.top, n.args, to)
			} else {
				c.bail()
			}
			return
		} else if !f.isTail {
			break
		}
	}
	if to.use == exited || n.site.frames == 0 || length > deepestInlining {
		c.bail()
		return
	}
	callee.isTail, callee.depth, callee.base = true, s.depth, s.base
	c.inline(s, n, callee, to)
}

func (f *kernelFrame) need() uint64 {
	return uint64(kernel.NewRoom(f.depth, f.base+f.proc.size, f.sites))
}

func (c *kernelCompiler) inline(s kernelScope, n *call, callee kernelFrame, to sink) {
	f, p := c.frame(s.kernelFrame, n, callee), callee.proc
	f.top = &kernelLoop{fn: p.fn, cost: p.cost, params: c.evaluateAll(s, f, p.fn.scope.variables, n.args)}
	enter := kernel.Instruction{Op: kernel.Enter, Cost: int32(p.cost), K: f.need()}
	if f.isTail && !p.template.library { // which pays before it makes room
		paid := c.newLabel()
		c.transfer(kernel.Instruction{Op: kernel.Round, Cost: enter.Cost}, paid)
		c.bind(paid)
		enter.Cost = 0
	}
	c.emit(enter)
	c.declare(f, p.fn.scope.variables, f.top.params)
	c.body(kernelScope{kernelFrame: f}, f.top, to)
}

func (c *kernelCompiler) callRoutine(s kernelScope, n *call, callee kernelFrame, to sink) {
	i := slices.IndexFunc(c.routines, func(r *routine) bool { return r.frame.closure == callee.closure })
	if i < 0 {
		f := c.frame(nil, callee.closure, kernelFrame{proc: callee.proc, closure: callee.closure})
		i, c.routines = len(c.routines), append(c.routines, &routine{f, c.newLabel()})
	}
	r, first := c.routines[i], c.next
	c.evaluateAll(s, r.frame, callee.proc.fn.scope.variables, n.args)
	live := first
	if to.use == stored && to.to.reg == first-1 { // which has no value yet
		live--
	}
	c.branch(kernel.Instruction{
		Op: kernel.Call, A: uint8(first), B: uint8(len(n.args)), C: uint8(live), D: uint8(first), Cost: int32(callee.proc.cost),
		K: callee.need(), Frame: kernel.NewRoom(callee.depth, callee.base, callee.sites),
	}, r.start)
	c.next = first
	if result := (term{reg: c.temporary(), kind: *c.kindFor(r.frame, nil), producer: len(c.code)}); result.kind == noKind {
		c.bail()
	} else {
		c.deliver(to, result)
	}
}

func (c *kernelCompiler) routine(r *routine) {
	f, p := r.frame, r.frame.proc
	c.bind(r.start)
	c.next, f.top = 0, &kernelLoop{fn: p.fn, cost: p.cost}
	for _, v := range p.fn.scope.variables[:p.params] {
		f.top.params = append(f.top.params, c.newLocal(f, v))
	}
	c.declare(f, p.fn.scope.variables, f.top.params)
	c.body(kernelScope{kernelFrame: f}, f.top, sink{use: returned, to: local{kind: c.kindFor(f, nil)}})
}
