package show

import (
	"fmt"
	"strings"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

const mostLines = 40

// LayOut breaks a value into lines of a width, and cuts it after mostLines.
func LayOut(v lisp.Value, width int) string {
	l := layout{width: max(width, 20) - 1, lines: []string{""}}
	l.value(v, 0)
	return strings.Join(l.lines, "\n")
}

type layout struct {
	width int
	lines []string
}

func (l *layout) write(s string) { l.lines[len(l.lines)-1] += s }

func (l *layout) column() int { return text.Width(l.lines[len(l.lines)-1]) }

// flat returns v on one line, if that fits in room cells.
func flat(v lisp.Value, room int) (string, bool) {
	out, whole := lisp.Append(lisp.Unmetered{}, nil, v, 4*max(room, 0))
	shown := text.SafeLine(string(out))
	return shown, whole && text.Width(shown) <= room
}

// value leaves room for so many closing brackets.
func (l *layout) value(v lisp.Value, closers int) {
	shown, fits := flat(v, l.width-l.column()-closers)
	switch {
	case fits:
		l.write(shown)
	case !v.IsPair() && v.Kind() != lisp.KindDict:
		room := max(mostLines-len(l.lines), 1) * l.width
		out, _ := lisp.Append(lisp.Unmetered{}, nil, v, room)
		l.write(text.SafeLine(text.Cut(string(out), room)))
	case l.column() > l.width-6:
		l.write("…")
	case v.IsPair():
		l.list(v, closers)
	default:
		l.dict(v, closers)
	}
}

// closersAfter returns how many brackets follow an item on its line.
func closersAfter(isLast bool, closers int) int {
	if isLast {
		return closers
	}
	return 0
}

// breakLine starts the line of the next item, unless the value has had all its lines.
func (l *layout) breakLine(indent, itemsLeft int) bool {
	l.lines = append(l.lines, strings.Repeat(" ", indent))
	if len(l.lines) < mostLines {
		return true
	}
	l.write(fmt.Sprintf("… %d more", max(itemsLeft, 1)))
	return false
}

// list fills lines with atoms, and gives each larger item a line of its own.
func (l *layout) list(v lisp.Value, closers int) {
	l.write("(")
	defer l.write(")")
	indent, afterAtom := l.column(), false
	for rest := v; !rest.IsNull(); rest = rest.Cdr() {
		item, mark := rest.Car(), ""
		if !rest.IsPair() {
			item, mark = rest, ". "
		}
		isAtom := !item.IsPair() && item.Kind() != lisp.KindDict
		_, fits := flat(item, l.width-l.column()-len(mark)-closers-2)
		switch {
		case rest == v:
		case afterAtom && isAtom && fits:
			l.write(" ")
		case !l.breakLine(indent, rest.Len()):
			return
		}
		l.write(mark)
		l.value(item, closersAfter(rest.Cdr().IsNull(), closers+1))
		afterAtom = isAtom
	}
}

func (l *layout) dict(v lisp.Value, closers int) {
	l.write("(dict ")
	defer l.write(")")
	indent, left := l.column(), v.Len()
	for key, item := range v.Entries() {
		if left < v.Len() && !l.breakLine(indent, left) {
			return
		}
		l.write("(" + text.SafeLine(lisp.Brief(key)) + " . ")
		l.value(item, 1+closersAfter(left == 1, closers+1))
		l.write(")")
		left--
	}
}
