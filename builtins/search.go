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
			Usage: "member x xs:list", Pure: true,
			Doc:     "The list from the first item equal to x, or #f.",
			Example: "(member 2 '(1 2 3)) => (2 3)",
			Run:     member,
		},
		{
			Usage:   "memq,memv x xs:list",
			Doc:     "Like member, but by eq?.",
			Example: "(memq 'b '(a b)) => (b)",
			Run: func(m machine, args []value) value {
				rest := from(m, args[1], func(item value) bool { return lisp.Identical(m, item, args[0]) })
				return found(rest, rest)
			},
		},
		{
			Usage: "member? x xs:list", Pure: true,
			Doc:     "Whether some item equals x.",
			Example: "(member? 2 '(1 2 3)) => #t",
			Run:     asBool(member),
		},
		{
			Usage: "contains? collection:list|string|dict x", Pure: true,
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
	return fromKey(m, list, wanted, func(item value) value { return item })
}

// fromKey returns a list from its first item whose key equals wanted, or nil. Comparing two integers is far cheaper than a call.
func fromKey(m machine, list, wanted value, keyOf func(item value) value) value {
	const integersPerStep = 4
	_, wantsInteger := wanted.Int()
	for i := 0; list.IsPair(); list, i = list.Cdr(), i+1 {
		key := keyOf(list.Car())
		if _, isInteger := key.Int(); !isInteger || !wantsInteger {
			if m.Spend(1, 0); lisp.Equal(m, key, wanted) {
				return list
			}
			continue
		}
		if i%integersPerStep == 0 {
			m.Spend(1, 0)
		}
		if key == wanted {
			return list
		}
	}
	return lisp.Nil()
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
		result = m.Invoke(args[0], item)
		return result.IsTrue()
	})
	return found(rest, result)
}

func every(m machine, args []value) value {
	result := lisp.Bool(true)
	for item := range args[1].Items() {
		m.Spend(1, 0)
		if result = m.Invoke(args[0], item); !result.IsTrue() {
			return lisp.Bool(false)
		}
	}
	return result
}

func find(m machine, args []value) value {
	rest := from(m, args[1], func(item value) bool { return m.Invoke(args[0], item).IsTrue() })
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
		if test.Kind() == lisp.KindProcedure && m.Invoke(test, item).IsTrue() || test.Kind() != lisp.KindProcedure && lisp.Equal(m, test, item) {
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
		_, has := args[0].Get(m, whole(m, args[1]))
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
	rest := fromKey(m, args[1], args[0], func(item value) value {
		if !item.IsPair() {
			m.Fail(lisp.Evaluation, "expected a list of pairs, but it has %s", eval.Describe(item))
		}
		return item.Car()
	})
	return found(rest, rest.Car())
}

// unique sorts items by a quick fingerprint, and by a thorough one where the quick ones crowd.
func unique(m machine, args []value) value {
	const quickDepth, quickBytes, crowd = 4, 256, 32
	kept, seen := lisp.NewListBuilder(m, 0), map[[2]uint64][]value{}
	for item := range args[0].Items() {
		has := func(mark [2]uint64) bool {
			return slices.ContainsFunc(seen[mark], func(earlier value) bool { m.Spend(1, 0); return lisp.Equal(m, item, earlier) })
		}
		mark := [2]uint64{fingerprint(m, item, quickDepth, quickBytes)}
		isSeen := has(mark)
		if !isSeen && len(seen[mark]) == crowd {
			mark[1] = thoroughFingerprint(m, item) | 1
			isSeen = has(mark)
		}
		if !isSeen {
			m.Spend(4, 8*valueBytes)
			seen[mark] = append(seen[mark], item)
			kept.Add(item)
		}
	}
	return kept.List()
}

// thoroughFingerprint reads whole texts, and goes down a level at a time for as
// long as the levels are of a size to walk: shared structure can double with each.
func thoroughFingerprint(m machine, v value) (mark uint64) {
	const mostVisited = 1 << 12
	type part struct {
		value
		path uint64
	}
	visited := 0
	for level := []part{{v, 1}}; len(level) > 0 && visited <= mostVisited; {
		var next []part
		for _, p := range level {
			mark += mix(p.path + mix(fingerprint(m, p.value, 0, math.MaxInt)))
			if p.IsPair() {
				next = append(next, part{p.Car(), mix(p.path + 1)}, part{p.Cdr(), mix(p.path + 2)})
			}
			for key, item := range p.Entries() {
				m.Spend(0, 2*valueBytes)
				next = append(next, part{item, mix(p.path + fingerprint(m, key, 0, math.MaxInt))})
			}
		}
		level, visited = next, visited+len(next)
	}
	return mark
}

const mixer = 0x9e3779b97f4a7c15

func mix(n uint64) uint64 { return (n ^ n>>29) * mixer }

// fingerprint is the same for equal values, and in every process, so that the
// comparisons it saves are the same too. It looks only so deep, and so far into a text.
func fingerprint(m machine, v value, depth, longest int) (mark uint64) {
	if f, ok := v.Float(); ok {
		m.Spend(1, 0)
		return math.Float64bits(f + 0) // -0.0 + 0 is 0.0
	}
	if s := textOf(v); s != "" {
		m.Spend(1+len(s)/bytesPerStep, 0)
		return uint64(crc32.ChecksumIEEE([]byte(s[:min(len(s), longest)]))) + uint64(len(s))*mixer
	}
	if m.Spend(1, 0); depth == 0 {
		return 0
	}
	for item := range v.Items() {
		mark = (mark ^ mark>>29 + fingerprint(m, item, depth-1, longest)) * mixer
	}
	for key, item := range v.Entries() {
		entry := fingerprint(m, key, 0, longest)*mixer + fingerprint(m, item, depth-1, longest)
		mark += mix(entry)
	}
	return mark
}
