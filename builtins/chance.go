package builtins

import (
	"math/rand/v2"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func chance() eval.Topic {
	return eval.Topic{Name: "chance", Builtins: []eval.Builtin{
		{
			Usage:   "random [bound:number] [end:number]",
			Doc:     "A number from 0 up to bound, or from bound up to end: an integer if they are. With none, a float below 1. The seed is fixed unless --seed gives another.",
			Example: "(< -1 (random 6) 6) => #t",
			Run:     random,
		},
		{
			Usage:   "random-choice xs:list",
			Doc:     "One of the items.",
			Example: "(random-choice '(a)) => a",
			Run:     randomChoice,
		},
		{
			Usage:   "random-shuffle xs:list",
			Doc:     "The items in a random order.",
			Example: "(sort (random-shuffle '(1 2 3))) => (1 2 3)",
			Run:     shuffle,
		},
		{
			Usage: "set-random-seed! seed:int", Privileged: true,
			Doc:     "Restarts the sequence from a seed.",
			Example: "(set-random-seed! 7) => ()",
			Run:     setSeed,
		},
	}}
}

func generatorOf(m machine) *rand.Rand {
	m.Commit()
	w := worldOf(m)
	if w.random == nil {
		w.Seed(w.grants.Seed)
	}
	return w.random
}

func setSeed(m machine, args []value) value {
	seed, small := args[0].Int()
	if !small {
		seed = int64(args[0].BigInt().Bits()[0])
	}
	m.Commit()
	m.Spend(0, 48)
	worldOf(m).Seed(uint64(seed))
	return lisp.Nil()
}

func random(m machine, args []value) value {
	if len(args) == 0 {
		return lisp.Float(generatorOf(m).Float64())
	}
	start, span := lisp.Int(0), args[0]
	if len(args) == 2 {
		start, span = args[0], subtraction.apply(m, args[1], args[0])
	}
	n, small := span.Int()
	switch {
	case sign(span) <= 0:
		m.RejectArgument(args, len(args)-1, "a number above "+lisp.Brief(start))
	case span.Kind() == lisp.KindFloat:
		return addition.apply(m, start, multiplication.apply(m, span, lisp.Float(generatorOf(m).Float64())))
	case !small:
		m.RejectArgument(args, len(args)-1, "a range of less than 2^63")
	}
	return addition.apply(m, start, lisp.Int(generatorOf(m).Int64N(n)))
}

func randomChoice(m machine, args []value) value {
	if args[0].IsNull() {
		m.RejectArgument(args, 0, "a list that is not empty")
	}
	return skip(m, args[0], generatorOf(m).IntN(args[0].Len())).Car()
}

func shuffle(m machine, args []value) value {
	items := itemsOf(m, args[0])
	generatorOf(m).Shuffle(len(items), func(i, j int) {
		m.Spend(1, 0)
		items[i], items[j] = items[j], items[i]
	})
	return listOf(m, items)
}
