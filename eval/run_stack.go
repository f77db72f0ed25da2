package eval

import (
	"fmt"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// The compiler gives every level of nested expression a slot of the value stack,
// used or not. So the height of that stack measures Go's stack too, and one
// check covers both.
const (
	freeSlots = 32
	slotBytes = 96 // a value, and the Go frames of one level of nesting
	siteBytes = 64 // an entry of calls, and the frame it may become
	// Generated code has so many entries of calls free, so that calling a builtin in place of its inlined code grows nothing.
	spareSites = 2
	callSlots  = 2 // the Go frames of a call
	// A builtin that calls back has larger frames.
	builtinSlots = 6
	// Go grows a stack by doubling it, and kills the process at a gigabyte. So a
	// deep recursion moves to a new goroutine after this many slots.
	segmentSlots = 1 << 17
	segmentBytes = 256
	segmentSteps = 32
)

// reserve makes slots below top usable.
func (m *Machine) reserve(top int) {
	if top > len(m.stack) {
		m.stack = grow(m, m.stack, top, slotBytes)
	}
	m.room = min(len(m.stack), m.segment)
}

// grow charges by length, not capacity, which depends on the runs that had this machine before.
func grow[T any](m *Machine, old []T, need, bytesEach int) []T {
	length := max(need, len(old)+len(old)/8+freeSlots)
	m.Spend(0, (length-len(old))*bytesEach)
	if length > cap(old) {
		old = slices.Grow(old, max(length-len(old), len(old)))
	}
	return old[:length]
}

// clearAbove drops what finished calls have left in the nearer slots from top on.
func (m *Machine) clearAbove(top int) {
	const mostCleared = 4096
	clearValues(m.stack[min(top, len(m.stack)):min(top+mostCleared, len(m.stack))])
}

// clearValues drops the pointers of slots that are mostly empty. While Go collects, clear would be several times slower.
func clearValues(slots []value) {
	for i := range slots {
		if slots[i].IsTrue() {
			slots[i] = value{}
		}
	}
}

func (m *Machine) push(at *site) {
	m.calls[m.sites] = at
	if m.sites++; m.sites+spareSites > len(m.calls) {
		m.growCalls()
	}
}

func (m *Machine) growCalls() { m.calls = grow(m, m.calls, 0, siteBytes) }

// prepareCall checks the call depth and grows the stack for a call whose slots end
// at top. It reports whether this goroutine has room for the call.
func (m *Machine) prepareCall(at *site, top int) bool {
	m.push(at)
	if m.depth >= m.limits.CallDepth {
		m.exceed(lisp.LimitCallDepth, "call depth", fmt.Sprint(m.limits.CallDepth))
	}
	m.peak = max(m.peak, m.depth+1)
	if m.reserve(top); top > m.room {
		m.owed += segmentSteps
		m.Spend(0, segmentBytes)
	}
	m.sites--
	return top <= m.room
}

// A worker is the goroutine for one segment of the stack. It lasts for the run,
// since growing a new goroutine's stack costs far more than the calls that fill it.
type worker struct {
	jobs    chan func()
	results chan any
}

func newWorker() *worker {
	w := &worker{jobs: make(chan func()), results: make(chan any)}
	go func() {
		for job := range w.jobs {
			deliver(job, w.results)
		}
	}()
	return w
}

// onNewGoroutine makes a call whose slots end at top.
func (m *Machine) onNewGoroutine(top int, call func() value) (result value) {
	segment := m.segment
	m.segment = top + segmentSlots
	m.reserve(0)
	working := m.working
	if m.working++; working == len(m.workers) {
		m.workers = append(m.workers, newWorker())
	}
	w := m.workers[working]
	w.jobs <- func() { result = call() }
	thrown := <-w.results
	m.segment, m.working = segment, working
	m.reserve(0)
	if thrown != nil {
		panic(thrown)
	}
	return result
}
