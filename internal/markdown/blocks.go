package markdown

import (
	"fmt"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// A list and its item are a block each.
const mostOpenBlocks = 200

// A guardedReader stops the parser, whose work for each line grows with the blocks that are open.
type guardedReader struct {
	text.Reader
	context parser.Context
	budget  int // open blocks, summed over the lines
}

type tooDeepError struct{ line int }

func (e tooDeepError) Error() string {
	return fmt.Sprintf("lists and quotes nest too deep at line %d", e.line)
}

func (r *guardedReader) PeekLine() ([]byte, text.Segment) {
	if len(r.context.OpenedBlocks()) > mostOpenBlocks || r.budget < 0 {
		line, _ := r.Position()
		panic(tooDeepError{line + 1})
	}
	return r.Reader.PeekLine()
}

func (r *guardedReader) AdvanceLine() {
	r.budget -= len(r.context.OpenedBlocks())
	r.Reader.AdvanceLine()
}

// parseBlocks takes time in proportion to the source. It leaves the insides of paragraphs
// alone, which hold no fence and can take quadratic time.
func parseBlocks(source []byte) (document ast.Node, err error) {
	defer func() {
		thrown := recover()
		if tooDeep, isOurs := thrown.(tooDeepError); isOurs {
			err = tooDeep
		} else if thrown != nil {
			panic(thrown)
		}
	}()
	r := &guardedReader{Reader: text.NewReader(source), context: parser.NewContext(), budget: 2*len(source) + 10_000}
	return parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(r, parser.WithContext(r.context)), nil
}
