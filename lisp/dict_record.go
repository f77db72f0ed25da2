package lisp

import (
	"math/bits"
	"slices"

	"github.com/lispy/lispy/internal/heap"
	"github.com/lispy/lispy/internal/word"
)

// A record is a small dict: its shape, and then its values, in one allocation. The
// shape has the keys, so an update copies only values. A run remembers its latest
// shapes, and records that it makes with the same keys share one.
//
// A shape has a one-byte hash of each key, eight to a word. A lookup compares
// eight of those at once, and then only the keys whose hashes match.
type record []Value

type shape struct {
	tags    tagSet
	keys    []Value
	isSmall bool // every key is an atom that keeps little alive
}

// A tagSet has the hash of the key in each slot, or 0 for none.
type tagSet [largestRecord / 8]uint64

const (
	largestRecord = 16
	valueBytes    = 16
	shapeBytes    = 48
)

var (
	noKeys      = shape{isSmall: true}
	emptyRecord = record{Value(word.Ref(word.Shape, 0, &noKeys))}
)

// record returns an empty one for what is no dict.
func (v Value) record() record {
	if v.word().Is(word.Record) {
		return word.AsSlice[Value](v.word())
	}
	return emptyRecord
}

func (r record) value() Value    { return Value(word.Slice(word.Record, r)) }
func (r record) shape() *shape   { return word.Deref[shape](r[0].word()) }
func (r record) values() []Value { return r[1:] }

func newRecord(meter Meter, s *shape, values []Value) record {
	meter.Spend(1, valueBytes*(1+len(values)))
	r := make(record, 1+len(values))
	r[0] = Value(word.Ref(word.Shape, 0, s))
	copy(r.values(), values)
	return r
}

// tagOf is cheap, and is never 0.
func tagOf(key Value) uint8 {
	var text string
	switch w := key.word(); {
	case w.Is(word.ASCIIString):
		text = w.Text()
	case w.IsNumber():
		return uint8(w.Bits()) | 0x80
	case w.Is(word.Symbol):
		text = word.Deref[symbol](w).name
	case w.Is(word.WideString):
		text = key.wide().text
	}
	if text == "" {
		return 0x80
	}
	return (uint8(len(text))*29 + text[0]*7 + text[len(text)-1]) | 0x80
}

func (t *tagSet) put(slot int, tag uint8) { t[slot/8] |= uint64(tag) << (slot % 8 * 8) }

// find returns the slot of key, or -1.
func (t *tagSet) find(keys []Value, key Value, tag uint8) int {
	const low, high = 0x0101010101010101, 0x8080808080808080
	for i := range t {
		differences := t[i] ^ uint64(tag)*low
		for matches := (differences - low) &^ differences & high; matches != 0; matches &= matches - 1 {
			if slot := i*8 + bits.TrailingZeros64(matches)/8; keys[slot] == key || sameKey(keys[slot], key) {
				return slot
			}
		}
	}
	return -1
}

func (s *shape) find(key Value, tag uint8) int { return s.tags.find(s.keys, key, tag) }

// shapeOf does not keep the slice.
func shapeOf(meter Meter, tags tagSet, keys []Value) *shape {
	if len(keys) == 0 {
		return &noKeys
	}
	var remembered *word.Link
	if keeper, ok := meter.(heap.Keeper); ok {
		remembered = keeper.Shapes().For(tags[0] ^ bits.RotateLeft64(tags[1], 4))
		if s := word.Follow[shape](*remembered); s != nil && s.tags == tags && s.has(keys) {
			return s
		}
	}
	meter.Spend(0, shapeBytes+valueBytes*len(keys))
	s := &shape{tags: tags, keys: append(make([]Value, 0, len(keys)), keys...)}
	s.isSmall = !slices.ContainsFunc(keys, func(key Value) bool { return !isSmallAtom(key) })
	if remembered != nil {
		*remembered = word.LinkTo(s)
	}
	return s
}

// has takes a short string for any that is equal. Other keys would cost steps to compare, or have positions.
func (s *shape) has(keys []Value) bool {
	for i, key := range keys {
		if own := s.keys[i]; own != key && (!isShortText(key) || !isShortText(own) || own.word().Text() != key.word().Text()) {
			return false
		}
	}
	return true
}
