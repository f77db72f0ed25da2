package builtins

import (
	"math/big"

	"github.com/lispy/lispy/builtins/internal/twister"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func chance() eval.Topic { return eval.Topic{Name: "chance", Builtins: chanceFrom(pcgOf, "")} }

type generator interface {
	Float64() float64
	Int64N(bound int64) int64
	IntN(bound int) int
	Shuffle(n int, swap func(i, j int))
}

// A generatorOf returns the generator of the running globals. It starts anew from seed unless that is nil.
type generatorOf func(m machine, seed *big.Int) generator

func chanceFrom(source generatorOf, note string) []eval.Builtin {
	return []eval.Builtin{
		{
			Usage:   "random [bound:number] [end:number]",
			Doc:     note + "A number from 0 up to bound, or from bound up to end: an integer if they are. With none, a float below 1. The seed is fixed unless --seed gives another.",
			Example: "(< -1 (random 6) 6) => #t",
			Run:     source.random,
		},
		{
			Usage:   "random-choice xs:list",
			Doc:     note + "One of the items.",
			Example: "(random-choice '(a)) => a",
			Run:     source.choose,
		},
		{
			Usage:   "random-shuffle xs:list",
			Doc:     note + "The items in a random order.",
			Example: "(sort (random-shuffle '(1 2 3))) => (1 2 3)",
			Run:     source.shuffle,
		},
		{
			Usage: "set-random-seed! seed:int", Privileged: true,
			Doc:     note + "Restarts the sequence from a seed.",
			Example: "(set-random-seed! 7) => ()",
			Run: func(m machine, args []value) value {
				source(m, args[0].BigInt())
				return lisp.Nil()
			},
		},
	}
}

func pcgOf(m machine, seed *big.Int) generator {
	m.AbortIfSpeculating()
	m.LogHost()
	w := worldOf(m)
	switch {
	case seed != nil && seed.IsInt64():
		m.Spend(0, 48)
		w.Seed(uint64(seed.Int64()))
	case seed != nil:
		m.Spend(0, 48)
		w.Seed(uint64(seed.Bits()[0]))
	case w.random == nil:
		w.Seed(w.grants.Seed)
	}
	return w.random
}

func twisterOf(m machine, seed *big.Int) generator {
	m.AbortIfSpeculating()
	m.LogHost()
	w := worldOf(m)
	if seed == nil && w.twister == nil {
		seed = big.NewInt(int64(w.grants.Seed))
		if w.random != nil {
			seed.SetInt64(int64(w.seed))
		}
	}
	if seed != nil {
		m.Spend(256+seed.BitLen()/64, twister.Size+seed.BitLen()/4)
		w.twister = twister.New(seed)
	}
	return w.twister
}

func (source generatorOf) random(m machine, args []value) value {
	if len(args) == 0 {
		return lisp.Float(source(m, nil).Float64())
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
		return addition.apply(m, start, multiplication.apply(m, span, lisp.Float(source(m, nil).Float64())))
	case !small:
		m.RejectArgument(args, len(args)-1, "a range of less than 2^63")
	}
	return addition.apply(m, start, lisp.Int(source(m, nil).Int64N(n)))
}

func (source generatorOf) choose(m machine, args []value) value {
	if args[0].IsNull() {
		m.RejectArgument(args, 0, "a list that is not empty")
	}
	return skip(m, args[0], source(m, nil).IntN(args[0].Len())).Car()
}

func (source generatorOf) shuffle(m machine, args []value) value {
	items := itemsOf(m, args[0])
	source(m, nil).Shuffle(len(items), func(i, j int) {
		m.Spend(1, 0)
		items[i], items[j] = items[j], items[i]
	})
	return listOf(m, items)
}
