package lisp

import (
	"hash/maphash"

	"github.com/lispy/lispy/internal/repr/word"
)

// IsKey reports whether v is a simple key of a dict: a string, integer or symbol.
func (v Value) IsKey() bool {
	kind := v.Kind()
	return kind == KindString || kind == KindInt || kind == KindSymbol
}

// LargestKey is the most items that a list has if it is a key, with those of the lists in it.
const LargestKey = 256

// CanBeKey reports whether a dict takes v as a key: a simple key, a boolean, or a list of keys.
func (v Value) CanBeKey() bool { return v.IsKey() || v.roomAfterKey(LargestKey) >= 0 }

// roomAfterKey returns a negative number if v is no key, or has more items than room.
func (v Value) roomAfterKey(room int) int {
	switch {
	case v.IsKey() || v.Kind() == KindBool:
		return room
	case !v.IsList() || v == Nil():
		return -1
	}
	for room -= v.Len(); v.IsPair() && room >= 0; v = v.Cdr() {
		room = v.Car().roomAfterKey(room)
	}
	return room
}

// chargeKey pays for one pass over a key.
func chargeKey(meter Meter, key Value) {
	if !isShortText(key) {
		chargeLongKey(meter, key)
	}
}

func chargeLongKey(meter Meter, key Value) {
	chargeAtom(meter, key)
	for item := range key.Items() {
		meter.Spend(2, 0)
		chargeKey(meter, item)
	}
}

func sameKey(a, b Value) bool {
	if a.word().Is(word.ASCIIString) && b.word().Is(word.ASCIIString) {
		return a.word().Text() == b.word().Text()
	}
	for ; a.IsPair() && b.IsPair(); a, b = a.Cdr(), b.Cdr() {
		if !sameKey(a.Car(), b.Car()) {
			return false
		}
	}
	return sameAtom(a, b)
}

// areTwins reports whether a and b are a symbol and a string with the same text.
// A lookup that finds no key equal to the one it was given takes that key's twin.
func areTwins(a, b Value) bool {
	if b.word().Is(word.Symbol) {
		a, b = b, a
	}
	return a.word().Is(word.Symbol) && b.word().IsKind(word.String) && a.Name() == b.Text()
}

// The seed is secret, so that no program can choose keys that collide.
var hashSeed = maphash.MakeSeed()

// hashKey gives twins the same hash.
func hashKey(key Value) uint32 {
	switch w := key.word(); {
	case w.IsKind(word.String):
		return uint32(maphash.String(hashSeed, key.Text()))
	case w.Is(word.Symbol):
		return uint32(maphash.String(hashSeed, key.Name()))
	case w.Is(word.BigInt):
		return uint32(maphash.Bytes(hashSeed, key.BigInt().Bytes()))
	case key.IsPair():
		return uint32(maphash.Comparable(hashSeed, [2]uint32{hashKey(key.Car()), hashKey(key.Cdr())}))
	case w.IsNumber():
		return uint32(maphash.Comparable(hashSeed, w.Bits()))
	default:
		return uint32(maphash.Comparable(hashSeed, [2]bool{key.IsTrue(), key.IsNull()}))
	}
}
