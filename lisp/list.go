package lisp

import (
	"iter"

	"github.com/lispy/lispy/internal/repr/word"
)

// A reference to a pair carries the length of the list that starts there, or 0
// if the chain is improper. So length and list? cost nothing.
type pair struct{ car, cdr Value }

const pairBytes = 32

func (v Value) pair() *pair { return word.Deref[pair](word.Word(v)) }

// Cons returns a new pair. A cdr of the empty list becomes nil.
func Cons(car, cdr Value) Value {
	length := 0
	if cdr.IsPair() {
		if length = word.Word(cdr).Size(); length > 0 {
			length++
		}
	} else if cdr.IsNull() {
		cdr, length = Value{}, 1
	}
	return Value(word.Ref(word.Pair, length, &pair{car, cdr}))
}

// List returns a list of the items.
func List(items ...Value) Value {
	list := Empty()
	for end := len(items); end > 0; end -= longestRun {
		start := max(end-longestRun, 0)
		run := make([]pair, end-start)
		for i := len(run) - 1; i >= 0; i-- {
			if run[i].car = items[start+i]; list.IsPair() {
				run[i].cdr = list
			}
			list = Value(word.Ref(word.PairAt(i), len(items)-start-i, &run[i]))
		}
	}
	return list
}

// IsPair reports whether v has a car and a cdr.
func (v Value) IsPair() bool { return word.Word(v).IsKind(word.Pair) }

// IsList reports whether v is nil, the empty list, or a chain of pairs that ends in nil.
func (v Value) IsList() bool { return v.IsPair() && v.word().Size() > 0 || v.IsNull() }

// Car returns the first half of a pair, or nil if v is no pair.
func (v Value) Car() Value {
	if word.Word(v).IsKind(word.Pair) {
		return word.Deref[pair](word.Word(v)).car
	}
	return Value{}
}

// Cdr returns the second half of a pair, or nil if v is no pair.
func (v Value) Cdr() Value {
	if word.Word(v).IsKind(word.Pair) {
		return word.Deref[pair](word.Word(v)).cdr
	}
	return Value{}
}

// Len returns the number of items in a list, code points in a string or
// entries in a dict, in constant time. It is 0 for anything else.
func (v Value) Len() int {
	switch v.Kind() {
	case KindPair:
		return v.word().Size()
	case KindString:
		if v.word().Is(word.WideString) {
			return v.wide().runes
		}
		return v.word().Size()
	case KindDict:
		if v.isLargeDict() {
			return v.large().len()
		}
		return v.slots()
	default:
		return 0
	}
}

// Items yields the car of each pair in the chain that starts at v.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for ; v.IsPair() && yield(v.pair().car); v = v.pair().cdr {
		}
	}
}

// A ListBuilder makes a list from front to back, charging a step for each item.
type ListBuilder struct {
	meter   Meter
	head    *pair
	last    *pair
	run     []pair // those in use, and the room for more
	length  int
	planned int // items that the links were made for, and the meter has been paid for
}

// Pairs are allocated in runs: long enough to be cheap, short enough that the
// tail of a list keeps little of its head alive.
const longestRun = word.LongestRun

// NewListBuilder starts a list. It pays at once for the memory of size items,
// so that a vast list fails before any is made. Pass 0 if the size is unknown.
func NewListBuilder(meter Meter, size int) ListBuilder {
	meter.Spend(0, min(size, 1<<56)*pairBytes)
	return ListBuilder{meter: meter, planned: size}
}

// Add appends an item.
func (b *ListBuilder) Add(item Value) {
	if len(b.run) == cap(b.run) {
		b.allocate()
	}
	index := len(b.run)
	b.run = b.run[:index+1]
	p := &b.run[index]
	p.car = item
	if b.last == nil {
		b.head = p
	} else {
		b.last.cdr = Value(word.Ref(word.PairAt(index), max(b.planned-b.length, 0), p))
	}
	b.last = p
	b.length++
}

func (b *ListBuilder) allocate() {
	run := min(b.planned-b.length, longestRun)
	if run > 0 {
		b.meter.Spend(run, 0)
	} else {
		run = min(max(b.length/2, 2), longestRun)
		b.meter.Spend(run, run*pairBytes)
	}
	b.run = make([]pair, 0, run)
}

// List returns the items as a list. The builder must not be used again.
func (b *ListBuilder) List() Value { return b.Onto(Empty()) }

// Onto returns the items followed by tail, which it shares.
func (b *ListBuilder) Onto(tail Value) Value {
	if b.head == nil {
		return tail
	}
	length := 0
	if tail.IsList() {
		length = b.length + tail.Len()
	}
	if length != b.planned || length != b.length {
		b.renumber(length)
	}
	if !tail.IsNull() {
		b.last.cdr = tail
	}
	return Value(word.Ref(word.Pair, length, b.head))
}

func (b *ListBuilder) renumber(length int) {
	for i, p := 1, b.head; p != b.last; i, p = i+1, p.cdr.pair() {
		p.cdr = Value(p.cdr.word().Resized(max(length-i, 0)))
		if i%longestRun == 0 {
			b.meter.Spend(longestRun/8, 0)
		}
	}
}
