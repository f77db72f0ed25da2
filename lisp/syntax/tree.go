package syntax

import (
	"iter"
	"strings"
)

// A Node is a token, a list that starts with one, or a prefix with its form. The root is a list without brackets.
type Node struct {
	Token
	// Children has all that is inside, with the spaces, the comments and a list's closing bracket.
	Children []*Node
	Parent   *Node
	end      int
}

// End returns the offset after the node.
func (n *Node) End() int { return n.end }

// IsClosed reports whether a list has its closing bracket.
func (n *Node) IsClosed() bool {
	return n.Parent != nil && len(n.Children) > 0 && n.Children[len(n.Children)-1].Kind == Close
}

// IsForm reports whether a program would see the node.
func (n *Node) IsForm() bool { return n.Kind >= Open && n.Kind != Close && n.Text != "#;" }

// Forms returns the children that are forms.
func (n *Node) Forms() (forms []*Node) {
	if n == nil {
		return nil
	}
	for _, child := range n.Children {
		if child.IsForm() {
			forms = append(forms, child)
		}
	}
	return forms
}

// Form returns the form at an index of a list, or nil.
func (n *Node) Form(index int) *Node {
	if !n.IsList() {
		return nil
	}
	for _, child := range n.Children {
		if child.IsForm() {
			if index--; index < 0 {
				return child
			}
		}
	}
	return nil
}

// IsList may be asked of nil.
func (n *Node) IsList() bool { return n != nil && n.Kind == Open }

// Name returns the text of an atom, and "" for anything else or nil.
func (n *Node) Name() string {
	if n == nil || n.Kind != Atom {
		return ""
	}
	return n.Text
}

// Head returns the name that a list starts with, or "".
func (n *Node) Head() string { return n.Form(0).Name() }

// All yields n and all that is below it, in the order of the text.
func (n *Node) All() iter.Seq[*Node] { return func(yield func(*Node) bool) { n.walk(yield) } }

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Deepest is how far a tree nests. A bracket or a prefix below that is an atom.
const Deepest = 2000

// Parse never fails. If brackets or quotes do not pair, it takes a line that starts
// with a bracket for a new top-level form, which ends what was left open.
func Parse(text string) (root *Node, isWhole bool) {
	if root, isWhole = parse(text, false); !isWhole {
		root, _ = parse(text, true)
	}
	return root, isWhole
}

func parse(text string, recovers bool) (root *Node, isWhole bool) {
	root, isWhole = &Node{Token: Token{Kind: Open}, end: len(text)}, true
	open, depth := root, 0
	end := func(at int) { open.end, open, depth = at, open.Parent, depth-1 }
	for at := 0; at < len(text); {
		kind, size := Lexer{}.Next(text[at:], at == 0)
		if kind == String && recovers {
			size = recoveredStringSize(text[at:], size)
		}
		n := &Node{Token: Token{Kind: kind, Start: at, Text: text[at : at+size]}, end: at + size}
		for open != root && (kind == Close && open.Kind == Prefix || kind == Open && recovers && text[at-1] == '\n') {
			end(at)
			isWhole = false
		}
		if (kind == Open || kind == Prefix) && depth == Deepest {
			n.Kind = Atom
		}
		n.Parent, open.Children, at = open, append(open.Children, n), at+size
		switch n.Kind {
		case Open, Prefix:
			open, depth = n, depth+1
			continue
		case Space, Comment, BlockComment:
			continue
		case Close:
			if open == root {
				isWhole = false
				continue
			}
			end(at)
		default:
			isWhole = isWhole && !n.IsOpenString()
		}
		for isForm := true; isForm && open.Kind == Prefix; end(at) {
			isForm = open.IsForm()
		}
	}
	for ; open != root; isWhole = false {
		end(len(text))
	}
	return root, isWhole
}

// IsOpenString reports whether the token is a string that lacks its closing quote.
func (t Token) IsOpenString() bool {
	return t.Kind == String && (t.Text[len(t.Text)-1] != '"' || stringSize(t.Text+" ") > len(t.Text))
}

// recoveredStringSize ends a string with its line if it is never closed, or runs into a top-level form.
func recoveredStringSize(rest string, size int) int {
	whole := Token{Kind: String, Text: rest[:size]}
	if line, _, isLong := strings.Cut(whole.Text, "\n"); isLong && (whole.IsOpenString() || strings.Contains(whole.Text, "\n(")) {
		return len(line)
	}
	return size
}
