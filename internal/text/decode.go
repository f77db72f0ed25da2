// Package text turns bytes as people save them into clean text, and clean text
// into something safe to show.
package text

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// DecodeError says where and why bytes are not text.
type DecodeError struct {
	Line, Column int
	Cause        string
}

func (e *DecodeError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode reads UTF-8, or UTF-16 with a byte order mark. It drops the mark and
// ends every line with "\n". Its error is a *DecodeError.
func Decode(data []byte) (string, error) {
	if IsUTF16(data) {
		decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
		if err != nil || len(data)%2 != 0 {
			return "", errorAt(string(decoded), len(decoded), "the UTF-16 text is cut off in the middle of a character")
		}
		data = decoded
	}
	return Clean(string(data))
}

// IsUTF16 reports whether data starts with the byte order mark of UTF-16.
func IsUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

// Clean is Decode for what should be UTF-8 already.
func Clean(s string) (string, error) {
	s = strings.TrimLeft(s, "\ufeff")
	if strings.Contains(s, "\r") {
		s = lineEndings.Replace(s)
	}
	if at := strings.IndexByte(s, 0); at >= 0 {
		return "", errorAt(s, at, "a NUL byte: this is a binary file, or UTF-16 without a byte order mark; save it as UTF-8")
	}
	if utf8.ValidString(s) {
		return s, nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(s[at:])
		if r == utf8.RuneError && size == 1 {
			return "", errorAt(s, at, fmt.Sprintf("byte 0x%02X is not UTF-8; save the file as UTF-8", s[at]))
		}
		at += size
	}
}

func errorAt(s string, offset int, cause string) error {
	line, column := Locate(s, offset)
	return &DecodeError{line, column, cause}
}

// Locate returns the line and column of a byte offset, counting code points from 1.
func Locate(s string, offset int) (line, column int) {
	before := s[:offset]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[lineStart:]) + 1
}
