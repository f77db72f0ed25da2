package builtins

import (
	"hash/crc32"
	"math"
	"slices"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func searches() eval.Topic {
	return eval.Topic{Name: "searching", Builtins: []eval.Builtin{
		{
			Usage:   "any test:proc xs:list",
			Doc:     "The first true result of test, or #f.",
			Example: "(any even? '(1 2)) => #t",
			Run:     anyOf,
		},
		{
			Usage:   "any? test:proc xs:list",
			Doc:     "Whether test is true of some item.",
			Example: "(any? even? '(1 3)) => #f",
			Run:     asBool(anyOf),
		},
		{
			Usage:   "every test:proc xs:list",
			Doc:     "#f if test is false of some item, or else its last result.",
			Example: "(every even? '()) => #t",
			Run:     every,
		},
		{
			Usage:   "every?,all? test:proc xs:list",
			Doc:     "Whether test is true of all items.",
			Example: "(every? odd? '(1 3)) => #t",
			Run:     asBool(every),
		},
		{
			Usage:   "find test:proc xs:list",
			Doc:     "The first item of which test is true, or #f.",
			Example: "(find even? '(1 2 4)) => 2",
			Run:     find,
		},
		{
			Usage:   "count test:proc|any [xs:list]",
			Doc:     "How many items satisfy test, or equal it if it is no procedure. With a list alone, its length.",
			Example: "(count even? '(1 2 4)) => 2",
			Run:     count,
		},
		{
			Usage:   "member x xs:list",
			Doc:     "The list from the first item equal to x, or #f.",
			Example: "(member 2 '(1 2 3)) => (2 3)",
			Run:     member,
		},
		{
			Usage:   "member? x xs:list",
			Doc:     "Whether some item equals x.",
			Example: "(member? 2 '(1 2 3)) => #t",
			Run:     asBool(member),
		},
		{
			Usage:   "contains? collection:list|string|dict x",
			Doc:     "Whether a list has the item, a string the substring, or a dict the key.",
			Example: "(contains? '(1 2) 2) => #t",
			Run:     contains,
		},
		{
			Usage:   "index-of xs:list|string x",
			Doc:     "The index of the first item equal to x, or of the substring; or -1.",
			Example: "(index-of '(a b) 'b) => 1",
			Run:     indexOf,
		},
		{
			Usage:   "assoc,assq,assv key pairs:list",
			Doc:     "The first pair whose car equals key, or #f.",
			Example: "(assoc 'b '((a 1) (b 2))) => (b 2)",
			Run:     assoc,
		},
		{
			Usage:   "unique,distinct,remove-duplicates xs:list",
			Doc:     "The items without those that equal an earlier one.",
			Example: "(unique '(1 2 1.0)) => (1 2)",
			Run:     unique,
		},
	}}
}

func asBool(run func(machine, []value) value) func(machine, []value) value {
	return func(m machine, args []value) value { return lisp.Bool(run(m, args).IsTrue()) }
}

// from returns a list from its first item that matches, or nil.
func from(m machine, list value, matches func(item value) bool) value {
	for ; list.IsPair(); list = list.Cdr() {
		if m.Spend(1, 0); matches(list.Car()) {
			return list
		}
	}
	return lisp.Nil()
}

func fromEqual(m machine, list, wanted value) value {
	return from(m, list, func(item value) bool { return lisp.Equal(m, item, wanted) })
}

// found returns result if a search found something, or else #f.
func found(rest, result value) value {
	if !rest.IsPair() {
		return lisp.Bool(false)
	}
	return result
}

func anyOf(m machine, args []value) value {
	var result value
	rest := from(m, args[1], func(item value) bool {
		result = m.Apply(args[0], item)
		return result.IsTrue()
	})
	return found(rest, result)
}

func every(m machine, args []value) value {
	result := lisp.Bool(true)
	for item := range args[1].Items() {
		m.Spend(1, 0)
		if result = m.Apply(args[0], item); !result.IsTrue() {
			return lisp.Bool(false)
		}
	}
	return result
}

func find(m machine, args []value) value {
	rest := from(m, args[1], func(item value) bool { return m.Apply(args[0], item).IsTrue() })
	return found(rest, rest.Car())
}

func count(m machine, args []value) value {
	test, n := args[0], 0
	if len(args) == 1 {
		if !test.IsList() {
			m.RejectArgument(args, 0, "a list, or a test and a list")
		}
		return integer(test.Len())
	}
	for item := range args[1].Items() {
		m.Spend(1, 0)
		if test.Kind() == lisp.KindProcedure && m.Apply(test, item).IsTrue() || test.Kind() != lisp.KindProcedure && lisp.Equal(m, test, item) {
			n++
		}
	}
	return integer(n)
}

func member(m machine, args []value) value {
	rest := fromEqual(m, args[1], args[0])
	return found(rest, rest)
}

func contains(m machine, args []value) value {
	if args[0].Kind() == lisp.KindDict {
		_, has := args[0].Get(m, args[1])
		return lisp.Bool(has)
	}
	return lisp.Bool(indexOf(m, args) != lisp.Int(-1))
}

func indexOf(m machine, args []value) value {
	if !args[0].IsList() {
		return stringIndex(m, args)
	}
	if rest := fromEqual(m, args[0], args[1]); rest.IsPair() {
		return integer(args[0].Len() - rest.Len())
	}
	return lisp.Int(-1)
}

func assoc(m machine, args []value) value {
	rest := from(m, args[1], func(item value) bool {
		if !item.IsPair() {
			m.Fail(lisp.Evaluation, "expected a list of pairs, but it has %s", eval.Describe(item))
		}
		return lisp.Equal(m, item.Car(), args[0])
	})
	return found(rest, rest.Car())
}

func unique(m machine, args []value) value {
	kept, seen := lisp.NewListBuilder(m, 0), map[uint64][]value{}
	for item := range args[0].Items() {
		mark := fingerprint(m, item, 4)
		if !slices.ContainsFunc(seen[mark], func(earlier value) bool { m.Spend(1, 0); return lisp.Equal(m, item, earlier) }) {
			m.Spend(4, 8*valueBytes)
			seen[mark] = append(seen[mark], item)
			kept.Add(item)
		}
	}
	return kept.List()
}

// fingerprint is the same for equal values, and in every process, so that the
// comparisons it saves are the same too. It looks only so deep.
func fingerprint(m machine, v value, depth int) (mark uint64) {
	const mixer = 0x9e3779b97f4a7c15
	if f, ok := v.Float(); ok {
		m.Spend(1, 0)
		return math.Float64bits(f + 0) // -0.0 + 0 is 0.0
	}
	if s := textOf(v); s != "" {
		m.Spend(1+len(s)/bytesPerStep, 0)
		return uint64(crc32.ChecksumIEEE([]byte(s[:min(len(s), 256)]))) + uint64(len(s))*mixer
	}
	if m.Spend(1, 0); depth == 0 {
		return 0
	}
	for item := range v.Items() {
		mark = (mark ^ mark>>29 + fingerprint(m, item, depth-1)) * mixer
	}
	for key, item := range v.Entries() {
		entry := fingerprint(m, key, 0)*mixer + fingerprint(m, item, depth-1)
		mark += (entry ^ entry>>29) * mixer
	}
	return mark
}
