package lisp

import (
	"strings"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/word"
)

// An ASCII string is its bytes, unless it shares them. Any other is a wideString,
// whose marks find a code point without walking from the start.
type wideString struct {
	text   string
	runes  int
	marks  []int   // the offset of every markStride-th code point after the first; none for ASCII
	whole  string  // the allocation that text lies in
	growth *growth // nil unless an Appender made it
}

const (
	markStride = 64
	wideBytes  = 80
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
	text := w.text[w.offset(from):w.offset(to)]
	var part Value
	meter.Await(2+len(text)/4, 48+len(text)/4, func() { part = String(text) })
	return part.CutFrom(meter, v)
}

func (w *wideString) offset(index int) int {
	if index == w.runes {
		return len(w.text)
	}
	offset := 0
	if index >= markStride {
		offset = w.marks[index/markStride-1]
	}
	for range index % markStride {
		for offset++; !utf8.RuneStart(w.text[offset]); offset++ {
		}
	}
	return offset
}
