package eval

import (
	"maps"
	"slices"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A fork and a snapshot both visit all that a session holds, each part before
// its holder. Only boxes and globals can be in a cycle, and they are filled afterwards.

// A walk maps each value to what has been made of it.
type walk[Made any] struct {
	m      *Machine
	family *Env
	made   map[value]Made
	// make is given each value once, when all its parts are in made.
	make func(v value) Made
	// shared, if set, gives dicts and strings as changes to others and slices of them.
	shared *survey
	// unfilled has the boxes and globals whose contents are still to be visited.
	unfilled []value
}

// isImmediate reports whether v points at nothing.
func isImmediate(v value) bool {
	return isUnboxed(v) || !v.IsTrue() || v.Kind() <= lisp.KindEmpty
}

// visit needs no recursion, since data may nest deeper than Go's stack.
func (w *walk[Made]) visit(root value, skips func(value) bool) {
	type task struct {
		value
		hasParts bool
	}
	tasks := []task{{value: root}}
	for len(tasks) > 0 {
		t := tasks[len(tasks)-1]
		tasks = tasks[:len(tasks)-1]
		if w.m.Spend(1, 0); skips(t.value) {
			continue
		}
		switch _, isMade := w.made[t.value]; {
		case isMade:
		case t.hasParts:
			made := w.make(t.value)
			w.made[t.value] = made
		case isBox(t.value) || asEnv(t.value) != nil:
			tasks, w.unfilled = append(tasks, task{t.value, true}), append(w.unfilled, t.value)
		default:
			tasks = append(tasks, task{t.value, true})
			w.eachPart(t.value, func(part value) { tasks = append(tasks, task{value: part}) })
		}
	}
}

func (w *walk[Made]) eachPart(v value, visit func(value)) {
	switch c, failure := w.ownClosure(v), AsCondition(v); {
	case isWholeSource(v):
	case v.IsPair():
		visit(v.Car())
		visit(v.Cdr())
	case failure != nil:
		visit(failure.data)
		visit(ConditionValue(failure.cause))
	case c != nil && asMacro(v) != nil:
		visit(c.value())
	case c != nil:
		visit(c.env.value())
		visit(c.template.body)
		visit(c.expansions())
		_, captured := c.freeVariables()
		for _, part := range slices.Concat(c.template.params, captured) {
			visit(part)
		}
	case w.ownPrimitive(v) != nil:
		visit(asPrimitive(v).env.value())
	case v.IsTree() && w.shared == nil:
		for part := range v.Parts() {
			visit(part)
		}
	case v.IsTree():
		delta := w.shared.deltas[v]
		for _, p := range delta.Places {
			visit(p.Key)
			visit(p.Value)
		}
		visit(delta.Base)
	case v.Kind() == lisp.KindString && w.shared != nil:
		visit(w.shared.slices[v].of)
	default:
		for key, item := range v.Entries() {
			visit(key)
			visit(item)
		}
	}
}

// ownClosure returns the closure that v is, or is expanded by, if it is the session's.
func (w *walk[Made]) ownClosure(v value) *closure {
	c := asClosure(v)
	if mac := asMacro(v); mac != nil {
		c = mac.expander
	}
	if c == nil || c.env == nil || c.env.family != w.family {
		return nil
	}
	return c
}

// ownPrimitive returns the builtin that v is, if it is tied to some of the session's globals.
func (w *walk[Made]) ownPrimitive(v value) *primitive {
	if b := asPrimitive(v); b != nil && b.env != nil && b.env.family == w.family {
		return b
	}
	return nil
}

func (w *walk[Made]) nextUnfilled() (value, bool) {
	if len(w.unfilled) == 0 {
		return lisp.Nil(), false
	}
	v := w.unfilled[0]
	w.unfilled = w.unfilled[1:]
	return v, true
}

func isWholeSource(v value) bool {
	source := v.Position().Source
	return source != nil && source.Form == v
}

func isBox(v value) bool { return word.Word(v).Is(word.Box) }

func asEnv(v value) *Env {
	if word.Word(v).Is(word.Globals) {
		return word.Deref[Env](word.Word(v))
	}
	return nil
}

// OwnNames returns the globals that a program or the host has given a value, in sorted order.
func (env *Env) OwnNames() []string { return slices.DeleteFunc(env.changedNames(), isBookkeeping) }

func (env *Env) changedNames() []string {
	var names []string
	for _, table := range env.slotTables() {
		for name, slot := range table {
			v, initial := env.values[slot], env.library.initial(name)
			if b := asPrimitive(v); v != initial && (b == nil || b.env != env || b.name != name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// expectedMacros returns the names that expectsMacro is true of, in sorted order.
func (env *Env) expectedMacros() []string {
	names := slices.Collect(maps.Keys(env.macroNames))
	if env.program != nil {
		names = slices.AppendSeq(names, maps.Keys(env.program.macroNames))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// in does work in new globals of another family, whose epochs are not the machine's.
func (m *Machine) in(env *Env, work func()) {
	caller := m.env
	env.epoch = m.log.epoch
	m.use(env)
	work()
	env.epoch = 0
	m.use(caller)
}
