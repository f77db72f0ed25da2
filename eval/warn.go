package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy/lisp"
)

// Some calls succeed and cannot mean what their author meant. A run and Check find them by
// the same rules. A warning costs nothing, and changes nothing that a program can see.

// A suspicion returns the warning for a call, or "". The node is nil if a builtin made the call.
// For Check, an argument that only a run can tell is the unbound marker.
type suspicion func(n *call, args []value) string

var suspicions = map[string]suspicion{
	"reduce": foldsNothing, "fold": consesBackwards, "foldl": consesBackwards, "eval": evaluatesText,
	"regex-match-all": dropsGroups, "regexp-match-all": dropsGroups, "log": printsForLogarithm,
	"get": getsBackwards, "dict-get": getsBackwards, "dict-ref": getsBackwards,
}

func isUnknown(v value) bool { return v == marker(unboundMarker) }

func foldsNothing(n *call, args []value) string {
	if n == nil || len(args) != 3 || len(n.args) != 3 || !isWrittenEmpty(n.args[1]) || !args[2].IsList() && !isUnknown(args[2]) {
		return ""
	}
	return "reduce: the list to fold is empty, so this returns its last argument; the order is (reduce f xs init)"
}

func isWrittenEmpty(n node) bool {
	if c, isCall := n.(*call); isCall {
		return c.calleeName() == "list" && len(c.args) == 0 && !c.late
	}
	literal, isLiteral := n.(*constant)
	return isLiteral && literal.value.IsNull()
}

func consesBackwards(_ *call, args []value) string {
	if b := asPrimitive(args[0]); b == nil || b.name != "cons" || b.isHosts {
		return ""
	}
	return "fold calls (f total item) here, the other way round from Scheme's, so cons makes no list; use (lambda (total item) (cons item total)), or reverse"
}

func evaluatesText(_ *call, args []value) string {
	const looked = 64
	text := args[0].Text()
	start := strings.TrimLeft(text[:min(len(text), looked)], " \t\n'")
	if !strings.HasPrefix(start, "(") || !strings.Contains(text[max(len(text)-looked, 0):], ")") {
		return ""
	}
	return "eval: a string evaluates to itself; for the code in it, write (eval (read-string text))"
}

func dropsGroups(_ *call, args []value) string {
	const looked = 1024
	pattern := args[0].Text()
	for i, inClass := 0, false; i < min(len(pattern), looked); i++ {
		switch rest := pattern[i:]; {
		case rest[0] == '\\':
			i++
		case rest[0] == '[' || rest[0] == ']':
			inClass = rest[0] == '['
		case rest[0] == '(' && !inClass && (!strings.HasPrefix(rest, "(?") || strings.HasPrefix(rest, "(?P<") || strings.HasPrefix(rest, "(?<")):
			return "regex-match-all gives whole matches, and not groups as Python's findall does; use regex-groups-all for those, or (?:...) for a group that you do not want"
		}
	}
	return ""
}

func getsBackwards(_ *call, args []value) string {
	if args[0].Kind() != lisp.KindString || args[1].Kind() != lisp.KindDict {
		return ""
	}
	return "get: a string has no keys, so this finds nothing; the order is (get d key)"
}

const logPrints = "log prints, and gives nil; the logarithm is ln"

func printsForLogarithm(n *call, args []value) string {
	if n == nil || !n.isUsed || len(args) == 0 || !args[0].IsNumber() && (!isUnknown(args[0]) || !n.feedsArithmetic) {
		return ""
	}
	return logPrints
}

// suspectBy has each call of b looked at, unless suspect is nil.
func (b *primitive) suspectBy(suspect suspicion) {
	if b.suspect = suspect; suspect == nil {
		return
	}
	run, isGet, isLog, cause := b.Run, strings.HasSuffix(b.name, "get") || b.name == "dict-ref", b.name == "log", missingKey
	if isLog {
		cause = printedNumber
	}
	b.Run = func(m *Machine, args []value) value {
		n := m.callerNode()
		if message := suspect(n, args); message != "" {
			m.warn(m.nearestPlace(), message)
		}
		mayGiveNil := isGet && len(args) == 2 || isLog && len(args) > 0 && args[0].IsNumber()
		result := run(m, args)
		if mayGiveNil && result == lisp.Nil() && n != nil {
			m.noteNil(m.calls[m.sites-1], cause)
		}
		return result
	}
}

// nearestPlace returns where the program called the running builtin, or the one that called that.
func (m *Machine) nearestPlace() lisp.Position {
	for _, s := range slices.Backward(m.calls[max(m.sites-2, 0):m.sites]) {
		if s.frames > 0 {
			return s.at
		} else if s != fromBuiltin {
			break
		}
	}
	return lisp.Position{}
}

const mostWarnings = 100

func (m *Machine) warn(at lisp.Position, message string) {
	if at.Source == nil || len(m.warnings) == mostWarnings {
		return
	}
	for _, known := range m.warnings {
		if known.At.Start == at.Start && known.Message == message && known.At.Source.Name == at.Source.Name {
			return
		}
	}
	at.Source = &lisp.Source{Name: at.Source.Name} // so that it keeps no text alive
	m.warnings = append(m.warnings, Finding{At: at, Message: message, Warning: true})
}

// Warnings returns those of the run so far. It is not for embedders.
func (m *Machine) Warnings() []Finding { return m.warnings }

// warnOfMarker finds Common Lisp's &rest where it has no meaning.
func (a *analyzer) warnOfMarker(cx lexical, t *template) {
	if name := t.foreignMarker(); name != "" && !t.library {
		f := Finding{At: cx.at, Warning: true, Message: name + " is a parameter like any other here; write (f a . rest) for the rest, and (f a #!optional (b 2)) for an optional one"}
		if a.unit.warnings = append(a.unit.warnings, f); a.checker != nil && a.checker.settled {
			a.checker.add(cx, f)
		}
	}
}

// A nilCause is a common way to get a nil by mistake.
type nilCause uint8

const (
	missingKey nilCause = iota
	printedNumber
	noClause
)

func (m *Machine) noteNil(at *site, cause nilCause) { m.latestNil, m.nilCause = at, cause }

// explainNil says where the latest such nil came from, for a builtin that has just refused one.
func (m *Machine) explainNil() string {
	if m.latestNil == nil || m.latestNil.frames == 0 {
		return ""
	}
	if m.nilCause == printedNumber {
		m.warn(m.latestNil.at, logPrints)
	}
	return "; nil often comes from " + fmt.Sprintf([...]string{
		missingKey:    "a missing key, as at %s, so give get a default: (get d key 0)",
		printedNumber: "log, as at %s; " + logPrints,
		noClause:      "a cond where no clause matched, as at %s, so give it an else",
	}[m.nilCause], m.latestNil.at)
}
