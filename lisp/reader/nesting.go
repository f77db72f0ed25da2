package reader

import (
	"fmt"

	"github.com/lispy/lispy/lisp"
)

const skipMark = "#;"

// An opener is a bracket or quote mark whose form has not ended.
type opener struct {
	mark       string
	at         lisp.Position
	token      int
	startsLine bool
	built      int // the tokens of its items before this index have become forms
}

func (o *opener) isBracket() bool { return o.mark == "(" || o.mark == "[" }

func (o *opener) closer() byte {
	if o.mark == "[" {
		return ']'
	}
	return ')'
}

// nesting pairs brackets, and guesses from the indentation where one is missing.
type nesting struct {
	open     []opener
	margin   int32 // the least column of a top-level form
	lastLine int32 // where the latest token ended
	// suspect is the first bracket of this top-level form that a later line does
	// not indent past, and suspectEnd the line before that one.
	suspect    opener
	suspectEnd int32
	// closed is the list that the latest token ended. early is the first one that a later line is
	// indented past as if it were still open, and earlyEnd the line where it ended.
	closed, early opener
	earlyEnd      int32
}

func (n *nesting) noteToken(at span, isCloser bool, endLine int32) {
	if at.line > n.lastLine || len(n.open) == 0 {
		n.noteIndentation(at, isCloser)
	}
	n.lastLine, n.closed.startsLine = endLine, n.closed.startsLine && isCloser
}

func (n *nesting) noteIndentation(at span, isCloser bool) {
	switch startsLine := at.line > n.lastLine && !isCloser; {
	case startsLine && n.closed.startsLine && at.column > n.closed.at.Column:
		if n.earlyEnd == 0 {
			n.early, n.earlyEnd = n.closed, n.lastLine
		}
	case startsLine && len(n.open) == 0 && at.column <= n.margin:
		n.earlyEnd = 0
	}
	if len(n.open) == 0 && !isCloser && (n.margin == 0 || at.column < n.margin) {
		n.margin = at.column
	}
	if len(n.open) == 0 {
		n.suspectEnd = 0
	} else if inner := n.open[len(n.open)-1]; n.suspectEnd == 0 && !isCloser && inner.isBracket() &&
		at.line > n.lastLine && at.column <= inner.at.Column {
		n.suspect, n.suspectEnd = inner, n.lastLine
	}
}

func (n *nesting) guess() string {
	if n.suspectEnd == 0 {
		return ""
	}
	return fmt.Sprintf("; by the indentation, the %s at %d:%d lacks its %c at the end of line %d",
		n.suspect.mark, n.suspect.at.Line, n.suspect.at.Column, n.suspect.closer(), n.suspectEnd)
}

// close returns the token that opened the list.
func (n *nesting) close(bracket byte, at lisp.Position) (token int, err error) {
	if len(n.open) == 0 && n.earlyEnd > 0 {
		return 0, syntaxError(at, "this %c closes nothing; by the indentation, line %d has one too many, which closes the %s at %d:%d early",
			bracket, n.earlyEnd, n.early.mark, n.early.at.Line, n.early.at.Column)
	}
	if len(n.open) == 0 {
		return 0, syntaxError(at, "this %c closes nothing; there is one too many, here or earlier", bracket)
	}
	o := &n.open[len(n.open)-1]
	switch {
	case !o.isBracket():
		return 0, syntaxError(o.at, "%s needs a form after it", o.mark)
	case o.closer() != bracket:
		return 0, syntaxError(at, "expected %c to close the %s opened at %d:%d, found %c%s",
			o.closer(), o.mark, o.at.Line, o.at.Column, bracket, n.guess())
	}
	n.open, n.closed = n.open[:len(n.open)-1], *o
	return o.token, nil
}

func (n *nesting) unfinished() error {
	if len(n.open) == 0 {
		return nil
	}
	o := n.open[len(n.open)-1]
	if !o.isBracket() {
		return incomplete(o.at, "%s needs a form after it", o.mark)
	}
	return incomplete(o.at, "the %s opened at %d:%d is never closed%s", o.mark, o.at.Line, o.at.Column, n.guess())
}
