// Package word is the representation of a value: a pointer and 64 bits.
// It is the only package that imports unsafe.
//
// A number points at a tag and keeps its payload in the bits, so it never
// allocates. Any other value has a Tag in its low 16 bits, which says what the
// pointer points at. The pointer is nil only for values that count as false.
package word

import (
	"math"
	"unsafe"
)

// Word is one value. The zero Word is the language's nil.
type Word struct {
	pointer unsafe.Pointer
	bits    uint64
}

// anchors gives pointers to values that have nothing to point at. The two
// numeric anchors are adjacent, so that one comparison finds either.
var anchors struct{ integer, float, other byte }

// Int returns an unboxed integer.
func Int(n int64) Word { return Word{unsafe.Pointer(&anchors.integer), uint64(n)} }

// Float returns an unboxed float.
func Float(f float64) Word { return Word{unsafe.Pointer(&anchors.float), math.Float64bits(f)} }

// FloatOfBits is Float for the bits of one.
func FloatOfBits(bits uint64) Word { return Word{unsafe.Pointer(&anchors.float), bits} }

// Falsy returns a value that is its tag and size alone, and counts as false.
func Falsy(tag Tag, size int) Word { return Word{nil, uint64(tag) | uint64(size)<<tagBits} }

// Truthy returns a value that is its tag alone, and counts as true.
func Truthy(tag Tag) Word { return Word{unsafe.Pointer(&anchors.other), uint64(tag)} }

// Ref returns a value that points at p. A tag must always be used with the same T.
func Ref[T any](tag Tag, size int, p *T) Word {
	return Word{unsafe.Pointer(p), uint64(tag) | uint64(size)<<tagBits}
}

// Deref returns what Ref was given. The caller has checked the tag.
func Deref[T any](w Word) *T { return (*T)(w.pointer) }

// Slice returns a value that holds items, which must not be empty, without copying them.
func Slice[T any](tag Tag, items []T) Word { return Ref(tag, len(items), &items[0]) }

// AsSlice returns what Slice was given. The caller has checked the tag.
func AsSlice[T any](w Word) []T { return unsafe.Slice((*T)(w.pointer), w.bits>>tagBits) }

// Text returns a value that holds the bytes of s without copying them.
func Text(tag Tag, s string) Word {
	if s == "" {
		return Truthy(tag)
	}
	return Word{unsafe.Pointer(unsafe.StringData(s)), uint64(tag) | uint64(len(s))<<tagBits}
}

// Text returns what the function Text was given. The caller has checked the tag.
func (w Word) Text() string { return unsafe.String((*byte)(w.pointer), w.bits>>tagBits) }

// ViewOf returns bytes as a string, without copying them. Those that anyone reads must never change.
func ViewOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Address identifies an object on the heap for as long as it is alive.
func Address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// TextAddress is Address for the bytes of a string.
func TextAddress(s string) uintptr { return Address(unsafe.StringData(s)) }

// IndexInRun returns what PairAt was given. The caller has checked the kind.
func (w Word) IndexInRun() int { return int(Tag(w.bits) >> indexShift) }

// FirstOfRun returns the first pair of w's run. The caller has checked the kind.
func FirstOfRun[T any](w Word) *T {
	var pair T
	return (*T)(unsafe.Add(w.pointer, -w.IndexInRun()*int(unsafe.Sizeof(pair))))
}

// IsInt reports whether w was made by Int.
func (w Word) IsInt() bool { return w.pointer == unsafe.Pointer(&anchors.integer) }

// IsFloat reports whether w was made by Float.
func (w Word) IsFloat() bool { return w.pointer == unsafe.Pointer(&anchors.float) }

// IsNumber reports whether w was made by Int or Float, and so has no tag.
func (w Word) IsNumber() bool { return uintptr(w.pointer)-uintptr(unsafe.Pointer(&anchors)) < 2 }

// IsTrue reports whether w counts as true.
func (w Word) IsTrue() bool { return w.pointer != nil }

// Is reports whether w has exactly this tag.
func (w Word) Is(tag Tag) bool { return Tag(w.bits) == tag && !w.IsNumber() }

// IsKind reports whether w has any tag of this kind.
func (w Word) IsKind(kind Tag) bool { return uint8(w.bits) == uint8(kind) && !w.IsNumber() }

// IsASCII reports whether w has the text of an ASCII string.
func (w Word) IsASCII(text Word) bool {
	return w.bits == text.bits && (w.pointer == text.pointer || !w.IsNumber() && w.Text() == text.Text())
}

// KindBit returns 1 shifted by the kind of w, which for a float is the one after BigInt.
func (w Word) KindBit() uint16 {
	if offset := uintptr(w.pointer) - uintptr(unsafe.Pointer(&anchors)); offset < 2 {
		return uint16(offset+1) << BigInt
	}
	return 1 << (w.bits & 15)
}

// Tag returns the tag of a value that is no unboxed number.
func (w Word) Tag() Tag { return Tag(w.bits) }

// Size returns the size stored beside the tag.
func (w Word) Size() int { return int(w.bits >> tagBits) }

// Resized returns w with another size.
func (w Word) Resized(size int) Word {
	return Word{w.pointer, uint64(Tag(w.bits)) | uint64(size)<<tagBits}
}

// Bits returns everything but the pointer.
func (w Word) Bits() uint64 { return w.bits }

// Int returns the payload of an integer.
func (w Word) Int() int64 { return int64(w.bits) }

// Float returns the payload of a float.
func (w Word) Float() float64 { return math.Float64frombits(w.bits) }

// ExactFloat returns a number as a float, and whether it is one or is an integer of at most 53 bits.
func (w Word) ExactFloat() (_ float64, isExact bool) {
	if w.IsFloat() {
		return w.Float(), true
	}
	return float64(w.Int()), w.IsInt() && w.bits+1<<53 <= 1<<54
}

// Link is a one-word pointer to a node of a tree whose level tells its type.
type Link struct{ pointer unsafe.Pointer }

// LinkTo returns a link to p.
func LinkTo[T any](p *T) Link { return Link{unsafe.Pointer(p)} }

// Follow returns what LinkTo was given, or nil for the zero Link.
func Follow[T any](l Link) *T { return (*T)(l.pointer) }
