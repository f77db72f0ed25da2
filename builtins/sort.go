package builtins

import (
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func sorting() eval.Topic {
	return eval.Topic{Name: "sorting", Builtins: []eval.Builtin{
		{
			Usage: "sort,sorted xs:list [less?:proc]", Core: 1,
			Doc:     "The items in order, and equal ones as they were. Without less?, they must be all numbers or all strings.",
			Example: "(sort '(3 1 2) >) => (3 2 1)",
			Run:     sort,
		},
		{
			Usage:   "sort-by key:proc xs:list [less?:proc]",
			Doc:     "The items in the order of their keys.",
			Example: `(sort-by string-length '("ccc" "a")) => ("a" "ccc")`,
			Run:     sortBy,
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
		return func(a, b value) bool { return m.Invoke(less, a, b).IsTrue() }
	}
	for _, key := range keys {
		m.Spend(1, 0)
		if _, sameKind := compare(m, keys[0], key); !sameKind {
			m.Fail(lisp.Evaluation, "expected all numbers or all strings, but met %s; give a less? procedure for anything else", eval.Describe(key))
		}
	}
	return func(a, b value) bool {
		order, _ := compare(m, a, b)
		return order < 0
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
