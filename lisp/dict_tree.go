package lisp

import "github.com/lispy/lispy/internal/repr/word"

// Every node of the tree and the trie is about 128 bytes: wider ones cost more to copy,
// narrower ones make paths longer.
const (
	fanBits  = 4
	fan      = 1 << fanBits
	leafBits = 2
	leafSize = 1 << leafBits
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

// An entryTree is a persistent array of entries. Its last leaf is kept apart, so that most additions copy no path.
type entryTree struct {
	root   word.Link
	last   *entryLeaf
	slots  int32
	height uint8 // levels of branches above the leaves
}

type (
	entryBranch [fan]word.Link
	entryLeaf   [leafSize]entry
)

func childOf(slot int, level uint8) int { return slot >> (leafBits + fanBits*(level-1)) & (fan - 1) }

func (t *entryTree) isInLast(slot int) bool { return slot>>leafBits == int(t.slots-1)>>leafBits }

func (t *entryTree) at(slot int) *entry {
	if t.isInLast(slot) {
		return &t.last[slot&(leafSize-1)]
	}
	link := t.root
	for level := t.height; level > 0; level-- {
		link = word.Follow[entryBranch](link)[childOf(slot, level)]
	}
	return &word.Follow[entryLeaf](link)[slot&(leafSize-1)]
}

// with returns the tree with e at slot, which may be one past the end.
func (t *entryTree) with(slot int, e entry, mode writeMode) entryTree {
	changed := *t
	if slot == int(t.slots) {
		if changed.slots++; slot%leafSize == 0 && slot > 0 {
			*changed.linkToLeaf(slot-leafSize, mode), changed.last = word.LinkTo(t.last), nil
		}
	}
	if changed.isInLast(slot) {
		changed.last = writable(changed.last, mode)
		changed.last[slot%leafSize] = e
		return changed
	}
	link := changed.linkToLeaf(slot, mode)
	leaf := writable(word.Follow[entryLeaf](*link), mode)
	leaf[slot%leafSize], *link = e, word.LinkTo(leaf)
	return changed
}

// linkToLeaf makes the path to a slot writable.
func (t *entryTree) linkToLeaf(slot int, mode writeMode) *word.Link {
	if slot == 1<<(leafBits+fanBits*t.height) {
		t.root = word.LinkTo(&entryBranch{t.root})
		t.height++
	}
	link := &t.root
	for level := t.height; level > 0; level-- {
		branch := writable(word.Follow[entryBranch](*link), mode)
		*link = word.LinkTo(branch)
		link = &branch[childOf(slot, level)]
	}
	return link
}
