package lisp

import (
	"math/bits"
	"sync/atomic"

	"github.com/lispy/lispy/internal/repr/heap"
	"github.com/lispy/lispy/internal/repr/record"
	"github.com/lispy/lispy/internal/repr/word"
)

type entry struct{ key, value Value }

// A largeDict is a tree of entries in insertion order, and an index from hash to
// slot. Replacing a value copies one path of the tree and shares the index.
type largeDict struct {
	entries entryTree
	index   *index
	removed int32 // slots of the tree whose key is nil
	// generation counts the copies that led to this one, so that a snapshot can put versions in order.
	generation uint32
	newest     *atomic.Uint32 // the latest version of all the dicts that share histories with this one
}

const (
	dictBytes  = 64
	entryBytes = 32
	nodeBytes  = 128
)

func newLargeDict(meter Meter) *largeDict {
	meter.Spend(1, dictBytes+2*nodeBytes)
	return &largeDict{index: &index{table: newTable(2 * record.MostKeys)}}
}

func (v Value) large() *largeDict { return word.Deref[largeDict](v.word()) }

func (v Value) version() int { return v.word().Size() }

func (d *largeDict) atVersion(version int) Value { return Value(word.Ref(word.LargeDict, version, d)) }

func (d *largeDict) successor() largeDict {
	next := *d
	next.generation++
	return next
}

func (d *largeDict) len() int { return int(d.entries.slots - d.removed) }

func (d *largeDict) find(hash uint32, key Value) (slot int, found *entry) {
	return d.index.find(hash, key, &d.entries)
}

func (d *largeDict) get(key Value, version int) (Value, bool) {
	if _, found := d.find(hashKey(key), key); found != nil {
		return resolve(found.value, version), true
	}
	return Nil(), false
}

// chargePath pays for copying one path of a tree, whether or not that is needed. The price depends on
// the size alone, because the shape of the index differs from process to process.
func (d *largeDict) chargePath(meter Meter) {
	levels := bits.Len32(uint32(d.entries.slots))/4 + 1
	meter.Spend(levels, dictBytes+levels*nodeBytes)
}

func (d *largeDict) set(meter Meter, version int, e entry) Value {
	hash := hashKey(e.key)
	slot, found := d.find(hash, e.key)
	d.chargePath(meter)
	if found != nil && d.replaceInPlace(found.value, version, e.value) {
		return d.atVersion(version + 1)
	}
	changed := d.successor()
	if found != nil {
		e = entry{found.key, changed.startHistory(version, e.value)}
	} else {
		d.chargePath(meter)
		if keeper, ok := meter.(heap.Keeper); ok { // a growing index is mostly out of the cache
			keeper.DeferSteps(2 * bits.Len32(uint32(d.entries.slots)))
		}
		slot = int(d.entries.slots)
		changed.index = d.index.with(indexEntry{hash, d.entries.slots}, d.removed > 0)
	}
	changed.entries = d.entries.with(slot, e, copyNodes)
	return changed.atVersion(version)
}

// setInPlace is for a dict that no one else has seen. It reports whether the key is new.
func (d *largeDict) setInPlace(meter Meter, e entry) bool {
	hash := hashKey(e.key)
	if _, found := d.find(hash, e.key); found != nil && !areTwins(found.key, e.key) {
		meter.Spend(2, 0)
		found.value = e.value
		return false
	}
	meter.Spend(4, 3*entryBytes)
	d.index.table = d.index.table.extended(indexEntry{hash, d.entries.slots})
	d.entries = d.entries.with(int(d.entries.slots), e, inPlace)
	return true
}

func (d *largeDict) remove(meter Meter, slot int) *largeDict {
	d.chargePath(meter)
	d.chargePath(meter)
	changed := d.successor()
	changed.index = &index{table: d.index.table, trie: d.index.trie.without(indexEntry{hashKey(d.entries.at(slot).key), int32(slot)}, 0)}
	changed.entries = d.entries.with(slot, entry{}, copyNodes)
	changed.removed++
	return &changed
}
