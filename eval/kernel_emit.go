package eval

import (
	"github.com/lispy/lispy/eval/internal/kernel"
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// An emitter writes a kernel's instructions. Temporaries and variables take registers from 0 up, as a
// stack, and constants and cells from the top down. Nothing is written where no path leads.
type emitter struct {
	code        []kernel.Instruction
	labels      []int // where each is bound
	isUsed      []bool
	lastBound   int
	isReachable bool
	next, most  int  // the first free register, and the highest that this has been
	usesRefs    bool // below next

	// These last from pass to pass.
	permanents int
	constants  map[value]int
	isUnstable bool // something that this pass relied on has changed
}

type label int32

// A term is where a value is. It has no kind if no path gives it one.
type term struct {
	reg        int
	kind       kind
	isConstant bool
	value      value
	// producer, from 1, is the one instruction that wrote this temporary.
	producer int
}

// A local is a register that is written from several places.
type local struct {
	reg  int
	kind *kind
	cell *cell // if it is one
}

func (l local) term() term { return term{reg: l.reg, kind: *l.kind} }

func (e *emitter) permanent() int {
	e.permanents++
	return kernel.Registers - e.permanents
}

func (e *emitter) temporary() int {
	e.next++
	e.most = max(e.most, e.next)
	return e.next - 1
}

// constant puts a number in both halves of its register.
func (e *emitter) constant(v value) term {
	if _, isKnown := e.constants[v]; !isKnown {
		e.constants[v] = e.permanent()
	}
	return term{reg: e.constants[v], kind: kindOf(v), isConstant: true, value: v}
}

func (e *emitter) emit(in kernel.Instruction) {
	if e.isReachable {
		e.code = append(e.code, in)
	}
}

// leave emits an instruction after which control does not go on.
func (e *emitter) leave(in kernel.Instruction) {
	e.emit(in)
	e.isReachable = false
}

func (e *emitter) bail() term {
	e.leave(kernel.Instruction{Op: kernel.Bail})
	return term{}
}

// compute gives an instruction its operands, and a new temporary for its result.
func (e *emitter) compute(in kernel.Instruction, result kind, b, c term) term {
	t := term{reg: e.temporary(), kind: result}
	in.A, in.B, in.C = uint8(t.reg), uint8(b.reg), uint8(c.reg)
	e.emit(in)
	t.producer, e.usesRefs = len(e.code), e.usesRefs || result == anyKind
	return t
}

func (e *emitter) apply(op kernel.Op, result kind, b, c term) term {
	return e.compute(kernel.Instruction{Op: op}, result, b, c)
}

func (e *emitter) copied(t term) term {
	if t.kind == anyKind {
		return e.apply(kernel.MoveRef, anyKind, t, t)
	}
	return e.apply(kernel.MoveNum, t.kind, t, t)
}

// as converts a term, or bails if its value turns out not to convert.
func (e *emitter) as(wanted kind, t term) term {
	n, isInt := t.value.Int()
	switch {
	case t.kind == wanted || t.kind == noKind:
		return t
	case t.isConstant && wanted == anyKind:
		t.kind = anyKind
		return t
	case t.isConstant && wanted == floatKind && isInt && n > -1<<53 && n < 1<<53:
		return e.constant(lisp.Float(float64(n)))
	case t.kind == floatKind && wanted == intKind:
		return e.bail()
	}
	conversions := [...][4]kernel.Op{
		intKind:   {floatKind: kernel.IntToFloat, anyKind: kernel.BoxInt},
		floatKind: {anyKind: kernel.BoxFloat},
		anyKind:   {intKind: kernel.UnboxInt, floatKind: kernel.UnboxFloat},
	}
	return e.apply(conversions[t.kind][wanted], wanted, t, t)
}

// widen makes a local hold a term's kind too.
func (e *emitter) widen(l local, t term) {
	if joined := l.kind.join(t.kind); joined != *l.kind && e.isReachable {
		e.isUnstable = e.isUnstable || *l.kind != noKind
		*l.kind = joined
	}
	e.usesRefs = e.usesRefs || *l.kind == anyKind && l.cell == nil
}

func (e *emitter) store(l local, t term) {
	if !e.isReachable || t.reg == l.reg && t.kind == *l.kind && l.cell != nil {
		return
	}
	e.widen(l, t)
	if c := l.cell; c != nil {
		if c.isAssigned = true; c.isGlobal && t.kind == anyKind && (!t.isConstant || kernel.IsCode(t.value)) {
			e.emit(kernel.Instruction{Op: kernel.RefuseCode, B: uint8(t.reg)})
		}
	}
	e.move(l.reg, e.as(*l.kind, t))
}

// move has the instruction that has just made a term write to reg, if it can.
func (e *emitter) move(reg int, t term) {
	if !e.isReachable || t.reg == reg {
		return
	}
	if t.producer != len(e.code) || t.producer <= e.lastBound {
		t = e.copied(t)
	}
	e.code[t.producer-1].A = uint8(reg)
}

// redirect is move for a term that was made earlier. It does nothing if any instruction since may use reg.
func (e *emitter) redirect(reg int, t *term) {
	if t.producer == 0 || !e.isReachable {
		return
	}
	for _, in := range e.code[t.producer:] {
		if r := uint8(reg); in.A == r || in.B == r || in.C == r || in.D == r {
			return
		}
	}
	e.code[t.producer-1].A, t.reg = uint8(reg), reg
}

func (e *emitter) newLabel() label {
	e.labels, e.isUsed = append(e.labels, 0), append(e.isUsed, false)
	return label(len(e.labels) - 1)
}

// branch emits an instruction that may go to a label.
func (e *emitter) branch(in kernel.Instruction, to label) {
	in.To, e.isUsed[to] = int32(to), e.isUsed[to] || e.isReachable
	e.emit(in)
}

func (e *emitter) jump(to label) { e.transfer(kernel.Instruction{Op: kernel.Jump}, to) }

func (e *emitter) transfer(in kernel.Instruction, to label) {
	e.branch(in, to)
	e.isReachable = false
}

// bind places a label. It drops a jump that would only come here, and turns a test around that would skip a jump.
func (e *emitter) bind(l label) {
	switch last := len(e.code) - 1; {
	case last < e.lastBound || e.code[last].Op != kernel.Jump:
	case e.code[last].To == int32(l):
		e.code = e.code[:last]
	case last > e.lastBound && isTest(e.code[last-1].Op) && e.code[last-1].To == int32(l):
		e.code[last-1] = negated(e.code[last-1])
		e.code[last-1].To, e.code = e.code[last].To, e.code[:last]
	}
	if e.isReachable = e.isReachable || e.isUsed[l]; e.isReachable {
		e.labels[l], e.lastBound = len(e.code), len(e.code)
	}
}

func isTest(op kernel.Op) bool { return kernel.IfLessInt <= op && op <= kernel.IfPair }

// negated relies on numbers being ordered, as no float is NaN.
func negated(in kernel.Instruction) kernel.Instruction {
	switch in.Op {
	case kernel.IfLessInt, kernel.IfLessFloat, kernel.IfLess:
		in.Op, in.B, in.C = in.Op+1, in.C, in.B
	case kernel.IfAtMostInt, kernel.IfAtMostFloat, kernel.IfAtMost:
		in.Op, in.B, in.C = in.Op-1, in.C, in.B
	default:
		in.When = !in.When
	}
	return in
}

// link turns labels into places, and spares jumps to jumps.
func (e *emitter) link(s *kernel.State) []kernel.Instruction {
	hasTarget := func(op kernel.Op) bool {
		return isTest(op) || op == kernel.Jump || op == kernel.Round || op == kernel.Commit || op == kernel.Call
	}
	for i := range e.code {
		if in := &e.code[i]; hasTarget(in.Op) {
			in.To = int32(e.labels[in.To])
			in.When = in.When || in.Op == kernel.Call && e.usesRefs
			if kept := s.NumsToKeep; in.Op == kernel.Commit {
				var few [4]uint8
				in.When = copy(few[:], kept) < len(kept) || len(s.RefsToKeep) > 0
				in.A, in.B, in.C, in.D = few[0], few[1], few[2], few[3]
			}
		}
	}
	for i := len(e.code) - 1; i >= 0; i-- { // a plain jump goes only forward
		switch in := &e.code[i]; {
		case !hasTarget(in.Op):
		case in.Op == kernel.Jump && (e.code[in.To].Op <= kernel.Commit || e.code[in.To].Op == kernel.Return):
			*in = e.code[in.To]
		case e.code[in.To].Op == kernel.Jump:
			in.To = e.code[in.To].To
		}
	}
	for v, reg := range e.constants {
		s.Nums[reg], s.Refs[reg] = word.Word(v).Bits(), v
	}
	return e.code
}
