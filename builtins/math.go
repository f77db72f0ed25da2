package builtins

import (
	"math"
	"math/big"

	"github.com/lispy/lispy/builtins/internal/portable"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/arith/bigcost"
	"github.com/lispy/lispy/lisp"
)

func mathematics() eval.Topic {
	return eval.Topic{Name: "mathematics", Pure: true, Builtins: []eval.Builtin{
		{
			Usage: "expt,pow base:number exponent:number", Core: 2,
			Doc:     "The base to the power of the exponent; exact for an integer and a natural number.",
			Example: "(expt 2 70) => 1180591620717411303424",
			Run:     func(m machine, args []value) value { return power(m, args[0], args[1]) },
		},
		{
			Usage:   "square n:number",
			Doc:     "n times itself.",
			Example: "(square 12) => 144",
			Run:     func(m machine, args []value) value { return multiplication.apply(m, args[0], args[0]) },
		},
		{
			Usage: "sqrt n:number", Core: 1,
			Doc:     "The square root, as a float.",
			Example: "(sqrt 16) => 4.0",
			Run:     func(m machine, args []value) value { return finite(m, math.Sqrt(toFloat(m, args[0]))) },
		},
		{
			Usage: "sin radians:number", Core: 1,
			Doc:     "The sine.",
			Example: "(sin (/ pi 2)) => 1.0",
			Run:     transcendental(portable.Sin),
		},
		{
			Usage: "cos radians:number", Core: 1,
			Doc:     "The cosine.",
			Example: "(cos 0) => 1.0",
			Run:     transcendental(portable.Cos),
		},
		{
			Usage:   "tan radians:number",
			Doc:     "The tangent.",
			Example: "(tan 1) => 1.5574077246549023",
			Run:     transcendental(portable.Tan),
		},
		{
			Usage:   "atan y:number [x:number]",
			Doc:     "The angle whose tangent is y, or that of the point (x, y).",
			Example: "(* 4 (atan 1)) => 3.141592653589793",
			Run:     arctangent,
		},
		{
			Usage:   "exp n:number",
			Doc:     "e to the power n.",
			Example: "(exp 1) => 2.718281828459045",
			Run:     transcendental(portable.Exp),
		},
		{
			Usage:   "ln n:number",
			Doc:     "The natural logarithm. (log prints.)",
			Example: "(ln e) => 1.0",
			Run:     ln,
		},
	}, Constants: []eval.Constant{
		{Name: "pi", Core: true, Value: lisp.Float(math.Pi), Doc: "3.141592653589793."},
		{Name: "e", Core: true, Value: lisp.Float(math.E), Doc: "2.718281828459045."},
	}}
}

const transcendentalSteps = 4

func transcendental(f func(float64) float64) func(machine, []value) value {
	return func(m machine, args []value) value {
		x := toFloat(m, args[0])
		if m.Spend(transcendentalSteps, 0); math.Abs(x) >= portable.SlowAngle {
			m.Spend(64, 0)
		}
		return finite(m, f(x))
	}
}

func arctangent(m machine, args []value) value {
	y, x := toFloat(m, args[0]), 1.0
	if m.Spend(4*transcendentalSteps, 0); len(args) == 2 {
		x = toFloat(m, args[1])
	}
	return lisp.Float(portable.Atan2(y, x))
}

func ln(m machine, args []value) value {
	if sign(args[0]) <= 0 {
		m.RejectArgument(args, 0, "a number above zero")
	}
	m.Spend(transcendentalSteps, 0)
	return finite(m, portable.Log(toFloat(m, args[0])))
}

func power(m machine, base, exponent value) value {
	if sign(exponent) < 0 {
		checkDivisor(m, base)
	}
	if base.Kind() == lisp.KindFloat || exponent.Kind() == lisp.KindFloat || sign(exponent) < 0 {
		m.Spend(2*transcendentalSteps, 0)
		return finite(m, portable.Pow(toFloat(m, base), toFloat(m, exponent)))
	}
	b, n := base.BigInt(), clamp(exponent)
	bits := times(b.BitLen(), n)
	switch {
	case b.BitLen() <= 1 && n > 2:
		// The powers of 0, 1 and -1 repeat.
		return power(m, base, integer(2-int(exponent.BigInt().Bit(0))))
	case bits < 64:
		small, _ := base.Int()
		result := int64(1)
		for range n {
			result *= small
		}
		return lisp.Int(result)
	}
	result, words := new(big.Int), bits/64+1
	m.Await(16+bigcost.Multiply(words, words)/2, 3*bigcost.Bytes(words), func() { result.Exp(b, big.NewInt(int64(n)), nil) })
	return lisp.BigInt(result)
}
