package builtins

import (
	"cmp"
	"strings"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func sorting() eval.Topic {
	return eval.Topic{Name: "sorting", Builtins: []eval.Builtin{
		{
			Usage: "sort,sorted xs:list [less?:proc]", Core: 1,
			Doc:     "The items in order, and equal ones as they were. Without less?, they must be all numbers, all strings, or all lists, which compare item by item.",
			Example: "(sort '(3 1 2) >) => (3 2 1)",
			Run:     sort,
		},
		{
			Usage:   "list-sort less?:proc xs:list",
			Doc:     "sort, with its arguments in Scheme's order.",
			Example: "(list-sort < '(2 1)) => (1 2)",
			Run:     func(m machine, args []value) value { return sort(m, []value{args[1], args[0]}) },
		},
		{
			Usage:   "sort-by key:proc xs:list [less?:proc]",
			Doc:     "The items in the order of their keys. A list as the key sorts by several: (list (- votes) name).",
			Example: `(sort-by string-length '("ccc" "a")) => ("a" "ccc")`,
			Run:     sortBy,
		},
		{
			Usage:   "min-by key:proc xs:list",
			Doc:     "The first item whose key is the least, as sort compares them.",
			Example: `(min-by string-length '("ccc" "a" "b")) => "a"`,
			Run:     bestBy(-1),
		},
		{
			Usage:   "max-by key:proc xs:list",
			Doc:     "The first item whose key is the greatest.",
			Example: "(max-by abs '(2 -5 5)) => -5",
			Run:     bestBy(1),
		},
	}}
}

func sort(m machine, args []value) value {
	items := itemsOf(m, args[0])
	mergeSort(m, items, orderBy(m, optional(args, 1), items))
	return listOf(m, items)
}

func sortBy(m machine, args []value) value {
	keys := itemsOf(m, mapLists(m, args[:2]))
	less, keyed := orderBy(m, optional(args, 2), keys), itemsOf(m, args[1])
	for i, item := range keyed {
		m.Spend(1, 0)
		keyed[i] = cons(m, item, cons(m, keys[i], lisp.Nil()))
	}
	mergeSort(m, keyed, func(a, b value) bool { return less(a.Cdr().Car(), b.Cdr().Car()) })
	sorted := lisp.NewListBuilder(m, len(keyed))
	for _, entry := range keyed {
		sorted.Add(entry.Car())
	}
	return sorted.List()
}

func orderBy(m machine, less value, keys []value) func(a, b value) bool {
	if less.IsTrue() {
		return m.Comparing(less)
	}
	for _, key := range keys {
		m.Spend(1, 0)
		compareKeys(m, keys[0], key, 0)
	}
	return func(a, b value) bool { return compareKeys(m, a, b, 0) < 0 }
}

// compareKeys is compare, and orders lists by their items. Those may also be booleans or symbols.
func compareKeys(m machine, a, b value, depth int) int {
	if order, sameKind := compare(m, a, b); sameKind {
		return order
	}
	const deepest = 100
	isList := func(v value) bool { return v.IsList() && v.IsTrue() && !m.Env().Core() }
	switch {
	case depth > deepest:
		m.Fail(lisp.Evaluation, "the lists to compare nest more than %d deep", deepest)
	case depth > 0 && a.Kind() == lisp.KindBool && b.Kind() == lisp.KindBool, depth > 0 && a.Kind() == lisp.KindSymbol && b.Kind() == lisp.KindSymbol:
		return strings.Compare(written(m, a), written(m, b))
	case m.Env().Core():
		m.Fail(lisp.Evaluation, "expected all numbers or all strings, but met %s; give a less? procedure for anything else", eval.Describe(b))
	case !isList(a) || !isList(b):
		m.Fail(lisp.Evaluation, "expected all numbers or all strings, or lists of them, but met %s beside %s; give a less? procedure for anything else", eval.Describe(b), eval.Describe(a))
	}
	for ; a.IsPair() && b.IsPair(); a, b = a.Cdr(), b.Cdr() {
		m.Spend(1, 0)
		if order := compareKeys(m, a.Car(), b.Car(), depth+1); order != 0 {
			return order
		}
	}
	return cmp.Compare(a.Len(), b.Len())
}

func bestBy(better int) func(machine, []value) value {
	return func(m machine, args []value) value {
		if args[1].IsNull() {
			m.RejectArgument(args, 1, "a list that is not empty")
		}
		items := args[1]
		keys := mapLists(m, args)
		best, bestKey := items.Car(), keys.Car()
		for key := range keys.Items() {
			if compareKeys(m, bestKey, key, 0) == -better {
				best, bestKey = items.Car(), key
			}
			items = items.Cdr()
		}
		return best
	}
}

// mergeSort is our own because a witness records each call of less: the order of
// those calls must never change, and that of package slices may.
func mergeSort(m machine, items []value, less func(a, b value) bool) {
	spare := newValues(m, len(items)/2)
	var sort func(run []value)
	sort = func(run []value) {
		if len(run) < 2 {
			return
		}
		middle := len(run) / 2
		sort(run[:middle])
		sort(run[middle:])
		left, right := spare[:copy(spare, run[:middle])], run[middle:]
		for out := 0; len(left) > 0; out++ {
			if m.Spend(1, 0); len(right) > 0 && less(right[0], left[0]) {
				run[out], right = right[0], right[1:]
			} else {
				run[out], left = left[0], left[1:]
			}
		}
	}
	sort(items)
}
