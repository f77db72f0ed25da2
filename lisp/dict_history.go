package lisp

import (
	"sync/atomic"

	"github.com/lispy/lispy/internal/repr/word"
)

// Most programs replace a value in the newest version of a dict, and never look
// at the old one again. Copying a path of the tree each time would be most of their work.
//
// So a reference to a large dict carries a version, and an entry that has been
// replaced holds a history: its next few values, each with the version that set
// it. Whoever holds the newest version adds to that history in place. Older
// versions do not see the addition, and anyone else copies the path, as does the
// holder once the history is full. The price is the same either way.
//
// A history has only small, flat values, so that the dead ones keep little alive.
type history struct {
	length   atomic.Int32 // stored after the entry it counts, for readers on other goroutines
	versions [historyLength]uint32
	values   [historyLength]Value
}

// historyLength bounds the cost of reading an old version.
const historyLength = 8

func isSmallAtom(v Value) bool { return v.word().IsNumber() || isShortText(v) || v.Kind() <= KindEmpty }

// isFlat reports whether v is a small atom, or a record of them.
func isFlat(v Value) bool {
	if !v.word().Is(word.Record) {
		return isSmallAtom(v)
	}
	for _, item := range v.small().values() {
		if !isSmallAtom(item) {
			return false
		}
	}
	return v.small().shape().IsSmall
}

// resolve returns what an entry's value is at a version.
func resolve(v Value, version int) Value {
	if !v.word().Is(word.History) {
		return v
	}
	h := word.Deref[history](v.word())
	i := h.length.Load() - 1
	for h.versions[i] > uint32(version) {
		i--
	}
	return h.values[i]
}

// replaceInPlace reports whether it could make version+1 by adding value to old.
func (d *largeDict) replaceInPlace(old Value, version int, value Value) bool {
	if !old.word().Is(word.History) || !isFlat(value) {
		return false
	}
	h := word.Deref[history](old.word())
	i := h.length.Load()
	if i == historyLength || uint32(version+1) == 0 || !d.newest.CompareAndSwap(uint32(version), uint32(version+1)) {
		return false
	}
	h.versions[i], h.values[i] = uint32(version+1), value
	h.length.Store(i + 1)
	return true
}

// startHistory returns what to store for value in a copied path of d.
func (d *largeDict) startHistory(version int, value Value) Value {
	if !isFlat(value) {
		return value
	}
	if d.newest == nil {
		d.newest = new(atomic.Uint32)
	}
	if d.newest.Load() != uint32(version) {
		return value // d has been overtaken, and could never add to it
	}
	h := &history{values: [historyLength]Value{value}}
	h.length.Store(1)
	return Value(word.Ref(word.History, 0, h))
}
