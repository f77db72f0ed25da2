package eval

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A Failure describes a condition that a builtin wants made.
type Failure struct {
	Category   lisp.Category
	Message    string
	Data       lisp.Value
	Cause      *Condition // by default, the condition being handled
	Err        error      // for errors.Is and errors.As
	Deliberate bool       // the program worded the message
	// Unread marks a failure to read code. Such a condition is no evidence.
	Unread bool
	// At is a position in what was being read. It becomes the innermost frame.
	At lisp.Position

	// Foreign, if set, says that another interpreter ran Origin and failed with
	// Frames, whose files have the text that Sources gives.
	Foreign any
	Origin  *lisp.Source
	Frames  []lisp.Frame
	Sources func(file string) string
	Reads   *files.Reads
}

// A failure costs what a panic does, and its message what formatting does.
const (
	failureSteps = 64
	failureBytes = 512
)

// NewCondition makes a condition with the live stack as its traceback. A limit
// or a cancellation ends the run at once instead.
func (m *Machine) NewCondition(f Failure) *Condition {
	if f.Category == lisp.ResourceLimit || f.Category == lisp.Cancelled {
		m.halt(f.Category, f.Message, f.Err)
	}
	m.Spend(failureSteps+len(f.Frames), failureBytes+len(f.Message)+4*siteBytes*len(f.Frames))
	c := newCondition(f.Category, strings.Clone(f.Message)) // which may be part of a longer text
	c.data, c.cause, c.err = f.Data, f.Cause, f.Err
	if f.Err != nil { // which may keep all that the builtin was given
		c.foreignBytes = max(m.owned(), 0)
	}
	if c.cause == nil {
		c.cause = m.handling
	}
	if f.At.Source != nil {
		c.sites = []*site{{frames: 1, function: toplevelName, at: f.At}}
	}
	origin, reads := m.origin, m.reads.Since(m.firstRead)
	if f.Foreign != nil {
		origin, reads, c.sites = f.Origin, f.Reads, foreignSites(f)
		c.foreignBytes += 4 * siteBytes * len(f.Frames)
	} else {
		if m.keepsLocals {
			c.locals = append(make([][]lisp.Local, len(c.sites)), m.captureLocals(m.floor)...)
			m.SpendOverhead(localsBytes(c.locals))
		}
		c.sites = append(c.sites, m.captureSites()...)
	}
	if !f.Unread && (f.Category == lisp.Evaluation || f.Category == lisp.InvalidData || f.Category == lisp.Unsupported) {
		c.evidence = &Evidence{Origin: origin, Deliberate: f.Deliberate, Foreign: f.Foreign, Reads: reads, redemption: new(redemption)}
	}
	return c
}

func foreignSites(f Failure) []*site {
	sources := map[string]*lisp.Source{}
	sites := make([]*site, len(f.Frames))
	for i, frame := range f.Frames {
		if sources[frame.File] == nil {
			sources[frame.File] = &lisp.Source{Name: frame.File, Text: f.Sources(frame.File)}
		}
		at := lisp.Position{Source: sources[frame.File], Line: int32(frame.Line), Column: int32(frame.Column)}
		sites[i] = &site{frames: 1, function: frame.Function, at: at}
	}
	return sites
}

// A handler is one with-exception-handler in progress.
type handler struct {
	procedure value
	outer     *handler
}

// Raise offers c to each handler in turn, while the frames are alive, and then
// unwinds to the nearest try or eval.
func (m *Machine) Raise(c *Condition) {
	m.reportCondition(c)
	for m.handler != nil {
		m.callHandler(c)
	}
	m.Spend(failureSteps, 0)
	panic(c)
}

// RaiseContinuable returns what the innermost handler makes of c. Without a handler it is Raise.
func (m *Machine) RaiseContinuable(c *Condition) lisp.Value {
	innermost := m.handler
	if innermost == nil {
		m.Raise(c)
	}
	m.reportCondition(c)
	result := m.callHandler(c)
	m.handler = innermost
	return result
}

// callHandler calls the innermost handler, with the next outer one in effect.
func (m *Machine) callHandler(c *Condition) value {
	h, handling := m.handler, m.handling
	m.handler, m.handling = h.outer, c
	held := m.hold(ConditionValue(c))
	result := m.Invoke(h.procedure, ConditionValue(c))
	m.letGo(held)
	m.handling = handling
	return result
}

// WithHandler calls thunk with a handler in place.
func (m *Machine) WithHandler(procedure, thunk lisp.Value) lisp.Value {
	m.Spend(0, 2*valueBytes)
	outer := m.handler
	m.handler = &handler{procedure, outer}
	result := m.Invoke(thunk)
	m.handler = outer
	return result
}

// catch runs work, and returns the condition if it fails. Handlers outside do
// not see that condition. A limit or a cancellation is not caught.
func (m *Machine) catch(work func()) *Condition {
	outer := m.handler
	m.handler = nil
	c := m.protect(work)
	if m.handler = outer; c != nil && c.escape != nil {
		m.Spend(failureSteps, 0)
		panic(c)
	}
	return c
}

// Shield calls work and returns any condition raised, limit errors included. The
// next Poll raises a limit error again.
func (m *Machine) Shield(work func()) *Condition {
	var caught *Condition
	defer func(outer *escape) { m.escapes = outer }(m.escapes)
	m.escapes = nil // since the host's Go frames lie between
	if stopped := m.catchAll(func(*Machine) { caught = m.catch(work) }); stopped != nil {
		return stopped
	}
	return caught
}

// protect is catch, except that outer handlers still see the condition.
func (m *Machine) protect(work func()) *Condition {
	saved, owned, held := m.registers, m.owned(), len(m.held)
	thrown := recovering(work)
	if thrown == nil {
		return nil
	}
	// Panicking again only now, with the first panic over, keeps a deep unwinding linear.
	c, ok := thrown.(*Condition)
	if !ok || m.halted != nil || c == errSpeculationAborted && saved.speculating {
		panic(thrown)
	}
	// Unwinding is charged in memory, since the steps of a run that needs no census must not depend on slots.
	unwound := max(m.top-saved.fp, 0)
	m.owed += unwound
	m.Spend(0, 8*unwound)
	if m.registers = saved; owned >= 0 {
		m.ownFrom = m.allocated() - owned
	}
	m.letGo(held)
	m.use(m.env)
	m.reserve(0)
	return c
}

func recovering(work func()) (thrown any) {
	defer func() { thrown = recover() }()
	work()
	return nil
}

// Fail raises a condition whose message starts with the name of the running builtin.
// As with fmt.Errorf, the condition wraps an operand of %w.
func (m *Machine) Fail(category lisp.Category, format string, args ...any) {
	err := fmt.Errorf(format, args...)
	m.Raise(m.NewCondition(Failure{Category: category, Message: text.Cut(m.builtin.name, longestName) + ": " + err.Error(), Err: errors.Unwrap(err)}))
}

func (m *Machine) fail(category lisp.Category, format string, args ...any) {
	m.failBecause(nil, category, fmt.Sprintf(format, args...))
}

func (m *Machine) failBecause(cause *Condition, category lisp.Category, message string) {
	m.Raise(m.NewCondition(Failure{Category: category, Message: message, Cause: cause}))
}
