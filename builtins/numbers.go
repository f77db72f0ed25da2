package builtins

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func numbers() eval.Topic {
	return eval.Topic{Name: "numbers", Pure: true, Builtins: []eval.Builtin{
		{
			Usage: "+ n:number...", Core: 1,
			Doc:     "The sum, added from the left.",
			Example: "(+ 1 2 3) => 6",
			Run:     addition.from(0),
		},
		{
			Usage: "- n:number more:number...", Core: 1,
			Doc:     "The first number less the others, or the negation of a single one.",
			Example: "(- 10 1 2) => 7",
			Run:     subtract,
		},
		{
			Usage: "* n:number...", Core: 1,
			Doc:     "The product.",
			Example: "(* 2 3 4) => 24",
			Run:     multiplication.from(1),
		},
		{
			Usage: "/ n:number divisor:number more:number...", Core: 1, CoreMax: 2,
			Doc:     "The quotient, always as a float.",
			Example: "(/ 6 3) => 2.0",
			Run:     divideAll,
		},
		{
			Usage: "// n:number divisor:number", Core: 1,
			Doc:     "The quotient, rounded down.",
			Example: "(// -7 2) => -4",
			Run:     floorDivision.binary,
		},
		{
			Usage:   "quotient n:number divisor:number",
			Doc:     "The quotient, rounded toward zero.",
			Example: "(quotient -7 2) => -3",
			Run:     truncatedDivision.binary,
		},
		{
			Usage: "mod,%,modulo,remainder n:number divisor:number", Core: 4,
			Doc:     "The remainder of //, which has the sign of the divisor.",
			Example: "(mod -7 3) => 2",
			Run:     modulo.binary,
		},
		{
			Usage:   "add1,inc,1+ n:number",
			Doc:     "One more than n.",
			Example: "(add1 1) => 2",
			Run:     func(m machine, args []value) value { return addition.apply(m, args[0], lisp.Int(1)) },
		},
		{
			Usage:   "sub1,dec,1- n:number",
			Doc:     "One less than n.",
			Example: "(sub1 1) => 0",
			Run:     func(m machine, args []value) value { return subtraction.apply(m, args[0], lisp.Int(1)) },
		},
		{
			Usage: "abs n:number", Core: 1,
			Doc:     "The magnitude of n.",
			Example: "(abs -3) => 3",
			Run:     abs,
		},
		{
			Usage: "min n:number|list more:number...", Core: 1,
			Doc:     "The least of the numbers, or of one list of them.",
			Example: "(min 3 1 2) => 1",
			Run:     extreme(-1),
		},
		{
			Usage: "max n:number|list more:number...", Core: 1,
			Doc:     "The greatest of the numbers, or of one list of them.",
			Example: "(max '(3 1 2)) => 3",
			Run:     extreme(1),
		},
		{
			Usage:   "sum ns:list",
			Doc:     "The sum of a list of numbers.",
			Example: "(sum '(1 2 3)) => 6",
			Run:     func(m machine, args []value) value { return addition.foldList(m, lisp.Int(0), args) },
		},
		{
			Usage:   "product ns:list",
			Doc:     "The product of a list of numbers.",
			Example: "(product '(2 3 4)) => 24",
			Run:     func(m machine, args []value) value { return multiplication.foldList(m, lisp.Int(1), args) },
		},
		{
			Usage:   "mean,average ns:list",
			Doc:     "The mean of a list of numbers, as a float.",
			Example: "(mean '(1 2)) => 1.5",
			Run:     mean,
		},
		{
			Usage: "floor n:number", Core: 1,
			Doc:     "The greatest integer not above n.",
			Example: "(floor -2.5) => -3",
			Run:     rounding(math.Floor),
		},
		{
			Usage: "ceil n:number", Core: 1,
			Doc:     "The least integer not below n.",
			Example: "(ceil 2.1) => 3",
			Run:     rounding(math.Ceil),
		},
		{
			Usage:   "truncate n:number",
			Doc:     "The integer that n is without its fraction.",
			Example: "(truncate -2.7) => -2",
			Run:     rounding(math.Trunc),
		},
		{
			Usage:   "exact,inexact->exact n:number",
			Doc:     "The integer that a whole float is. There are no fractions, so round any other first.",
			Example: "(exact 3.0) => 3",
			Run:     wholeNumber,
		},
		{
			Usage:   "inexact,exact->inexact n:number",
			Doc:     "The nearest float.",
			Example: "(inexact 3) => 3.0",
			Run:     func(m machine, args []value) value { return lisp.Float(toFloat(m, args[0])) },
		},
		{
			Usage: "round n:number [digits:int]", Core: 1, CoreMax: 1,
			Doc:     "The nearest integer, with halves going to even; or n rounded to so many decimal digits.",
			Example: "(list (round 2.5) (round 3.14159 2)) => (2 3.14)",
			Run:     round,
		},
		{
			Usage: "< a:number|string b:number|string more:number|string...", Core: 1, CoreMax: 2,
			Doc:     "Whether the numbers, or the strings, increase.",
			Example: "(< 1 2 3) => #t",
			Run:     ordered(-1, -1),
		},
		{
			Usage: "> a:number|string b:number|string more:number|string...", Core: 1, CoreMax: 2,
			Doc:     "Whether the numbers, or the strings, decrease.",
			Example: "(> 2 1) => #t",
			Run:     ordered(1, 1),
		},
		{
			Usage: "<= a:number|string b:number|string more:number|string...", Core: 1, CoreMax: 2,
			Doc:     "Whether the numbers, or the strings, never decrease.",
			Example: "(<= 2 2.0) => #t",
			Run:     ordered(-1, 0),
		},
		{
			Usage: ">= a:number|string b:number|string more:number|string...", Core: 1, CoreMax: 2,
			Doc:     "Whether the numbers, or the strings, never increase.",
			Example: "(>= 1 2) => #f",
			Run:     ordered(0, 1),
		},
		{
			Usage: "zero? n:number", Core: 1,
			Doc:     "Whether n is zero.",
			Example: "(zero? 0.0) => #t",
			Run:     hasSign(0),
		},
		{
			Usage: "positive? n:number", Core: 1,
			Doc:     "Whether n is above zero.",
			Example: "(positive? 0) => #f",
			Run:     hasSign(1),
		},
		{
			Usage: "negative? n:number", Core: 1,
			Doc:     "Whether n is below zero.",
			Example: "(negative? -1) => #t",
			Run:     hasSign(-1),
		},
		{
			Usage:   "even? n:number",
			Doc:     "Whether a whole number is even.",
			Example: "(even? 4) => #t",
			Run:     hasParity(0),
		},
		{
			Usage:   "odd? n:number",
			Doc:     "Whether a whole number is odd.",
			Example: "(odd? 4) => #f",
			Run:     hasParity(1),
		},
	}}
}

