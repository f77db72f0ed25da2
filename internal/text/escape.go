package text

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// UnicodeEscape reads the \uXXXX that s starts with, or a surrogate pair of
// them, and returns its length: 0 if there is none. Half a pair is U+FFFD.
func UnicodeEscape(s string) (r rune, size int) {
	first, ok := codeUnit(s)
	switch {
	case !ok:
		return 0, 0
	case !utf16.IsSurrogate(first):
		return first, 6
	}
	second, _ := codeUnit(s[6:])
	if r = utf16.DecodeRune(first, second); r == utf8.RuneError {
		return r, 6
	}
	return r, 12
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || !strings.HasPrefix(s, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(unit), err == nil
}
