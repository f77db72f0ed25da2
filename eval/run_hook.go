package eval

import (
	"fmt"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// An EventKind says what a hook is being told of.
type EventKind string

// The kinds of event.
const (
	// EventCall is followed by one EventReturn, unless a condition or call/cc unwinds the call.
	EventCall EventKind = "call"
	// EventTailCall replaces the call in progress, or starts a round of a named let. It has no return of its own.
	EventTailCall  EventKind = "tail-call"
	EventReturn    EventKind = "return"
	EventCondition EventKind = "condition"
)

// An Event is something that a run did.
type Event struct {
	Kind      EventKind
	Function  string
	IsBuiltin bool
	At        lisp.Frame // the program's innermost call
	Depth     int
	Args      []lisp.Value
	Result    lisp.Value
	Condition *Condition
}

// A Hook is told of events.
type Hook interface{ Observe(Event) }

// report leaves out a speculative expansion, whose call may never be reached.
func (m *Machine) report(e Event) {
	const sitesSearched = 16
	if m.speculating {
		return
	}
	for i := m.sites - 1; i >= max(m.sites-sitesSearched, 0) && e.At.File == ""; i-- {
		if s := m.calls[i]; s.frames > 0 {
			e.At = s.frame()
		}
	}
	if m.hook == nil { // it has panicked
		return
	}
	e.Depth, e.Args = m.depth, slices.Clone(e.Args)
	if thrown := recovering(func() { m.hook.Observe(e) }); thrown != nil {
		m.hook = nil
		m.halt(lisp.Evaluation, fmt.Sprint("the host's hook panicked: ", thrown), nil)
	}
}

// watchEntry tells the witness and the hook of a tail call or a round of a loop.
func (m *Machine) watchEntry(at *site, t *template, base int) {
	if m.witness != nil {
		m.witnessEntry(at, t, base)
	}
	if m.hook != nil && !t.library {
		e := Event{Kind: EventTailCall, Function: t.name, Args: m.stack[base : base+len(t.params)]}
		if at.frames > 0 {
			e.At = at.frame()
		}
		m.report(e)
	}
}

// attendCall tells the witness of a call, and returns the code to run for it.
func (m *Machine) attendCall(at *site, p *compiledProc) code {
	if !m.watched {
		return m.callAsKernel(p)
	}
	if m.witness != nil {
		m.witnessEntry(at, p.template, m.fp)
	}
	if m.keepsLocals {
		m.noteActivation()
	}
	if m.hook != nil {
		return func(m *Machine) value { return m.runHooked(p) }
	}
	return m.bodyOf(p)
}

func (m *Machine) runHooked(p *compiledProc) value {
	t := p.template
	isReported := !t.library && !t.toplevel
	if isReported {
		m.report(Event{Kind: EventCall, Function: t.name, Args: m.stack[m.fp : m.fp+p.params]})
	}
	sites := m.sites
	result := m.makeTailCalls(m.bodyOf(p)(m))
	if m.sites = sites; isReported {
		m.report(Event{Kind: EventReturn, Function: t.name, Result: result})
	}
	return result
}

// runBuiltinHooked leaves out what may be inlined, and what the library's own code calls, unless that is the host's.
func (m *Machine) runBuiltinHooked(at *site, b *primitive, args []value) value {
	if !b.isHosts && (b.inline.argc > 0 || isPrivate(b.name) || at.frames == 0 && at != fromBuiltin) {
		return b.Run(m, args)
	}
	if !b.callsHost {
		m.report(Event{Kind: EventCall, Function: b.name, IsBuiltin: true, Args: args})
	}
	result := b.Run(m, args)
	m.report(Event{Kind: EventReturn, Function: b.name, IsBuiltin: true, Result: result})
	return result
}

func (m *Machine) reportCondition(c *Condition) {
	if m.hook != nil {
		m.report(Event{Kind: EventCondition, Condition: c})
	}
}

// reportHalt tells the hook of a limit, and ignores its panic, since the run has ended.
func (m *Machine) reportHalt() {
	m.speculating = false
	recovering(func() { m.reportCondition(m.halted) })
}
