package reader

import (
	"errors"
	"io"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/lispy/lispy/lisp"
)

const (
	atomToken lexer.TokenType = iota + 1
	openToken
	closeToken
	prefixToken
)

type token struct {
	value lisp.Value // of an atom, or the symbol that a prefix stands for
	span             // of the whole form that a bracket or a prefix begins
	kind  uint8
	built bool // an atom that stands for a whole form
}

// A span is a position without its source.
type span struct{ line, column, start, end int32 }

func (s span) in(source *lisp.Source) lisp.Position {
	return lisp.Position{Source: source, Line: s.line, Column: s.column, Start: s.start, End: s.end}
}

func (t *token) is(kind lexer.TokenType) bool { return t.kind == uint8(kind) }

// definition names our tokens for participle.
type definition struct{}

func (definition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Atoms": atomToken, "Open": openToken, "Close": closeToken, "Prefix": prefixToken,
	}
}

func (definition) Lex(string, io.Reader) (lexer.Lexer, error) {
	return nil, errors.New("reader: the grammar takes its tokens from a window")
}

// endOfRun returns the index after the tokens that the grammar sees as one: neighbouring atoms go together.
func endOfRun(tokens []token, start int) int {
	end := start + 1
	for tokens[start].is(atomToken) && end < len(tokens) && tokens[end].is(atomToken) {
		end++
	}
	return end
}

// A window shows participle one batch of tokens after another in the same memory, since its own
// are large. Each has as its offset the index of the decoded token, and as its column the length of its run.
type window struct {
	blank lexer.PeekingLexer // at its start
	slots []lexer.Token      // its tokens
}

func (w *window) over(tokens []token) *lexer.PeekingLexer {
	used := 0
	for start := 0; start < len(tokens); used++ {
		if used+1 >= len(w.slots) {
			w.grow(max(2*used, min(len(tokens), 2*batchSize)+1))
		}
		end, slot := endOfRun(tokens, start), &w.slots[used]
		slot.Type, slot.Pos.Offset, slot.Pos.Column = lexer.TokenType(tokens[start].kind), start, end-start
		start = end
	}
	w.slots[used].Type = lexer.EOF
	return new(w.blank)
}

func (w *window) grow(size int) {
	larger, _ := lexer.Upgrade(new(blankTokens(size)))
	slots := larger.Range(0, lexer.RawCursor(size))
	copy(slots, w.slots)
	w.blank, w.slots = *larger, slots
}

// blankTokens is a lexer that has so many tokens left.
type blankTokens int

func (left *blankTokens) Next() (lexer.Token, error) {
	if *left--; *left == 0 {
		return lexer.Token{Type: lexer.EOF}, nil
	}
	return lexer.Token{}, nil
}
