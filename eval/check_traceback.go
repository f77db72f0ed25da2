package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy/lisp"
)

// Impossible returns the first frame of a traceback that the source rules out, and
// why; or -1. It runs nothing, and accepts any frame in code that macros or eval
// may generate.
func (m *Machine) Impossible(program Outline, frames []lisp.Frame) (index int, reason string) {
	defer m.use(m.env)
	positions := newPositionIndex(m.newChecker(program), program)
	var callee frameMatch
	for i, frame := range frames {
		here, reason := positions.read(frame)
		if reason == "" && i > 0 {
			reason = positions.cannotCall(here, callee)
		}
		if reason != "" {
			return i, reason
		}
		callee = here
	}
	if last := len(frames) - 1; last >= 0 && frames[last].Function != toplevelName {
		return last, "a traceback ends with a toplevel frame, so nothing called this one"
	}
	return -1, ""
}

// A positionIndex maps source positions to their enclosing functions and calls.
type positionIndex struct {
	*checker
	lines    map[string]int // of each file
	byLine   map[lineKey][]*indexEntry
	byStart  map[lisp.Position]*indexEntry
	handlers bool // any failure may call one
}

type lineKey struct {
	file string
	line int
}

// An indexEntry is the start of a list or a symbol.
type indexEntry struct {
	column int
	notes  []note
	// opaque says that the text does not show which function this is, or what it calls.
	opaque bool
}

// A frameMatch is the index entries that one frame may refer to.
type frameMatch struct {
	function string
	notes    []note
	opaque   bool
}

func newPositionIndex(c *checker, program Outline) *positionIndex {
	a := &positionIndex{checker: c, lines: map[string]int{}, byLine: map[lineKey][]*indexEntry{}, byStart: map[lisp.Position]*indexEntry{}}
	hidden := map[lisp.Position]bool{}
	for _, n := range c.notes {
		s := a.entryAt(n.cx.at)
		s.notes = append(s.notes, n)
		if call, ok := n.node.(*call); ok && a.hidesCode(call) {
			hidden[n.cx.at] = true
		}
	}
	for _, at := range c.ambiguous {
		hidden[at] = true
	}
	if c.dynamic || c.open {
		for _, at := range c.quotations {
			hidden[at] = true
		}
	}
	for _, source := range program.Sources {
		a.lines[source.Name] = strings.Count(strings.TrimSuffix(source.Text, "\n"), "\n") + 1
		for form := range source.Form.Cdr().Items() {
			// With read-source and eval, any part of a file can be run as any function.
			a.addForm(form, hidden, c.dynamic && c.mentioned[anyName])
		}
	}
	return a
}

func (a *positionIndex) entryAt(at lisp.Position) *indexEntry {
	s := a.byStart[at]
	if s == nil {
		a.m.Spend(0, nodeBytes)
		s = &indexEntry{column: int(at.Column)}
		key := lineKey{at.Source.Name, int(at.Line)}
		a.byStart[at], a.byLine[key] = s, append(a.byLine[key], s)
	}
	return s
}

func (a *positionIndex) addForm(form value, hidden map[lisp.Position]bool, opaque bool) {
	a.handlers = a.handlers || form.IsSymbol("with-exception-handler")
	if opaque = opaque || hidden[form.Position()]; opaque && form.Position().Source != nil {
		a.entryAt(form.Position()).opaque = true
	}
	rest := form
	for ; rest.IsPair(); rest = rest.Cdr() {
		a.addForm(rest.Car(), hidden, opaque)
	}
	if form.IsPair() && !rest.IsNull() {
		a.addForm(rest, hidden, opaque)
	}
}

// hidesCode reports whether c may be a macro call, or may evaluate code that has no position of its own.
func (a *positionIndex) hidesCode(c *call) bool {
	if c.late {
		return true
	}
	builtin, t := a.calleeOf(c)
	switch {
	case t != nil && !t.library:
		return false
	case builtin != nil && builtin.name == "eval":
		return true
	case builtin != nil || t != nil:
		return a.dynamic && callsBack(builtin) // it may be handed eval
	}
	return a.dynamic || a.open || a.passesMacros
}

// callsBack reports whether a procedure of the library may run the program's code.
func callsBack(b *primitive) bool {
	return b == nil || b.name == "load" || b.name == "require" || b.name == "macroexpand" || slices.ContainsFunc(b.params, func(p parameter) bool { return strings.Contains(p.types, "proc") })
}

// framed returns the procedure whose frame shows code that stands in fn.
func framed(fn *function) *template {
	for fn.loop != nil && fn.loop.self.library {
		fn = fn.parent
	}
	return fn.template
}

func (a *positionIndex) read(frame lisp.Frame) (r frameMatch, reason string) {
	lines, known := a.lines[frame.File]
	switch {
	case !known:
		return r, "the target has no such source file"
	case frame.Line < 1 || frame.Line > lines:
		return r, fmt.Sprintf("the file ends at line %d", lines)
	}
	r.function, reason = frame.Function, "no code starts there"
	for _, s := range a.byLine[lineKey{frame.File, frame.Line}] {
		a.m.Spend(1, 0)
		if frame.Column != 0 && frame.Column != s.column {
			continue
		}
		r.opaque = r.opaque || s.opaque
		for _, n := range s.notes {
			a.m.Spend(1, 0)
			if name := framed(n.cx.fn).name; name == frame.Function {
				r.notes = append(r.notes, n)
			} else {
				reason = "that place is in " + name
			}
		}
	}
	if r.opaque || r.notes != nil {
		return r, ""
	}
	return r, reason
}

// cannotCall says why caller cannot be the frame just outside callee, or else returns "".
func (a *positionIndex) cannotCall(caller, callee frameMatch) string {
	if caller.opaque || a.handlers || a.mayDefine("with-exception-handler") {
		return ""
	}
	reason := "it calls nothing there, so not " + cutName(callee.function)
	for _, n := range caller.notes {
		var builtin *primitive
		var t *template
		switch node := n.node.(type) {
		case *loop:
			t = node.fn.template
		case *call:
			builtin, t = a.calleeOf(node)
		default:
			continue
		}
		switch {
		case t != nil && !t.library && a.mayBe(callee, t):
			return ""
		case t != nil && !t.library:
			reason = fmt.Sprintf("it calls %s (defined at %s) there, not that %s", t.name, t.at, cutName(callee.function))
		case callsBack(builtin):
			return ""
		default:
			reason = fmt.Sprintf("it calls the builtin %s there, not %s", builtin.name, cutName(callee.function))
		}
	}
	return reason
}

// mayBe compares positions, because the checker made its templates twice.
func (a *positionIndex) mayBe(r frameMatch, t *template) bool {
	a.m.Spend(len(r.notes), 0)
	return r.function == t.name && (r.opaque || slices.ContainsFunc(r.notes, func(n note) bool { return framed(n.cx.fn).at == t.at }))
}
