package eval

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// The first byte of each value in a witness. 0 to 8 begin an integer of that many bytes.
const (
	valueFloat  = 'f'
	valueTrue   = 't'
	valueFalse  = 'n'
	valueNull   = '0'
	valueString = 's'
	valueSymbol = 'y'
	valueBig    = 'b'
	valueOther  = '_'

	// Version 2 only.
	valueEmpty = 'e'
	valueList  = 'l'
	valueDict  = 'd'
)

// An event must take bounded time on average, however large its values are. So
// the start of a value is always folded, and version 2 folds the rest as far as
// an allowance of items lasts. A short run is folded whole, and a long one sampled.
const (
	bytesPerItem     = 32
	largestAllowance = 1 << 16
	eventsPerRefill  = 1 << 12
	itemsPerRefill   = 1 << 9
)

const longestNumber = 9

// encodeNumber returns how many bytes of out it has used.
func encodeNumber(out *[longestNumber]byte, x word.Word) int {
	first, size, payload := byte(valueFloat), 8, x.Bits()
	if x.IsInt() {
		payload = payload<<1 ^ uint64(int64(payload)>>63) // zigzag
		size = (bits.Len64(payload) + 7) >> 3
		first = byte(size)
	}
	out[0] = first
	binary.LittleEndian.PutUint64(out[1:], payload)
	return 1 + size
}

func (w *Witness) foldValue(v value) {
	w.pending = slices.Grow(w.appendValue(w.pending, v), 1+longestNumber)
	w.flushIfFull()
}

func (w *Witness) appendValue(out []byte, v value) []byte {
	if x := word.Word(v); x.IsNumber() {
		var number [longestNumber]byte
		return append(out, number[:encodeNumber(&number, x)]...)
	}
	return w.appendBoxed(out, v)
}

func (w *Witness) appendBoxed(out []byte, v value) []byte {
	switch kind := v.Kind(); {
	case kind == lisp.KindNil || kind == lisp.KindEmpty && w.version == 1:
		return append(out, valueNull)
	case kind == lisp.KindEmpty:
		return append(out, valueEmpty)
	case kind == lisp.KindBool && v.IsTrue():
		return append(out, valueTrue)
	case kind == lisp.KindBool:
		return append(out, valueFalse)
	case kind == lisp.KindString:
		return w.appendText(append(out, valueString), v.Text())
	case kind == lisp.KindSymbol:
		return w.appendText(append(out, valueSymbol), v.Name())
	case kind == lisp.KindInt:
		return w.appendBig(append(out, valueBig), v)
	case kind == lisp.KindPair && w.version > 1:
		return w.appendList(append(out, valueList), v)
	case kind == lisp.KindDict && w.version > 1:
		return w.appendDict(append(out, valueDict), v)
	}
	return append(out, valueOther)
}

// take spends up to so many items of the allowance, and returns how many it got.
func (w *Witness) take(items int) int {
	if w.version == 1 {
		return 0
	}
	items = min(items, w.allowance)
	w.allowance -= items
	return items
}

func (w *Witness) appendText(out []byte, text string) []byte {
	out = binary.AppendUvarint(out, uint64(len(text)))
	if len(text) > bytesPerItem {
		text = text[:min(len(text), bytesPerItem*(1+w.take((len(text)-1)/bytesPerItem)))]
	}
	return append(out, text...)
}

func (w *Witness) appendBig(out []byte, v value) []byte {
	n := v.BigInt()
	out = binary.AppendVarint(out, int64(n.Sign()*n.BitLen()))
	out = binary.LittleEndian.AppendUint32(out, uint32(n.Bits()[0]))
	for _, digit := range n.Bits()[:w.take(len(n.Bits()))] {
		out = binary.LittleEndian.AppendUint64(out, uint64(digit))
	}
	return out
}

func (w *Witness) appendList(out []byte, v value) []byte {
	out = binary.AppendUvarint(out, uint64(v.Len()))
	for ; v.IsPair() && w.take(1) > 0; v = v.Cdr() {
		out = w.appendValue(out, v.Car())
	}
	if !v.IsPair() && !v.IsNull() {
		return w.appendValue(out, v)
	}
	return out
}

func (w *Witness) appendDict(out []byte, v value) []byte {
	out = binary.AppendUvarint(out, uint64(v.Len()))
	// Finding the first entries of a large dict may mean passing as many removed ones as it has entries.
	if w.allowance < v.Len() {
		return out
	}
	w.take(v.Len())
	for key, item := range v.Entries() {
		out = w.appendValue(w.appendValue(out, key), item)
	}
	return out
}
