package builtins

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

const (
	valueBytes = 16
	pairBytes  = 32
)

func lists() eval.Topic {
	return eval.Topic{Name: "lists", Builtins: append([]eval.Builtin{
		{
			Usage: "cons head tail", Core: 1,
			Doc:     "A pair; a list if tail is one.",
			Example: "(cons 1 '(2)) => (1 2)",
			Run:     func(m machine, args []value) value { return cons(m, args[0], args[1]) },
		},
		{
			Usage:   "cons* x more...",
			Doc:     "The arguments put before the last, which is the tail.",
			Example: "(cons* 1 2 '(3)) => (1 2 3)",
			Run:     consAll,
		},
		{
			Usage: "car,first xs:pair", Core: 2,
			Doc:     "The first item.",
			Example: "(car '(1 2)) => 1",
			Run:     func(_ machine, args []value) value { return args[0].Car() },
		},
		{
			Usage: "cdr,rest xs:pair|list", Core: 2,
			Doc:     "All but the first item; nil if that is nothing.",
			Example: "(cdr '(1 2)) => (2)",
			Run:     cdr,
		},
		{
			Usage: "second xs:list", Pure: true,
			Doc:     "The second item.",
			Example: "(second '(a b c)) => b",
			Run:     ordinal(1),
		},
		{
			Usage: "third xs:list", Pure: true,
			Doc:     "The third item.",
			Example: "(third '(a b c)) => c",
			Run:     ordinal(2),
		},
		{
			Usage: "fourth xs:list", Pure: true,
			Doc:     "The fourth item.",
			Example: "(fourth '(a b c d)) => d",
			Run:     ordinal(3),
		},
		{
			Usage: "last xs:list", Core: 1, Pure: true,
			Doc:     "The last item, or nil.",
			Example: "(last '(1 2)) => 2",
			Run:     func(m machine, args []value) value { return skip(m, args[0], args[0].Len()-1).Car() },
		},
		{
			Usage: "nth xs:list i:int", Core: 1, Pure: true,
			Doc:     "The item at index i, from 0, or from the end if i is negative; nil if there is none.",
			Example: "(nth '(a b c) -1) => c",
			Run:     nth,
		},
		{
			Usage: "list-ref xs:list i:int", Pure: true,
			Doc:     "The item at index i, which must exist.",
			Example: "(list-ref '(a b) 1) => b",
			Run:     func(m machine, args []value) value { return ordinal(size(m, args, 1))(m, args) },
		},
		{
			Usage:   "list-set xs:list i:int x",
			Doc:     "A new list, with x at index i, which must exist.",
			Example: "(list-set '(a b) 1 'z) => (a z)",
			Run:     listSet,
		},
		{
			Usage: "list x...", Core: 1,
			Doc:     "A list of the arguments.",
			Example: "(list 1 2) => (1 2)",
			Run:     listOf,
		},
		{
			Usage: "length xs:list|string|dict", Core: 1, Pure: true,
			Doc:     "The number of items, code points or entries.",
			Example: "(length '(a b)) => 2",
			Run:     func(_ machine, args []value) value { return integer(args[0].Len()) },
		},
		{
			Usage: "append xs:list...", Core: 1,
			Doc:     "The lists joined into one.",
			Example: "(append '(1) '(2 3)) => (1 2 3)",
			Run:     appendLists,
		},
		{
			Usage: "reverse xs:list", Core: 1,
			Doc:     "The items in the opposite order.",
			Example: "(reverse '(1 2 3)) => (3 2 1)",
			Run:     reverse,
		},
		{
			Usage: "take xs:list n:int", Core: 1,
			Doc:     "The first n items, or all if there are fewer.",
			Example: "(take '(1 2 3) 2) => (1 2)",
			Run:     func(m machine, args []value) value { return prefix(m, args[0], size(m, args, 1)) },
		},
		{
			Usage: "drop xs:list n:int", Core: 1,
			Doc:     "All but the first n items.",
			Example: "(drop '(1 2 3) 2) => (3)",
			Run:     func(m machine, args []value) value { return skip(m, args[0], size(m, args, 1)) },
		},
		{
			Usage:   "list-head xs:list n:int",
			Doc:     "Like take, but there must be so many items.",
			Example: "(list-head '(1 2 3) 2) => (1 2)",
			Run:     func(m machine, args []value) value { return prefix(m, args[0], countWithin(m, args, 0)) },
		},
		{
			Usage:   "list-tail xs:list n:int",
			Doc:     "Like drop, but there must be so many items.",
			Example: "(list-tail '(1 2 3) 2) => (3)",
			Run:     func(m machine, args []value) value { return skip(m, args[0], countWithin(m, args, 0)) },
		},
		{
			Usage:   "take-right xs:list n:int",
			Doc:     "The last n items.",
			Example: "(take-right '(1 2 3) 2) => (2 3)",
			Run:     func(m machine, args []value) value { return skip(m, args[0], args[0].Len()-size(m, args, 1)) },
		},
		{
			Usage:   "drop-right xs:list n:int",
			Doc:     "All but the last n items.",
			Example: "(drop-right '(1 2 3) 2) => (1)",
			Run:     func(m machine, args []value) value { return prefix(m, args[0], args[0].Len()-size(m, args, 1)) },
		},
		{
			Usage: "range bound:int [end:int] [step:int]", Core: 1,
			Doc:     "The integers from 0 up to bound, or from bound up to end, without the last.",
			Example: "(range 1 10 3) => (1 4 7)",
			Run:     rangeOf,
		},
		{
			Usage:   "iota count:int [start:number] [step:number]",
			Doc:     "So many numbers, from start or 0, and step or 1 apart.",
			Example: "(iota 3 1) => (1 2 3)",
			Run:     countFrom,
		},
		{
			Usage: "zip xs:list...", Core: 1,
			Doc:     "Lists of the items at each index, as far as the shortest goes.",
			Example: "(zip '(1 2) '(a b)) => ((1 a) (2 b))",
			Run:     func(m machine, args []value) value { return mapRows(m, args, listOf) },
		},
		{
			Usage: "flatten xs:list", Core: 1,
			Doc:     "The items of nested lists, in one list.",
			Example: "(flatten '(1 (2 (3)))) => (1 2 3)",
			Run:     flatten,
		},
	}, accessors()...)}
}

