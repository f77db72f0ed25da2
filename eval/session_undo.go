package eval

import (
	"encoding"
	"slices"
)

// A HostState is an Env's Host whose state can be undone, forked and stored.
type HostState interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// An undoLog has what must be put back if a run, or a speculative expansion, is to count as never made.
//
// Every run keeps one, so it must be cheap. Each log has a new epoch. An object is stamped with the epoch
// when it is made or first logged, and is not logged while it has that stamp.
type undoLog struct {
	epoch   uint64
	changes []change
	steps   []undoStep
	outer   *undoLog // only in the log of an expansion

	// Only a run's log has these.
	marks   []envMark
	imports []value // the first few values that it was given and not charged for
}

// A change is the value that a box, or else a global, had before it was assigned.
type change struct {
	box      *box
	boxEpoch uint64
	env      *Env
	slot     int
	old      value
}

func (c *change) cell() *value {
	if c.box != nil {
		return &c.box.value
	}
	return &c.env.values[c.slot]
}

// An undoStep puts back anything else, such as compiled code.
type undoStep struct {
	undo func()
	// The function keeps these alive.
	closure *closure
	unit    *unit
	// isStamped says that the run's own log has no need of the step.
	isStamped bool
}

// An envMark is how some globals stood when the run first used them.
type envMark struct {
	env     *Env
	size    int
	gensyms int
	rebound bool
}

const undoBytes = 64

func (m *Machine) nextEpoch() uint64 {
	m.env.family.epochs++
	return m.env.family.epochs
}

// markEnv starts the run's log for some globals. Slots that are added later need no logging.
func (m *Machine) markEnv(env *Env) {
	env.epoch, env.undoable, env.logged.first = m.log.epoch, len(env.values), 0
	if len(env.logged.rest) > 0 {
		clear(env.logged.rest)
	}
	if env.isUnused {
		env.undoable, env.isUnused = 0, false
	}
	m.log.marks = append(m.log.marks, envMark{env, env.undoable, env.gensyms, env.rebound})
}

// logGlobal must come before each assignment to a global.
func (m *Machine) logGlobal(slot int) {
	if slot < m.env.undoable && !m.env.logged.has(slot) || m.speculating {
		m.addGlobal(slot)
	}
}

func (m *Machine) addGlobal(slot int) {
	c := m.undo.newChange()
	c.env, c.slot, c.old = m.env, slot, m.globals[slot]
	if !m.speculating {
		m.env.logged.add(slot)
	}
}

// newChange returns an empty one to fill in, which is quicker than appending a full one.
func (log *undoLog) newChange() *change {
	count := len(log.changes)
	log.changes = slices.Grow(log.changes, 1)[:count+1]
	return &log.changes[count]
}

// logBox must come before an assignment to a box whose epoch is before the machine's.
func (m *Machine) logBox(b *box) {
	c := m.undo.newChange()
	c.box, c.boxEpoch, c.old = b, b.epoch, b.value
	b.epoch = m.epoch
}

// logCode must come before a closure gets or loses its code, which may rest on macros that are undone.
func (m *Machine) logCode(c *closure) {
	isStamped := c.epoch == uint32(m.log.epoch)
	if isStamped && !m.speculating {
		return
	}
	if !m.speculating {
		c.epoch = uint32(m.log.epoch)
	}
	proc, arity := c.proc, c.arity
	m.onUndo(undoStep{undo: func() { c.proc, c.arity = proc, arity }, closure: c, isStamped: isStamped})
}

// LogHost must come before each change to the Host of the current globals.
func (m *Machine) LogHost() {
	if env := m.env; env.hostEpoch != m.log.epoch {
		saved := saveHost(env.Host)
		env.hostEpoch = m.log.epoch
		m.log.steps = append(m.log.steps, undoStep{undo: func() { _ = loadHost(env.Host, saved) }}) // it has only just been saved
	}
}

func (m *Machine) onUndo(step undoStep) {
	if !step.isStamped || m.undo != m.log {
		m.undo.steps = append(m.undo.steps, step)
	}
}

func (log *undoLog) rollBack() {
	for _, c := range slices.Backward(log.changes) {
		if *c.cell() = c.old; c.box != nil {
			c.box.epoch = c.boxEpoch
		} else {
			c.env.forgetVerdicts()
		}
	}
	for _, step := range slices.Backward(log.steps) {
		step.undo()
	}
	for _, mark := range log.marks {
		mark.rollBack()
	}
}

// rollBack leaves the slots that the run added, since code that the host holds may have been compiled against them.
func (mark envMark) rollBack() {
	env := mark.env
	if len(env.values) > mark.size {
		for _, table := range env.slotTables() {
			for name, slot := range table {
				if slot >= mark.size {
					env.values[slot] = env.bindToEnv(name, env.library.initial(name))
					env.family.wasted += valueBytes + globalBytes + len(name)
				}
			}
		}
	}
	env.gensyms, env.rebound, env.pure = mark.gensyms, mark.rebound, nil
	env.forgetVerdicts()
}

// empty keeps the log's storage for another run.
func (log *undoLog) empty() {
	emptyOut(&log.changes)
	emptyOut(&log.steps)
	emptyOut(&log.marks)
	emptyOut(&log.imports)
}

// emptyOut is quicker than clear for the one or two items that most runs leave.
func emptyOut[T any](items *[]T) {
	var zero T
	for n := len(*items); n > 0; n-- {
		(*items)[n-1] = zero
		*items = (*items)[:n-1]
	}
}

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
