package eval

import (
	"cmp"
	"encoding"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// A HostState is an Env's Host whose state can be undone, forked and stored. It is not for embedders.
type HostState interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// An undoLog has what a run must put back if it is to count as never made. A box or
// an Env is logged when the run first changes it, and is stamped with the run's epoch.
type undoLog struct {
	steps []func()
	// The steps keep these alive.
	values []value
	units  []*unit

	// Only the log of a speculative expansion has these.
	outer       *undoLog
	hasAssigned bool
}

func (log *undoLog) rollBack() {
	for _, step := range slices.Backward(log.steps) {
		step()
	}
}

const undoBytes = 64

func (m *Machine) beginUndoLog() {
	family := m.env.family
	family.epochs++
	m.undo, m.epoch = new(undoLog), family.epochs
}

// onUndo logs a step, if the run keeps a log.
func (m *Machine) onUndo(step func(), keeps ...value) {
	if m.undo != nil {
		m.undo.steps, m.undo.values = append(m.undo.steps, step), append(m.undo.values, keeps...)
	}
}

func (m *Machine) logBox(b *box) {
	old := b.value
	m.onUndo(func() { b.value = old }, old)
	if b.epoch = m.epoch; m.speculating {
		m.undo.hasAssigned = true
	}
}

func (m *Machine) logEnv(env *Env) {
	if env.epoch = m.epoch; m.undo == nil {
		return
	}
	values, gensyms, rebound := slices.Clone(env.values), env.gensyms, env.rebound
	host := saveHost(env.Host)
	m.onUndo(func() {
		copy(env.values, values)
		// Names that the run added keep their slots, since code may have been compiled against them.
		if len(env.values) > len(values) {
			for name, slot := range env.slots {
				if slot >= len(values) {
					env.values[slot] = env.bindToEnv(name, env.library.initial(name))
					env.family.wasted += globalBytes + len(name)
				}
			}
		}
		env.gensyms, env.rebound, env.pure = gensyms, rebound, nil
		env.forgetVerdicts()
		_ = loadHost(env.Host, host) // it has only just been saved
	}, values...)
}

// settle ends a run that keeps a log, by keeping its changes or undoing them.
func (m *Machine) settle(env *Env, failure *Condition, atomic bool) *Condition {
	limit := m.limits.SessionMemory
	switch {
	case failure != nil && atomic:
	case limit > 0 && env.holdsMoreThan(limit+env.credit):
		failure = cmp.Or(failure, sessionMemoryExceeded(limit))
	default:
		return failure
	}
	m.undo.rollBack()
	return failure
}

// holdsMoreThan takes a census only if the running count has passed most.
func (env *Env) holdsMoreThan(most int) bool {
	if env.held > most {
		if env.held = env.Held(most); env.held > most {
			env.held = NoLimit // since the count stopped short
		}
	}
	return env.held > most
}

func sessionMemoryExceeded(limit int) *Condition {
	c := newCondition(lisp.ResourceLimit, "session memory limit of "+byteCount(limit)+" exceeded")
	c.err = &lisp.LimitError{Limit: lisp.LimitSessionMemory}
	return c
}

// Import notes that the globals may have taken in data that no run was charged for. It is not for embedders.
func (m *Machine) Import() { m.env.family.held = NoLimit }

func saveHost(host any) (saved []byte) {
	if state, ok := host.(HostState); ok {
		saved, _ = state.MarshalBinary()
	}
	return saved
}

func loadHost(host any, saved []byte) error {
	if state, ok := host.(HostState); ok {
		return state.UnmarshalBinary(saved)
	}
	return nil
}
