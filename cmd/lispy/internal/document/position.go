package document

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/lispy/lispy/lisp/syntax"
)

// A Position counts lines and UTF-16 units from 0, as editors do.
type Position struct{ Line, Unit int }

// A Range is part of a document.
type Range struct{ Start, End Position }

// A count is how much of the code comes before a place.
type count struct{ bytes, runes, units int }

// checkpointBytes bounds how far a conversion walks, however long its line is.
const checkpointBytes = 128

func (c count) plus(r rune, size int) count {
	return count{bytes: c.bytes + size, runes: c.runes + 1, units: c.units + utf16.RuneLen(r)}
}

func withLines(code string) *Document {
	d := &Document{Code: code, lineStarts: []int{0}, checkpoints: []count{{}}}
	for c := (count{}); c.bytes < len(code); {
		r, size := utf8.DecodeRuneInString(code[c.bytes:])
		if c = c.plus(r, size); r == '\n' {
			d.lineStarts = append(d.lineStarts, c.bytes)
		}
		if c.bytes >= len(d.checkpoints)*checkpointBytes {
			d.checkpoints = append(d.checkpoints, c)
		}
	}
	return d
}

// last returns the last place between two code points that is not past a goal.
func (d *Document) last(isPast func(count) bool) count {
	c := d.checkpoints[max(sort.Search(len(d.checkpoints), func(i int) bool { return isPast(d.checkpoints[i]) })-1, 0)]
	for c.bytes < len(d.Code) {
		next := c.plus(utf8.DecodeRuneInString(d.Code[c.bytes:]))
		if isPast(next) {
			break
		}
		c = next
	}
	return c
}

func (d *Document) countAt(offset int) count {
	return d.last(func(c count) bool { return c.bytes > offset })
}

// line returns where the line that is nearest to an index starts, and the offset of its end.
func (d *Document) line(index int) (start count, end int) {
	index = max(min(index, len(d.lineStarts)-1), 0)
	if end = len(d.Code); index+1 < len(d.lineStarts) {
		end = d.lineStarts[index+1] - 1
	}
	return d.countAt(d.lineStarts[index]), end
}

// Offset returns the place in Code that is nearest to a position.
func (d *Document) Offset(p Position) int {
	if p.Line >= len(d.lineStarts) {
		return len(d.Code)
	}
	start, end := d.line(p.Line)
	return d.last(func(c count) bool { return c.bytes > end || c.units > start.units+max(p.Unit, 0) }).bytes
}

// offsetOf takes a line and a column of code points, from 1.
func (d *Document) offsetOf(lineNumber, column int) int {
	start, end := d.line(lineNumber - 1)
	if lineNumber == 1 && strings.HasPrefix(d.Code, "\ufeff") { // which the reader does not count
		column++
	}
	return d.last(func(c count) bool { return c.bytes > end || c.runes > start.runes+max(column-1, 0) }).bytes
}

// Position is the inverse of Offset.
func (d *Document) Position(offset int) Position {
	after, _ := slices.BinarySearch(d.lineStarts, offset+1)
	return Position{Line: after - 1, Unit: d.countAt(offset).units - d.countAt(d.lineStarts[after-1]).units}
}

// RangeOf returns where a node stands.
func (d *Document) RangeOf(n *syntax.Node) Range {
	return Range{Start: d.Position(n.Start), End: d.Position(n.End())}
}
