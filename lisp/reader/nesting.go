package reader

import (
	"fmt"

	"github.com/lispy/lispy/lisp"
)

const skipMark = "#;"

// An opener is a bracket or quote mark whose form has not ended.
type opener struct {
	mark  string
	at    lisp.Position
	token int
	built int // the tokens of its items before this index have become forms
}

func (o opener) isBracket() bool { return o.mark == "(" || o.mark == "[" }

func (o opener) closer() string {
	if o.mark == "[" {
		return "]"
	}
	return ")"
}

// nesting pairs brackets, and guesses from the indentation where one is missing.
type nesting struct {
	open     []opener
	lastLine int32 // where the latest token ended
	// suspect is the first bracket of this top-level form that a later line does
	// not indent past, and suspectEnd the line before that one.
	suspect    opener
	suspectEnd int32
}

func (n *nesting) noteIndentation(at lisp.Position, isCloser bool, endLine int32) {
	if len(n.open) == 0 {
		n.suspectEnd = 0
	} else if inner := n.open[len(n.open)-1]; n.suspectEnd == 0 && !isCloser && inner.isBracket() &&
		at.Line > n.lastLine && at.Column <= inner.at.Column {
		n.suspect, n.suspectEnd = inner, n.lastLine
	}
	n.lastLine = endLine
}

func (n *nesting) guess() string {
	if n.suspectEnd == 0 {
		return ""
	}
	return fmt.Sprintf("; by the indentation, the %s at %d:%d lacks its %s at the end of line %d",
		n.suspect.mark, n.suspect.at.Line, n.suspect.at.Column, n.suspect.closer(), n.suspectEnd)
}

func (n *nesting) close(bracket string, at lisp.Position) (opener, error) {
	if len(n.open) == 0 {
		return opener{}, syntaxError(at, "this %s closes nothing; there is one too many, here or earlier", bracket)
	}
	o := n.open[len(n.open)-1]
	switch {
	case !o.isBracket():
		return o, syntaxError(o.at, "%s needs a form after it", o.mark)
	case o.closer() != bracket:
		return o, syntaxError(at, "expected %s to close the %s opened at %d:%d, found %s%s",
			o.closer(), o.mark, o.at.Line, o.at.Column, bracket, n.guess())
	}
	n.open = n.open[:len(n.open)-1]
	return o, nil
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
