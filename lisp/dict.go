package lisp

import (
	"iter"
	"math/bits"
	"sync/atomic"

	"github.com/lispy/lispy/internal/heap"
	"github.com/lispy/lispy/internal/word"
)

type entry struct{ key, value Value }

// A dict of up to smallDict entries is a slice, searched in order. A larger one
// is a tree of entries in insertion order, and an index from hash to slot.
// Replacing a value copies one path of the tree and shares the index.
type dict struct {
	few     []entry
	entries entryTree
	index   *indexNode
	removed int32          // slots of the tree whose key is nil
	newest  *atomic.Uint32 // the latest version of all the dicts that share histories with this one
}

const (
	smallDict  = 8
	dictBytes  = 64
	entryBytes = 32
	nodeBytes  = 128
)

var emptyDict dict

func (v Value) dict() *dict {
	if v.word().Is(word.Dict) {
		return word.Deref[dict](v.word())
	}
	return &emptyDict
}

// newSmallDict allocates a dict and the room for its entries in one piece.
func newSmallDict(size int) *dict {
	type withRoom[Room any] struct {
		dict
		room Room
	}
	switch {
	case size <= 2:
		d := new(withRoom[[2]entry])
		d.few = d.room[:0]
		return &d.dict
	case size <= 4:
		d := new(withRoom[[4]entry])
		d.few = d.room[:0]
		return &d.dict
	}
	d := new(withRoom[[smallDict]entry])
	d.few = d.room[:0]
	return &d.dict
}

func (d *dict) atVersion(version int) Value { return Value(word.Ref(word.Dict, version, d)) }

func (v Value) version() int {
	if v.word().Is(word.Dict) {
		return v.word().Size()
	}
	return 0
}

func (d *dict) len() int { return len(d.few) + int(d.entries.slots-d.removed) }

// Get returns what a dict holds under key.
func (v Value) Get(meter Meter, key Value) (Value, bool) {
	d := v.dict()
	if isShortText(key) {
		// A literal key is usually the very string that the dict was made with.
		for i := range d.few {
			if d.few[i].key == key {
				return d.few[i].value, true
			}
		}
	} else if key.IsPair() && !key.CanBeKey() {
		meter.Spend(LargestKey/8, 0)
		return Nil(), false
	} else {
		chargeLongKey(meter, key)
	}
	if _, found := d.find(key); found != nil {
		return resolve(found.value, v.version()), true
	}
	return Nil(), false
}

func (d *dict) find(key Value) (slot int, found *entry) {
	if d.index != nil {
		return d.index.find(hashKey(key), key, d.entries)
	}
	hasLayouts := key.word().IsKind(word.String) && !isShortText(key) || key.IsPair()
	for i := range d.few {
		if e := &d.few[i]; (e.key.word().Bits() == key.word().Bits() || hasLayouts) && (e.key == key || sameKey(e.key, key)) {
			return i, e
		}
	}
	return len(d.few), nil
}

// Entries yields the keys and values of a dict in insertion order.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		d := v.dict()
		for slot := range d.slots() {
			if e := d.at(slot); e.key != Nil() && !yield(e.key, resolve(e.value, v.version())) {
				return
			}
		}
	}
}

func (d *dict) slots() int { return len(d.few) + int(d.entries.slots) }

func (d *dict) at(slot int) *entry {
	if d.index == nil {
		return &d.few[slot]
	}
	return d.entries.at(slot)
}

// chargePath pays for copying one path of a tree. The price depends on the size
// alone, because the shape of the index differs from process to process.
func (d *dict) chargePath(meter Meter) {
	levels := bits.Len32(uint32(d.entries.slots))/4 + 1
	meter.Spend(levels, dictBytes+levels*nodeBytes)
}

// Set returns a dict like v with value under key, which must satisfy CanBeKey.
func (v Value) Set(meter Meter, key, value Value) Value {
	chargeKey(meter, key)
	old, version := v.dict(), v.version()
	slot, found := old.find(key)
	switch {
	case old.index == nil && slot < smallDict:
		length := max(len(old.few), slot+1)
		meter.Spend(1, dictBytes+length*entryBytes)
		d := newSmallDict(length)
		d.few = d.few[:length]
		copy(d.few, old.few)
		d.few[slot] = entry{key, value}
		return d.atVersion(0)
	case old.index == nil:
		b := v.rebuild(meter, Nil())
		b.Set(key, value)
		return b.Dict()
	}
	old.chargePath(meter)
	if found != nil && old.replaceInPlace(found.value, version, value) {
		return old.atVersion(version + 1)
	}
	d := *old
	if found != nil {
		value = d.startHistory(version, value)
	} else {
		d.chargePath(meter)
		if keeper, ok := meter.(heap.Keeper); ok { // a growing index is mostly out of the cache
			keeper.Owe(2 * bits.Len32(uint32(d.entries.slots)))
		}
		slot = int(d.entries.slots)
		d.index = d.index.with(indexEntry{hashKey(key), int32(slot)}, 0, copyNodes)
	}
	d.entries = d.entries.with(slot, entry{key, value}, copyNodes)
	return d.atVersion(version)
}

// Remove returns a dict like v without key.
func (v Value) Remove(meter Meter, key Value) Value {
	chargeKey(meter, key)
	d := *v.dict()
	slot, found := d.find(key)
	switch {
	case found == nil:
		return v
	case d.index == nil || int(d.removed) > d.len():
		b := v.rebuild(meter, found.key)
		return b.Dict()
	}
	d.chargePath(meter)
	d.chargePath(meter)
	d.index = d.index.without(indexEntry{hashKey(key), int32(slot)}, 0)
	d.entries = d.entries.with(slot, entry{}, copyNodes)
	d.removed++
	return d.atVersion(v.version())
}

func (v Value) rebuild(meter Meter, except Value) DictBuilder {
	b := NewDictBuilder(meter, v.Len())
	for key, value := range v.Entries() {
		if key != except {
			b.Set(key, value)
		}
	}
	return b
}

// A DictBuilder makes a dict in place, which is cheaper than a Set for each key.
type DictBuilder struct {
	meter Meter
	dict  *dict
}

// NewDictBuilder starts a dict that is expected to get about size entries.
func NewDictBuilder(meter Meter, size int) DictBuilder {
	meter.Spend(1, dictBytes+entryBytes)
	return DictBuilder{meter, newSmallDict(size)}
}

// Get returns what has been set under key.
func (b DictBuilder) Get(key Value) (Value, bool) { return b.Dict().Get(b.meter, key) }

// Set puts value under key, which must satisfy CanBeKey, and reports whether the key is new.
func (b DictBuilder) Set(key, value Value) bool {
	chargeKey(b.meter, key)
	d := b.dict
	if _, found := d.find(key); found != nil {
		b.meter.Spend(2, 0)
		found.value = value
		return false
	}
	if d.index == nil && len(d.few) < smallDict {
		b.meter.Spend(1, entryBytes)
		d.few = append(d.few, entry{key, value})
		return true
	}
	for _, e := range d.few {
		b.addToTree(e)
	}
	d.few = nil
	b.addToTree(entry{key, value})
	return true
}

func (b DictBuilder) addToTree(e entry) {
	d := b.dict
	b.meter.Spend(4, 3*entryBytes)
	d.index = d.index.with(indexEntry{hashKey(e.key), d.entries.slots}, 0, inPlace)
	d.entries = d.entries.with(int(d.entries.slots), e, inPlace)
}

// Dict returns the dict. After that, Set must not be called.
func (b DictBuilder) Dict() Value { return b.dict.atVersion(0) }
