package reader

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/syntax"
)

// A scanner gives the lexer's tokens their values and places. It also follows the nesting, since
// participle has no depth limit and cannot say where a bracket opened.
type scanner struct {
	Options
	lexer   syntax.Lexer
	isFree  bool          // the meter charges nothing
	here    lisp.Position // Start is the offset of the next character
	rest    string
	tokens  []token // that have not become forms
	kept    int     // the most bytes that the forms so far can take
	nesting nesting
	strings map[string]lisp.Value // equal literals share their bytes, which makes dict keys quick to match
	symbols [256]lisp.Value       // the latest, by a hash of their names

	window window
	placer *lisp.Placer // nil unless the forms may share allocations
	forms  []lisp.Value // those of the top level, and then the items of the lists being built
}

const stepsPerKibibyte = 256

func (s *scanner) scan() error {
	if len(s.rest) > math.MaxInt32 {
		return &lisp.Error{Category: lisp.ResourceLimit, Message: "a source cannot be larger than 2 GiB", At: s.here}
	}
	s.lexer = syntax.Lexer{Core: s.Core, OnlyLF: true, Progress: func() { s.Meter.Spend(stepsPerKibibyte, 0) }}
	s.tokens = make([]token, 0, min(len(s.rest)/2, 2*batchSize))
	for s.rest != "" && (!s.FirstOnly || len(s.tokens)+len(s.forms) == 0 || len(s.nesting.open) > 0) {
		err := s.next()
		if err == nil && len(s.tokens) >= batchSize {
			err = s.reduce()
		}
		if err != nil {
			return err
		}
		if s.MaxBytes > 0 && s.kept > s.MaxBytes {
			return &lisp.Error{Category: lisp.ResourceLimit, Message: "the forms up to here are over the memory limit", At: s.here,
				Err: &lisp.LimitError{Limit: lisp.LimitMemory}}
		}
	}
	if err := s.nesting.unfinished(); err != nil {
		return err
	}
	return s.reduceToplevel()
}

func (s *scanner) spend(steps, bytes int) {
	if !s.isFree {
		s.Meter.Spend(steps, bytes)
	}
}

func syntaxError(at lisp.Position, format string, args ...any) *lisp.Error {
	return &lisp.Error{Category: lisp.Syntax, Message: fmt.Sprintf(format, args...), At: at}
}

func incomplete(at lisp.Position, format string, args ...any) *lisp.Error {
	err := syntaxError(at, format, args...)
	err.Incomplete = true
	return err
}

// take consumes size bytes and returns them.
func (s *scanner) take(size int) string {
	s.spend(1+size/8, 0)
	taken := s.rest[:size]
	s.rest = s.rest[size:]
	s.here.Start += int32(size)
	lastLine := taken
	if end := strings.LastIndexByte(taken, '\n'); end >= 0 {
		s.here.Line += int32(strings.Count(taken, "\n"))
		s.here.Column, lastLine = 1, taken[end+1:]
	}
	s.here.Column += int32(utf8.RuneCountInString(lastLine))
	return taken
}

// takePlain is take for ASCII without a line break.
func (s *scanner) takePlain(size int) {
	s.spend(1+size/8, 0)
	s.rest = s.rest[size:]
	s.here.Start += int32(size)
	s.here.Column += int32(size)
}

var quoteNames = map[string]string{"'": "quote", "`": "quasiquote", ",": "unquote", ",@": "unquote-splicing"}

func (s *scanner) next() error {
	if len(s.rest) > 1 && s.rest[0] == ' ' && s.rest[1] > ' ' && s.rest[1] < utf8.RuneSelf { // the commonest token
		s.takePlain(1)
		return nil
	}
	kind, size := s.lexer.Next(s.rest, s.here.Start == 0)
	next := syntax.Token{Kind: kind, Text: s.rest[:size]}
	switch kind {
	case syntax.Open:
		return s.open(next.Text, lisp.Nil())
	case syntax.Close:
		return s.close()
	case syntax.Prefix:
		if next.Text != skipMark {
			return s.open(next.Text, s.symbol(quoteNames[next.Text]))
		}
		s.placer = nil // or live forms would keep the dropped ones alive, where no census sees them
		return s.open(skipMark, lisp.Nil())
	case syntax.Space, syntax.Comment, syntax.BlockComment:
		start := s.here
		if s.take(size); kind == syntax.BlockComment && next.IsOpenComment() {
			return incomplete(start, "this #| comment is never closed with |#")
		}
		return nil
	}
	at := s.span()
	value, err := s.atom(next)
	if err != nil {
		return err
	}
	if at.end = s.here.Start; value.Kind() == lisp.KindSymbol && s.placer != nil {
		value = s.placer.Symbol(value.Name(), at.in(s.here.Source))
	} else if !s.Unplaced {
		value = value.At(at.in(s.here.Source))
	}
	s.emit(atomToken, value, at)
	s.finishDatum()
	return nil
}

func (s *scanner) span() span {
	return span{line: s.here.Line, column: s.here.Column, start: s.here.Start}
}

func (s *scanner) emit(kind lexer.TokenType, value lisp.Value, at span) {
	if n := len(s.tokens); !s.isFree && kind == atomToken && n > 1 && s.tokens[n-1].is(atomToken) && !s.tokens[n-2].is(prefixToken) {
		s.spend(0, bytesPerFurtherAtom)
	} else {
		s.spend(0, bytesPerToken)
	}
	s.kept += keptPerToken
	s.nesting.noteToken(at, kind == closeToken, s.here.Line)
	s.tokens = append(s.tokens, token{kind: uint8(kind), value: value, span: at})
}

func (s *scanner) open(mark string, stands lisp.Value) error {
	o := opener{mark: mark, at: s.here, startsLine: s.here.Line > s.nesting.lastLine, token: len(s.tokens), built: len(s.tokens) + 1}
	if len(s.nesting.open) >= s.MaxDepth {
		message := fmt.Sprintf("forms nest more than %d deep", s.MaxDepth)
		return &lisp.Error{Category: lisp.ResourceLimit, Message: message, At: o.at, Err: &lisp.LimitError{Limit: lisp.LimitReaderDepth}}
	}
	at := s.span()
	s.takePlain(len(mark))
	if o.isBracket() {
		s.emit(openToken, stands, at)
	} else {
		s.emit(prefixToken, stands, at)
	}
	s.nesting.open = append(s.nesting.open, o)
	return nil
}

func (s *scanner) close() error {
	at := s.span()
	opened, err := s.nesting.close(s.rest[0], s.here)
	if err != nil {
		return err
	}
	s.takePlain(1)
	s.emit(closeToken, lisp.Nil(), at)
	s.tokens[opened].end = s.here.Start
	s.finishDatum()
	return nil
}

// finishDatum gives the datum that just ended to the quote marks that wait for it.
func (s *scanner) finishDatum() {
	for n := len(s.nesting.open); n > 0 && !s.nesting.open[n-1].isBracket(); n-- {
		o := s.nesting.open[n-1]
		s.nesting.open = s.nesting.open[:n-1]
		if o.mark == skipMark {
			s.tokens = s.tokens[:o.token]
			return
		}
		s.tokens[o.token].end = s.here.Start
	}
}
