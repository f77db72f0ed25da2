package builtins

import (
	"math"
	"math/big"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/arith/bigcost"
	"github.com/lispy/lispy/lisp"
)

func integers() eval.Topic {
	return eval.Topic{Name: "integers", Pure: true, Builtins: []eval.Builtin{
		{
			Usage:   "gcd n:int...",
			Doc:     "The greatest common divisor.",
			Example: "(gcd 12 -18) => 6",
			Run:     greatestDivisor.from(0),
		},
		{
			Usage:   "lcm n:int...",
			Doc:     "The least common multiple.",
			Example: "(lcm 4 6) => 12",
			Run:     leastMultiple,
		},
		{
			Usage:   "bitwise-and,logand n:int...",
			Doc:     "The bits that all have. A negative integer is in two's complement.",
			Example: "(bitwise-and 12 10) => 8",
			Run:     bitwise(func(a, b int64) int64 { return a & b }, (*big.Int).And).from(-1),
		},
		{
			Usage:   "bitwise-ior,bitwise-or,logior n:int...",
			Doc:     "The bits that any has.",
			Example: "(bitwise-ior 12 10) => 14",
			Run:     bitwise(func(a, b int64) int64 { return a | b }, (*big.Int).Or).from(0),
		},
		{
			Usage:   "bitwise-xor,logxor n:int...",
			Doc:     "The bits that an odd number of them have.",
			Example: "(bitwise-xor 12 10) => 6",
			Run:     bitwise(func(a, b int64) int64 { return a ^ b }, (*big.Int).Xor).from(0),
		},
		{
			Usage:   "bitwise-not,lognot n:int",
			Doc:     "With every bit flipped.",
			Example: "(bitwise-not 5) => -6",
			Run:     func(m machine, args []value) value { return subtraction.apply(m, lisp.Int(-1), args[0]) },
		},
		{
			Usage:   "ash,arithmetic-shift n:int count:int",
			Doc:     "Shifted left by so many bits, or right if count is negative.",
			Example: "(ash 3 4) => 48",
			Run:     shift,
		},
	}}
}

// from returns a builtin that folds op over its arguments.
func (op *operation) from(start int64) func(machine, []value) value {
	return func(m machine, args []value) value { return op.fold(m, lisp.Int(start), args) }
}

func bitwise(ofSmall func(a, b int64) int64, ofBig func(z, a, b *big.Int) *big.Int) *operation {
	return &operation{
		small: func(a, b int64) (int64, bool) { return ofSmall(a, b), true },
		big:   ofBig,
		cost:  func(a, b int) (steps, words int) { return 4 + max(a, b)/2, 3 * (max(a, b) + 1) },
	}
}

var greatestDivisor = &operation{
	small: func(a, b int64) (int64, bool) {
		for b != 0 {
			a, b = b, a%b
		}
		return max(a, -a), a != math.MinInt64
	},
	big:  func(z, a, b *big.Int) *big.Int { return z.GCD(nil, nil, a, b) },
	cost: func(a, b int) (steps, words int) { return 32*(a+b) + times(a, b), 8 * (a + b) },
}

func leastMultiple(m machine, args []value) value {
	multiple := lisp.Int(1)
	for _, n := range args {
		if m.Spend(2, 0); sign(n) == 0 {
			return n
		}
		multiple = multiplication.apply(m, multiple, truncatedDivision.apply(m, n, greatestDivisor.apply(m, multiple, n)))
	}
	return abs(m, []value{multiple})
}

func shift(m machine, args []value) value {
	count := clamp(args[1])
	if n, small := args[0].Int(); small && count <= 0 {
		return lisp.Int(n >> -count)
	} else if small && n<<count>>count == n {
		return lisp.Int(n << count)
	}
	n, result := args[0].BigInt(), new(big.Int)
	words := bigcost.Words(n) + max(count, 0)/64 + 1
	m.Await(4+words/4, 2*bigcost.Bytes(words), func() {
		if count < 0 {
			result.Rsh(n, uint(-count))
		} else {
			result.Lsh(n, uint(count))
		}
	})
	return lisp.BigInt(result)
}
