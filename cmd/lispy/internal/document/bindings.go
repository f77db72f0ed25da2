package document

import (
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
	"github.com/lispy/lispy/lisp/syntax"
)

// A Kind says what a name is bound to.
type Kind int

// The kinds.
const (
	Variable Kind = iota
	Procedure
	Macro
	Test
)

// A Binding is a place that gives a name a meaning.
type Binding struct {
	Document   *Document
	Name, Form *syntax.Node
	Kind       Kind

	params []*syntax.Node
	body   []*syntax.Node
}

// Usage returns how the name is used, as the library's docs show it.
func (b Binding) Usage() string {
	if b.Kind == Variable || b.Kind == Test {
		return b.Name.Text
	}
	words, isOptional := []string{b.Name.Text}, false
	for i, param := range b.params {
		name := param.Name() + param.Head()
		switch {
		case name == "#!optional":
			isOptional = true
		case isRestMark(name):
		case i > 0 && isRestMark(b.params[i-1].Name()) || param.Parent == b.Form && b.Form.Form(0) != b.Name || param.Parent.Head() == "lambda":
			words = append(words, name+"...")
		case isOptional:
			words = append(words, "["+name+"]")
		default:
			words = append(words, name)
		}
	}
	return "(" + strings.Join(words, " ") + ")"
}

func isRestMark(name string) bool { return name == "." || name == "&rest" || name == "&body" }

// Doc returns a procedure's docstring, or the start of the form that binds a variable.
func (b Binding) Doc() string {
	if b.Kind == Variable {
		return text.Cut(b.Document.Code[b.Form.Start:b.Form.End()], 200)
	}
	if len(b.body) < 2 {
		return ""
	}
	return strings.Join(strings.Fields(StringOf(b.body[0])), " ")
}

// StringOf returns the value of a string literal, or "".
func StringOf(n *syntax.Node) string {
	if n == nil || n.Kind != syntax.String {
		return ""
	}
	forms, _ := reader.Read(&lisp.Source{Text: n.Text}, reader.Options{})
	return lisp.List(forms...).Car().Text()
}

func from(forms []*syntax.Node, index int) []*syntax.Node { return forms[min(index, len(forms)):] }

// paramsOf takes a list of parameters, or the one name that takes them all.
func paramsOf(n *syntax.Node) []*syntax.Node {
	if n.Name() != "" {
		return []*syntax.Node{n}
	}
	return n.Forms()
}

func opensNoScope(form *syntax.Node) bool {
	return slices.Contains([]string{"begin", "when", "unless", "if"}, form.Head())
}

func (d *Document) isToplevel(body *syntax.Node) bool {
	return body == d.Root || opensNoScope(body) && d.isToplevel(body.Parent)
}

// Definitions returns what the forms of a body define. Those of the root are the globals.
func (d *Document) Definitions(body *syntax.Node) (found []Binding) {
	for _, form := range body.Forms() {
		forms, target := form.Forms(), form.Form(1)
		b := Binding{Document: d, Form: form, Name: target, Kind: Procedure}
		switch head := form.Head(); {
		case head == "begin" || opensNoScope(form) && d.isToplevel(body):
			found = append(found, d.Definitions(form)...)
			continue
		case head == "define-record-type":
			found = append(found, d.recordProcedures(form)...)
			continue
		case head == "deftest":
			b.Kind = Test
		case !slices.Contains([]string{"define", "defun", "define-macro", "defmacro"}, head):
			continue
		case target.IsList():
			b.Name, b.params, b.body = target.Form(0), from(target.Forms(), 1), from(forms, 2)
		case head != "define":
			b.params, b.body = paramsOf(form.Form(2)), from(forms, 3)
		case form.Form(2).Head() == "lambda":
			b.params, b.body = paramsOf(form.Form(2).Form(1)), from(form.Form(2).Forms(), 2)
		default:
			b.Kind = Variable
		}
		if strings.Contains(form.Head(), "macro") {
			b.Kind = Macro
		}
		if b.Name.Name() != "" || b.Kind == Test && b.Name != nil {
			found = append(found, b)
		}
	}
	return found
}

func (d *Document) recordProcedures(form *syntax.Node) (found []Binding) {
	add := func(name *syntax.Node, params ...*syntax.Node) {
		if name.Name() != "" {
			found = append(found, Binding{Document: d, Form: name.Parent, Name: name, Kind: Procedure, params: params})
		}
	}
	record := &syntax.Node{Token: syntax.Token{Kind: syntax.Atom, Text: "record"}, Parent: d.Root}
	add(form.Form(2).Form(0), from(form.Form(2).Forms(), 1)...)
	add(form.Form(3), record)
	for _, field := range from(form.Forms(), 4) {
		add(field.Form(1), record)
	}
	return found
}

// Locals returns the variables in sight at a node, innermost first.
func (d *Document) Locals(at *syntax.Node) (found []Binding) {
	for inner, form := at, at.Parent; form != nil && form != d.Root; inner, form = form, form.Parent {
		if !form.IsList() {
			continue
		}
		if !opensNoScope(form) {
			found = append(found, d.Definitions(form)...)
		}
		for _, name := range slices.Backward(boundBy(form, inner, at)) {
			if name.Name() != "" && !isRestMark(name.Text) && name.Text != "#!optional" && name.Text != "_" {
				found = append(found, Binding{Document: d, Name: name, Form: name.Parent})
			}
		}
	}
	return found
}

// boundBy returns the names that a form binds for a node, which lies in its child inner.
func boundBy(form, inner, at *syntax.Node) (names []*syntax.Node) {
	first, second := form.Form(1), form.Form(2)
	switch head := form.Head(); head {
	case "define", "define-macro", "defun", "defmacro":
		if first.IsList() {
			return namesOf(from(first.Forms(), 1))
		} else if head != "define" {
			return namesOf(paramsOf(second))
		}
	case "lambda", "catch":
		return namesOf(paramsOf(first))
	case "dotimes", "dolist":
		if inner != first || at == first.Form(0) {
			return []*syntax.Node{first.Form(0)}
		}
	case "let", "let*", "letrec", "do", "when-let", "let-values", "let*-values":
		if first.Name() != "" {
			names, first = append(names, first), second
		}
		for _, binding := range first.Forms() {
			isInOrder := head != "let" && head != "let-values" && binding.End() <= at.Start
			if name := binding.Form(0); inner != first || isInOrder || head == "letrec" || head == "do" || at == name {
				names = append(names, patternNames(name)...)
			}
		}
	default:
		if form.Parent.Head() == "match" && form != form.Parent.Form(1) {
			return patternNames(form.Form(0))
		}
	}
	return names
}

// namesOf takes parameters, of which an optional one may be (name default).
func namesOf(params []*syntax.Node) (names []*syntax.Node) {
	for _, param := range params {
		if param.IsList() {
			param = param.Form(0)
		}
		names = append(names, param)
	}
	return names
}

func patternNames(pattern *syntax.Node) (names []*syntax.Node) {
	if !pattern.IsList() {
		return []*syntax.Node{pattern}
	}
	for i, part := range pattern.Forms() {
		if i > 0 || part.Name() != "dict" {
			names = append(names, patternNames(part)...)
		}
	}
	return names
}

// LoadedPath returns the path that a string names for load, require or read-source, or "".
func LoadedPath(n *syntax.Node) string {
	if head := n.Parent.Head(); n.Kind == syntax.String && (head == "load" || head == "require" || head == "read-source") {
		return StringOf(n)
	}
	return ""
}
