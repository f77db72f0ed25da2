// Package format gives LisPy one style. It changes only the spaces within lines, so that every form stays on its line.
package format

import (
	"errors"
	"strings"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp/syntax"
)

// headed has the forms whose body is indented by two, and how many operands come before that.
var headed = map[string]int{
	"begin": 0, "cond": 0, "try": 0, "finally": 0,
	"lambda": 1, "let": 1, "let*": 1, "letrec": 1, "let-values": 1, "let*-values": 1, "when-let": 1,
	"when": 1, "unless": 1, "while": 1, "dotimes": 1, "dolist": 1, "case": 1, "match": 1, "catch": 1, "do": 2,
}

type printer struct {
	out      strings.Builder
	most     int // bytes of out
	column   int
	newlines int    // that come before the next token
	gap      string // the author's spaces before it, on its line
	last     *syntax.Node
}

// layOut takes code that reads.
func layOut(code string) (string, error) {
	root, _ := syntax.Parse(code)
	p := &printer{most: 16*len(code) + 1<<20}
	for _, n := range root.Children {
		p.node(n, 0, false)
	}
	switch {
	case p.out.Len() > p.most:
		return "", errors.New("its lines nest so deep that indenting them would make it over 16 times as long")
	case p.last == nil:
		return "", nil
	}
	return p.out.String() + "\n", nil
}

// node writes n, at the indent if it starts a line, and returns its column.
func (p *printer) node(n *syntax.Node, indent int, isData bool) (column int) {
	if n.Kind == syntax.Space || p.out.Len() > p.most {
		p.newlines, p.gap = strings.Count(n.Text, "\n"), n.Text
		return 0
	}
	p.separate(n, indent)
	column, p.last = p.column, n
	if n.Kind == syntax.Comment {
		p.write(strings.TrimRightFunc(n.Text, syntax.IsSpace))
	} else {
		p.write(n.Text)
	}
	switch n.Kind {
	case syntax.Open:
		p.list(n, column, isData)
	case syntax.Prefix:
		for _, child := range n.Children {
			p.node(child, column+len(n.Text), n.Text == "'" || isData && n.Text[0] != ',')
		}
	default:
	}
	return column
}

func (p *printer) separate(n *syntax.Node, indent int) {
	switch last := p.last; {
	case p.newlines > 0:
		p.write(strings.Repeat("\n", p.newlines) + strings.Repeat(" ", indent))
	case last == nil:
		if n.Kind == syntax.Atom && strings.HasPrefix(n.Text, "#!") { // which would become a comment
			p.write(" ")
		}
	case n.Kind == syntax.Comment: // it may be aligned with those around it
		p.write(strings.Repeat(" ", max(len([]rune(p.gap)), 1)))
	case last.Kind == syntax.Prefix && last.Text == "," && strings.HasPrefix(n.Text, "@"):
		p.write(" ")
	case last.Kind == syntax.Open, last.Kind == syntax.Prefix, n.Kind == syntax.Close:
	case p.gap == "" && last.Name() == "#": // another Lisp's #( or #'
	default:
		p.write(" ")
	}
	p.newlines, p.gap = 0, ""
}

func (p *printer) write(s string) {
	p.out.WriteString(s)
	if at := strings.LastIndexByte(s, '\n'); at >= 0 {
		p.column, s = 0, s[at+1:]
	}
	p.column += text.Width(s)
}

func (p *printer) list(n *syntax.Node, column int, isData bool) {
	head := n.Head()
	before, hasBody := headed[head]
	switch {
	case isData || !isName(head):
		head, hasBody = "", false
	case head == "let" && n.Form(1).Name() != "" || (head == "defun" || head == "defmacro") && !n.Form(1).IsList():
		before, hasBody = 2, true
	case strings.HasPrefix(head, "def") && head != "default":
		before, hasBody = 1, true
	}
	aligned, forms := column+1, 0
	for _, child := range n.Children {
		indent := aligned
		switch {
		case child.Kind == syntax.Close:
			indent = column
		case !hasBody || forms == 0 || before == 0 && aligned > column+1:
		case forms <= before:
			indent = column + 4
		default:
			indent = column + 2
		}
		at := p.node(child, indent, isData)
		if child.IsForm() {
			if forms++; forms == 2 && head != "" && !breaksBefore(n, child) {
				aligned = at
			}
		}
	}
}

// breaksBefore reports whether a line ends between the start of a list and one of its children.
func breaksBefore(list, child *syntax.Node) bool {
	for _, earlier := range list.Children {
		if earlier == child || strings.Contains(earlier.Text, "\n") {
			return earlier != child
		}
	}
	return false
}

func isName(atom string) bool {
	digits := strings.TrimLeft(atom, "+-.")
	return atom != "" && atom[0] != '#' && (digits == "" || digits[0] < '0' || digits[0] > '9' || atom == "1+" || atom == "1-")
}
