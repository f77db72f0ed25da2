package eval

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/tools/probe"
	"github.com/lispy/lispy/lisp"
)

type value = lisp.Value

// code is a compiled expression, and test one whose value is only needed as true or false.
type (
	code func(*Machine) value
	test func(*Machine) bool
)

// A Machine is the state of one run. It belongs to one goroutine at a time.
type Machine struct {
	stack []value // arguments, variables and operands
	calls []*site // where each call in progress was made
	next  code    // the body that a tail call has chosen
	registers
	watched bool // by a witness or a hook, for locals, or for code whose macros have changed
	// attention has a bit for the calls and rounds that take the slow path: those with a kernel, or all if it is watched.
	attention uint64
	kernels   *kernels // nil until something is hot
	room      int      // calls whose slots end below this need no stack check
	peak      int

	fuel, allowance int // steps and bytes that may be spent before the next refill
	steps, bytes    int // spent so far, plus fuel and allowance
	fuelAtCall      int // as the latest builtin started
	costs           map[string]cost
	printed         int
	halted          *Condition // the limit or cancellation that ended the run
	memory
	workers []*worker // the goroutines of a deep recursion

	hook      Hook
	hostCalls hostCalls

	log   *undoLog // the run's
	undo  *undoLog // that, or the log of the innermost speculative expansion
	epoch uint64   // of undo

	ctx    context.Context
	limits Limits
	output io.Writer

	foldsValues bool // the run has a witness of version 2, even while a macro hides it
	reads       files.Log

	keepsLocals bool
	activations []activation // by depth, if it does

	probes         *probe.Set
	surveyed       []string  // for coverage
	sampled        int       // the steps that a profile has
	entering       *template // while its price is paid
	replacesCaller bool      // that is a tail call or a loop's round

	warnings  []Finding
	latestNil *site
	nilCause  nilCause
}

// registers are the state that is restored when a condition is caught.
type registers struct {
	fp      int // where the running procedure's slots start
	top     int // the first free slot, while a builtin runs
	sites   int // entries of calls in use
	depth   int
	floor   int // entries of calls below the innermost eval
	segment int // the slot at which this goroutine's share of the stack ends
	working int // workers in use
	ownFrom int // the bytes that had been charged when the running Go code started
	pinned  int // bytes that suspended Go code owns

	env     *Env
	globals []value // caches of env.values and env.rebound
	rebound bool

	builtin  *primitive
	handler  *handler
	handling *Condition   // the condition being handled, which becomes the cause of any new one
	origin   *lisp.Source // the file being evaluated in these globals
	// firstRead is where in the machine's reads that evaluation starts.
	firstRead int
	witness   *Witness
	expander  *expansion
	escapes   *escape
	loading   *loading
	// speculating is true during speculative macro expansion, for code that may never be reached.
	speculating bool
}

// Settings are the terms of one run.
type Settings struct {
	Limits  Limits // resolved
	Output  io.Writer
	Witness *Witness // optional
	// Hook, if set, is told of calls, returns and conditions.
	Hook Hook
	// Atomic undoes all that the run did to its globals if it fails.
	Atomic bool
	// Locals has each condition keep the variables of its frames.
	Locals bool
	// Probes are for the command's tools.
	Probes *probe.Set
}

// Usage is what a run has spent.
type Usage struct {
	Steps int `json:"steps"`
	// Bytes is all that it has allocated.
	Bytes         int `json:"bytes"`
	PeakCallDepth int `json:"peak_call_depth"`
	// LiveBytes is the count that Limits.Memory bounds: what the latest census
	// found alive, and all that has been allocated since.
	LiveBytes int `json:"live_bytes"`
}

// Run gives work a machine with a fresh budget, on the globals of env. The
// machine must not be kept after work returns.
func Run(ctx context.Context, env *Env, settings Settings, work func(*Machine)) (Usage, *Condition) {
	m := newMachine(ctx, env, &settings)
	failure := m.catchAll(work)
	if m.halted != nil {
		m.reportHalt()
	}
	usage := m.Usage()
	if m.isProfiled() {
		m.sample(usage.Steps)
	}
	failure = m.settle(env, usage.LiveBytes, failure, settings.Atomic)
	m.release()
	return usage, failure
}

var machines = sync.Pool{New: func() any {
	return &Machine{stack: make([]value, freeSlots), calls: make([]*site, freeSlots), log: new(undoLog)}
}}

func newMachine(ctx context.Context, env *Env, settings *Settings) *Machine {
	m := machines.Get().(*Machine)
	m.ctx, m.limits, m.output, m.witness = ctx, settings.Limits, settings.Output, settings.Witness
	m.foldsValues = m.witness != nil && m.witness.version >= 2
	m.room, m.segment = len(m.stack), segmentSlots
	m.fuel, m.allowance = min(m.limits.Steps, stepQuantum), min(m.limits.Memory, byteQuantum)
	if m.keepsLocals, m.probes = settings.Locals, settings.Probes; m.isProfiled() {
		m.fuel = 0
	}
	m.steps, m.bytes = m.fuel, m.allowance
	m.ownFrom, m.hook, m.watched = notOwning, settings.Hook, settings.Hook != nil || m.witness != nil || m.keepsLocals
	m.env = env
	m.log.epoch = m.nextEpoch()
	m.undo, m.epoch = m.log, m.log.epoch
	m.use(env)
	return m
}

func (m *Machine) release() {
	const largestKept = 1 << 12
	for _, w := range m.workers {
		close(w.jobs)
	}
	if m.halted != nil || max(len(m.stack), len(m.calls), cap(m.held), cap(m.lasting), cap(m.log.changes), cap(m.log.steps)) > largestKept {
		return // abandoned work may still read the stack, and a large one is not worth its memory
	}
	clearValues(m.stack)
	for i := 0; i < len(m.calls) && m.calls[i] != nil; i++ {
		m.calls[i] = nil
	}
	emptyOut(&m.held)
	emptyOut(&m.lasting)
	m.log.empty()
	stack, calls, held, lasting, log := m.stack, m.calls, m.held, m.lasting, m.log
	*m = Machine{}
	m.stack, m.calls, m.held, m.lasting, m.log = stack[:freeSlots], calls[:freeSlots], held, lasting, log
	machines.Put(m)
}

// catchAll is the outermost recover. It turns even a Go panic into a condition.
func (m *Machine) catchAll(work func(*Machine)) (failure *Condition) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case *Condition:
			failure = thrown
		default:
			failure = m.stop(lisp.Evaluation, fmt.Sprintf("internal error: %v", thrown), nil)
		}
	}()
	m.Poll()
	work(m)
	return nil
}

func (m *Machine) use(env *Env) {
	if m.env, m.globals, m.rebound = env, env.values, env.rebound; env.epoch != m.log.epoch {
		m.markEnv(env)
	}
	m.watched = m.watched || env.macroChanges > 0
	m.noteWatching()
}

// Env returns the globals of the code that is running.
func (m *Machine) Env() *Env { return m.env }

// Context returns the context of the run.
func (m *Machine) Context() context.Context { return m.ctx }

// Limits returns the limits of the run.
func (m *Machine) Limits() Limits { return m.limits }

// Usage returns what the run has spent so far.
func (m *Machine) Usage() Usage {
	return Usage{min(m.steps-m.fuel, m.limits.Steps), m.allocated(), m.peak, m.allocated() - m.freed}
}

// Depth returns the number of calls in progress.
func (m *Machine) Depth() int { return m.depth }
