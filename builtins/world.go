package builtins

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"strings"

	"github.com/lispy/lispy/builtins/internal/pattern"
	"github.com/lispy/lispy/builtins/internal/twister"
	"github.com/lispy/lispy/internal/repr/heap"
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A World is what the builtins keep for one set of globals: its eval.Env's Host points at one.
type World struct {
	grants      *Grants
	*worldState // nil until a builtin needs it, since most rules never do
}

type worldState struct {
	judge    *World // whose eval made these globals; nil for the host's own
	source   rand.PCG
	random   *rand.Rand       // draws from source; nil until that is seeded
	seed     uint64           // the latest
	twister  *twister.Twister // in place of random, in the rappterbook profile
	refusal  string
	scratch  strings.Builder // where short strings are made, many to an allocation
	appender lisp.Appender

	// These last for one run, and only the host's own World has them.
	effects  []effect
	state    map[string]*cachedState
	patterns map[patternKey]*pattern.Pattern
}

// NewWorld returns the state for fresh globals.
func NewWorld(grants *Grants) World { return World{grants: grants} }

// EndRun returns the effects that the run proposed, and forgets what it read.
func (w *World) EndRun() []lisp.Value {
	if w.worldState == nil {
		return nil
	}
	var effects []value
	for _, e := range w.effects {
		effects = append(effects, e.value)
	}
	w.effects, w.state, w.patterns = nil, nil, nil
	return effects
}

func (w *World) withState() *World {
	if w.worldState == nil {
		w.worldState = new(worldState)
	}
	return w
}

// worldIfAny finds none while one of the library's macros runs.
func worldIfAny(m machine) (_ *World, hasWorld bool) {
	if w, hasWorld := m.Env().Host.(*World); hasWorld {
		return w.withState(), true
	}
	return nil, false
}

func worldOf(m machine) *World {
	w, hasWorld := worldIfAny(m)
	if !hasWorld {
		m.Fail(lisp.Capability, "it needs a run, so a library's constant or macro cannot use it")
	}
	return w
}

func runOf(m machine) *World {
	if w := worldOf(m); w.judge != nil {
		return w.judge
	}
	return worldOf(m)
}

// ForSource returns the state for the globals of a source that w's program evaluates.
func (w *World) ForSource() *World {
	return &World{grants: w.grants, worldState: &worldState{judge: w.withState()}}
}

// Seed restarts random.
func (w *World) Seed(seed uint64) {
	w.withState().source.Seed(seed, 0)
	w.random, w.seed, w.twister = rand.New(&w.source), seed, nil
}

// An effect is a proposal, and what the host will need to copy it.
type effect struct {
	value value
	bytes int
}

// Propose adds an effect, whose bytes have been charged, to those of the run. It returns it as a program sees it.
func Propose(m machine, kind string, payload lisp.Value, bytes int) lisp.Value {
	const effectBytes = 1024
	m.AbortIfSpeculating()
	v, run := record(m, "type", lisp.String(kind), "payload", payload), runOf(m)
	m.Spend(16, effectBytes)
	run.effects = append(run.effects, effect{v, effectBytes + bytes})
	return v
}

// Count adds what w keeps alive to a census. It drops the patterns, which can be compiled again.
func (w *World) Count(c *heap.Census) {
	w.withState().patterns = nil
	for _, e := range w.effects {
		c.Add(word.Word(e.value))
		c.Bytes += e.bytes
	}
	for path, cached := range w.state {
		c.Add(word.Word(cached.data))
		c.Bytes += stateBytes + len(path)
	}
}

// The length of a PCG's binary form.
const sourceBytes = 20

// The flags that start a World's binary form.
const (
	isSeeded = 1 << iota
	hasSeed
	hasTwister
)

// MarshalBinary returns what lasts from one run to the next: the state of random, and the last refusal.
func (w *World) MarshalBinary() ([]byte, error) {
	saved, err := w.withState().source.AppendBinary(make([]byte, 1, 1+sourceBytes+8))
	if w.random != nil {
		saved[0] |= isSeeded | hasSeed
		saved = binary.LittleEndian.AppendUint64(saved, w.seed)
	}
	if w.twister != nil {
		saved[0] |= hasTwister
		saved = w.twister.Append(saved)
	}
	return append(saved, w.refusal...), err
}

// UnmarshalBinary is the inverse of MarshalBinary.
func (w *World) UnmarshalBinary(saved []byte) error {
	errShort := errors.New("the state of random is cut short")
	if len(saved) <= sourceBytes {
		return errShort
	}
	w.withState()
	flags, rest := saved[0], saved[1+sourceBytes:]
	if w.random, w.twister = nil, nil; flags&isSeeded != 0 {
		w.random = rand.New(&w.source)
	}
	if flags&hasSeed != 0 {
		if len(rest) < 8 {
			return errShort
		}
		w.seed, rest = binary.LittleEndian.Uint64(rest), rest[8:]
	}
	if flags&hasTwister != 0 {
		if len(rest) < twister.Size {
			return errShort
		}
		w.twister, rest = twister.Read(rest), rest[twister.Size:]
	}
	w.refusal = string(rest)
	return w.source.UnmarshalBinary(saved[1 : 1+sourceBytes])
}
