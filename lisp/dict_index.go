package lisp

import (
	"slices"
	"sync/atomic"
)

// An index leads from the hash of a key to the slots that may have it. The entry
// in the slot decides, so an index may list more than its dict has.
//
// That lets the versions of a growing dict share one hash table, to which the first
// to add a key at each size adds in place. Any other version, and one that has lost
// a key, keeps what it adds in a persistent trie. The price is the same either way.
type index struct {
	table *table
	trie  *trieNode
}

type indexEntry struct {
	hash uint32
	slot int32
}

// find returns the entry of key, or else that of its twin, or else nil.
func (x *index) find(hash uint32, key Value, entries *entryTree) (slot int, found *entry) {
	cells := x.table.cells
	for i := int(hash); ; i++ {
		cell := cells[i&(len(cells)-1)].Load()
		if cell == 0 {
			break
		}
		if candidate := int32(cell) - 1; uint32(cell>>32) == hash && candidate < entries.slots {
			if e := entries.at(int(candidate)); e.key == key || sameKey(e.key, key) {
				return int(candidate), e
			} else if areTwins(e.key, key) {
				slot, found = int(candidate), e
			}
		}
	}
	for _, candidate := range x.trie.bucketOf(hash) {
		if candidate.hash == hash {
			if e := entries.at(int(candidate.slot)); sameKey(e.key, key) {
				return int(candidate.slot), e
			} else if areTwins(e.key, key) {
				slot, found = int(candidate.slot), e
			}
		}
	}
	return slot, found
}

// with returns the index with an entry for the next slot.
func (x *index) with(e indexEntry, hasLostKeys bool) *index {
	if x.trie == nil && !hasLostKeys {
		if extended := x.table.extended(e); extended != nil {
			return &index{table: extended}
		}
	}
	return &index{table: x.table, trie: x.trie.with(e, 0, copyNodes)}
}

// A table uses linear probing. Other goroutines may read it while it is extended.
type table struct {
	claimed atomic.Int32    // slots
	cells   []atomic.Uint64 // a hash above its slot plus one, or 0
}

func newTable(size int) *table { return &table{cells: make([]atomic.Uint64, size)} }

// extended returns t or a larger copy, or nil if another version has claimed the slot.
func (t *table) extended(e indexEntry) *table {
	if !t.claimed.CompareAndSwap(e.slot, e.slot+1) {
		return nil
	}
	if full := t; int(e.slot) >= len(t.cells)/4*3 {
		t = newTable(2 * len(full.cells))
		t.claimed.Store(e.slot + 1)
		for i := range full.cells {
			if cell := full.cells[i].Load(); cell != 0 {
				t.put(cell)
			}
		}
	}
	t.put(uint64(e.hash)<<32 | uint64(e.slot+1))
	return t
}

func (t *table) put(cell uint64) {
	i := int(cell >> 32)
	for t.cells[i&(len(t.cells)-1)].Load() != 0 {
		i++
	}
	t.cells[i&(len(t.cells)-1)].Store(cell)
}

// A trieNode is a branch if it has children, and else a bucket.
type trieNode struct {
	children *[fan]*trieNode
	bucket   []indexEntry
}

const bucketSize = 32

func (n *trieNode) bucketOf(hash uint32) []indexEntry {
	for ; n != nil && n.children != nil; hash >>= fanBits {
		n = n.children[hash%fan]
	}
	if n == nil {
		return nil
	}
	return n.bucket
}

// with returns the trie with one more entry. Shift counts the bits of the hash that led to n.
func (n *trieNode) with(e indexEntry, shift int, mode writeMode) *trieNode {
	n = writable(n, mode)
	if n.children == nil && (len(n.bucket) < bucketSize || shift == 32) {
		if mode == copyNodes {
			n.bucket = append(make([]indexEntry, 0, len(n.bucket)+1), n.bucket...)
		}
		n.bucket = append(n.bucket, e)
		return n
	}
	n.children = writable(n.children, mode)
	for _, old := range n.bucket {
		child := &n.children[old.hash>>shift%fan]
		*child = (*child).with(old, shift+fanBits, inPlace)
	}
	n.bucket = nil
	child := &n.children[e.hash>>shift%fan]
	*child = (*child).with(e, shift+fanBits, mode)
	return n
}

// without returns a copy of the trie that lacks an entry.
func (n *trieNode) without(e indexEntry, shift int) *trieNode {
	if n == nil {
		return nil
	} else if n.children == nil {
		return &trieNode{bucket: slices.DeleteFunc(slices.Clone(n.bucket), func(other indexEntry) bool { return other == e })}
	}
	children := *n.children
	child := &children[e.hash>>shift%fan]
	*child = (*child).without(e, shift+fanBits)
	return &trieNode{children: &children}
}
