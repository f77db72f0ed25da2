package eval

import (
	"fmt"
	"iter"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// An Env is one set of globals. It belongs to one goroutine at a time.
type Env struct {
	// Host is whatever the builtins keep for these globals.
	Host any

	library *Library
	program *Program       // numbers the first slots, if the Env was made for one
	slots   map[string]int // numbers the others
	values  []value
	family  *Env // the Env that the host made; closures never run outside their family

	inlined uint64 // a bit for each builtin that code here has inlined
	rebound bool   // one of those has been replaced, so all inlined code is stale

	called       slotSet            // by the code that has been compiled here
	macroChanges int                // how often one of those has become a macro or lost one
	verdicts     map[*unit]*verdict // of lasting units

	macroNames map[string]bool // that loaded code will define
	bindings   map[string]int  // as in a Program, of the latest loaded code to bind each name
	late       lateCache       // of the sites in lasting units
	gensyms    int
	pure       map[int]bool // slots whose values a fork has found it can share

	// The epochs of the latest runs to log these globals, their Host, and their macroNames and bindings.
	epoch, hostEpoch, expectedEpoch uint64

	undoable int     // the slots that were there before the latest run
	logged   slotSet // those of them that it has assigned
	isUnused bool    // every slot has its initial value

	// Only a family's own Env has these.
	epochs   uint64
	held     int  // at least what it keeps alive
	credit   int  // what being forked or restored added to that, which no limit holds against it
	wasted   int  // the bytes of slots that undone runs have left
	restored bool // from a snapshot, which anyone could have written
}

// NewEnv returns globals that hold only the library.
func NewEnv(library *Library, host any) *Env {
	env := &Env{Host: host, library: library}
	env.family = env
	return env
}

func (env *Env) value() value { return value(word.Ref(word.Globals, 0, env)) }

// Size returns how many globals have been named, bound or not.
func (env *Env) Size() int { return len(env.values) }

// Core reports whether these globals have the core profile.
func (env *Env) Core() bool { return env.library.core }

func (env *Env) findSlot(name string) (int, bool) {
	if env.program != nil {
		if slot, found := env.program.slots[name]; found {
			return slot, true
		}
	}
	slot, found := env.slots[name]
	return slot, found
}

// slot returns the index of a global in m.globals, making one if need be.
func (m *Machine) slot(name string) int {
	env := m.env
	slot, found := env.findSlot(name)
	if !found {
		m.Spend(0, 8*valueBytes)
		if env.slots == nil {
			env.slots = map[string]int{}
		}
		slot = len(env.values)
		env.slots[name] = slot
		env.values = append(env.values, env.bindToEnv(name, env.library.initial(name)))
		m.use(env)
	}
	return slot
}

// bindToEnv ties a privileged builtin to the globals of an evaluated source, so that
// it cannot act on the judge's globals if the source returns it.
func (env *Env) bindToEnv(name string, v value) value {
	b, entry := asPrimitive(v), env.library.entries[name]
	if env.family == env || b == nil || entry == nil || entry.builtin == nil || !entry.builtin.Privileged || !entry.means(name, v) {
		return v
	}
	bound := newPrimitive(name, b.signature, func(m *Machine, args []value) value {
		if env.family != m.env.family {
			m.Fail(lisp.Capability, "it belongs to another run, and can only be called there")
		}
		caller := m.env
		m.hold(caller.value())
		m.use(env)
		result := b.Run(m, args)
		m.use(caller)
		return result
	})
	bound.env = env
	return bound.value()
}

// Lookup returns the value of a global.
func (env *Env) Lookup(name string) (lisp.Value, bool) {
	var v value
	if slot, found := env.findSlot(name); found {
		v = env.values[slot]
	} else {
		v = env.library.initial(name)
	}
	if v == marker(unboundMarker) {
		return lisp.Nil(), false
	}
	return v, true
}

// Global returns the value of a global, or fails as a program that named it would.
func (m *Machine) Global(name string) lisp.Value {
	v, bound := m.env.Lookup(name)
	if !bound {
		m.failUnbound(&globalRef{name: lisp.Symbol(name)})
	}
	return v
}

func (m *Machine) failUnbound(ref *globalRef) {
	m.Raise(m.NewCondition(Failure{Category: lisp.Evaluation, Message: m.env.unboundMessage(m, ref), Err: m.env.unboundHint(ref)}))
}

// Names yields the special forms and every name that has a value, in no fixed order.
func (env *Env) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, name := range env.library.Names() {
			if !yield(name) {
				return
			}
		}
		for _, table := range env.slotTables() {
			for name, slot := range table {
				_, hosted := env.library.hosts[name]
				if env.values[slot] != marker(unboundMarker) && !hosted && !isBookkeeping(name) && !env.library.offers(name) && !yield(name) {
					return
				}
			}
		}
	}
}

func (env *Env) slotTables() []map[string]int {
	if env.program == nil {
		return []map[string]int{env.slots}
	}
	return []map[string]int{env.slots, env.program.slots}
}

// Doc describes a name as these globals have it.
func (env *Env) Doc(name string) (Doc, bool) {
	v, bound := env.Lookup(name)
	if doc, isHosts := env.library.hostDoc(name); isHosts && (v == env.library.hosts[name] || doc.Topic == "inputs" && !isProcedure(v)) {
		return doc, true
	}
	if offered, _ := env.library.offered(name); !bound || v == offered {
		return env.library.Doc(name)
	}
	doc := Doc{Name: name, Usage: name}
	describeValue(&doc, v)
	return doc, true
}

// Define gives a global a value.
func (m *Machine) Define(name string, v lisp.Value) { m.setGlobal(m.slot(name), name, v) }

// setGlobal also tells compiled code when a name no longer means what it assumed.
func (m *Machine) setGlobal(slot int, name string, v value) {
	old := m.globals[slot]
	m.logGlobal(slot)
	if m.globals[slot] = v; m.env.pure != nil {
		delete(m.env.pure, slot)
	}
	if was := meaningOf(name, old); was != meaningOf(name, v) {
		if b := asPrimitive(was); b != nil && m.env.inlined&b.inline.bit != 0 {
			m.env.rebound, m.rebound = true, true
		}
		if asMacro(was) != nil || asMacro(v) != nil {
			m.noteMacroChange(slot)
		}
		m.invalidateStaleCode()
	}
}

// meaningOf returns a global's value if that changes how a call to it compiles, or else nil.
func meaningOf(name string, v value) value {
	if b := asPrimitive(v); b != nil && b.inline.argc > 0 && b.name == name || asMacro(v) != nil {
		return v
	}
	return lisp.Nil()
}

// invalidateStaleCode discards the code of global procedures whose assumptions no longer hold.
func (m *Machine) invalidateStaleCode() {
	m.owed += len(m.globals) / 8
	m.Spend(0, len(m.globals)) // like the rest of compiling, this costs memory alone
	for _, v := range m.globals {
		if c := asClosure(v); c != nil && c.env == m.env && c.proc != nil && c.proc.unit != nil {
			m.owed += len(c.proc.unit.assumptions) / 4
			m.Spend(0, 4*len(c.proc.unit.assumptions))
			if !c.proc.unit.holds(m.env) {
				m.logCode(c)
				c.proc, c.arity = nil, -1
			}
		}
	}
}

// Gensym returns a symbol that no other call in these globals returns.
func (m *Machine) Gensym(prefix string) lisp.Value {
	m.Spend(4+len(prefix)/32, 96+len(prefix))
	m.env.gensyms++
	return lisp.Symbol(fmt.Sprintf("#:%s%d", prefix, m.env.gensyms))
}
