package eval

import "github.com/lispy/lispy/internal/repr/heap"

// Memory is charged before it is allocated. When the count reaches the limit, a
// census finds what the run can still reach, and the count goes on from there.
//
// The census cannot see Go's own variables. So generated code keeps its operands
// in slots, and a builtin is taken to own all that it has allocated and all that
// its callbacks have returned, until it returns itself.

const (
	// A census is followed by at least this share of the limit being allocated, or else the run ends.
	leastFreedShare = 8
	censusSteps     = 256
	objectsPerStep  = 2
	// Allocating is charged in steps only by a census, since until then the limit itself bounds it.
	allocatedPerStep = 64
)

// memory is the part of a machine that refunds what is no longer kept.
type memory struct {
	freed    int // of all the bytes that have been charged
	overhead int // of those, the bytes that cost no steps
	billed   int // of the rest, the bytes that a census has charged steps for
	owed     int // steps that the next census charges, for work that otherwise costs memory alone

	held    []value      // what Go's frames keep across a call
	lasting []*unit      // the program's code that this run has been charged for
	shapes  *heap.Shapes // nil until a dict is made
}

// notOwning is the value of ownFrom while generated code runs.
const notOwning = 2 * NoLimit

func (m *Machine) allocated() int { return m.bytes - m.allowance }

// MemoryRoom returns how many more bytes the run may be charged before its next census.
func (m *Machine) MemoryRoom() int { return m.limits.Memory - (m.allocated() - m.freed) }

// SpendOverhead charges bytes that count toward the limit and never cost steps.
func (m *Machine) SpendOverhead(bytes int) {
	m.overhead += bytes
	m.Spend(0, bytes)
}

// DeferSteps adds steps that are charged only if the run comes to need a census.
func (m *Machine) DeferSteps(steps int) { m.owed += steps }

// Shapes returns the run's cache of them.
func (m *Machine) Shapes() *heap.Shapes {
	if m.shapes == nil {
		m.shapes = new(heap.Shapes)
	}
	return m.shapes
}

// owned returns what the running Go code has allocated, or a negative number if none is running.
func (m *Machine) owned() int { return m.allocated() - m.ownFrom }

// suspend sets aside what the running Go code owns, while it calls something else.
func (m *Machine) suspend() (owned int) {
	owned = m.owned()
	m.pinned, m.ownFrom = m.pinned+max(owned, 0), notOwning
	return owned
}

func (m *Machine) resume(owned int) {
	if m.ownFrom = notOwning; owned >= 0 {
		m.pinned, m.ownFrom = m.pinned-owned, m.allocated()-owned
	}
}

// Owning does work that keeps what it allocates in Go's variables, and returns how much that was.
func (m *Machine) Owning(work func()) (bytes int) {
	outer, held := m.suspend(), len(m.held)
	m.ownFrom = m.allocated()
	work()
	bytes = m.owned()
	m.letGo(held)
	m.resume(outer)
	return bytes
}

// hold shows the census a value until letGo, and returns what to give that.
func (m *Machine) hold(v value) int {
	m.held = append(m.held, v)
	return len(m.held) - 1
}

func (m *Machine) letGo(from int) {
	clear(m.held[from:])
	m.held = m.held[:from]
}

// spill shows the census an operand while the next is evaluated.
func (m *Machine) spill(slot int, v value) {
	if !isUnboxed(v) {
		m.stack[m.fp+slot] = v
	}
}

// collect takes a census, and reports whether the run may go on with the bytes that it has just requested.
func (m *Machine) collect(requested int) bool {
	limit := m.limits.Memory
	if requested > limit || m.expander != nil {
		return false
	}
	m.shapes = nil
	m.dropKernels()
	reachable, objects := m.reachable(limit)
	allocated := m.allocated()
	kept := reachable + m.pinned + max(m.owned()-requested, 0) + valueBytes*len(m.held)
	// What a session held before this run is reachable, but was never charged to it.
	kept = min(kept, allocated-requested-m.freed)
	m.freed = allocated - requested - kept
	if own := allocated - m.overhead; own > limit {
		m.fuel -= censusSteps + objects/objectsPerStep + (own-m.billed)/allocatedPerStep + m.owed
		m.billed, m.owed = own, 0
	}
	return kept+requested <= limit && kept <= limit-limit/leastFreedShare
}
