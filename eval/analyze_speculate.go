package eval

import "github.com/lispy/lispy/lisp"

// A program's macro is expanded ahead of time only if no one can tell. An expansion that
// fails, has a side effect or assigns what it did not make is undone, and made when its call is reached.

var errSpeculationAborted = newCondition(lisp.Evaluation, "the expansion must wait until its call is reached")

// AbortIfSpeculating must be called before any side effect. During speculative macro
// expansion it aborts, and the macro is expanded again at run time.
func (m *Machine) AbortIfSpeculating() {
	if m.speculating {
		panic(errSpeculationAborted)
	}
}

// speculate reports whether the expansion stands. One that does not may still show what the call defines.
func (a *analyzer) speculate(cx lexical, form value, mac *macro) (expanded value, stands bool) {
	const slotsPerLevel = 12 // the analyzer's own Go frames
	m, env := a.m, a.m.env
	gensyms, log := env.gensyms, &undoLog{epoch: m.nextEpoch(), outer: m.undo}
	m.undo, m.epoch = log, log.epoch
	defer func() { // also when a limit ends the run
		if m.undo, m.epoch = log.outer, log.outer.epoch; !stands {
			log.rollBack()
			env.gensyms = gensyms
			return
		}
		for _, step := range log.steps {
			m.onUndo(step)
		}
	}()
	failure := m.catch(func() {
		saved := m.registers
		m.speculating, m.escapes = true, nil
		m.pushSite(cx.compileSite(), m.top+slotsPerLevel*cx.depth)
		expanded = m.expandProgramMacro(mac, form)
		m.sites, m.top, m.speculating, m.escapes = saved.sites, saved.top, saved.speculating, saved.escapes
	})
	return expanded, failure == nil && len(log.changes) == 0
}
