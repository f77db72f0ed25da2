// Package document answers an editor's questions about a text that may be half written. It runs nothing.
package document

import (
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/markdown"
	"github.com/lispy/lispy/lisp/syntax"
)

// A Document is one version of a file.
type Document struct {
	Path string
	// Text has \n for every line ending. Code is the same, or for a post its code on the same lines.
	Text, Code string
	Root       *syntax.Node

	isWhole     bool
	lineStarts  []int // in Code
	checkpoints []count
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// New parses a text.
func New(path, text string) *Document {
	text = lineEndings.Replace(text)
	code := text
	if files.KindOf(path) == files.Post {
		code, _ = markdown.Code(text) // one without code is empty
	}
	d := withLines(code)
	d.Path, d.Text = path, text
	d.Root, d.isWhole = syntax.Parse(code)
	return d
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
