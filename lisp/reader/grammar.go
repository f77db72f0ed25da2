package reader

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// data is the grammar: a run of atoms or of lists. A prefix quotes only the first form of its run.
// It matches the types of tokens, never their text, which a string could imitate.
// The lexer has paired the brackets and bounded the depth.
type data struct {
	Pos    lexer.Position
	Atoms  bool   `parser:"  @Atoms"`
	Lists  *lists `parser:"| @@"`
	Quoted *data  `parser:"| Prefix @@"`
}

var grammar = sync.OnceValue(func() *participle.Parser[data] {
	return participle.MustBuild[data](participle.Lexer(definition{}))
})

// lists is the production (Open data* Close)+. It is written by hand, because one
// that participle derives allocates over a kilobyte for each token.
type lists struct {
	nodes []node // the syntax tree, in postorder
}

// A node is a run of atoms, quoted data or a list.
type node struct {
	token int32 // the index of its first token
	items int32 // the forms in it
}

// Parse implements participle.Parseable.
func (l *lists) Parse(tokens *lexer.PeekingLexer) error {
	if tokens.Peek().Type != openToken {
		return participle.NextMatch
	}
	for tokens.Peek().Type == openToken {
		l.parseData(tokens)
	}
	return nil
}

// parseData returns how many forms it has consumed.
func (l *lists) parseData(tokens *lexer.PeekingLexer) (forms int32) {
	first := tokens.Next()
	n := node{token: int32(first.Pos.Offset)}
	switch first.Type {
	case atomToken:
		n.items = int32(first.Pos.Column)
		forms = n.items
	case prefixToken:
		n.items = l.parseData(tokens)
		forms = n.items
	default:
		for tokens.Peek().Type != closeToken {
			n.items += l.parseData(tokens)
		}
		tokens.Next()
		forms = 1
	}
	l.nodes = append(l.nodes, n)
	return forms
}
