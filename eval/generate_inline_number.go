package eval

import (
	"math"

	"github.com/lispy/lispy/eval/internal/kernel"
	"github.com/lispy/lispy/internal/arith/checked"
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

type (
	opAdd         = zero
	opSubtract    = one
	opMultiply    = two
	opDivide      = three
	opFloorDivide = four
	opModulo      = five
	opQuotient    = six
)

func arithmetic[Op fixed](s *inlineSite) code {
	if len(s.call.args) == 3 {
		return ofThree[Op](s, s.operand(0), s.code(1), s.code(2))
	}
	left, right := s.operand(0), s.operand(1)
	return [3][3]func(*inlineSite, operand, operand) code{
		{arithmeticOf[Op, inSlot, inSlot], arithmeticOf[Op, inSlot, literal], arithmeticOf[Op, inSlot, computed]},
		{arithmeticOf[Op, literal, inSlot], arithmeticOf[Op, literal, literal], arithmeticOf[Op, literal, computed]},
		{arithmeticOf[Op, computed, inSlot], arithmeticOf[Op, computed, literal], arithmeticOf[Op, computed, computed]},
	}[left.shape][right.shape](s, left, right)
}

//go:noinline
func arithmeticOf[Op, Left, Right fixed](s *inlineSite, left, right operand) code {
	spill := s.spillSlot()
	return func(m *Machine) value {
		if m.rebound {
			return s.deoptimize(m)
		}
		var op Op
		var leftShape Left
		var rightShape Right
		x, y := left.value, right.value // fetched here, since Go will not inline a helper that calls
		switch len(leftShape) {
		case len(inSlot{}):
			x = m.stack[m.fp+left.slot]
		case len(computed{}):
			x = left.code(m)
		}
		switch len(rightShape) {
		case len(inSlot{}):
			y = m.stack[m.fp+right.slot]
		case len(computed{}):
			m.spill(spill, x)
			y = right.code(m)
		}

		if p, q := word.Word(x), word.Word(y); p.IsInt() && q.IsInt() {
			switch a, b := p.Int(), q.Int(); {
			case len(op) == len(opAdd{}):
				if sum, fits := checked.Add(a, b); fits {
					return lisp.Int(sum)
				}
			case len(op) == len(opSubtract{}):
				if difference, fits := checked.Subtract(a, b); fits {
					return lisp.Int(difference)
				}
			case len(op) == len(opMultiply{}):
				if product, fits := checked.Multiply(a, b); fits {
					return lisp.Int(product)
				}
			case b <= 0: // left to the builtin, with division by zero and the one overflow
			case len(op) == len(opDivide{}):
				if max(a, -a, b) <= 1<<53 && a != math.MinInt64 {
					return lisp.Float(float64(a) / float64(b))
				}
			case len(op) == len(opFloorDivide{}):
				return lisp.Int(a/b + a%b>>63)
			case len(op) == len(opModulo{}):
				return lisp.Int(a%b + a%b>>63&b)
			default:
				return lisp.Int(a / b)
			}
		} else if len(op) <= len(opDivide{}) && p.IsNumber() && q.IsNumber() {
			var result float64
			switch a, b := toFloat(p), toFloat(q); len(op) {
			case len(opAdd{}):
				result = a + b + 0 // the builtin starts from 0, so its sum is never -0.0
			case len(opSubtract{}):
				result = a - b
			case len(opMultiply{}):
				result = a * b
			default:
				result = a / b
			}
			if math.Abs(result) <= math.MaxFloat64 {
				return lisp.Float(result)
			}
		}
		return s.slowPath(m, x, y)
	}
}

// ofThree is a sum or a product of three.
//
//go:noinline
func ofThree[Op fixed](s *inlineSite, first operand, second, third code) code {
	spill := s.spillSlot()
	return func(m *Machine) value {
		if m.rebound {
			return s.deoptimize(m)
		}
		var op Op
		x := word.Word(first.fetch(m))
		m.spill(spill, value(x))
		y := word.Word(second(m))
		m.spill(spill-1, value(y))
		z := word.Word(third(m))
		if x.IsInt() && y.IsInt() && z.IsInt() {
			a, b, c := x.Int(), y.Int(), z.Int()
			switch largest := uint64(a^a>>63) | uint64(b^b>>63) | uint64(c^c>>63); {
			case len(op) == len(opAdd{}) && largest < 1<<61:
				return lisp.Int(a + b + c)
			case len(op) == len(opMultiply{}) && largest < 1<<20:
				return lisp.Int(a * b * c)
			}
		} else if x.IsNumber() && y.IsFloat() && z.IsNumber() {
			result := float64(toFloat(x)*y.Float()) * toFloat(z)
			if len(op) == len(opAdd{}) {
				result = toFloat(x) + y.Float() + toFloat(z) + 0
			}
			if math.Abs(result) <= math.MaxFloat64 {
				return lisp.Float(result)
			}
		}
		return s.slowPath(m, value(x), value(y), value(z))
	}
}

func toFloat(w word.Word) float64 {
	if w.IsInt() {
		return float64(w.Int())
	}
	return w.Float()
}

type (
	opEqual   = zero
	opUnequal = one
	opLess    = two
	opGreater = three
	opAtMost  = four
	opAtLeast = five
)

func comparison[Op fixed](s *inlineSite) test {
	left, right := s.operand(0), s.operand(1)
	return [3][3]func(*inlineSite, operand, operand) test{
		{comparisonOf[Op, inSlot, inSlot], comparisonOf[Op, inSlot, literal], comparisonOf[Op, inSlot, computed]},
		{comparisonOf[Op, literal, inSlot], comparisonOf[Op, literal, literal], comparisonOf[Op, literal, computed]},
		{comparisonOf[Op, computed, inSlot], comparisonOf[Op, computed, literal], comparisonOf[Op, computed, computed]},
	}[left.shape][right.shape](s, left, right)
}

//go:noinline
func comparisonOf[Op, Left, Right fixed](s *inlineSite, left, right operand) test {
	spill := s.spillSlot()
	return func(m *Machine) bool {
		if m.rebound {
			return s.deoptimize(m).IsTrue()
		}
		var op Op
		var leftShape Left
		var rightShape Right
		x, y := left.value, right.value
		switch len(leftShape) {
		case len(inSlot{}):
			x = m.stack[m.fp+left.slot]
		case len(computed{}):
			x = left.code(m)
		}
		switch len(rightShape) {
		case len(inSlot{}):
			y = m.stack[m.fp+right.slot]
		case len(computed{}):
			m.spill(spill, x)
			y = right.code(m)
		}

		switch p, q := word.Word(x), word.Word(y); {
		case p.IsInt() && q.IsInt():
			return compare(len(op), p.Int(), q.Int())
		case p.IsFloat() && q.IsFloat():
			return compare(len(op), p.Float(), q.Float())
		case p.IsFloat() && q.IsInt() && q.Int() == int64(int32(q.Int())):
			return compare(len(op), p.Float(), float64(q.Int()))
		case len(op) <= len(opUnequal{}) && p.Is(word.ASCIIString) && p.Size() <= kernel.LongestFree:
			return (p.Bits() == q.Bits() && !q.IsNumber() && p.Text() == q.Text()) == (len(op) == len(opEqual{}))
		case len(op) <= len(opUnequal{}) && !p.IsNumber() && kernel.IsShort(x):
			return lisp.Identical(m, x, y) == (len(op) == len(opEqual{}))
		}
		return s.slowPath(m, x, y).IsTrue()
	}
}

// extreme is min or max, whose second operand wins if it compares so with the first.
//
//go:noinline
func extreme[Op fixed](s *inlineSite) code {
	left, right, spill := s.operand(0), s.operand(1), s.spillSlot()
	return func(m *Machine) value {
		if m.rebound {
			return s.deoptimize(m)
		}
		var op Op
		x := left.fetch(m)
		m.spill(spill, x)
		y := right.fetch(m)
		a, aIsExact := word.Word(x).ExactFloat()
		b, bIsExact := word.Word(y).ExactFloat()
		switch {
		case !aIsExact || !bIsExact:
			return s.slowPath(m, x, y)
		case compare(len(op), b, a):
			return y
		}
		return x
	}
}

func compare[T int64 | float64](op int, a, b T) bool {
	switch op {
	case len(opEqual{}):
		return a == b
	case len(opUnequal{}):
		return a != b
	case len(opLess{}):
		return a < b
	case len(opGreater{}):
		return a > b
	case len(opAtMost{}):
		return a <= b
	}
	return a >= b
}
