package eval

import (
	"maps"
	"slices"

	"github.com/lispy/lispy/lisp"
)

// A NewHost returns the Host for a copy of some globals: those of the session
// itself, or else those of a source that it evaluated.
type NewHost func(isSessions bool) any

// A fork copies closures, boxes and whatever holds one. All other data is shared.
type fork struct {
	walk[value]
	newHost   NewHost
	added     int // bytes that the copy takes and the original does not
	templates map[templateIn]*template
}

// A templateIn is what closures must have in common to share a lifted template.
type templateIn struct {
	*template
	env      *Env
	expanded value
}

func templateOf(c *closure) templateIn { return templateIn{c.template, c.env, c.expansions()} }

func (m *Machine) newFork(env *Env, newHost NewHost) *fork {
	f := &fork{newHost: newHost, templates: map[templateIn]*template{}}
	f.walk = walk[value]{m: m, family: env, made: map[value]value{}, make: f.copy}
	return f
}

// Fork returns a copy of a session's globals, which no later run in either can
// change for the other.
func (m *Machine) Fork(env *Env, newHost NewHost) *Env {
	f := m.newFork(env, newHost)
	copied := asEnv(f.copyOf(env.value()))
	for v, more := f.nextUnfilled(); more; v, more = f.nextUnfilled() {
		if isBox(v) {
			asBox(f.made[v]).value = f.copyOf(asBox(v).value)
		} else {
			f.fill(asEnv(f.made[v]), asEnv(v))
		}
	}
	copied.credit = env.credit + f.added
	return copied
}

func isAtom(v value) bool { return isImmediate(v) || v.Kind() <= lisp.KindSymbol }

func (f *fork) copyOf(v value) value {
	f.visit(v, isAtom)
	return f.part(v)
}

func (f *fork) part(v value) value {
	if isAtom(v) {
		return v
	}
	return f.made[v]
}

func (f *fork) fill(to, from *Env) {
	if from.pure == nil {
		from.pure = map[int]bool{}
	}
	for slot, v := range from.values {
		if isAtom(v) || from.pure[slot] {
			continue
		}
		if to.values[slot] = f.copyOf(v); to.values[slot] == v {
			from.pure[slot] = true
		}
	}
	if to.pure = maps.Clone(from.pure); from.family.wasted > 0 {
		to.dropUnusedSlots()
	}
}

// dropUnusedSlots forgets the names that have their initial values. No code may have been compiled in env.
func (env *Env) dropUnusedSlots() {
	slots, values := env.slots, env.values
	env.slots, env.values, env.pure = map[string]int{}, slices.Clone(values[:len(values)-len(slots)]), nil
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		if v := values[slots[name]]; v != env.library.initial(name) {
			env.slots[name], env.values = len(env.values), append(env.values, v)
		}
	}
}

func (f *fork) copy(v value) value {
	isShared := true
	f.eachPart(v, func(part value) { isShared = isShared && f.part(part) == part })
	switch c, env := f.ownClosure(v), asEnv(v); {
	case isBox(v):
		return new(box).asValue()
	case env != nil:
		return f.env(env).value()
	case isShared:
		return v
	case v.IsTree():
		return v.WithParts(f.m, f.part)
	case v.IsPair():
		f.m.Spend(0, 2*valueBytes)
		if at := v.Position(); at.Source != nil {
			return lisp.Cons(f.part(v.Car()), f.part(v.Cdr())).At(at)
		}
		return lisp.Cons(f.part(v.Car()), f.part(v.Cdr()))
	case AsCondition(v) != nil:
		copied := *AsCondition(v) // which shares its one chance of a key
		copied.object.Name, copied.data = &copied.message, f.part(copied.data)
		copied.cause = AsCondition(f.part(ConditionValue(copied.cause)))
		return ConditionValue(&copied)
	case asMacro(v) != nil:
		return newMacro(asClosure(f.part(c.value())))
	case c != nil:
		return f.closure(c).value()
	case asPrimitive(v) != nil:
		b := asPrimitive(v)
		return asEnv(f.part(b.env.value())).bindToEnv(b.name, b.env.library.initial(b.name))
	}
	items := make([]value, 0, v.Len())
	for _, item := range v.Entries() {
		items = append(items, f.part(item))
	}
	return v.WithValues(f.m, items)
}

func (f *fork) env(from *Env) *Env {
	to := NewEnv(from.library, f.newHost(from == f.family))
	if from != f.family {
		to.family = asEnv(f.made[f.family.value()])
	}
	to.program, to.slots, to.values = from.program, maps.Clone(from.slots), slices.Clone(from.values)
	to.macroNames, to.bindings = maps.Clone(from.macroNames), maps.Clone(from.bindings)
	to.gensyms, to.restored, to.held = from.gensyms, from.restored, NoLimit
	_ = loadHost(to.Host, saveHost(from.Host)) // it has only just been saved
	return to
}

func (f *fork) closure(c *closure) *closure {
	_, captured := c.freeVariables()
	key := templateOf(c)
	t := f.templates[key]
	switch {
	case c.template.lasting && !key.expanded.IsPair():
		t = c.template
	case t == nil:
		t = c.lifted()
		t.body, t.expansions, f.templates[key] = f.part(t.body), f.part(t.expansions), t
	}
	copied := newClosure(t, asEnv(f.part(c.env.value())))
	for _, v := range captured {
		if copied.captured = append(copied.captured, inBox(f.part(v))); !isBox(v) {
			f.added += boxBytes
		}
	}
	return copied
}

func inBox(v value) value {
	if isBox(v) {
		return v
	}
	return (&box{value: v}).asValue()
}