func (op *operation) binary(m machine, args []value) value { return op.apply(m, args[0], args[1]) }

// numberItem returns an item of the list args[0], which must be a number.
func numberItem(m machine, item value) value {
	m.Spend(1, 0)
	if !item.IsNumber() {
		m.Fail(lisp.Evaluation, "expected a list of numbers, but it has %s", eval.Describe(item))
	}
	return item
}

func (op *operation) foldList(m machine, total value, args []value) value {
	for item := range args[0].Items() {
		total = op.apply(m, total, numberItem(m, item))
	}
	return total
}

func subtract(m machine, args []value) value {
	if len(args) == 1 {
		return negate(m, args[0])
	}
	return subtraction.fold(m, args[0], args[1:])
}

func divideAll(m machine, args []value) value {
	quotient := args[0]
	m.Spend(len(args)/4, 0)
	for _, divisor := range args[1:] {
		quotient = divide(m, quotient, divisor)
	}
	return quotient
}

func abs(m machine, args []value) value {
	switch n := args[0]; {
	case n.Kind() == lisp.KindFloat:
		return lisp.Float(math.Abs(toFloat(m, n)))
	case sign(n) < 0:
		return negate(m, n)
	}
	return args[0]
}

func extreme(better int) func(machine, []value) value {
	return func(m machine, args []value) value {
		best := args[0]
		consider := func(n value) {
			if lisp.CompareNumbers(m, n, best) == better {
				best = n
			}
		}
		switch {
		case best.IsNumber():
			m.Spend(len(args)/4, 0)
			for _, n := range args[1:] {
				consider(n)
			}
		case len(args) > 1 || m.Env().Core():
			m.RejectArgument(args, 0, "a number")
		case best.IsNull():
			m.RejectArgument(args, 0, "a list that is not empty")
		default:
			best = numberItem(m, best.Car())
			for item := range args[0].Items() {
				consider(numberItem(m, item))
			}
		}
		return best
	}
}

