package builtins

import (
	"slices"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func mapping() eval.Topic {
	return eval.Topic{Name: "mapping", Builtins: []eval.Builtin{
		{
			Usage: "map f:proc xs:list more:list...", Core: 1,
			Doc:     "The results of f on each item, or on the items at each index of several lists.",
			Example: "(map + '(1 2) '(10 20)) => (11 22)",
			Run:     mapLists,
		},
		{
			Usage: "for-each f:proc xs:list more:list...", Core: 1, CoreMax: 2,
			Doc:     "Calls f as map does, for its effects, and returns nil.",
			Example: "(let ((n 0)) (for-each (lambda (x) (set! n (+ n x))) '(1 2)) n) => 3",
			Run:     forEach,
		},
		{
			Usage: "filter keep?:proc xs:list", Core: 1,
			Doc:     "The items for which keep? is true.",
			Example: "(filter positive? '(1 -2 3)) => (1 3)",
			Run:     keeping(true),
		},
		{
			Usage:   "remove drop?:proc xs:list",
			Doc:     "The items for which drop? is false.",
			Example: "(remove odd? '(1 2 3)) => (2)",
			Run:     keeping(false),
		},
		{
			Usage:   "partition test:proc xs:list",
			Doc:     "A list of two lists: the items of which test is true, and the others.",
			Example: "(partition odd? '(1 2 3)) => ((1 3) (2))",
			Run:     partition,
		},
		{
			Usage:   "filter-map f:proc xs:list more:list...",
			Doc:     "The results of map that are true.",
			Example: "(filter-map (lambda (n) (and (odd? n) (* n n))) '(1 2 3)) => (1 9)",
			Run:     filterMap,
		},
		{
			Usage:   "append-map f:proc xs:list more:list...",
			Doc:     "The results of map, which are lists, joined into one.",
			Example: "(append-map range '(1 2)) => (0 0 1)",
			Run:     appendMap,
		},
		{
			Usage:   "map-indexed f:proc xs:list",
			Doc:     "The results of (f index item), with indexes from 0.",
			Example: "(map-indexed list '(a b)) => ((0 a) (1 b))",
			Run:     mapIndexed,
		},
		{
			Usage: "reduce f:proc xs [init]", Core: 1,
			Doc:     "Folds (f total item) over xs, from init or from the first item. (reduce f init xs) works too where init is no list, or is written as an empty one.",
			Example: "(reduce + '(1 2 3) 10) => 16",
			Run:     reduce,
		},
		{
			Usage:   "fold,foldl f:proc init xs:list",
			Doc:     "Folds (f total item) over xs from the left. Given cons itself, it reverses xs onto init, as in Scheme.",
			Example: "(fold cons '() '(1 2)) => (2 1)",
			Run:     fold,
		},
		{
			Usage:   "fold-left f:proc init xs:list",
			Doc:     "Folds (f total item) over xs from the left.",
			Example: "(fold-left - 0 '(1 2 3)) => -6",
			Run:     func(m machine, args []value) value { return foldLeft(m, args[0], args[1], args[2]) },
		},
		{
			Usage:   "fold-right,foldr f:proc init xs:list",
			Doc:     "Folds (f item total) over xs from the right.",
			Example: "(fold-right cons '() '(1 2)) => (1 2)",
			Run:     foldRight,
		},
		{
			Usage: "apply f:proc args more...", Core: 1, CoreMax: 2,
			Doc:     "Calls f with the items of the last argument, after any others.",
			Example: "(apply + 1 '(2 3)) => 6",
		},
		{
			Usage:   "group-by key:proc xs:list",
			Doc:     "A dict from each key to the items that have it.",
			Example: `(group-by string-length '("a" "bb" "c")) => (dict (1 . ("a" "c")) (2 . ("bb")))`,
			Run:     groupBy,
		},
		{
			Usage:   "frequencies xs:list",
			Doc:     "A dict from each item to how often it occurs.",
			Example: "(frequencies '(a b a)) => (dict (a . 2) (b . 1))",
			Run:     frequencies,
		},
	}}
}

func mapLists(m machine, args []value) value {
	f := args[0]
	if len(args) > 2 {
		return mapRows(m, args[1:], func(m machine, row []value) value { return m.Apply(f, row...) })
	}
	results := lisp.NewListBuilder(m, args[1].Len())
	for item := range args[1].Items() {
		results.Add(m.Apply(f, item))
	}
	return results.List()
}

func forEach(m machine, args []value) value {
	if len(args) > 2 {
		mapRows(m, args[1:], func(m machine, row []value) value { return lisp.Bool(m.Invoke(args[0], row...).IsTrue()) })
		return lisp.Nil()
	}
	for item := range args[1].Items() {
		m.Spend(1, 0)
		m.Invoke(args[0], item)
	}
	return lisp.Nil()
}

func keeping(verdict bool) func(machine, []value) value {
	return func(m machine, args []value) value {
		kept := lisp.NewListBuilder(m, 0)
		for item := range args[1].Items() {
			if m.Spend(1, 0); m.Invoke(args[0], item).IsTrue() == verdict {
				kept.Add(item)
			}
		}
		return kept.List()
	}
}

func partition(m machine, args []value) value {
	passed, others := lisp.NewListBuilder(m, 0), lisp.NewListBuilder(m, 0)
	for item := range args[1].Items() {
		if m.Spend(1, 0); m.Invoke(args[0], item).IsTrue() {
			passed.Add(item)
		} else {
			others.Add(item)
		}
	}
	return listOf(m, []value{passed.List(), others.List()})
}

func filterMap(m machine, args []value) value {
	kept := lisp.NewListBuilder(m, 0)
	for result := range mapLists(m, args).Items() {
		if result.IsTrue() {
			kept.Add(result)
		}
	}
	return kept.List()
}

func appendMap(m machine, args []value) value {
	results := itemsOf(m, mapLists(m, args))
	for _, result := range results {
		if !result.IsList() {
			m.Fail(lisp.Evaluation, "expected argument 1 (f) to return a list, got %s", eval.Describe(result))
		}
	}
	return appendLists(m, results)
}

func mapIndexed(m machine, args []value) value {
	f, list := args[0], args[1]
	results, index := lisp.NewListBuilder(m, list.Len()), 0
	for item := range list.Items() {
		results.Add(m.Apply(f, integer(index), item))
		index++
	}
	return results.List()
}

func reduce(m machine, args []value) value {
	f, list := args[0], args[1]
	switch {
	case len(args) == 3 && args[2].IsList() && !m.Env().Core() && (!list.IsList() || args[2].IsPair() && m.IsWrittenEmpty(1)):
		return foldLeft(m, f, args[1], args[2])
	case !list.IsList():
		m.RejectArgument(args, 1, "a list")
	case len(args) == 3:
		return foldLeft(m, f, args[2], list)
	case list.IsNull():
		m.Fail(lisp.Evaluation, "an empty list needs an initial value: (reduce f xs init)")
	}
	return foldLeft(m, f, list.Car(), list.Cdr())
}

func fold(m machine, args []value) value {
	f, total, list := args[0], args[1], args[2]
	isCons := eval.IsBuiltin(f, "cons")
	for item := range list.Items() {
		if m.Spend(1, 0); isCons {
			total = m.Invoke(f, item, total)
			continue
		}
		next := m.Invoke(f, total, item)
		if total.IsNull() && next.IsPair() && next.Car() == total && next.Cdr() == item && !item.IsNull() {
			m.Fail(lisp.Evaluation, "f consed the total onto the item, since it is called as (f total item) here, "+
				"the other way round from Scheme's; write (lambda (total item) (cons item total))")
		}
		total = next
	}
	return total
}

func foldLeft(m machine, f, total, list value) value {
	for item := range list.Items() {
		m.Spend(1, 0)
		total = m.Invoke(f, total, item)
	}
	return total
}

func foldRight(m machine, args []value) value {
	total := args[1]
	for _, item := range slices.Backward(itemsOf(m, args[2])) {
		m.Spend(1, 0)
		total = m.Invoke(args[0], item, total)
	}
	return total
}

func asKey(m machine, v value) value {
	if v = whole(m, v); !isKey(m, v) {
		m.Fail(lisp.Evaluation, "expected %s, got %s; ->string makes a key of anything", keyKinds(m, v), eval.Describe(v))
	}
	return v
}

func groupBy(m machine, args []value) value {
	groups := lisp.NewDictBuilder(m)
	for item := range args[1].Items() {
		key := asKey(m, m.Apply(args[0], item))
		newestFirst, _ := groups.Get(key)
		groups.Set(key, cons(m, item, newestFirst))
	}
	for key, newestFirst := range groups.Dict().Entries() {
		groups.Set(key, reverse(m, []value{newestFirst}))
	}
	return groups.Dict()
}

func frequencies(m machine, args []value) value {
	counts := lisp.NewDictBuilder(m)
	for item := range args[0].Items() {
		key, count := asKey(m, item), 0
		if seen, found := counts.Get(key); found {
			count = clamp(seen)
		}
		counts.Set(key, integer(count+1))
	}
	return counts.Dict()
}
