// Package syntax reads LisPy without losing anything: every byte of a text is in one
// token, and text that is only half written still has a tree. Tools use it; programs are read by lisp/reader.
package syntax

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Kind says what a token or a node is.
type Kind uint8

// The kinds.
const (
	Space        Kind = iota
	Comment           // to the end of the line
	BlockComment      // #| … |#
	Open
	Close
	Prefix // a quote mark, or the #; that comments out a form
	String
	Atom
)

// A Token is a piece of a text.
type Token struct {
	Kind  Kind
	Start int // a byte offset
	Text  string
}

// End returns the offset after the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// IsSpace includes what word processors and web pages put between words.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// IsDelimiter reports whether r ends a name or a number.
func IsDelimiter(r rune) bool {
	switch r {
	case '(', ')', '[', ']', '"', ';', ',', '\'', '`':
		return true
	}
	return (r <= ' ' || r >= utf8.RuneSelf) && IsSpace(r)
}

// Tokens cuts a text as the default profile does. A string or a comment that is never closed takes all that is left.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for at := 0; at < len(text); {
			kind, size := next(text[at:], at == 0)
			if !yield(Token{Kind: kind, Start: at, Text: text[at : at+size]}) {
				return
			}
			at += size
		}
	}
}

func next(s string, isFirst bool) (kind Kind, size int) {
	switch r, _ := utf8.DecodeRuneInString(s); {
	case IsSpace(r):
		return Space, until(s, func(r rune) bool { return !IsSpace(r) })
	case r == ';' || isFirst && strings.HasPrefix(s, "#!"):
		return Comment, until(s, func(r rune) bool { return r == '\n' || r == '\r' })
	case strings.HasPrefix(s, "#|"):
		return BlockComment, blockCommentSize(s)
	case strings.HasPrefix(s, "#;") || strings.HasPrefix(s, ",@"):
		return Prefix, 2
	case r == '\'' || r == '`' || r == ',':
		return Prefix, 1
	case r == '(' || r == '[':
		return Open, 1
	case r == ')' || r == ']':
		return Close, 1
	case r == '"':
		return String, stringSize(s)
	case strings.HasPrefix(s, `#\`):
		if first, width := utf8.DecodeRuneInString(s[2:]); IsDelimiter(first) {
			return Atom, 2 + width
		}
	}
	return Atom, until(s, IsDelimiter)
}

func until(s string, stop func(rune) bool) int {
	if at := strings.IndexFunc(s, stop); at >= 0 {
		return at
	}
	return len(s)
}

func stringSize(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(s)
}

func blockCommentSize(s string) int {
	for i, depth := 0, 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "#|":
			i, depth = i+1, depth+1
		case "|#":
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}
