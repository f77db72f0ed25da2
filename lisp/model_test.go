package lisp_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lispy/lispy/lisp"
)

// Strings, lists and dicts share storage with what they were made from. These tests
// grow a tree of versions beside a plain model, and then check every version.

// branch picks the version to go on from: mostly the newest, so that sharing builds up.
func branch[T any](r *rand.Rand, versions []T) T {
	switch last := len(versions) - 1; r.IntN(8) {
	case 0:
		return versions[r.IntN(last+1)]
	case 1, 2:
		return versions[max(last-1-r.IntN(2), 0)]
	default:
		return versions[last]
	}
}

func eachSeed(t *testing.T, seeds uint64, test func(t *testing.T, r *rand.Rand)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func TestStringsAgainstAModel(t *testing.T) {
	type version struct {
		text  lisp.Value
		runes []rune
	}
	eachSeed(t, 60, func(t *testing.T, r *rand.Rand) {
		alphabets := []string{"0123456789", "é", "a日", "😀x", "ab"}[r.IntN(3):]
		piece := func() string { return strings.Repeat(alphabets[r.IntN(len(alphabets))], r.IntN(1<<r.IntN(8))) }
		var appenders [2]lisp.Appender
		first := strings.Repeat(piece(), 4)
		versions := []version{{lisp.String(first), []rune(first)}}
		for range 60 {
			old := branch(r, versions)
			if r.IntN(6) == 0 {
				from := r.IntN(len(old.runes)/2 + 1)
				to := len(old.runes) - r.IntN(2)*r.IntN(len(old.runes)-from+1)
				versions = append(versions, version{old.text.Substring(free, from, to), old.runes[from:to]})
				continue
			}
			more := []string{piece(), piece()}[r.IntN(2):]
			longer := appenders[r.IntN(10)/9].Append(free, old.text, more, r.IntN(1<<16))
			versions = append(versions, version{longer, slices.Concat(old.runes, []rune(strings.Join(more, "")))})
		}
		for i, v := range versions {
			if v.text.Text() != string(v.runes) || v.text.Len() != len(v.runes) {
				t.Fatalf("version %d is %v, want %q", i, v.text, string(v.runes))
			}
			for from := r.IntN(31); from < len(v.runes); from += 31 {
				to := min(from+5, len(v.runes))
				if got, want := v.text.Substring(free, from, to).Text(), string(v.runes[from:to]); got != want {
					t.Fatalf("version %d has %q at %d, want %q", i, got, from, want)
				}
			}
		}
	})
}

func TestListsAgainstAModel(t *testing.T) {
	type version struct {
		list  lisp.Value
		items []lisp.Value
	}
	eachSeed(t, 30, func(t *testing.T, r *rand.Rand) {
		versions := []version{{list: lisp.Empty()}}
		for range 60 {
			next, fresh := branch(r, versions), make([]lisp.Value, r.IntN(1<<r.IntN(9)))
			for i := range fresh {
				fresh[i] = lisp.String(fmt.Sprint("é", r.IntN(1000)))
			}
			switch r.IntN(4) {
			case 0:
				for range r.IntN(len(next.items) + 1) {
					next = version{next.list.Cdr(), next.items[1:]}
				}
			case 1:
				for _, item := range slices.Backward(fresh) {
					next.list = lisp.Cons(item, next.list)
				}
				next.items = slices.Concat(fresh, next.items)
			case 2:
				next = version{lisp.List(fresh...), fresh}
			default: // the planned size may be right, short or long
				builder := lisp.NewListBuilder(free, []int{0, len(fresh), r.IntN(300)}[r.IntN(3)])
				for _, item := range fresh {
					builder.Add(item)
				}
				next = version{builder.Onto(next.list), slices.Concat(fresh, next.items)}
			}
			versions = append(versions, next)
		}
		for i, v := range versions {
			rest := v.list
			for at, want := range v.items {
				if rest.Car() != want || rest.Len() != len(v.items)-at {
					t.Fatalf("version %d has %v and %d items from %d on, want %v", i, rest.Car(), rest.Len(), at, want)
				}
				rest = rest.Cdr()
			}
			if !rest.IsNull() {
				t.Fatalf("version %d goes on with %v", i, rest)
			}
		}
	})
}

// A dictModel has its keys in order, and its items by the text of their keys.
type dictModel struct {
	dict  lisp.Value
	keys  []lisp.Value
	items map[string]lisp.Value
}

func keyText(key lisp.Value) string {
	if key.Kind() == lisp.KindSymbol {
		key = lisp.String(key.Name())
	}
	return key.String()
}

func (old dictModel) set(key, item lisp.Value) dictModel {
	next := dictModel{old.dict.Set(free, key, item), old.keys, maps.Clone(old.items)}
	if _, has := old.items[keyText(key)]; !has {
		next.keys = append(slices.Clip(old.keys), key)
	}
	next.items[keyText(key)] = item
	return next
}

func (old dictModel) remove(key lisp.Value) dictModel {
	isKey := func(other lisp.Value) bool { return keyText(other) == keyText(key) }
	next := dictModel{old.dict.Remove(free, key), slices.DeleteFunc(slices.Clone(old.keys), isKey), maps.Clone(old.items)}
	delete(next.items, keyText(key))
	return next
}

func TestDictsAgainstAModel(t *testing.T) {
	keyOf := func(n int) lisp.Value {
		name := fmt.Sprint([]string{"é", "k"}[n/4%2], n/4)
		return []lisp.Value{lisp.Int(int64(n)), lisp.String(name), lisp.Symbol(name), lisp.List(lisp.String(name))}[n%4]
	}
	eachSeed(t, 24, func(t *testing.T, r *rand.Rand) {
		span, removals := []int{8, 30, 60, 200}[r.IntN(4)], r.IntN(6)
		versions := []dictModel{{dict: lisp.NewDictBuilder(free).Dict(), items: map[string]lisp.Value{}}}
		for n := range span / 2 {
			versions[0] = versions[0].set(keyOf(2*n), lisp.Nil())
		}
		for step := range 200 {
			old, key := branch(r, versions), keyOf(r.IntN([]int{3, span}[r.IntN(2)]))
			item := lisp.Int(int64(step))
			switch choice := r.IntN(10); {
			case choice < removals:
				versions = append(versions, old.remove(key))
			case choice == 9:
				versions = append(versions, old.set(key, lisp.List(item)))
			default:
				versions = append(versions, old.set(key, item))
			}
		}
		for i, v := range versions {
			keys := lisp.NewListBuilder(free, 0)
			for key := range v.dict.Entries() {
				keys.Add(key)
			}
			if got := keys.List(); v.dict.Len() != len(v.keys) || !lisp.Equal(free, got, lisp.List(v.keys...)) {
				t.Fatalf("version %d has the keys %v, want %v", i, got, v.keys)
			}
			for n := range span {
				got, found := v.dict.Get(free, keyOf(n))
				if want, has := v.items[keyText(keyOf(n))]; found != has || got != want {
					t.Fatalf("version %d has %v, %t under %v; want %v, %t", i, got, found, keyOf(n), want, has)
				}
			}
		}
	})
}
