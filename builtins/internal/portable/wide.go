// Package portable has the transcendental functions, with the same bits on
// every architecture, which proofs need. Those of package math differ, because
// Go may fuse a multiplication with an addition.
//
// Here every product is rounded by a conversion or fused by math.FMA, both of
// which are exact everywhere. Working in pairs of floats also makes nearly every
// result the correctly rounded one.
package portable

import "math"

// A wide is the sum of two floats, good for about 104 bits.
type wide struct{ high, low float64 }

func sum(a, b float64) wide {
	s := a + b
	fromB := s - a
	return wide{s, (a - (s - fromB)) + (b - fromB)}
}

func product(a, b float64) wide {
	p := float64(a * b)
	return wide{p, math.FMA(a, b, -p)}
}

func (a wide) add(b wide) wide {
	high, low := sum(a.high, b.high), sum(a.low, b.low)
	s := sum(high.high, high.low+low.high)
	return sum(s.high, s.low+low.low)
}

func (a wide) negate() wide { return wide{-a.high, -a.low} }

func (a wide) times(b wide) wide {
	p := product(a.high, b.high)
	return sum(p.high, math.FMA(a.high, b.low, math.FMA(a.low, b.high, p.low)))
}

func (a wide) over(b wide) wide {
	first := a.high / b.high
	rest := a.add(b.times(wide{high: -first}))
	return sum(first, rest.high/b.high)
}

// series sums coefficients[i]·xⁱ. Only the first few terms are large enough to need wide arithmetic.
func series(x wide, coefficients []wide, exact int) wide {
	var tail float64
	for i := len(coefficients) - 1; i >= exact; i-- {
		tail = math.FMA(tail, x.high, coefficients[i].high)
	}
	total := wide{high: tail}
	for i := exact - 1; i >= 0; i-- {
		total = total.times(x).add(coefficients[i])
	}
	return total
}
