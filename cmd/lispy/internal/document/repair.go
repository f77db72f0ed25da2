package document

import (
	"errors"
	"slices"
	"strings"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
	"github.com/lispy/lispy/lisp/syntax"
)

// A Diagnostic is a finding, with what it is about.
type Diagnostic struct {
	Range
	Message   string
	IsWarning bool
}

const mostDiagnostics = 200

// Diagnose returns what check finds. If the code does not read, it reports each top-level form that does not, and checks all that it can.
func (d *Document) Diagnose(check func(code string) []lispy.Finding) (found []Diagnostic) {
	var mended []*syntax.Node
	var findings []lispy.Finding
	if d.isWhole {
		findings = check(d.Code)
	}
	if !d.isWhole || len(findings) == 1 && !reads(d.Code) {
		var code string
		code, mended, found = d.repair()
		findings = check(code)
	}
	for _, f := range findings[:min(len(findings), mostDiagnostics)] {
		at := d.offsetOf(f.Line, f.Column)
		// A form that is being typed lacks operands, and only its names can be judged.
		if !slices.ContainsFunc(mended, func(form *syntax.Node) bool { return form.Start <= at && at < form.End() }) || strings.HasPrefix(f.Message, "unbound") {
			found = append(found, Diagnostic{Range: d.rangeAt(at), Message: f.Message, IsWarning: f.Warning})
		}
	}
	return found
}

func reads(code string) bool { return readingErrorAt(code, 1, 1) == nil }

func readingErrorAt(code string, line, column int) *lisp.Error {
	_, err := reader.Read(&lisp.Source{Text: code}, reader.Options{Line: line, Column: column})
	bad, _ := errors.AsType[*lisp.Error](err)
	return bad
}

// rangeAt returns the node that starts at an offset, up to the end of its first line.
func (d *Document) rangeAt(offset int) Range {
	n := d.Root
	for len(n.Children) > 0 && (n == d.Root || n.Start < offset) {
		n = n.Children[max(childAt(n, offset), 0)]
	}
	end := n.End()
	start := d.Position(offset)
	_, lineEnd := d.line(start.Line)
	line := d.Code[offset:max(min(end, lineEnd), offset)]
	return Range{Start: start, End: d.Position(offset + len(strings.TrimRight(line, " ")))}
}

// repair returns code that reads, in which every form stays on its lines, and the forms that it changed.
func (d *Document) repair() (code string, mended []*syntax.Node, found []Diagnostic) {
	var out strings.Builder
	latestForm := 0
	for _, n := range d.Root.Children {
		own, from := d.Code[n.Start:n.End()], n.Start
		if n.Kind == syntax.Close { // the reader guesses where it belongs from the form before it
			from = latestForm
		} else if n.IsList() && (n.Start == 0 || d.Code[n.Start-1] == '\n') {
			latestForm = n.Start
		}
		if n.Kind == syntax.Space || n.Kind == syntax.Comment || reads(own) {
			out.WriteString(own)
			continue
		}
		if len(found) < mostDiagnostics {
			mended, found = append(mended, n), append(found, d.unreadable(from, n))
		}
		out.WriteString(d.standIn(n))
	}
	return out.String(), mended, found
}

// unreadable words the error in a form, reading from an offset at or before it.
func (d *Document) unreadable(from int, form *syntax.Node) Diagnostic {
	start := d.Position(from)
	lineStart, _ := d.line(start.Line)
	bad := readingErrorAt(d.Code[from:form.End()], start.Line+1, d.countAt(from).runes-lineStart.runes+1)
	if at := d.offsetOf(int(bad.At.Line), int(bad.At.Column)); at >= form.Start {
		return Diagnostic{Range: d.rangeAt(at), Message: bad.Message}
	}
	return d.unreadable(form.Start, form)
}

// standIn returns the form with its brackets closed if that reads, or else only the names that it defines.
func (d *Document) standIn(form *syntax.Node) string {
	own, last := d.Code[form.Start:form.End()], form
	for n := range form.All() {
		if n.Kind >= syntax.Open {
			last = n
		}
	}
	closers := ""
	if last.IsOpenString() {
		closers = ` "`
	}
	for n := last; n != d.Root; n = n.Parent {
		if n.IsList() && !n.IsClosed() {
			closers += map[string]string{"(": ")", "[": "]"}[n.Text]
		}
	}
	end := last.Token.End() - form.Start
	if closed := own[:end] + closers + own[end:]; reads(closed) {
		return closed
	}
	blank := strings.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		return ' '
	}, own)
	for _, b := range d.Definitions(&syntax.Node{Children: []*syntax.Node{form}}) {
		stub := "(define " + b.Name.Text + " nil)"
		if b.Kind == Macro {
			stub = "(defmacro " + b.Name.Text + " forms nil)"
		}
		if b.Kind != Test && reads(stub) {
			blank = stub + blank
		}
	}
	return blank
}
