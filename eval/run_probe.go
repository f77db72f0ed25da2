package eval

import (
	"io"
	"slices"

	"github.com/lispy/lispy/internal/tools/probe"
	"github.com/lispy/lispy/lisp"
)

// A probed is an expression that tells a tool when it is evaluated.
type probed struct {
	node    node
	mark    *probe.Mark
	watcher probe.Watcher
}

// instruments reports whether the run's code has probes in it, and so is its own.
func (m *Machine) instruments() bool {
	return m.probes != nil && (m.probes.Watchers != nil || m.probes.Coverage != nil)
}

func (a *analyzer) probed(cx lexical, form value) node {
	p := &probed{mark: a.m.probes.Coverage.Mark(form.Position()), watcher: a.m.probes.Watchers[probe.SpanOf(form.Position())]}
	if p.node = a.unprobed(cx, form); p.mark == nil && p.watcher == nil || a.checker != nil {
		return p.node
	}
	return p
}

// survey marks all the code of a source that is about to run, since procedures that are never called are never compiled.
// It works on a budget of its own, and marks as far as that goes.
func (m *Machine) survey(source *lisp.Source) {
	if m.probes == nil || m.probes.Coverage == nil || slices.Contains(m.surveyed, source.Name) {
		return
	}
	m.surveyed = append(m.surveyed, source.Name)
	settings := Settings{Limits: m.limits, Output: io.Discard, Probes: &probe.Set{Coverage: m.probes.Coverage}}
	_, _ = Run(m.ctx, NewEnv(m.env.library, nil), settings, func(surveyor *Machine) { surveyor.newChecker(Outline{Sources: []*lisp.Source{source}}) })
}

func (g generator) probed(p *probed) code {
	if p.watcher != nil {
		g = g.inner().reserving(builtinSlots)
	}
	run := g.expression(p.node)
	if p.mark != nil {
		marked := run
		run = func(m *Machine) value {
			p.mark.IsReached = true
			return marked(m)
		}
	}
	if p.watcher == nil {
		return run
	}
	return func(m *Machine) (result value) {
		m.AbortIfSpeculating()
		if p.watcher.Begin(); !p.watcher.Catches() {
			result = run(m)
		} else if failure := m.catch(func() { result = run(m) }); failure != nil {
			p.watcher.End(lisp.Nil(), failure)
			return lisp.Nil()
		}
		p.watcher.End(result, nil)
		return result
	}
}

// sample gives the steps since the last one to the live stack, with the procedure that is being entered on top.
// It returns how many more steps may pass: none at first, so that a short run is counted exactly.
func (m *Machine) sample(steps int) (quantum int) {
	var stack []lisp.Frame
	if t := m.entering; t != nil && !t.library {
		stack = append(stack, lisp.Frame{Function: t.name, File: t.at.Source.Name, Line: int(t.at.Line)})
	}
	for _, s := range slices.Backward(m.calls[max(m.sites-2*probe.Deepest, 0):m.sites]) {
		for ; s != nil && s.frames > 0 && len(stack) < probe.Deepest; s = s.outer {
			stack = append(stack, s.frame())
		}
	}
	if m.replacesCaller && len(stack) > 1 && stack[1].Function == stack[0].Function {
		stack = slices.Delete(stack, 1, 2)
	}
	if stack == nil {
		stack = []lisp.Frame{{Function: toplevelName}}
	}
	if steps > m.sampled {
		m.probes.Profile.Add(stack, steps-m.sampled)
	}
	m.sampled = steps
	return min(steps/stepQuantum, stepQuantum-3) // a prime, so as not to keep step with a loop
}

func (m *Machine) isProfiled() bool { return m.probes != nil && m.probes.Profile != nil }

// refillEntering is refill for the price of a procedure's body. At is its site, unless that has been pushed.
func (m *Machine) refillEntering(at *site, t *template) {
	m.entering, m.replacesCaller = t, at != nil
	if at == nil {
		m.refill(0)
	} else {
		m.refillAt(at, 0)
	}
	m.entering = nil
}