// accessors declares caar to cddddr.
func accessors() (declared []eval.Builtin) {
	for length := 2; length <= 4; length++ {
		for pattern := range 1 << length {
			letters, operand := "", "x"
			for i := length - 1; i >= 0; i-- {
				if pattern>>i&1 == 0 {
					letters, operand = letters+"a", "("+operand+")"
				} else {
					letters, operand = letters+"d", "(0 . "+operand+")"
				}
			}
			declared = append(declared, eval.Builtin{
				Usage: "c" + letters + "r xs:pair", Doc: "A car for each a and a cdr for each d, from the right.",
				Example: "(c" + letters + "r '" + operand + ") => x",
				Run:     func(m machine, args []value) value { return access(m, args, letters) },
			})
		}
	}
	return declared
}

func access(m machine, args []value, letters string) value {
	v := args[0]
	for i := len(letters) - 1; i >= 0; i-- {
		switch {
		case !v.IsPair():
			m.RejectArgument(args, 0, "a longer or deeper list")
		case letters[i] == 'a':
			v = v.Car()
		default:
			v = v.Cdr()
		}
	}
	return v
}

func cons(m machine, head, tail value) value {
	m.Spend(0, pairBytes)
	return lisp.Cons(head, tail)
}

func cdr(m machine, args []value) value {
	if args[0] == lisp.Nil() {
		m.RejectArgument(args, 0, "a pair")
	}
	return args[0].Cdr()
}

func ordinal(index int) func(machine, []value) value {
	return func(m machine, args []value) value {
		if index >= args[0].Len() {
			m.RejectArgument(args, 0, fmt.Sprintf("a list of at least %d items", index+1))
		}
		return skip(m, args[0], index).Car()
	}
}

// skip returns a list without its first n items. Following a link is far cheaper than a call.
func skip(m machine, list value, n int) value {
	const linksPerStep = 16
	if n >= list.Len() || list.IsNull() {
		return lisp.Empty()
	}
	for i := range n {
		if i%linksPerStep == linksPerStep-1 {
			m.Spend(1, 0)
		}
		list = list.Cdr()
	}
	return list
}

func prefix(m machine, list value, n int) value {
	n = max(min(n, list.Len()), 0)
	taken := lisp.NewListBuilder(m, n)
	for ; n > 0; n, list = n-1, list.Cdr() {
		taken.Add(list.Car())
	}
	return taken.List()
}

func nth(m machine, args []value) value {
	list, i := args[0], clamp(args[1])
	if i < 0 {
		i += list.Len()
	}
	if i < 0 || i >= list.Len() {
		return optional(args, 2)
	}
	return skip(m, list, i).Car()
}

// countWithin returns the second argument, given that the list has so many items, and some more.
func countWithin(m machine, args []value, more int) int {
	n := size(m, args, 1)
	if n+more > args[0].Len() {
		m.RejectArgument(args, 0, "a list of at least "+text.Count(n+more, "item"))
	}
	return n
}

