package builtins

import (
	"cmp"
	"math"
	"math/big"

	"github.com/lispy/lispy/internal/arith/bigcost"
	"github.com/lispy/lispy/internal/arith/checked"
	"github.com/lispy/lispy/lisp"
)

// An operation is arithmetic on two numbers, for each way they can be represented.
type operation struct {
	small func(a, b int64) (result int64, fits bool)
	big   func(z, a, b *big.Int) *big.Int
	cost  func(aWords, bWords int) (steps, words int)
	float func(a, b float64) float64
	// divides says that b must not be zero.
	divides bool
}

func (op *operation) apply(m machine, a, b value) value {
	x, xSmall := a.Int()
	y, ySmall := b.Int()
	if xSmall && ySmall && (y != 0 || !op.divides) {
		if result, fits := op.small(x, y); fits {
			return lisp.Int(result)
		}
	}
	if op.divides {
		checkDivisor(m, b)
	}
	if a.Kind() == lisp.KindFloat || b.Kind() == lisp.KindFloat {
		p, q := toFloat(m, a), toFloat(m, b)
		if op.divides {
			// math.Mod goes round once for each bit of the quotient.
			m.Spend(2+min(max(math.Ilogb(max(math.Abs(p), math.Abs(q)))-math.Ilogb(q), 0), 2100), 0)
		}
		return finite(m, op.float(p, q))
	}
	p, q, result := a.BigInt(), b.BigInt(), new(big.Int)
	steps, words := op.cost(bigcost.Words(p), bigcost.Words(q))
	m.Await(steps, bigcost.Bytes(words), func() { op.big(result, p, q) })
	return lisp.BigInt(result)
}

// fold applies op from the left.
func (op *operation) fold(m machine, total value, rest []value) value {
	for i, v := range rest {
		if i%4 == 3 {
			m.Spend(1, 0)
		}
		total = op.apply(m, total, v)
	}
	return total
}

func linearCost(a, b int) (steps, words int) { return 4 + max(a, b)/8, max(a, b) + 1 }

func divisionCost(a, b int) (steps, words int) { return bigcost.Divide(a, b), 2*a + b }

var (
	addition = operation{
		small: checked.Add,
		big:   (*big.Int).Add, cost: linearCost,
		float: func(a, b float64) float64 { return a + b },
	}
	subtraction = operation{
		small: checked.Subtract,
		big:   (*big.Int).Sub, cost: linearCost,
		float: func(a, b float64) float64 { return a - b },
	}
	multiplication = operation{
		small: checked.Multiply,
		big:   (*big.Int).Mul,
		cost:  func(a, b int) (int, int) { return bigcost.Multiply(a, b), a + b },
		float: func(a, b float64) float64 { return a * b },
	}
	truncatedDivision = operation{
		small: func(a, b int64) (int64, bool) { return a / b, a != math.MinInt64 || b != -1 },
		big:   (*big.Int).Quo, cost: divisionCost, divides: true,
		float: func(a, b float64) float64 { return math.Round((a - math.Mod(a, b)) / b) },
	}
	floorDivision = operation{
		small: func(a, b int64) (int64, bool) {
			if a%b != 0 && a < 0 != (b < 0) {
				return a/b - 1, true
			}
			return truncatedDivision.small(a, b)
		},
		big:  func(z, a, b *big.Int) *big.Int { return floorDivide(z, new(big.Int), a, b) },
		cost: divisionCost, divides: true,
		float: func(a, b float64) float64 {
			quotient, _ := floorDivideFloats(a, b)
			return quotient
		},
	}
	modulo = operation{
		small: func(a, b int64) (int64, bool) {
			if a%b != 0 && a < 0 != (b < 0) {
				return a%b + b, true
			}
			return a % b, true
		},
		big:  func(z, a, b *big.Int) *big.Int { floorDivide(new(big.Int), z, a, b); return z },
		cost: divisionCost, divides: true,
		float: func(a, b float64) float64 {
			_, remainder := floorDivideFloats(a, b)
			return remainder
		},
	}
)

func floorDivide(quotient, remainder, a, b *big.Int) *big.Int {
	if quotient.QuoRem(a, b, remainder); remainder.Sign()*b.Sign() < 0 {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, b)
	}
	return quotient
}

// floorDivideFloats gives Python's results, to the sign of a zero.
func floorDivideFloats(a, b float64) (quotient, remainder float64) {
	remainder = math.Mod(a, b)
	inexact := (a - remainder) / b // a whole number but for rounding
	if remainder != 0 && remainder < 0 != (b < 0) {
		inexact, remainder = inexact-1, remainder+b
	}
	if quotient = math.Floor(inexact); inexact-quotient > 0.5 {
		quotient++
	}
	return math.Copysign(quotient, a/b), math.Copysign(remainder, b)
}

func checkDivisor(m machine, b value) {
	if sign(b) == 0 {
		m.Fail(lisp.Evaluation, "division by zero")
	}
}

// divide rounds the exact quotient of two integers once.
func divide(m machine, a, b value) value {
	checkDivisor(m, b)
	isExactFloat := func(v value) bool {
		n, small := v.Int()
		return small && -1<<53 <= n && n <= 1<<53
	}
	if a.Kind() == lisp.KindFloat || b.Kind() == lisp.KindFloat || isExactFloat(a) && isExactFloat(b) {
		return finite(m, toFloat(m, a)/toFloat(m, b))
	}
	p, q := a.BigInt(), b.BigInt()
	steps, words := divisionCost(max(bigcost.Words(p), bigcost.Words(q))+4, bigcost.Words(q))
	var quotient float64
	m.Await(16+steps, 4*bigcost.Bytes(words), func() {
		quotient, _ = new(big.Float).SetPrec(53).Quo(new(big.Float).SetInt(p), new(big.Float).SetInt(q)).Float64()
	})
	return finite(m, quotient)
}

func sign(v value) int {
	if n, small := v.Int(); small {
		return cmp.Compare(n, 0)
	}
	if v.Kind() == lisp.KindInt {
		return v.BigInt().Sign()
	}
	f, _ := v.Float()
	return cmp.Compare(f, 0)
}

func negate(m machine, v value) value {
	if v.Kind() == lisp.KindFloat {
		return lisp.Float(-toFloat(m, v))
	}
	return subtraction.apply(m, lisp.Int(0), v)
}

func toFloat(m machine, v value) float64 {
	if _, small := v.Int(); !small && v.Kind() == lisp.KindInt {
		m.Spend(4, 0)
	}
	f, ok := v.Float()
	if !ok {
		m.Fail(lisp.Evaluation, "%s is too large for a float", lisp.Brief(v))
	}
	return f
}

func finite(m machine, f float64) value {
	switch {
	case math.IsNaN(f):
		m.Fail(lisp.Evaluation, "the result is not a real number")
	case math.IsInf(f, 0):
		m.Fail(lisp.Evaluation, "the result is too large for a float")
	}
	return lisp.Float(f)
}

// wholeFloat converts by way of math/big beyond the range where Go's conversion is the same everywhere.
func wholeFloat(m machine, f float64) value {
	if math.Abs(f) < 1<<62 {
		return lisp.Int(int64(f))
	}
	m.Spend(8, bigcost.Bytes(32))
	n, _ := big.NewFloat(f).Int(nil)
	return lisp.BigInt(n)
}
