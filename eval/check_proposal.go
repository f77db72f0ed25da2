package eval

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// Terms are what a host asks of a proposal, beyond what Check finds.
type Terms struct {
	// Defines has the procedures that it must define, and how many arguments the host will pass to each.
	Defines   map[string]int
	IsGranted func(lisp.Grant) bool
}

// Review is Check with terms. It also returns the host functions that the program may call, in
// sorted order.
func (m *Machine) Review(program Outline, terms Terms) (findings []Finding, hostFuncs []string) {
	defer m.use(m.env)
	c := m.newChecker(program)
	c.checkNotes()
	for _, n := range c.notes {
		if ref, isGlobal := n.node.(*globalRef); isGlobal {
			c.checkGranted(n.cx, ref, terms.IsGranted)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(terms.Defines)) {
		c.checkDefines(name, terms.Defines[name])
	}
	return c.sortedFindings(), c.hostFuncs()
}

func (c *checker) checkGranted(cx lexical, ref *globalRef, isGranted func(lisp.Grant) bool) {
	name := ref.name.Name()
	entry := c.m.env.library.entries[name]
	if entry == nil || entry.builtin == nil || !entry.means(name, c.m.globals[ref.slot]) || c.globals[name] != nil {
		return
	}
	if grant := entry.builtin.Needs; grant != "" && !isGranted(grant) {
		err := &lisp.GrantError{Grant: grant}
		c.add(cx, Finding{At: ref.at, Message: name + ": " + err.Error(), Warning: cx.guarded, Err: err})
	}
}

func (c *checker) checkDefines(name string, argc int) {
	at, facts := lisp.Position{Source: c.source, Line: 1, Column: 1}, c.globals[name]
	wanted := fmt.Sprintf("the host calls %s with %s", name, text.Count(argc, "argument"))
	switch {
	case facts == nil || facts.definitions == 0:
		wanted += ", but the program does not define it"
	case facts.procedure == nil || facts.definitions > 1 || facts.assigned || facts.isConditional:
		wanted += fmt.Sprintf("; define it once, at the top level, as (define (%s ...) ...)", name)
	case !facts.procedure.takes(argc):
		if wanted += ", but it is " + facts.procedure.usage(); facts.procedure.at.Source == c.source {
			at = facts.procedure.at
		}
	default:
		return
	}
	c.findings = append(c.findings, Finding{At: at, Message: wanted})
}

// hostFuncs follows names through the host's libraries. Code that makes code may name anything.
func (c *checker) hostFuncs() (reached []string) {
	library, pending := c.m.env.library, slices.Clone(c.macrosUsed)
	for _, n := range c.notes {
		if ref, isGlobal := n.node.(*globalRef); isGlobal {
			pending = append(pending, ref.name.Name())
		}
	}
	seen := map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if name := pending[0]; !seen[name] {
			seen[name], pending = true, append(pending, library.hostUses[name]...)
		}
	}
	mayNameAny := c.open || c.dynamic || seen["eval"] || seen["load"] || seen["require"]
	for _, name := range slices.Sorted(maps.Keys(library.hosts)) {
		if b := asPrimitive(library.hosts[name]); b != nil && b.isHosts && b.name == name && (mayNameAny || seen[name]) {
			reached = append(reached, name)
		}
	}
	return reached
}
