package text

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// EncodeLike undoes Decode: it gives s the byte order mark, the encoding and the first line ending of saved.
func EncodeLike(saved []byte, s string) []byte {
	if at := bytes.IndexAny(saved, "\r\n"); at >= 0 && saved[at] == '\r' {
		ending := "\r"
		if bytes.HasPrefix(bytes.TrimPrefix(saved[at+1:], []byte{0}), []byte("\n")) {
			ending = "\r\n"
		}
		s = strings.ReplaceAll(s, "\n", ending)
	}
	encoding := unicode.UTF8
	switch {
	case bytes.HasPrefix(saved, []byte{0xff, 0xfe}):
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(saved, []byte{0xfe, 0xff}):
		encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(saved, []byte("\ufeff")):
		encoding = unicode.UTF8BOM
	}
	encoded, _ := encoding.NewEncoder().Bytes([]byte(s)) // these take any text
	return encoded
}

// WithLF returns data with each CRLF made an LF.
func WithLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }
