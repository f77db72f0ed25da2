package reader

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// datum is the grammar. It matches the types of tokens, never their text, which
// a string could imitate. The lexer has paired the brackets and bounded the depth.
type datum struct {
	Pos    lexer.Position
	Atoms  bool   `parser:"  @Atoms"`
	List   *list  `parser:"| @@"`
	Quoted *datum `parser:"| Prefix @@"`
}

var grammar = sync.OnceValue(func() *participle.Parser[datum] {
	return participle.MustBuild[datum](participle.Lexer(definition{}))
})

// list is the production Open datum* Close. It is written by hand, because one
// that participle derives allocates over a kilobyte for each token.
type list struct {
	nodes []node // the syntax tree, in postorder
}

// A node is a run of atoms, a quoted datum or a list.
type node struct {
	token int32 // the index of its first token
	items int32 // of a list
}

// Parse implements participle.Parseable.
func (l *list) Parse(tokens *lexer.PeekingLexer) error {
	if tokens.Peek().Type != openToken {
		return participle.NextMatch
	}
	l.parseDatum(tokens)
	return nil
}

// parseDatum returns how many forms it has consumed, which is more than one for a run of atoms.
func (l *list) parseDatum(tokens *lexer.PeekingLexer) int32 {
	first := tokens.Next()
	n, forms := node{token: int32(first.Pos.Offset)}, int32(1)
	switch first.Type {
	case atomToken:
		forms = int32(first.Pos.Column)
	case prefixToken:
		l.parseDatum(tokens)
	default:
		for tokens.Peek().Type != closeToken {
			n.items += l.parseDatum(tokens)
		}
		tokens.Next()
	}
	l.nodes = append(l.nodes, n)
	return forms
}
