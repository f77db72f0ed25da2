// Package document answers an editor's questions about a text that may be half written. It runs nothing.
package document

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/syntax"
	"github.com/lispy/lispy/post"
)

// A Document is one version of a file.
type Document struct {
	Path string
	// Text has \n for every line ending. Code is the same, or for a post its code on the same lines.
	Text, Code string
	Root       *syntax.Node

	isWhole    bool
	lineStarts []int // in Code
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// New parses a text.
func New(path, text string) *Document {
	text = lineEndings.Replace(text)
	code := text
	if files.KindOf(path) == files.Post {
		code, _ = post.Code(text) // one without code is empty
	}
	d := withLines(code)
	d.Path, d.Text = path, text
	d.Root, d.isWhole = syntax.Parse(code)
	return d
}

func withLines(code string) *Document {
	d := &Document{Code: code, lineStarts: []int{0}}
	for i := range len(d.Code) {
		if d.Code[i] == '\n' {
			d.lineStarts = append(d.lineStarts, i+1)
		}
	}
	return d
}

// A Position counts lines and UTF-16 units from 0, as editors do.
type Position struct{ Line, Unit int }

// A Range is part of a document.
type Range struct{ Start, End Position }

func (d *Document) line(index int) (start int, line string) {
	start = d.lineStarts[max(min(index, len(d.lineStarts)-1), 0)]
	line, _, _ = strings.Cut(d.Code[start:], "\n")
	return start, line
}

// Offset returns the place in Code that is nearest to a position.
func (d *Document) Offset(p Position) int {
	if p.Line >= len(d.lineStarts) {
		return len(d.Code)
	}
	start, line := d.line(p.Line)
	for i, r := range line {
		if p.Unit -= utf16.RuneLen(r); p.Unit < 0 {
			return start + i
		}
	}
	return start + len(line)
}

// offsetOf takes a line and a column of code points, from 1.
func (d *Document) offsetOf(lineNumber, column int) int {
	start, line := d.line(lineNumber - 1)
	if lineNumber == 1 && strings.HasPrefix(line, "\ufeff") { // which the reader does not count
		column++
	}
	for ; column > 1 && line != ""; column-- {
		_, size := utf8.DecodeRuneInString(line)
		start, line = start+size, line[size:]
	}
	return start
}

// Position is the inverse of Offset.
func (d *Document) Position(offset int) (p Position) {
	p.Line, _ = slices.BinarySearch(d.lineStarts, offset+1)
	p.Line--
	for _, r := range d.Code[d.lineStarts[p.Line]:offset] {
		p.Unit += utf16.RuneLen(r)
	}
	return p
}

// RangeOf returns where a node stands.
func (d *Document) RangeOf(n *syntax.Node) Range {
	return Range{Start: d.Position(n.Start), End: d.Position(n.End())}
}

// At returns the innermost node at a cursor. A name counts also if the cursor is just after it.
func (d *Document) At(offset int) *syntax.Node {
	for n := d.Root; ; {
		i := childAt(n, offset)
		if i < 0 {
			return n
		}
		child := n.Children[i]
		if before := n.Children[max(i-1, 0)]; child.Start == offset && before.End() == offset && child.Kind != syntax.Atom {
			if last := lastToken(before); last.Kind == syntax.Atom {
				return last
			}
		}
		if offset >= child.End() && child.IsClosed() {
			return n
		}
		if n = child; n.Children == nil {
			return n
		}
	}
}

// childAt returns the index of the last child that starts at or before an offset, or -1.
func childAt(n *syntax.Node, offset int) int {
	after, _ := slices.BinarySearchFunc(n.Children, offset+1, func(child *syntax.Node, at int) int { return child.Start - at })
	return after - 1
}

func lastToken(n *syntax.Node) *syntax.Node {
	for len(n.Children) > 0 {
		n = n.Children[len(n.Children)-1]
	}
	return n
}

// CallAt returns the innermost list around a cursor that starts with a name, and the index of the operand there.
func (d *Document) CallAt(offset int) (call *syntax.Node, operand int) {
	for call = d.At(offset); call.Parent != nil; call = call.Parent {
		if call.Head() != "" && call.Start < offset {
			for _, form := range call.Forms()[1:] {
				if form.End() < offset {
					operand++
				}
			}
			return call, operand
		}
	}
	return nil, 0
}
