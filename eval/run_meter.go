package eval

import (
	"context"
	"errors"
	"fmt"

	"github.com/lispy/lispy/lisp"
)

const (
	// The limits and the context are checked each time a quantum is used up: after a millisecond's work at most.
	stepQuantum = 4096
	byteQuantum = 256 << 10
	// Go cannot recover from running out of memory, so even a run without limits is refused this much at once.
	largestAllocation = 16 << 30
	// A call costs a step, and another for each so many expressions in the body it enters.
	expressionsPerStep = 32
)

// Spend pays for work before it is done, and ends the run if it cannot be paid for.
func (m *Machine) Spend(steps, bytes int) {
	m.fuel -= steps
	m.allowance -= bytes
	if m.fuel|m.allowance < 0 {
		m.refill(bytes)
	}
}

// refill checks the limits and the context, and resets the step and byte counters.
func (m *Machine) refill(requested int) {
	switch {
	case m.MemoryRoom() < 0 && (m.halted != nil || !m.collect(requested)):
		m.allowance += requested
		m.exceedMemory()
	case requested > largestAllocation:
		m.allowance += requested
		m.halt(lisp.ResourceLimit, fmt.Sprintf("memory limit: no value may take more than %s", byteCount(largestAllocation)), nil)
	}
	m.sampleCost()
	steps, bytes := m.steps-m.fuel, m.allocated()
	if steps > m.limits.Steps {
		message := fmt.Sprintf("step limit of %d exceeded%s", m.limits.Steps, m.costliestCall())
		m.halt(lisp.ResourceLimit, message, &lisp.LimitError{Limit: lisp.LimitSteps})
	}
	m.Poll()
	jitter := steps / stepQuantum % 251 // so that sampling for hot code does not keep step with a loop
	m.fuel, m.allowance = min(m.limits.Steps-steps, stepQuantum-jitter), min(m.MemoryRoom(), byteQuantum)
	if m.isProfiled() {
		m.fuel = min(m.fuel, m.sample(steps))
	}
	m.steps, m.bytes = steps+m.fuel, bytes+m.allowance
}

// refillAt is refill for code that has not pushed its site.
func (m *Machine) refillAt(at *site, requested int) {
	m.calls[m.sites] = at
	m.sites++
	m.refill(requested)
	m.sites--
}

// allocate is Spend for code that has not pushed its site.
func (m *Machine) allocate(at *site, bytes int) {
	if m.allowance -= bytes; m.allowance < 0 {
		m.refillAt(at, bytes)
	}
}

// Poll ends the run if it has been cancelled or has met a limit. A builtin
// calls it after code that might have swallowed either.
func (m *Machine) Poll() {
	if m.halted != nil {
		panic(m.halted)
	}
	switch err := m.ctx.Err(); {
	case err == nil:
	case errors.Is(err, context.DeadlineExceeded):
		m.halt(lisp.Cancelled, "time limit exceeded", errors.Join(err, &lisp.LimitError{Limit: lisp.LimitTime}))
	default:
		m.halt(lisp.Cancelled, "cancelled", errors.Join(err, context.Cause(m.ctx)))
	}
}

// Await charges for work that cannot be interrupted, then does it. If the run is
// cancelled meanwhile, the work is left to finish on its own goroutine.
func (m *Machine) Await(steps, bytes int, work func()) {
	m.Spend(steps, bytes)
	if steps < 4*stepQuantum && bytes < byteQuantum || m.ctx.Done() == nil {
		work()
		return
	}
	select {
	case thrown := <-spawn(work):
		if thrown != nil {
			panic(thrown)
		}
	case <-m.ctx.Done():
		m.Poll()
	}
}

// spawn runs work on a new goroutine, and delivers what it panicked with, or nil.
func spawn(work func()) <-chan any {
	result := make(chan any, 1)
	go deliver(work, result)
	return result
}

func deliver(work func(), result chan<- any) {
	thrown := any("a host function ended its goroutine")
	defer func() {
		if r := recover(); r != nil {
			thrown = r
		}
		result <- thrown
	}()
	work()
	thrown = nil
}

// OutputRoom returns how many more bytes the run may print.
func (m *Machine) OutputRoom() int { return m.limits.OutputBytes - m.printed }

// Print writes the program's output. Whole says that text was not cut to OutputRoom.
func (m *Machine) Print(text []byte, whole bool) {
	m.AbortIfSpeculating()
	if !whole || len(text) > m.OutputRoom() {
		m.exceed(lisp.LimitOutputBytes, "output", byteCount(m.limits.OutputBytes))
	}
	m.Spend(1+len(text)/32, 0)
	m.printed += len(text)
	if m.witness != nil {
		m.witness.foldOutput(text)
	}
	if _, err := m.output.Write(text); err != nil {
		m.halt(lisp.Cancelled, "cannot write output: "+err.Error(), err)
	}
}

func (m *Machine) exceed(limit lisp.Limit, name, size string) {
	m.halt(lisp.ResourceLimit, fmt.Sprintf("%s limit of %s exceeded", name, size), &lisp.LimitError{Limit: limit})
}

func (m *Machine) exceedMemory() { m.exceed(lisp.LimitMemory, "memory", byteCount(m.limits.Memory)) }

// halt ends the run. Nothing catches it, and no handler sees it.
func (m *Machine) halt(category lisp.Category, message string, err error) {
	panic(m.stop(category, message, err))
}

func (m *Machine) stop(category lisp.Category, message string, err error) *Condition {
	if m.halted == nil {
		m.halted = newCondition(category, message)
		m.halted.err, m.halted.sites = err, m.sitesAtHalt()
		if m.keepsLocals {
			m.halted.locals = m.captureLocals(0)
		}
		m.steps, m.fuel = m.steps-m.fuel-1, -1 // so that the next charge comes back here
	}
	return m.halted
}

func byteCount(n int) string {
	for i, unit := range []string{"GiB", "MiB", "KiB"} {
		if size := 1 << (30 - 10*i); n >= size && n%size == 0 {
			return fmt.Sprint(n/size, unit)
		}
	}
	return fmt.Sprint(n, " bytes")
}