func mean(m machine, args []value) value {
	if args[0].IsNull() {
		m.RejectArgument(args, 0, "a list that is not empty")
	}
	return divide(m, addition.foldList(m, lisp.Int(0), args), integer(args[0].Len()))
}

func rounding(toWhole func(float64) float64) func(machine, []value) value {
	return func(m machine, args []value) value {
		if args[0].Kind() == lisp.KindInt {
			return args[0]
		}
		return wholeFloat(m, toWhole(toFloat(m, args[0])))
	}
}

func round(m machine, args []value) value {
	if len(args) == 1 {
		return rounding(math.RoundToEven)(m, args)
	}
	const finestDigit = 330 // no float changes when rounded here
	n, digits := args[0], min(clamp(args[1]), finestDigit)
	switch {
	case n.Kind() == lisp.KindInt && digits >= 0:
		return n
	case n.Kind() == lisp.KindInt:
		return roundToTens(m, n, false, -digits)
	}
	f := toFloat(m, n)
	if digits < 0 {
		tens := roundToTens(m, wholeFloat(m, math.Floor(f)), f != math.Floor(f), -digits)
		return lisp.Float(math.Copysign(toFloat(m, tens), f))
	}
	m.Spend(32+2*digits+max(math.Ilogb(f), -math.Ilogb(max(math.Abs(f), 1e-320)))/2, 0)
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'f', digits, 64), 64)
	return lisp.Float(rounded)
}

// roundToTens rounds n, plus a fraction if above, to a multiple of 10^digits.
func roundToTens(m machine, n value, above bool, digits int) value {
	if digits > n.BigInt().BitLen()+1 {
		return lisp.Int(0)
	}
	unit := power(m, lisp.Int(10), integer(digits))
	count, rest := floorDivision.apply(m, n, unit), modulo.apply(m, n, unit)
	pastHalf := lisp.CompareNumbers(m, addition.apply(m, rest, rest), unit)
	if pastHalf > 0 || pastHalf == 0 && (above || count.BigInt().Bit(0) == 1) {
		count = addition.apply(m, count, lisp.Int(1))
	}
	return multiplication.apply(m, count, unit)
}

// compare orders two numbers or two strings.
func compare(m machine, a, b value) (order int, sameKind bool) {
	switch {
	case a.IsNumber() && b.IsNumber():
		return lisp.CompareNumbers(m, a, b), true
	case a.Kind() == lisp.KindString && b.Kind() == lisp.KindString:
		m.Spend(min(len(a.Text()), len(b.Text()))/bytesPerStep, 0)
		return strings.Compare(a.Text(), b.Text()), true
	}
	return 0, false
}

// ordered tests that each neighbour compares from least to most. Were it inlined, nothing in its closure would be.
//
//go:noinline
func ordered(least, most int) func(machine, []value) value {
	return func(m machine, args []value) value {
		a, aSmall := args[0].Int()
		if b, bSmall := args[1].Int(); aSmall && bSmall && len(args) == 2 {
			order := cmp.Compare(a, b) // as sort asks, over and over
			return lisp.Bool(least <= order && order <= most)
		}
		holds := true
		m.Spend(len(args)/4, 0)
		for i := range args[1:] {
			order, sameKind := compare(m, args[i], args[i+1])
			switch {
			case !args[i].IsNumber() && (!sameKind || m.Env().Core()):
				m.RejectArgument(args, i, "a number")
			case !sameKind:
				m.RejectArgument(args, i+1, "a number")
			}
			holds = holds && least <= order && order <= most
		}
		return lisp.Bool(holds)
	}
}

func hasSign(wanted int) func(machine, []value) value {
	return func(_ machine, args []value) value { return lisp.Bool(sign(args[0]) == wanted) }
}

func hasParity(wanted int) func(machine, []value) value {
	return func(m machine, args []value) value {
		whole := wholeNumber(m, args)
		if n, small := whole.Int(); small {
			return lisp.Bool(int(n&1) == wanted)
		}
		return lisp.Bool(int(whole.BigInt().Bits()[0]&1) == wanted)
	}
}

// wholeNumber returns the first argument as an integer.
func wholeNumber(m machine, args []value) value {
	whole := rounding(math.Trunc)(m, args)
	if args[0].Kind() == lisp.KindFloat && lisp.CompareNumbers(m, whole, args[0]) != 0 {
		m.RejectArgument(args, 0, "a whole number (round, floor and truncate make one)")
	}
	return whole
}
