package eval

import (
	"errors"
	"slices"

	"github.com/lispy/lispy/eval/internal/kernel"
	"github.com/lispy/lispy/lisp"
)

// A hot loop or procedure runs as a kernel: typed register code, with the procedures that it calls inlined.
//
// Whatever is being entered when a quantum of steps runs out counts as hot. It is compiled
// for the types that its variables and globals have just then, and each entry checks those.
//
// A kernel computes on copies and has no effects: it allocates nothing, prints nothing
// and cannot fail. Where the program would, or where a number overflows, it bails. Its work
// since the latest checkpoint is dropped, and the general code does that again. A loop has
// a checkpoint at each round, and always leaves its last round to the general code. A procedure
// has one when it returns. So a kernel needs no frames, and never makes a traceback.
//
// It pays the steps that the general code would, and grows the stacks as that would. Kernels belong to
// one run, and steps decide when they are tried, so a program takes the same path every time. One that saves less
// than it costs is retired for ever longer. A run that is watched has none.
//
// One difference can show: a kernel does not overwrite the dead slots of the stack, which a census counts.

// A region is a loop or a procedure that has been hot.
type region struct {
	fn     *function
	isLoop bool
	env    *Env
	kernel *compiledKernel // nil while it is retired
	mixed  map[any]bool    // the cells that have had values of several kinds
	credit int             // the steps' worth of time that the kernel has saved of late
	// It is not compiled again until the run has spent wakesAt steps.
	wakesAt, sleep int
}

// kernels is the part of a machine that runs them.
type kernels struct {
	regions [64][]*region // by the bit that they have in Machine.attention
	// wasted is the steps' worth of all compiling and of all dropped work, and worst that of the largest piece.
	wasted, worst int
	untilPoll     int
	bytes         int      // of all that have been compiled since they were last dropped
	scratch       *Machine // that builtins run on
	stack         kernel.Stack
}

const (
	regionsPerBit = 4
	entrySteps    = 2 // about what entering a kernel takes, without its cells
	mostCredit    = 4096
	mostDebt      = 128
	// Kernels are not charged to the run, so all are dropped once they take this much.
	mostKernelBytes = 8 << 20
)

func attentionBit(t *template) uint64 { return 1 << (t.id % 64) }

func (k *kernels) find(fn *function, isLoop bool, env *Env) *region {
	for _, r := range k.regions[fn.template.id%64] {
		if r.fn == fn && r.isLoop == isLoop && r.env == env {
			return r
		}
	}
	return nil
}

func (m *Machine) spent() int { return m.steps - m.fuel }

func (m *Machine) mayRunKernels() bool {
	return !m.watched && !m.rebound && !m.speculating && m.probes == nil && m.expander == nil
}

// noteHot has the next entry compile a kernel, if it is time to try one.
func (m *Machine) noteHot(fn *function, u *unit, isLoop bool) {
	if !m.mayRunKernels() || fn.template.toplevel || u.rebound {
		return
	}
	if m.kernels == nil {
		m.kernels = new(kernels)
	} else if m.kernels.bytes > mostKernelBytes {
		m.dropKernels()
	}
	r := m.kernels.find(fn, isLoop, m.env)
	if r == nil {
		r = &region{fn: fn, isLoop: isLoop, env: m.env, sleep: 2 * stepQuantum}
		others := &m.kernels.regions[fn.template.id%64]
		*others = append(slices.Clone((*others)[max(len(*others)+1-regionsPerBit, 0):]), r)
	}
	if r.kernel == nil && m.spent() >= r.wakesAt {
		r.kernel, r.credit = uncompiled, 0
		m.attention |= attentionBit(fn.template)
	}
}

var uncompiled = new(compiledKernel)

// dropKernels lets go of all that they keep alive.
func (m *Machine) dropKernels() {
	if m.kernels != nil {
		clear(m.kernels.regions[:])
		m.kernels.scratch, m.kernels.stack, m.kernels.bytes, m.attention = nil, kernel.Stack{}, 0, 0
		m.noteWatching()
	}
}

// noteWatching must follow a change of watched.
func (m *Machine) noteWatching() {
	if m.watched {
		m.attention = ^uint64(0)
	}
}

// activeRegion returns nil unless a kernel is to be tried. Dropped work stays in proportion to the run's steps.
func (m *Machine) activeRegion(fn *function, isLoop bool) *region {
	k := m.kernels
	if k == nil || !m.mayRunKernels() || k.wasted > m.spent()+2*k.worst {
		return nil
	}
	if r := k.find(fn, isLoop, m.env); r != nil && r.kernel != nil {
		return r
	}
	return nil
}

// runKernel starts where the general code is about to start the body. It returns the kernel if that reached a checkpoint.
func (m *Machine) runKernel(r *region, root kernelRoot) *compiledKernel {
	k := r.kernel
	if k == uncompiled || !k.load(m, r) {
		var work int
		k, work = compileKernel(m, r, root)
		if k != nil && r.kernel != uncompiled {
			r.credit -= mostDebt / 8
		}
		if m.kernels.waste(work); k == nil || !k.load(m, r) {
			m.retire(r, work)
			return nil
		}
		r.kernel = k
		m.kernels.bytes += k.bytes()
	}
	k.run(m)
	committed, dropped := k.Committed, k.Spent-k.Committed
	hasResult := k.isFinished || committed > 0
	if hasResult {
		k.writeBack(m)
	}
	m.kernels.waste(dropped)
	if r.credit = min(r.credit+(committed-dropped)/2-entrySteps-len(k.routes)/4, mostCredit); r.credit < -mostDebt {
		m.retire(r, dropped)
	}
	// The general code keeps its quantum, so that it is sampled by its own steps.
	left := m.limits.Steps - m.spent() - committed
	m.steps, m.fuel = m.spent()+committed+min(m.fuel, left), min(m.fuel, left)
	if k.isCancelled {
		m.steps, m.fuel = m.spent(), 0
	}
	if !hasResult {
		return nil
	}
	return k
}

