package lisp

import (
	"math/bits"
	"slices"

	"github.com/lispy/lispy/internal/repr/heap"
	"github.com/lispy/lispy/internal/repr/record"
	"github.com/lispy/lispy/internal/repr/word"
)

// A smallDict is laid out as package record says. A run remembers its latest
// shapes, and the dicts that it makes with the same keys share one.
type smallDict []Value

const (
	valueBytes = 16
	shapeBytes = 48
)

var (
	noKeys    = record.Shape{IsSmall: true}
	emptyDict = smallDict{Value(word.Ref(word.Shape, 0, &noKeys))}
)

// small returns an empty one for what is no dict.
func (v Value) small() smallDict {
	if v.word().Is(word.Record) {
		return word.AsSlice[Value](v.word())
	}
	return emptyDict
}

func (d smallDict) value() Value         { return Value(word.Slice(word.Record, d)) }
func (d smallDict) shape() *record.Shape { return word.Deref[record.Shape](d[0].word()) }
func (d smallDict) values() []Value      { return d[1:] }

func newSmallDict(meter Meter, s *record.Shape, values []Value) smallDict {
	meter.Spend(1, valueBytes*(1+len(values)))
	d := make(smallDict, 1+len(values))
	d[0] = Value(word.Ref(word.Shape, 0, s))
	copy(d.values(), values)
	return d
}

// with copies d in one move, which spares clearing the copy first.
func (d smallDict) with(meter Meter, slot int, value Value) Value {
	meter.Spend(1, valueBytes*len(d))
	changed := make(smallDict, len(d))
	copy(changed, d)
	changed[1+slot] = value
	return changed.value()
}

// find returns the slot of key, or else that of its twin, or else -1.
func (d smallDict) find(key Value) (slot int) {
	s := d.shape()
	if isShortText(key) { // which has only one layout
		slot = s.Find(key.word())
	} else {
		slot = findKey(&s.Tags, s.Keys, key, tagOf(key))
	}
	if slot < 0 {
		return findTwin(&s.Tags, s.Keys, key)
	}
	return slot
}

func findTwin(tags *record.Tags, keys []word.Word, key Value) int {
	for slots := tags.Candidates(tagOf(key)); slots != 0; slots &= slots - 1 {
		if slot := bits.TrailingZeros(slots); areTwins(Value(keys[slot]), key) {
			return slot
		}
	}
	return -1
}

func findKey(tags *record.Tags, keys []word.Word, key Value, tag uint8) int {
	for slots := tags.Candidates(tag); slots != 0; slots &= slots - 1 {
		if slot := bits.TrailingZeros(slots); keys[slot] == key.word() || sameKey(Value(keys[slot]), key) {
			return slot
		}
	}
	return -1
}

func tagOf(key Value) uint8 {
	switch w := key.word(); {
	case w.IsNumber():
		return uint8(w.Bits()) | 0x80
	case w.Is(word.Symbol):
		return record.TagOf(word.Deref[symbol](w).name)
	}
	return record.TagOf(key.Text())
}

// shapeOf does not keep the slice.
func shapeOf(meter Meter, tags record.Tags, keys []word.Word) *record.Shape {
	if len(keys) == 0 {
		return &noKeys
	}
	var remembered *word.Link
	if keeper, ok := meter.(heap.Keeper); ok {
		remembered = keeper.Shapes().For(tags[0] ^ bits.RotateLeft64(tags[1], 4))
		if s := word.Follow[record.Shape](*remembered); s != nil && s.Tags == tags && slices.EqualFunc(s.Keys, keys, isAlike) {
			return s
		}
	}
	meter.Spend(0, shapeBytes+valueBytes*len(keys))
	s := &record.Shape{Tags: tags, Keys: append(make([]word.Word, 0, len(keys)), keys...)}
	s.IsSmall = !slices.ContainsFunc(keys, func(key word.Word) bool { return !isSmallAtom(Value(key)) })
	if remembered != nil {
		*remembered = word.LinkTo(s)
	}
	return s
}

// isAlike reports whether own can stand for key: it is the very same, or both are one short string.
func isAlike(own, key word.Word) bool {
	return own == key || isShortText(Value(key)) && own.IsASCII(key)
}
