package eval

import (
	"github.com/lispy/lispy/eval/internal/kernel"
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// The commonest builtins compile in line. Such code handles the common case
// alone and passes any other to the builtin itself, so results and errors have
// one source. It first checks that no program has rebound the name.

// An inlining says how to compile a call of one builtin. It has a value or a test.
type inlining struct {
	argc  int
	value func(*inlineSite) code
	test  func(*inlineSite) test
	// optional is how many more arguments it handles.
	optional int
	bit      uint64
}

var inlinings = map[string]inlining{}

// The table is filled here because the code it makes can compile more code.
func init() {
	add := func(in inlining, names ...string) {
		for _, name := range names {
			in.bit = 1 << len(inlinings)
			inlinings[name] = in
		}
	}
	add(inlining{argc: 2, value: arithmetic[opAdd], optional: 1}, "+")
	add(inlining{argc: 2, value: arithmetic[opSubtract]}, "-")
	add(inlining{argc: 2, value: arithmetic[opMultiply], optional: 1}, "*")
	add(inlining{argc: 2, value: arithmetic[opDivide]}, "/")
	add(inlining{argc: 2, value: arithmetic[opFloorDivide]}, "//")
	add(inlining{argc: 2, value: arithmetic[opModulo]}, "%", "mod", "modulo", "remainder")
	add(inlining{argc: 2, value: arithmetic[opQuotient]}, "quotient")
	add(inlining{argc: 2, value: extreme[opLess]}, "min")
	add(inlining{argc: 2, value: extreme[opGreater]}, "max")
	add(inlining{argc: 2, test: comparison[opEqual]}, "=", "equal?")
	add(inlining{argc: 2, test: comparison[opUnequal]}, "!=")
	add(inlining{argc: 2, test: comparison[opLess]}, "<")
	add(inlining{argc: 2, test: comparison[opGreater]}, ">")
	add(inlining{argc: 2, test: comparison[opAtMost]}, "<=")
	add(inlining{argc: 2, test: comparison[opAtLeast]}, ">=")
	add(inlining{argc: 1, value: unary[opCar]}, "car", "first")
	add(inlining{argc: 1, value: unary[opCdr]}, "cdr", "rest")
	add(inlining{argc: 1, value: unary[opCadr]}, "cadr")
	add(inlining{argc: 1, value: unary[opCaddr]}, "caddr")
	add(inlining{argc: 1, value: unary[opAbs]}, "abs")
	add(inlining{argc: 1, value: unary[opIncrement]}, "add1", "inc")
	add(inlining{argc: 1, value: unary[opDecrement]}, "sub1", "dec")
	add(inlining{argc: 1, test: predicate[opNull]}, "null?")
	add(inlining{argc: 1, test: predicate[opPair]}, "pair?")
	add(inlining{argc: 1, test: predicate[opZero]}, "zero?")
	add(inlining{argc: 1, test: predicate[opEven]}, "even?")
	add(inlining{argc: 1, test: predicate[opOdd]}, "odd?")
	add(inlining{argc: 1, test: inlineNot}, "not")
	add(inlining{argc: 2, test: inlineEq}, "eq?")
	add(inlining{argc: 2, value: inlineCons}, "cons")
	add(inlining{argc: 2, value: inlineGet, optional: 1}, "get", "dict-get")
}

func (in inlining) takes(argc int) bool { return in.argc <= argc && argc <= in.argc+in.optional }

func (in inlining) generate(s *inlineSite) code {
	if in.value != nil {
		return in.value(s)
	}
	holds := in.test(s)
	return func(m *Machine) value {
		if m.rebound {
			return s.deoptimize(m)
		}
		return lisp.Bool(holds(m))
	}
}

// Go compiles a generic function once for each size of array it is given, and
// there len is a constant. So one body, written once, becomes a closure for each
// operator and shape of operand, with the untaken branches gone.
//
// A function that returns hot code is marked go:noinline, because Go inlines
// nothing into the copy of a closure that it makes when it inlines its maker.
type (
	fixed interface {
		zero | one | two | three | four | five | six
	}
	zero  = [0]struct{}
	one   = [1]struct{}
	two   = [2]struct{}
	three = [3]struct{}
	four  = [4]struct{}
	five  = [5]struct{}
	six   = [6]struct{}
)

// The shapes of an operand. The first two need no call.
type (
	inSlot   = zero
	literal  = one
	computed = two
)

type operand struct {
	shape int
	slot  int
	value value
	code  code
}

// An inlineSite is a call of an inlined builtin.
type inlineSite struct {
	*lateSite
	builtin *primitive
}

func (g generator) inlines(c *call) bool { return c.inline != nil && !g.plain }

func (g generator) inlineSite(c *call) *inlineSite {
	g = g.reserving(1) // its Go frame is twice the usual
	g.reserving(c.inline.inline.argc + c.inline.inline.optional)
	s := &inlineSite{g.lateSite(c), c.inline}
	c.site = s.at
	return s
}

func (s *inlineSite) operand(i int) operand { return s.inner().operandOf(s.call.args[i]) }

func (g generator) operandOf(n node) operand {
	if slot, ok := g.plainSlot(n); ok {
		return operand{shape: len(inSlot{}), slot: slot}
	}
	if c, ok := n.(*constant); ok {
		return operand{shape: len(literal{}), value: c.value}
	}
	return operand{shape: len(computed{}), code: g.expression(n)}
}

func (s *inlineSite) code(i int) code { return s.generator.operand(s.call.args[i]) }

// spillSlot and the slot below it, which stand for this call's own Go frame, are free to keep operands in.
func (s *inlineSite) spillSlot() int { return s.next - 1 }

// slowPath calls the builtin itself.
func (s *inlineSite) slowPath(m *Machine, args ...value) value {
	base := m.fp + s.next
	copy(m.stack[base:], args)
	return m.callBuiltin(s.at, s.builtin, base, len(args))
}

type (
	opCar       = zero
	opCdr       = one
	opAbs       = two
	opIncrement = three
	opDecrement = four
	opCadr      = five
	opCaddr     = six
)

func unary[Op fixed](s *inlineSite) code {
	if slot, ok := s.plainSlot(s.call.args[0]); ok {
		return unaryOf[Op, inSlot](s, slot, nil)
	}
	return unaryOf[Op, computed](s, 0, s.code(0))
}

//go:noinline
func unaryOf[Op, Shape fixed](s *inlineSite, slot int, operand code) code {
	return func(m *Machine) value {
		if m.rebound {
			return s.deoptimize(m)
		}
		var op Op
		var shape Shape
		var x value
		if len(shape) == len(inSlot{}) {
			x = m.stack[m.fp+slot]
		} else {
			x = operand(m)
		}
		const small = 1 << 62
		n, isInt := x.Int()
		switch {
		case len(op) == len(opCar{}) && x.IsPair():
			return x.Car()
		case len(op) == len(opCdr{}) && x.IsPair():
			return x.Cdr()
		case len(op) == len(opCadr{}) && x.Cdr().IsPair():
			return x.Cdr().Car()
		case len(op) == len(opCaddr{}) && x.Cdr().Cdr().IsPair():
			return x.Cdr().Cdr().Car()
		case len(op) == len(opAbs{}) && isInt && n > -small:
			return lisp.Int(max(n, -n))
		case len(op) == len(opIncrement{}) && isInt && n < small:
			return lisp.Int(n + 1)
		case len(op) == len(opDecrement{}) && isInt && n > -small:
			return lisp.Int(n - 1)
		}
		return s.slowPath(m, x)
	}
}

type (
	opNull = zero
	opPair = one
	opZero = two
	opEven = three
	opOdd  = four
)

func predicate[Op fixed](s *inlineSite) test {
	if slot, ok := s.plainSlot(s.call.args[0]); ok {
		return predicateOf[Op, inSlot](s, slot, nil)
	}
	return predicateOf[Op, computed](s, 0, s.code(0))
}

//go:noinline
func predicateOf[Op, Shape fixed](s *inlineSite, slot int, operand code) test {
	return func(m *Machine) bool {
		if m.rebound {
			return s.deoptimize(m).IsTrue()
		}
		var op Op
		var shape Shape
		var x value
		if len(shape) == len(inSlot{}) {
			x = m.stack[m.fp+slot]
		} else {
			x = operand(m)
		}
		n, isInt := x.Int()
		switch {
		case len(op) == len(opNull{}):
			return x.IsNull()
		case len(op) == len(opPair{}):
			return x.IsPair()
		case !isInt:
			return s.slowPath(m, x).IsTrue()
		case len(op) == len(opZero{}):
			return n == 0
		}
		isEven := n&1 == 0
		if len(op) == len(opEven{}) {
			return isEven
		}
		return !isEven
	}
}

func inlineNot(s *inlineSite) test {
	holds := s.test(s.call.args[0])
	return func(m *Machine) bool {
		if m.rebound {
			return s.deoptimize(m).IsTrue()
		}
		return !holds(m)
	}
}

func inlineEq(s *inlineSite) test {
	left, right, spill := s.code(0), s.code(1), s.spillSlot()
	return func(m *Machine) bool {
		if m.rebound {
			return s.deoptimize(m).IsTrue()
		}
		x := left(m)
		m.spill(spill, x)
		y := right(m)
		if kernel.IsShort(x) {
			return lisp.Identical(m, x, y)
		}
		return s.slowPath(m, x, y).IsTrue()
	}
}

func inlineCons(s *inlineSite) code {
	left, right, spill := s.code(0), s.code(1), s.spillSlot()
	return func(m *Machine) value {
		if m.rebound {
			return s.deoptimize(m)
		}
		x := left(m)
		m.spill(spill, x)
		y := right(m)
		if m.allowance -= 2 * valueBytes; m.allowance < 0 {
			m.spill(spill-1, y)
			m.refillAt(s.at, 2*valueBytes)
		}
		return lisp.Cons(x, y)
	}
}

func inlineGet(s *inlineSite) code {
	collection, key := s.operand(0), s.operand(1)
	fallback := operand{shape: len(literal{})}
	if len(s.call.args) == 3 {
		fallback = s.operand(2)
	}
	isQuickKey := func(k value) bool { return kernel.IsShort(k) && !word.Word(k).IsFloat() }
	if isFieldName(key.value) && fallback.shape == len(literal{}) {
		return inlineField(s, collection, key.value, fallback.value)
	}
	return func(m *Machine) value {
		if m.rebound {
			return s.deoptimize(m)
		}
		d := collection.fetch(m)
		m.spill(s.spillSlot(), d)
		k, otherwise := key.fetch(m), fallback.value
		if fallback.shape != len(literal{}) {
			m.spill(s.spillSlot()-1, k)
			otherwise = fallback.fetch(m)
		}
		if !word.Word(d).IsKind(word.Dict) || !isQuickKey(k) {
			return s.slowPath(m, []value{d, k, otherwise}[:len(s.call.args)]...)
		}
		v, found := d.Get(m, k)
		if v.IsTrue() {
			return v
		}
		return s.absentOrFalse(m, v, found, otherwise)
	}
}

func (s *inlineSite) absentOrFalse(m *Machine, v value, found bool, otherwise value) value {
	if !found {
		v = otherwise
	}
	if v == lisp.Nil() && len(s.call.args) == 2 && s.at.frames > 0 {
		m.noteNil(s.at, missingKey)
	}
	return v
}

// asCode returns nil for an operand that is in a slot.
func (o operand) asCode() code {
	if v := o.value; o.shape == len(literal{}) {
		return func(*Machine) value { return v }
	}
	return o.code
}

func (o *operand) fetch(m *Machine) value {
	switch o.shape {
	case len(inSlot{}):
		return m.stack[m.fp+o.slot]
	case len(literal{}):
		return o.value
	}
	return o.code(m)
}
