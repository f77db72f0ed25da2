package portable

import (
	"math"
	"math/big"
	"sync"
)

type taylor struct{ exp, sin, cos, atanh []wide }

var coefficients = sync.OnceValue(func() (t taylor) {
	one := wide{high: 1}
	term := one
	for n := range 22 {
		t.exp = append(t.exp, term)
		t.atanh = append(t.atanh, one.over(wide{high: float64(2*n + 1)}))
		signed := term
		if n%4 >= 2 {
			signed = term.negate()
		}
		if n%2 == 0 {
			t.cos = append(t.cos, signed)
		} else {
			t.sin = append(t.sin, signed)
		}
		term = term.over(wide{high: float64(n + 1)})
	}
	return t
})

const (
	ln2High    = 0x1.62e42fefa39efp-1
	halfPiHigh = 0x1.921fb54442d18p0
)

var ln2 = wide{ln2High, math.Ln2 - ln2High}

// Exp returns e to the power x.
func Exp(x float64) float64 { return exp(wide{high: x}) }

func exp(x wide) float64 {
	switch {
	case x.high > 710:
		return math.Inf(1)
	case x.high < -746:
		return 0
	}
	twos := math.Round(x.high / ln2High)
	rest := x.add(ln2.times(wide{high: -twos}))
	return math.Ldexp(series(rest, coefficients().exp[:19], 5).high, int(twos))
}

// Log returns the natural logarithm of x, which must be positive.
func Log(x float64) float64 { return log(x).high }

func log(x float64) wide {
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, twos = fraction+fraction, twos-1
	}
	s := sum(fraction, -1).over(sum(fraction, 1))
	half := s.times(series(s.times(s), coefficients().atanh[:17], 4))
	return half.add(half).add(ln2.times(wide{high: float64(twos)}))
}

// Pow returns x to the power y, or NaN where that is no real number.
func Pow(x, y float64) float64 {
	isOdd := math.Abs(y) < 1<<53 && y == math.Trunc(y) && int64(y)%2 != 0
	switch {
	case y == 0 || x == 1:
		return 1
	case y == 2:
		return float64(x * x)
	case math.Signbit(x) && isOdd:
		return -Pow(-x, y)
	case x < 0 && y != math.Trunc(y):
		return math.NaN()
	case x == 0 && y < 0:
		return math.Inf(1)
	case x == 0:
		return 0
	}
	logarithm := log(math.Abs(x))
	if estimate := float64(logarithm.high * y); estimate == 0 || math.Abs(estimate) > 1000 {
		return exp(wide{high: estimate}) // where a wide product would overflow
	}
	return exp(logarithm.times(wide{high: y}))
}

// Sin returns the sine of x.
func Sin(x float64) float64 {
	if x == 0 {
		return x // with its sign
	}
	return sine(reduce(x)).high
}

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	quarters, rest := reduce(x)
	return sine(quarters+1, rest).high
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if x == 0 {
		return x
	}
	quarters, rest := reduce(x)
	return sine(quarters, rest).over(sine(quarters+1, rest)).high
}

// sine returns the sine of quarters·π/2 + rest.
func sine(quarters int, rest wide) (s wide) {
	if square := rest.times(rest); quarters&1 == 0 {
		s = rest.times(series(square, coefficients().sin, 3))
	} else {
		s = series(square, coefficients().cos, 3)
	}
	if quarters&2 != 0 {
		return s.negate()
	}
	return s
}

// SlowAngle is the size from which an angle is reduced with big numbers.
const SlowAngle = 1 << 30

// reduce splits x into quarter turns and a rest of at most π/4.
func reduce(x float64) (quarters int, rest wide) {
	const (
		high   = halfPiHigh
		middle = 0x1.1a62633145c07p-54
		low    = math.Pi/2 - high - middle
	)
	if math.Abs(x) >= SlowAngle {
		return reduceLarge(x)
	}
	n := math.Round(x / high)
	return int(n), wide{high: x}.add(product(-n, high)).add(product(-n, middle)).add(product(-n, low))
}

// The largest float has 1,024 bits before the point; the rest needs some 200 after it.
const fractionBits = 1300

// halfPi is scaled by 2^fractionBits. It comes from Machin's π/4 = 4·atan(1/5) − atan(1/239).
var halfPi = sync.OnceValue(func() *big.Int {
	atanOfInverse := func(n, factor int64) *big.Int {
		total, power := new(big.Int), new(big.Int).Lsh(big.NewInt(factor), fractionBits)
		power.Quo(power, big.NewInt(n))
		for odd := int64(1); power.Sign() != 0; odd += 2 {
			total.Add(total, new(big.Int).Quo(power, big.NewInt(odd)))
			power.Quo(power, big.NewInt(-n*n))
		}
		return total
	}
	return new(big.Int).Sub(atanOfInverse(5, 8), atanOfInverse(239, 2))
})

func reduceLarge(x float64) (quarters int, rest wide) {
	scaled, _ := new(big.Float).SetMantExp(big.NewFloat(x), fractionBits).Int(nil)
	eighth := new(big.Int).Rsh(halfPi(), 1)
	turns, remainder := new(big.Int).DivMod(scaled.Add(scaled, eighth), halfPi(), new(big.Int))
	exact := new(big.Float).SetInt(remainder.Sub(remainder, eighth))
	exact.SetMantExp(exact, -fractionBits)
	rest.high, _ = exact.Float64()
	rest.low, _ = exact.Sub(exact, big.NewFloat(rest.high)).Float64()
	return int(turns.Bit(0) + 2*turns.Bit(1)), rest
}

// Atan2 returns the angle of the point (x, y), from -π to π.
func Atan2(y, x float64) float64 {
	if y == 0 || x == 0 {
		return math.Atan2(y, x) // a constant
	}
	quarter := wide{halfPiHigh, math.Pi/2 - halfPiHigh}
	_, twos := math.Frexp(max(math.Abs(x), math.Abs(y))) // scaled, so that no wide product overflows
	across, up := wide{high: math.Ldexp(math.Abs(x), -twos)}, wide{high: math.Ldexp(math.Abs(y), -twos)}
	var angle wide
	if up.high <= across.high {
		angle = atan(up.over(across))
	} else {
		angle = quarter.add(atan(across.over(up)).negate())
	}
	if x < 0 {
		angle = quarter.add(quarter).add(angle.negate())
	}
	return math.Copysign(angle.high, y)
}

// atan takes x from 0 to 1, and halves the angle twice so that the series is short.
func atan(x wide) wide {
	const halvings = 2
	if x.high < 1e-100 {
		return x
	}
	one := wide{high: 1}
	for range halvings {
		square := one.add(x.times(x))
		root := wide{high: math.Sqrt(square.high)}
		root = root.add(square.over(root)).times(wide{high: 0.5}) // a step of Newton's
		x = x.over(one.add(root))
	}
	return x.times(series(x.times(x).negate(), coefficients().atanh[:17], 4)).times(wide{high: 1 << halvings})
}
