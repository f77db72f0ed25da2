package builtins

import (
	"fmt"
	"slices"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

func dicts() eval.Topic {
	return eval.Topic{Name: "dicts", Builtins: []eval.Builtin{
		{
			Usage: "make-dict,dict key-or-value...", Core: 1,
			Doc:     "A dict of alternating keys and values, which keeps their order. A key is a string, integer or symbol; outside the core profile, also a boolean or a list of up to 256 keys.",
			Example: `(make-dict "a" 1) => (dict ("a" . 1))`,
			Run:     makeDict,
		},
		{
			Usage: "get,dict-get,dict-ref collection key [default]", Core: 1,
			Doc:     "What a dict has under key, or a list at that index; or else default, or nil.",
			Example: `(get (make-dict "a" 1) "b" 0) => 0`,
			Run:     get,
		},
		{
			Usage: "has-key? d:dict key:any-key", Core: 1, Pure: true,
			Doc:     "Whether d has the key.",
			Example: `(has-key? (make-dict "a" nil) "a") => #t`,
			Run: func(m machine, args []value) value {
				_, has := args[0].Get(m, keyAt(m, args, 1))
				return lisp.Bool(has)
			},
		},
		{
			Usage: "keys,dict-keys d:dict", Core: 1,
			Doc:     "The keys, in order.",
			Example: `(keys (make-dict "z" 1 "a" 2)) => ("z" "a")`,
			Run:     listEntries(func(_ machine, key, _ value) value { return key }),
		},
		{
			Usage:   "dict-values d:dict",
			Doc:     "The values, in order.",
			Example: `(dict-values (dict "z" 1 "a" 2)) => (1 2)`,
			Run:     dictValues,
		},
		{
			Usage:   "dict-entries,entries d:dict",
			Doc:     "A list of (key value) for each entry.",
			Example: `(dict-entries (dict "a" 1)) => (("a" 1))`,
			Run:     listEntries(func(m machine, key, item value) value { return listOf(m, []value{key, item}) }),
		},
		{
			Usage:   "entries->dict entries:list",
			Doc:     "A dict of each (key value), or pair (key . value) whose value is no list. A later value replaces an earlier one.",
			Example: `(entries->dict '(("a" 1))) => (dict ("a" . 1))`,
			Run:     entriesToDict,
		},
		{
			Usage:   "get-in collection path:list [default]",
			Doc:     "What lies at the end of a path of keys and indexes through dicts and lists; or else default, or nil.",
			Example: `(get-in (dict "a" (dict "b" 1)) '("a" "b")) => 1`,
			Run:     getIn,
		},
		{
			Usage:   "dict-set-in d:dict path:list value",
			Doc:     "A new dict, with value at the end of a path of keys. It makes the dicts that are missing.",
			Example: `(dict-set-in (dict) '("a" "b") 1) => (dict ("a" . (dict ("b" . 1))))`,
			Run:     dictSetIn,
		},
		{
			Usage: "dict-set d:dict key:any-key value more...", Core: 1, CoreMax: 3,
			Doc:     "A new dict, with each key set to its value.",
			Example: `(dict-set (make-dict) "a" 1) => (dict ("a" . 1))`,
			Run:     dictSet,
		},
		{
			Usage:   "dict-update d:dict key:any-key f:proc [default]",
			Doc:     "A new dict, with f applied to the value under key; to default, or nil, if there is none.",
			Example: `(dict-update (dict) "n" add1 0) => (dict ("n" . 1))`,
			Run:     dictUpdate,
		},
		{
			Usage:   "dict-remove d:dict key:any-key...",
			Doc:     "A new dict, without the keys.",
			Example: `(dict-remove (dict "a" 1 "b" 2) "a") => (dict ("b" . 2))`,
			Run:     dictRemove,
		},
		{
			Usage: "dict-merge d:dict...", Core: 1,
			Doc:     "The dicts in one. A later value replaces an earlier one.",
			Example: `(dict-merge (make-dict "a" 1) (make-dict "a" 2)) => (dict ("a" . 2))`,
			Run:     dictMerge,
		},
		{
			Usage: "dict-map f:proc d:dict", Core: 1,
			Doc:     "A dict with (f key value) under each key.",
			Example: `(dict-map (lambda (k v) (* v 2)) (make-dict "a" 1)) => (dict ("a" . 2))`,
			Run:     dictMap,
		},
		{
			Usage: "dict-filter keep?:proc d:dict", Core: 1,
			Doc:     "The entries for which (keep? key value) is true.",
			Example: `(dict-filter (lambda (k v) (> v 1)) (make-dict "a" 1 "b" 2)) => (dict ("b" . 2))`,
			Run:     dictFilter,
		},
	}}
}

func isKey(m machine, v value) bool { return v.IsKey() || !m.Env().Core() && v.CanBeKey() }

// keyKinds says what a key is, in place of v.
func keyKinds(m machine, v value) string {
	switch {
	case m.Env().Core():
		return "a string, integer or symbol as a key"
	case v.IsPair():
		return fmt.Sprintf("as a key a list of at most %d strings, integers, symbols, booleans or such lists", lisp.LargestKey)
	}
	return "a string, integer or symbol as a key, or a boolean or a list"
}

// keyAt returns argument i, which must be a key.
func keyAt(m machine, args []value, i int) value {
	key := whole(m, args[i])
	if !isKey(m, key) {
		m.RejectArgument(args, i, keyKinds(m, key))
	}
	return key
}

// keyOfPair is keyAt for a key that needs a value after it.
func keyOfPair(m machine, args []value, i int) value {
	key := keyAt(m, args, i)
	if i == len(args)-1 {
		m.Fail(lisp.Evaluation, "expected keys and values in pairs, but the key %s has no value", lisp.Brief(key))
	}
	return key
}

func makeDict(m machine, args []value) value {
	d := lisp.NewDictBuilder(m)
	for i := 0; i < len(args); i += 2 {
		if key := keyOfPair(m, args, i); !d.Set(key, args[i+1]) {
			m.Fail(lisp.Evaluation, "the key %s is given twice", lisp.Brief(key))
		}
	}
	return d.Dict()
}

func get(m machine, args []value) value {
	collection, key := args[0], whole(m, args[1])
	switch {
	case collection.Kind() == lisp.KindDict:
		if item, has := collection.Get(m, keyAt(m, args, 1)); has {
			return item
		}
	case collection.IsList() && collection.IsTrue():
		if key.Kind() != lisp.KindInt {
			m.RejectArgument(args, 1, "an integer, to index a list,")
		}
		if i := clamp(key); 0 <= i && i < collection.Len() {
			return skip(m, collection, i).Car()
		}
	case collection.Kind() == lisp.KindCondition:
		m.RejectArgument(args, 0, "a dict or a list")
	}
	return optional(args, 2)
}

func listEntries(pick func(m machine, key, item value) value) func(machine, []value) value {
	return func(m machine, args []value) value {
		list := lisp.NewListBuilder(m, args[0].Len())
		for key, item := range args[0].Entries() {
			list.Add(pick(m, key, item))
		}
		return list.List()
	}
}

var dictValues = listEntries(func(_ machine, _, item value) value { return item })

func entriesToDict(m machine, args []value) value {
	d := lisp.NewDictBuilder(m)
	for entry := range args[0].Items() {
		item := entry.Cdr()
		if entry.Len() == 2 {
			item = item.Car()
		} else if !entry.IsPair() || entry.IsList() {
			m.Fail(lisp.Evaluation, "expected a list of (key value), but it has %s", eval.Describe(entry))
		}
		d.Set(asKey(m, entry.Car()), item)
	}
	return d.Dict()
}

func getIn(m machine, args []value) value {
	v := args[0]
	if v != lisp.Nil() && !isDict(v) && !v.IsList() {
		m.RejectArgument(args, 0, "a dict or a list")
	}
	for key := range args[1].Items() {
		has := false
		if m.Spend(1, 0); isDict(v) {
			v, has = v.Get(m, asKey(m, key))
		} else if key = whole(m, key); v.IsPair() && key.Kind() == lisp.KindInt {
			i := clamp(key)
			v, has = skip(m, v, max(i, 0)).Car(), 0 <= i && i < v.Len()
		}
		if !has {
			return optional(args, 2)
		}
	}
	return v
}

func dictSetIn(m machine, args []value) value {
	if args[1].IsNull() {
		m.RejectArgument(args, 1, "a list that is not empty")
	}
	keys, holders := itemsOf(m, args[1]), newValues(m, args[1].Len())
	for i, d := 0, args[0]; i < len(keys); i++ {
		if d != lisp.Nil() && !isDict(d) {
			m.Fail(lisp.Evaluation, "expected a dict under the key %s, got %s", lisp.Brief(keys[i-1]), eval.Describe(d))
		}
		holders[i], keys[i] = d, asKey(m, keys[i])
		d, _ = d.Get(m, keys[i])
	}
	v := args[2]
	for i, key := range slices.Backward(keys) {
		v = holders[i].Set(m, key, v)
	}
	return v
}

func dictSet(m machine, args []value) value {
	for i := 1; i < len(args); i += 2 {
		if !args[i].IsKey() || i == len(args)-1 {
			args[i] = keyOfPair(m, args, i)
		}
	}
	if len(args) == 3 {
		return args[0].Set(m, args[1], args[2])
	}
	return args[0].SetEach(m, args[1:])
}

func dictUpdate(m machine, args []value) value {
	old, has := args[0].Get(m, keyAt(m, args, 1))
	if !has {
		old = optional(args, 3)
	}
	return args[0].Set(m, args[1], m.Apply(args[2], old))
}

func dictRemove(m machine, args []value) value {
	d := args[0]
	for i := 1; i < len(args); i++ {
		m.Spend(1, 0)
		d = d.Remove(m, keyAt(m, args, i))
	}
	return d
}

func dictMerge(m machine, args []value) value {
	// A few additions to a large dict share the rest of it.
	if len(args) == 2 && args[1].Len()*8 < args[0].Len() {
		merged := args[0]
		for key, item := range args[1].Entries() {
			merged = merged.Set(m, key, item)
		}
		return merged
	}
	merged := lisp.NewDictBuilder(m)
	for i, d := range args {
		for key, item := range d.Entries() {
			if i == 0 {
				merged.Set(key, item)
			} else {
				merged.Merge(key, item)
			}
		}
	}
	return merged.Dict()
}

func dictMap(m machine, args []value) value {
	mapped := lisp.NewDictBuilder(m)
	for key, item := range args[1].Entries() {
		mapped.Set(key, m.Apply(args[0], key, item))
	}
	return mapped.Dict()
}

func dictFilter(m machine, args []value) value {
	kept := lisp.NewDictBuilder(m)
	for key, item := range args[1].Entries() {
		if m.Spend(1, 0); m.Invoke(args[0], key, item).IsTrue() {
			kept.Set(key, item)
		}
	}
	return kept.Dict()
}