func listSet(m machine, args []value) value {
	i, rest := countWithin(m, args, 1), args[0]
	changed := lisp.NewListBuilder(m, i+1)
	for range i {
		changed.Add(rest.Car())
		rest = rest.Cdr()
	}
	changed.Add(args[2])
	return changed.Onto(rest.Cdr())
}

func consAll(m machine, args []value) value {
	list := args[len(args)-1]
	for _, item := range slices.Backward(args[:len(args)-1]) {
		m.Spend(1, 0)
		list = cons(m, item, list)
	}
	return list
}

func countFrom(m machine, args []value) value {
	count, start, step := size(m, args, 0), cmp.Or(optional(args, 1), lisp.Int(0)), cmp.Or(optional(args, 2), lisp.Int(1))
	list := lisp.NewListBuilder(m, count)
	for i := range count {
		list.Add(addition.apply(m, start, multiplication.apply(m, integer(i), step)))
	}
	return list.List()
}

func listOf(m machine, items []value) value {
	if len(items) <= 16 {
		m.Spend(len(items), pairBytes*len(items))
		return lisp.List(items...)
	}
	list := lisp.NewListBuilder(m, len(items))
	for _, item := range items {
		list.Add(item)
	}
	return list.List()
}

func newValues(m machine, n int) []value {
	if valueBytes*n < shortText {
		m.Spend(0, valueBytes*n)
		return make([]value, n)
	}
	var many []value
	m.Await(0, valueBytes*n, func() { many = make([]value, n) })
	return many
}

func itemsOf(m machine, list value) []value {
	items := newValues(m, list.Len())[:0]
	for item := range list.Items() {
		if len(items)%8 == 7 {
			m.Spend(1, 0)
		}
		items = append(items, item)
	}
	return items
}

func appendLists(m machine, args []value) value {
	if len(args) == 0 {
		return lisp.Empty()
	}
	leading, last, length := args[:len(args)-1], args[len(args)-1], 0
	for _, list := range leading {
		length += list.Len()
	}
	joined := lisp.NewListBuilder(m, length)
	for _, list := range leading {
		for item := range list.Items() {
			joined.Add(item)
		}
	}
	return joined.Onto(skip(m, last, 0))
}

func reverse(m machine, args []value) value {
	m.Spend(0, pairBytes*args[0].Len())
	reversed := lisp.Empty()
	for item := range args[0].Items() {
		m.Spend(1, 0)
		reversed = lisp.Cons(item, reversed)
	}
	return reversed
}

func rangeOf(m machine, args []value) value {
	start, end, step := lisp.Int(0), args[0], lisp.Int(1)
	if len(args) > 1 {
		start, end = args[0], args[1]
	}
	if len(args) > 2 {
		step = args[2]
	}
	if sign(step) == 0 {
		m.RejectArgument(args, 2, "a step that is not zero")
	}
	count := max(-clamp(floorDivision.apply(m, subtraction.apply(m, start, end), step)), 0)
	list := lisp.NewListBuilder(m, count)
	for n := start; count > 0; n, count = addition.apply(m, n, step), count-1 {
		list.Add(n)
	}
	return list.List()
}

// mapRows collects what each makes of the items at one index of the lists.
func mapRows(m machine, lists []value, each func(machine, []value) value) value {
	if len(lists) == 0 {
		return lisp.Empty()
	}
	m.Spend(0, 2*valueBytes*len(lists))
	rests, row, count := slices.Clone(lists), make([]value, len(lists)), math.MaxInt
	for _, list := range lists {
		count = min(count, list.Len())
	}
	results := lisp.NewListBuilder(m, count)
	for range count {
		m.Spend(len(rests)/8, 0)
		for i, rest := range rests {
			row[i], rests[i] = rest.Car(), rest.Cdr()
		}
		results.Add(each(m, row))
	}
	return results.List()
}

func flatten(m machine, args []value) value {
	flat := lisp.NewListBuilder(m, 0)
	// The lists in progress are a list themselves, since they may nest deeper than Go's stack.
	for rest, outer := args[0], lisp.Nil(); rest.IsPair() || outer.IsPair(); m.Spend(1, 0) {
		switch item := rest.Car(); {
		case !rest.IsPair():
			rest, outer = outer.Car(), outer.Cdr()
		case item.IsList():
			rest, outer = item, cons(m, rest.Cdr(), outer)
		case item.IsPair():
			m.Fail(lisp.Evaluation, "expected nested lists, but found the pair %s", lisp.Brief(item))
		default:
			flat.Add(item)
			rest = rest.Cdr()
		}
	}
	return flat.List()
}