func (k *kernels) waste(steps int) { k.wasted, k.worst = k.wasted+steps, max(k.worst, steps) }

func (m *Machine) retire(r *region, wasted int) {
	r.sleep = 4*r.sleep + wasted
	r.kernel, r.wakesAt = nil, m.spent()+r.sleep
	t := r.fn.template
	if !slices.ContainsFunc(m.kernels.regions[t.id%64], func(other *region) bool { return other.kernel != nil }) {
		m.attention &^= attentionBit(t)
	}
}

// roundsAsKernel runs as many rounds as it can, and reports whether one of them went through an or.
func (m *Machine) roundsAsKernel(r *restart) (passedOr bool) {
	region := m.activeRegion(r.fn, true)
	if region == nil {
		return false
	}
	k := m.runKernel(region, kernelRoot{fn: r.fn, at: r.at, cost: r.cost})
	return k != nil && k.passedOr >= 0 && k.Kept.Nums[k.passedOr] != 0
}

// callAsKernel returns the code that is left to run for a call.
func (m *Machine) callAsKernel(p *compiledProc) code {
	region := m.activeRegion(p.fn, false)
	if region == nil {
		return p.body
	}
	k := m.runKernel(region, kernelRoot{fn: p.fn, proc: p, cost: p.cost})
	if k == nil {
		return p.body
	}
	return k.giveResult
}

// A compiledKernel is code, and the state that it runs on.
type compiledKernel struct {
	kernel.State
	program  []kernel.Instruction
	routes   []route
	assigned []*cell
	builtins []*primitive
	// Registers that the program does not name, or -1: the latest of nils, from 1; and whether a round went through an or.
	latestNil, passedOr int
	nils                []nilNote
	giveResult          code

	m                       *Machine
	isFinished, isCancelled bool
}

type nilNote struct {
	at    *site
	cause nilCause
}

func (k *compiledKernel) bytes() int {
	const registerFileBytes, instructionBytes = kernel.Registers * (8 + valueBytes), 32
	return 2*registerFileBytes + instructionBytes*cap(k.program)
}

func (k *compiledKernel) run(m *Machine) {
	k.m, k.isFinished, k.isCancelled = m, false, false
	k.Spent, k.Committed, k.Allowed, k.Room = 0, 0, min(m.kernels.untilPoll, m.limits.Steps-m.spent()), m.roomLeft()
	defer func() {
		m.kernels.untilPoll = max(k.Allowed-k.Spent, 0)
		if scratch := m.kernels.scratch; scratch != nil && scratch.builtin != nil { // the general code will call it again
			_, m.kernels.scratch = recover(), nil
		}
	}()
	k.isFinished = k.Run(k.program)
}

func (m *Machine) roomLeft() kernel.Room {
	return kernel.NewRoom(max(m.peak-m.depth, 0), max(m.room-m.fp, 0), len(m.calls)-spareSites-m.sites)
}

// Refuel implements kernel.Host. The general code is left to meet a limit or a cancellation, at a place that it knows.
func (k *compiledKernel) Refuel(s *kernel.State, need int) bool {
	left := k.m.limits.Steps - k.m.spent()
	s.Allowed, k.isCancelled = min(need+stepQuantum, left), k.m.ctx.Err() != nil
	return need <= left && !k.isCancelled
}

// MakeRoom implements kernel.Host. Should the kernel bail, the general code will come this far too.
func (k *compiledKernel) MakeRoom(s *kernel.State, need kernel.Room) bool {
	m := k.m
	depth, slots, sites := need.Counts()
	top := m.fp + slots
	mostBytes := (max(top-len(m.stack), len(m.stack)/8) + len(m.calls)/8 + 2*freeSlots) * slotBytes
	if m.depth+depth > m.limits.CallDepth || top > m.segment || max(depth, slots, sites) >= kernel.MostRoom || mostBytes > m.MemoryRoom() {
		return false
	}
	m.peak = max(m.peak, m.depth+depth)
	if m.reserve(top); m.sites+sites+spareSites > len(m.calls) {
		m.growCalls()
	}
	s.Room = m.roomLeft()
	return true
}

var errUnfitArguments = errors.New("the general code must convert or refuse the arguments")

// Apply implements kernel.Host. The builtin runs on a machine that has no memory, so it panics if it
// allocates or fails. Then m.builtin is still set, which tells run to recover and bail.
func (k *compiledKernel) Apply(s *kernel.State, builtin uint64, args []lisp.Value) lisp.Value {
	m, b := k.m.kernels.scratch, k.builtins[builtin]
	if m == nil {
		m = &Machine{ctx: k.m.ctx, limits: Limits{Steps: stepQuantum}, steps: stepQuantum, calls: make([]*site, spareSites)}
		k.m.kernels.scratch = m
	}
	m.env, m.builtin, m.fuel = k.m.env, b, stepQuantum-b.cost
	if !b.accepts(args) || len(args) > b.coreMax && m.env.library.core {
		panic(errUnfitArguments)
	}
	result := b.Run(m, args)
	if m.builtin = nil; stepQuantum-m.fuel >= leastCostlyCall {
		k.m.addCost(b, stepQuantum-m.fuel, lisp.Position{})
	}
	if s.Spent += stepQuantum - m.fuel; s.Spent > s.Allowed && !k.Refuel(s, s.Spent) {
		m.builtin = b
		m.exceed(lisp.LimitSteps, "step", "")
	}
	return result
}
