package reader

import (
	"io"
	"math"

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
	kind  lexer.TokenType
	built bool          // an atom that stands for a whole form
	value lisp.Value    // of an atom, or the symbol that a prefix stands for
	at    lisp.Position // of the whole form that the token begins
}

// definition presents our lexer to participle.
type definition struct{}

func (definition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Atoms": atomToken, "Open": openToken, "Close": closeToken, "Prefix": prefixToken,
	}
}

func (definition) Lex(name string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	tokens, err := scan(&lisp.Source{Name: name, Text: string(text)}, Options{MaxDepth: math.MaxInt16, Meter: lisp.Unmetered{}})
	return &tokenStream{tokens: tokens}, err
}

// endOfRun returns the index after the tokens that the grammar sees as one:
// neighbouring atoms go together.
func endOfRun(tokens []token, start int) int {
	end := start + 1
	if tokens[start].kind == atomToken && (start == 0 || tokens[start-1].kind != prefixToken) {
		for end < len(tokens) && tokens[end].kind == atomToken {
			end++
		}
	}
	return end
}

// A tokenStream gives each token its index as its offset, which leads from a
// parsed datum back to the decoded token, and the length of its run as its column.
type tokenStream struct {
	tokens []token
	next   int
}

func (s *tokenStream) Next() (lexer.Token, error) {
	at := lexer.Position{Offset: s.next}
	if s.next == len(s.tokens) {
		return lexer.EOFToken(at), nil
	}
	s.next = endOfRun(s.tokens, s.next)
	at.Column = s.next - at.Offset
	return lexer.Token{Type: s.tokens[at.Offset].kind, Pos: at}, nil
}
