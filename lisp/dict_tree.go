package lisp

import (
	"slices"

	"github.com/lispy/lispy/internal/word"
)

// Every node of both trees is about 128 bytes: wider ones cost more to copy,
// narrower ones make paths longer.
const (
	fanBits    = 4
	fan        = 1 << fanBits
	leafBits   = 2
	bucketSize = 32
)

// A writeMode says whether anyone else can see the nodes being written.
type writeMode bool

const (
	copyNodes writeMode = false
	inPlace   writeMode = true
)

func writable[Node any](old *Node, mode writeMode) *Node {
	if old != nil && mode == inPlace {
		return old
	}
	fresh := new(Node)
	if old != nil {
		*fresh = *old
	}
	return fresh
}

// An entryTree is a persistent array of entries.
type entryTree struct {
	root   word.Link
	slots  int32
	height uint8 // levels of branches above the leaves
}

type (
	entryBranch [fan]word.Link
	entryLeaf   [1 << leafBits]entry
)

func childOf(slot int, level uint8) int { return slot >> (leafBits + fanBits*(level-1)) & (fan - 1) }

func (t entryTree) at(slot int) *entry {
	link := t.root
	for level := t.height; level > 0; level-- {
		link = word.Follow[entryBranch](link)[childOf(slot, level)]
	}
	return &word.Follow[entryLeaf](link)[slot&(1<<leafBits-1)]
}

// with returns the tree with e at slot, which may be one past the end.
func (t entryTree) with(slot int, e entry, mode writeMode) entryTree {
	if slot == 1<<(leafBits+fanBits*t.height) {
		t.root = word.LinkTo(&entryBranch{t.root})
		t.height++
	}
	t.slots = max(t.slots, int32(slot)+1)
	link := &t.root
	for level := t.height; level > 0; level-- {
		branch := writable(word.Follow[entryBranch](*link), mode)
		*link = word.LinkTo(branch)
		link = &branch[childOf(slot, level)]
	}
	leaf := writable(word.Follow[entryLeaf](*link), mode)
	*link = word.LinkTo(leaf)
	leaf[slot&(1<<leafBits-1)] = e
	return t
}

// An indexNode is a node of a hash trie: a branch if it has children, else a bucket.
type indexNode struct {
	children *[fan]*indexNode
	bucket   []indexEntry
}

type indexEntry struct {
	hash uint32
	slot int32
}

func (n *indexNode) find(hash uint32, key Value, entries entryTree) (slot int, found *entry) {
	for rest := hash; n != nil && n.children != nil; rest >>= fanBits {
		n = n.children[rest%fan]
	}
	if n == nil {
		return 0, nil
	}
	for _, candidate := range n.bucket {
		if candidate.hash == hash {
			if e := entries.at(int(candidate.slot)); sameKey(e.key, key) {
				return int(candidate.slot), e
			}
		}
	}
	return 0, nil
}

// with returns the trie with one more entry. Shift counts the bits of the hash that led to n.
func (n *indexNode) with(e indexEntry, shift int, mode writeMode) *indexNode {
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

// without returns a copy of the trie that lacks an entry it has.
func (n *indexNode) without(e indexEntry, shift int) *indexNode {
	if n.children == nil {
		at := slices.Index(n.bucket, e)
		return &indexNode{bucket: slices.Concat(n.bucket[:at], n.bucket[at+1:])}
	}
	children := *n.children
	child := &children[e.hash>>shift%fan]
	*child = (*child).without(e, shift+fanBits)
	return &indexNode{children: &children}
}
