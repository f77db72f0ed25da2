// Package record is the layout of a small dict: its shape, and then its values, in one
// allocation. The shape has the keys, so an update copies only values.
//
// A shape has a one-byte hash of each key, eight to a word. A search compares eight of
// those at once, and then only the keys whose hashes match. Code that reads a constant
// key needs no search while the key stays in the slot where a [Field] last found it.
package record

import (
	"math/bits"
	"sync/atomic"

	"github.com/lispy/lispy/internal/repr/word"
)

// MostKeys is the size of the largest record.
const MostKeys = 16

// A Shape is the keys of records, in order.
type Shape struct {
	Tags    Tags
	Keys    []word.Word
	IsSmall bool // every key is an atom that keeps little alive
}

// Tags has the hash of the key in each slot, or 0 for none.
type Tags [MostKeys / 8]uint64

// TagOf is a cheap hash, and is never 0.
func TagOf(text string) uint8 {
	if text == "" {
		return 0x80
	}
	return (uint8(len(text))*29 + text[0]*7 + text[len(text)-1]) | 0x80
}

// Put fills an empty slot.
func (t *Tags) Put(slot int, tag uint8) { t[slot/8] |= uint64(tag) << (slot % 8 * 8) }

// Candidates has a bit for each slot that has the tag, and perhaps for other slots in use.
func (t *Tags) Candidates(tag uint8) uint {
	const low, high, gather = 0x0101010101010101, 0x8080808080808080, 0x0002040810204081
	a, b := t[0]^uint64(tag)*low, t[1]^uint64(tag)*low
	return uint((a-low)&^a&high*gather>>56 | (b-low)&^b&high*gather>>56<<8)
}

// Find returns the slot of a key that is a short ASCII string, or -1.
func (s *Shape) Find(key word.Word) int {
	for slots := s.Tags.Candidates(TagOf(key.Text())); slots != 0; slots &= slots - 1 {
		if slot := bits.TrailingZeros(slots); s.Keys[slot].IsASCII(key) {
			return slot
		}
	}
	return -1
}

// A Field reads one key, which is a short ASCII string. Goroutines may share it.
type Field struct {
	Key word.Word
	// After a few moves the slot stays, since writing it would slow the other goroutines.
	slot, moves atomic.Uint32
}

const mostMoves = 8

// Guess returns the usual slot if a record plainly has the key there, or else -1.
func (f *Field) Guess(d word.Word) int {
	slot := int(f.slot.Load())
	if keys := word.Deref[Shape](*word.Deref[word.Word](d)).Keys; slot < len(keys) && keys[slot] == f.Key {
		return slot
	}
	return -1
}

// Find returns the key's slot in a record, or -1.
func (f *Field) Find(d word.Word) int {
	s, slot := word.Deref[Shape](*word.Deref[word.Word](d)), int(f.slot.Load())
	if slot < len(s.Keys) && s.Keys[slot].IsASCII(f.Key) {
		return slot
	}
	if slot = s.Find(f.Key); slot >= 0 && f.moves.Load() < mostMoves {
		f.moves.Add(1)
		f.slot.Store(uint32(slot))
	}
	return slot
}
