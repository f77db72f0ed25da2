package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy/lisp"
)

// Some calls cannot mean what their author meant. The core profile gives the reference's result with a
// warning, which costs nothing and changes nothing that a program can see. In the other profiles such a
// call fails, unless it has one plain meaning. A run and Check find them by the same rules.

// A misuse returns what is wrong with a call, or "". For Check, an argument that only a run can tell is the unbound marker.
type misuse func(c callContext, args []value) string

// A callContext is what is known of a call apart from its arguments.
type callContext struct {
	node   *call // nil if a builtin made the call
	isCore bool
	m      *Machine // nil for Check
}

var misuses = map[string]misuse{
	"reduce": foldsNothing, "eval": evaluatesText, "log": printsForLogarithm,
	"get": getsBackwards, "dict-get": getsBackwards, "dict-ref": getsBackwards,
}

func isUnknown(v value) bool { return v == marker(unboundMarker) }

func foldsNothing(c callContext, args []value) string {
	if !c.isCore || len(args) != 3 || !c.node.hasWrittenEmpty(1) || !args[2].IsList() && !isUnknown(args[2]) {
		return ""
	}
	return "reduce: the list to fold is empty, so this returns its last argument; the order is (reduce f xs init)"
}

// IsWrittenEmpty reports whether argument i of the running builtin stands in the source as an empty list.
func (m *Machine) IsWrittenEmpty(i int) bool {
	return m.sites > 0 && m.calls[m.sites-1].call.hasWrittenEmpty(i)
}

func (c *call) hasWrittenEmpty(i int) bool {
	if c == nil || i >= len(c.args) || c.calleeName() == "apply" {
		return false
	}
	arg := c.args[i]
	if p, isProbed := arg.(*probed); isProbed {
		arg = p.node
	}
	if inner, isCall := arg.(*call); isCall {
		return inner.calleeName() == "list" && len(inner.args) == 0 && !inner.late
	}
	literal, isLiteral := arg.(*constant)
	return isLiteral && literal.value.IsNull()
}

// IsBuiltin reports whether v is the library's builtin of that name.
func IsBuiltin(v lisp.Value, name string) bool {
	b := asPrimitive(v)
	return b != nil && b.name == name && !b.isHosts
}

func evaluatesText(_ callContext, args []value) string {
	const looked = 256
	text := args[0].Text()
	if start := strings.TrimLeft(text[:min(len(text), looked)], " \t\r\n'`"); !strings.HasPrefix(start, "(") {
		return ""
	}
	return "eval: expected a form, got a string of code; write (eval (read-string text))"
}

func getsBackwards(_ callContext, args []value) string {
	if !args[0].IsKey() || args[1].Kind() != lisp.KindDict && !args[1].IsPair() {
		return ""
	}
	return "get: " + Describe(args[0]) + " has no keys; the arguments look swapped: the order is (get collection key)"
}

const logPrints = "log prints, and gives nil; the logarithm is ln"

func printsForLogarithm(c callContext, args []value) string {
	if len(args) == 0 || len(args) > 2 || len(args) == 2 && !args[1].IsNumber() && !isUnknown(args[1]) {
		return ""
	}
	if c.m != nil && args[0].IsNumber() && c.m.isResultUsed() ||
		c.m == nil && c.node.isUsed && (args[0].IsNumber() && !slices.ContainsFunc(args, isUnknown) || c.node.feedsArithmetic) {
		return logPrints
	}
	return ""
}

// isResultUsed reports whether the running builtin's value becomes an argument or is bound,
// perhaps by way of map and of procedures that are one expression.
func (m *Machine) isResultUsed() bool {
	const sitesSearched = 16
	viaBuiltin := false
	for _, s := range slices.Backward(m.calls[max(m.sites-sitesSearched, m.floor):m.sites]) {
		switch {
		case s == fromBuiltin && !viaBuiltin:
			viaBuiltin = true
		case s.call == nil || s.frames == 0 || viaBuiltin && s.call.calleeName() != "map":
			return false
		case s.call.isUsed || !s.tail || s.owner.toplevel || s.owner.body.Len() > 1:
			return s.call.isUsed
		default:
			viaBuiltin = false
		}
	}
	return false
}

// watchFor has each call of b looked at, unless isMisused is nil.
func (b *primitive) watchFor(isMisused misuse) {
	if b.misuse = isMisused; isMisused == nil {
		return
	}
	run, isGet, isLog, cause := b.Run, strings.HasSuffix(b.name, "get") || b.name == "dict-ref", b.name == "log", missingKey
	if isLog {
		cause = printedNumber
	}
	b.Run = func(m *Machine, args []value) value {
		c := callContext{node: m.callerNode(), isCore: m.env.library.core, m: m}
		if message := isMisused(c, args); message != "" && c.isCore {
			m.warn(m.nearestPlace(), message)
		} else if message != "" {
			m.fail(lisp.Evaluation, "%s", message)
		}
		mayGiveNil := isGet && len(args) == 2 || isLog && len(args) > 0 && args[0].IsNumber()
		result := run(m, args)
		if mayGiveNil && result == lisp.Nil() && c.node != nil {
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

// Warnings returns those of the run so far.
func (m *Machine) Warnings() []Finding { return m.warnings }

// warnOfMarker finds &rest and its kin in the core profile, where they have no meaning.
func (a *analyzer) warnOfMarker(cx lexical, t *template) {
	if name := t.foreignMarker(); name != "" && !t.library {
		f := Finding{At: cx.at, Warning: true, Message: name + " is a parameter like any other here; write (f a . rest) for the rest"}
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
	return "; nil often comes from " + fmt.Sprintf([...]string{
		missingKey:    "a missing key, as at %s, so give get a default: (get d key 0)",
		printedNumber: "log, as at %s; " + logPrints,
		noClause:      "a cond where no clause matched, as at %s, so give it an else",
	}[m.nilCause], m.latestNil.at)
}
