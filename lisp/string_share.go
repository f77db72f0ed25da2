package lisp

import (
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/repr/heap"
	"github.com/lispy/lispy/internal/repr/word"
)

// Strings share bytes in two ways: a long part with the string it was cut from,
// and a long string with its later, longer versions. Both record the whole
// allocation, so that a census counts what they keep alive.

// longestCopied is the longest part that is copied out of its string.
const longestCopied = 64

// CutFrom returns the string v, whose text is a slice of whole's, in a form that
// keeps no more alive than a census can see.
func (v Value) CutFrom(meter Meter, whole Value) Value {
	text := v.Text()
	switch {
	case len(text) <= 1:
		return String(copyOf(text))
	case len(text) <= longestCopied && len(text) == v.Len():
		heap.SpendOverhead(meter, len(text))
		return Value(word.Text(word.ASCIIString, strings.Clone(text)))
	}
	heap.SpendOverhead(meter, wideBytes)
	part := &wideString{text: text, runes: v.Len(), whole: whole.Text() + whole.Name()}
	if v.word().Is(word.WideString) {
		part.marks, part.origin = v.wide().marks, v.wide().origin
	}
	if len(text) <= longestCopied {
		part.text = strings.Clone(text)
		part.whole = part.text
	} else if whole.word().Is(word.WideString) {
		part.whole = whole.wide().whole
	}
	return Value(word.Ref(word.WideString, 0, part))
}

// copyOf is strings.Clone, except that Go has a table of the strings of one byte.
func copyOf(s string) string {
	if len(s) == 1 {
		return string([]byte{s[0]})
	}
	return strings.Clone(s)
}

// An Appender joins strings. Where the first is the newest version of a long
// string that this Appender made, it adds to that in place. Older versions do not
// see the addition. It belongs to one goroutine at a time, and must not be copied.
type Appender struct{ identity *byte }

// A growth is the buffer behind the versions of one string. Only the newest
// version may write past its own end, in the buffer or in its marks.
type growth struct {
	owner  *byte
	bytes  []byte
	newest int // the length of the newest version
}

// ShortestAppendedInPlace is the length in bytes from which an Appender is quicker than copying.
const ShortestAppendedInPlace = 256

// Append returns the string v followed by the strings in more. If it must copy
// them, it leaves less to spare where room is short.
func (a *Appender) Append(meter Meter, v Value, more []string, room int) Value {
	w := &wideString{text: v.Text(), runes: v.Len()}
	if v.word().Is(word.WideString) {
		*w = *v.wide()
	}
	old, added := len(w.text), 0
	for _, s := range more {
		added += len(s)
	}
	if a.identity == nil {
		a.identity = new(byte)
	}
	isNewest := w.growth != nil && w.growth.owner == a.identity && w.growth.newest == old
	copies := !isNewest || old+added > len(w.growth.bytes)
	steps, size := added/bytesPerStep, 0
	if copies {
		steps, size = (old+added)/bytesPerStep, old+added
		if isNewest { // most strings are appended to once, so only the second time makes room for a third
			size += max(min(size/2, (room-size)/2), size/8)
		}
	}
	heap.SpendOverhead(meter, wideBytes+32)
	if !copies {
		w.growth.newest += added // before the work, which may outlive a cancelled run
	}
	meter.Await(steps, size, func() {
		if copies {
			w.growth = &growth{owner: a.identity, bytes: make([]byte, size), newest: old + added}
			copy(w.growth.bytes, w.text)
			w.marks = slices.Clone(w.marks)
		}
		w.extend(more)
	})
	if w.runes != len(w.text) {
		heap.SpendOverhead(meter, added/4)
	}
	return Value(word.Ref(word.WideString, 0, w))
}

// extend writes more into the buffer, which has room for it.
func (w *wideString) extend(more []string) {
	old := len(w.text)
	text := w.growth.bytes[:old]
	for _, s := range more {
		text = append(text, s...)
	}
	w.text, w.whole = word.ViewOf(text), word.ViewOf(w.growth.bytes)
	switch {
	case w.runes != old && w.origin == origin{}:
		w.index(old)
	case w.runes == old && isASCII(w.text[old:]):
		w.runes = len(w.text)
	default:
		w.runes, w.marks, w.origin = 0, nil, origin{}
		w.index(0)
	}
}
