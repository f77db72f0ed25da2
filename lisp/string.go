package lisp

import (
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/repr/heap"
	"github.com/lispy/lispy/internal/repr/word"
)

// An ASCII string is its bytes, unless it shares them. Any other is a wideString,
// whose marks find a code point without walking from the start.
type wideString struct {
	text   string
	runes  int
	marks  []int   // the offset of every markStride-th code point after the first; none for ASCII
	origin origin  // of text, in the string that marks were made for
	whole  string  // the allocation that text lies in
	growth *growth // nil unless an Appender made it
}

// An origin is where a part starts in a longer string.
type origin struct{ runes, bytes int }

const (
	markStride = 64
	wideBytes  = 96
)

func (v Value) wide() *wideString { return word.Deref[wideString](v.word()) }

// String returns a string value. Bytes that are not UTF-8 become U+FFFD.
func String(s string) Value {
	if isASCII(s) {
		return Value(word.Text(word.ASCIIString, s))
	}
	s = strings.ToValidUTF8(s, "\ufffd")
	w := &wideString{text: s, whole: s}
	w.index(0)
	return Value(word.Ref(word.WideString, 0, w))
}

// index counts and marks the code points from an offset on.
func (w *wideString) index(from int) {
	for offset := range w.text[from:] {
		if w.runes > 0 && w.runes%markStride == 0 {
			w.marks = append(w.marks, from+offset)
		}
		w.runes++
	}
}

func isASCII(s string) bool {
	var seen byte
	for ; len(s) >= 8; s = s[8:] {
		seen |= s[0] | s[1] | s[2] | s[3] | s[4] | s[5] | s[6] | s[7]
	}
	for i := range len(s) {
		seen |= s[i]
	}
	return seen < utf8.RuneSelf
}

// Text returns the text of a string, or else "".
func (v Value) Text() string {
	switch w := word.Word(v); {
	case w.Is(word.ASCIIString):
		return w.Text()
	case w.Is(word.WideString):
		return word.Deref[wideString](w).text
	}
	return ""
}

// Substring returns code points from up to but not including to, which must
// satisfy 0 <= from <= to <= v.Len().
func (v Value) Substring(meter Meter, from, to int) Value {
	if text := v.Text(); len(text) == v.Len() {
		return Value(word.Text(word.ASCIIString, text[from:to])).CutFrom(meter, v)
	}
	w := v.wide()
	start, end := w.offset(from), w.offset(to)
	text := w.text[start:end]
	if len(text) <= longestCopied {
		meter.Spend(2+len(text)/4, 48+len(text)/4)
		return String(text).CutFrom(meter, v)
	}
	meter.Spend(2+longestCopied/4, 0)
	heap.SpendOverhead(meter, wideBytes)
	part := &wideString{text: text, runes: to - from, whole: w.whole}
	if part.runes != len(text) {
		part.origin = origin{runes: w.origin.runes + from, bytes: w.origin.bytes + start}
		part.marks = w.marks[:(w.origin.runes+to-1)/markStride]
	}
	return Value(word.Ref(word.WideString, 0, part))
}

// offset returns where a code point starts.
func (w *wideString) offset(index int) int {
	if index == w.runes {
		return len(w.text)
	}
	offset := 0
	if past := (w.origin.runes + index) % markStride; past < index {
		offset, index = w.marks[(w.origin.runes+index)/markStride-1]-w.origin.bytes, past
	}
	for range index {
		for offset++; !utf8.RuneStart(w.text[offset]); offset++ {
		}
	}
	return offset
}
