// Package syntax reads LisPy without losing anything: every byte of a text is in one
// token, and text that is only half written still has a tree. Its Lexer lies under package reader too.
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
			kind, size := Lexer{}.Next(text[at:], at == 0)
			if !yield(Token{Kind: kind, Start: at, Text: text[at : at+size]}) {
				return
			}
			at += size
		}
	}
}

// A Lexer finds where tokens end. The zero Lexer is that of the default profile, for a text as it was typed.
type Lexer struct {
	// Core leaves out what the default profile adds: #!, #|, #;, #\ and ,@.
	Core bool
	// OnlyLF says that a carriage return does not end a comment.
	OnlyLF bool
	// Progress, if set, is called for each kibibyte of a name, a line comment or a run of spaces.
	Progress func()
}

// Next returns the kind and the size of the token that s starts with. IsFirst says that s is a whole text.
func (l Lexer) Next(s string, isFirst bool) (kind Kind, size int) {
	switch s[0] {
	case '(', '[':
		return Open, 1
	case ')', ']':
		return Close, 1
	case '"':
		return String, stringSize(s)
	case ',', '\'', '`':
		if !l.Core && strings.HasPrefix(s, ",@") {
			return Prefix, 2
		}
		return Prefix, 1
	case ';':
		return Comment, l.lineSize(s)
	case '#':
		switch mark := s[:min(len(s), 2)]; {
		case l.Core:
		case mark == "#!" && isFirst:
			return Comment, l.lineSize(s)
		case mark == "#|":
			size, _ = blockCommentSize(s)
			return BlockComment, size
		case mark == "#;":
			return Prefix, 2
		case mark == `#\`:
			if first, width := utf8.DecodeRuneInString(s[2:]); IsDelimiter(first) {
				return Atom, 2 + width
			}
		}
	}
	if r, _ := utf8.DecodeRuneInString(s); IsDelimiter(r) {
		return Space, l.until(s, func(r rune) bool { return !IsSpace(r) })
	}
	return Atom, l.nameSize(s)
}

func (l Lexer) lineSize(s string) int {
	return l.until(s, func(r rune) bool { return r == '\n' || r == '\r' && !l.OnlyLF })
}

func (l Lexer) nameSize(s string) int {
	const longestPlain = 64
	for size := 0; size < min(len(s), longestPlain) && s[size] < utf8.RuneSelf; size++ {
		if endsName[s[size]] {
			return size
		}
	}
	return l.until(s, IsDelimiter)
}

var endsName = func() (table [utf8.RuneSelf]bool) {
	for c := range table {
		table[c] = IsDelimiter(rune(c))
	}
	return table
}()

func (l Lexer) until(s string, stop func(rune) bool) int {
	for size, r := range s {
		if stop(r) {
			return size
		}
		if size >= 1024 && size%1024 < utf8.RuneLen(r) && l.Progress != nil {
			l.Progress()
		}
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

// IsOpenComment reports whether a block comment is never closed.
func (t Token) IsOpenComment() bool {
	_, isClosed := blockCommentSize(t.Text)
	return !isClosed
}

func blockCommentSize(s string) (size int, isClosed bool) {
	for i, depth := 0, 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "#|":
			i, depth = i+1, depth+1
		case "|#":
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(s), false
}
