package eval

import (
	"cmp"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// A session keeps a running count that is never below what it holds, and takes a census only when that passes its limit.

// censusOverCharge bounds how much more a census counts for some data than was charged for making it.
const censusOverCharge = 2

// settle ends a run, by keeping its changes or undoing them.
func (m *Machine) settle(env *Env, liveBytes int, failure *Condition, atomic bool) *Condition {
	limit := m.limits.SessionMemory
	env.held = min(env.held+censusOverCharge*liveBytes, NoLimit)
	isFirst := m.log.marks[0].size == 0 && env.wasted == 0
	if len(m.log.imports) > 0 && !isFirst && m.log.mayKeepData() {
		c := &census{family: env, most: limit}
		c.add(m.log.imports...)
		env.held = min(env.held+c.finish(func() {}), NoLimit)
	}
	switch {
	case failure != nil && atomic, m.probes != nil && m.probes.Undoes:
		m.log.rollBack()
	case env.held > limit && env.holdsMoreThan(limit+env.allowance()):
		failure = cmp.Or(failure, sessionMemoryExceeded(limit))
		m.log.rollBack()
	}
	if len(m.log.imports) > 0 && isFirst { // most sessions have one run, which should not pay for the host's data
		env.held = NoLimit
	}
	return failure
}

// mayKeepData reports whether the run did more than put numbers in variables that it found.
func (log *undoLog) mayKeepData() bool {
	return len(log.steps) > 0 ||
		slices.ContainsFunc(log.changes, func(c change) bool { return !isImmediate(*c.cell()) && *c.cell() != c.old }) ||
		slices.ContainsFunc(log.marks, func(mark envMark) bool { return len(mark.env.values) > mark.size })
}

// allowance is what a session holds through no fault of its programs.
func (env *Env) allowance() int { return env.credit + env.wasted }

// holdsMoreThan takes a census only if the running count has passed most.
func (env *Env) holdsMoreThan(most int) bool {
	if env.held > most {
		if env.held = env.Held(most); env.held > most {
			env.held = NoLimit // since the count stopped short
		}
	}
	return env.held > most
}

// NeedsCompacting reports whether undone runs have left so many names that the session should go on in a fork of
// itself, which drops them.
func (env *Env) NeedsCompacting(limit int) bool {
	const leastWorthCompacting = 64 << 10
	return env.wasted > max(limit/8, leastWorthCompacting)
}

func sessionMemoryExceeded(limit int) *Condition {
	c := newCondition(lisp.ResourceLimit, "session memory limit of "+byteCount(limit)+" exceeded")
	c.err = &lisp.LimitError{Limit: lisp.LimitSessionMemory}
	return c
}

// Import notes that the run has been given data that it was not charged for.
func (m *Machine) Import(data lisp.Value) {
	const mostListed = 64
	if isImmediate(data) {
		return
	}
	if len(m.log.imports) < mostListed {
		m.log.imports = append(m.log.imports, data)
	} else {
		m.env.family.held = NoLimit
	}
}
