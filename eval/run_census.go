package eval

import (
	"slices"

	"github.com/lispy/lispy/internal/repr/heap"
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A census counts what is reachable from some roots, until it passes most.
type census struct {
	heap.Census
	family *Env
	most   int
	isRuns bool // it counts what the builtins keep until the run ends
}

// newCensus has marked the text and forms of the program, which are the host's.
func newCensus(family *Env, most int) *census {
	c := &census{family: family, most: NoLimit}
	if p := family.program; p != nil {
		c.add(p.source.Form)
		c.finish(func() {})
	}
	c.Bytes, c.most = 0, most
	return c
}

func (c *census) add(values ...value) {
	for _, v := range values {
		c.Add(word.Word(v))
	}
}

func (c *census) finish(poll func()) int {
	for {
		w, found := c.Next(c.most, poll)
		if !found {
			return c.Bytes
		}
		c.count(value(w))
	}
}

// reachable returns the bytes that the run can still reach, or some figure above most.
func (m *Machine) reachable(most int) (bytes, objects int) {
	c := newCensus(m.env.family, most)
	c.isRuns = true
	c.Bytes += (len(m.stack)-freeSlots)*slotBytes + (len(m.calls)-freeSlots)*siteBytes
	c.Objects += len(m.stack) + m.sites
	c.add(m.stack...) // all of it, since Go keeps what a finished call has left there
	c.add(m.held...)
	c.add(m.env.value(), ConditionValue(m.handling))
	for _, s := range m.calls[:m.sites] {
		c.unit(s.unit)
	}
	for i := range m.activations {
		if i > m.depth {
			m.activations[i].replaced = nil
		}
		for _, frames := range m.activations[i].replaced {
			c.locals(frames)
		}
	}
	m.lasting = slices.DeleteFunc(m.lasting, func(u *unit) bool { return !heap.Count(&c.Census, u, u.bytes) })
	// The run's own log keeps only what the session held before, which has its own limit.
	for log := m.undo; log.outer != nil; log = log.outer {
		c.Bytes += undoBytes * (len(log.changes) + len(log.steps))
		for _, changed := range log.changes {
			c.add(changed.old)
		}
		for _, step := range log.steps {
			if c.unit(step.unit); step.closure != nil {
				c.add(step.closure.value())
			}
		}
	}
	return c.finish(m.Poll), c.Objects
}

// Held returns the bytes that a host's globals keep alive, or some figure above most.
func (env *Env) Held(most int) int {
	c := newCensus(env, most)
	c.add(env.value())
	return c.finish(func() {})
}

// Sizes are those of Go's allocator on a 64-bit machine.
const (
	boxBytes       = 24
	macroBytes     = 24
	templateBytes  = 192
	conditionBytes = 192
	primitiveBytes = 256
	envBytes       = 256
	globalBytes    = 4 * valueBytes
)

func (c *census) count(v value) {
	switch w := word.Word(v); w.Tag() {
	case word.Box:
		if b := asBox(v); heap.Count(&c.Census, b, boxBytes) {
			c.add(b.value)
		}
	case word.Closure:
		c.closure(asClosure(v))
	case word.Macro:
		if m := asMacro(v); m.expander != nil && m.expander.env != nil && heap.Count(&c.Census, m, macroBytes) {
			c.closure(m.expander)
		}
	case word.Builtin:
		if b := asPrimitive(v); heap.Count(&c.Census, b, primitiveBytes) && b.env != nil {
			c.add(b.env.value())
		}
	case word.Condition:
		c.condition(AsCondition(v))
	case word.Globals:
		c.env(word.Deref[Env](w))
	case word.Handle:
		heap.Count(&c.Census, word.Deref[handle](w), handleBytes)
	}
}

func (c *census) closure(f *closure) {
	// The library's closures are everyone's, and another session may be changing its own.
	if f.env == nil || f.env.family != c.family || !heap.Count(&c.Census, f, closureBytes+valueBytes*len(f.captured)) {
		return
	}
	c.add(f.captured...)
	if f.env != c.family {
		c.add(f.env.value())
	}
	if f.proc != nil {
		c.unit(f.proc.home)
	}
	c.template(f.template)
}

func (c *census) template(t *template) {
	if t.lasting || !heap.Count(&c.Census, t, templateBytes+valueBytes*(len(t.params)+2*len(t.free))) {
		return
	}
	c.Text(t.name)
	c.add(t.params...)
	c.add(t.body, t.expansions)
	c.source(t.at.Source)
	if p := t.shared.Load(); p != nil {
		c.unit(p.home)
	}
}

func (c *census) source(s *lisp.Source) {
	if s != nil && !s.Library {
		c.add(s.Form)
		c.Text(s.Text)
	}
}

// unit counts code that only these globals have. The program's own is in m.lasting.
func (c *census) unit(u *unit) {
	if u == nil || u.lasting || u.family != c.family || !heap.Count(&c.Census, u, u.bytes) {
		return
	}
	c.add(u.forms...)
	c.add(u.expansions)
	for _, a := range u.assumptions {
		c.add(a.meaning)
	}
	c.lateCode(u.late)
	c.unit(u.outer) // which may be running, with no call in progress to show it
}

func (c *census) lateCode(cache lateCache) {
	for _, codes := range cache {
		for _, late := range codes {
			c.Objects++
			c.unit(late.unit)
			if late.closure != nil {
				c.add(late.closure.value())
			}
		}
	}
}

func (c *census) condition(failure *Condition) {
	if !heap.Count(&c.Census, failure, conditionBytes+8*cap(failure.sites)+failure.foreignBytes) {
		return
	}
	c.Text(failure.message)
	c.locals(failure.locals)
	c.add(failure.data, ConditionValue(failure.cause))
	c.Objects += len(failure.sites) / 8
	var source *lisp.Source
	for _, s := range failure.sites {
		if c.unit(s.unit); s.at.Source != source {
			source = s.at.Source
			c.source(source)
		}
	}
	if failure.evidence != nil {
		c.source(failure.evidence.Origin)
	}
}

func (c *census) env(env *Env) {
	if env.family != c.family || !heap.Count(&c.Census, env, envBytes+valueBytes*len(env.values)+globalBytes*(len(env.slots)+len(env.macroNames)+len(env.bindings))) {
		return
	}
	c.Objects += len(env.values)
	c.add(env.values...)
	c.add(env.family.value())
	for name := range env.slots {
		c.Text(name)
	}
	c.lateCode(env.late)
	if host, ok := env.Host.(interface{ Count(*heap.Census) }); ok && c.isRuns {
		host.Count(&c.Census)
	}
}
