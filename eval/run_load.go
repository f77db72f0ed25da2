package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lispy/lispy/lisp"
)

// A loading is a source that is being evaluated.
type loading struct {
	name string
	// isUnconditional says that a top-level form of the outer source loads it.
	isUnconditional bool
	env             *Env // nil for the program itself
	outer           *loading
}

// A file may load itself under a condition, so that is taken for endless only this deep.
const mostReloads = 100

// beginLoading fails if files load each other without end.
func (m *Machine) beginLoading(source *lisp.Source) {
	caller := m.callerNode()
	isUnconditional := caller != nil && caller.cx.depth == 1 && caller.cx.fn.template.toplevel && m.loading != nil &&
		caller.cx.at.Source.Name == m.loading.name && caller.cx.scope == nil
	l := &loading{name: source.Name, isUnconditional: isUnconditional, env: m.env, outer: m.loading}
	reloads := 0
	for outer := l.outer; outer != nil; outer = outer.outer {
		if m.Spend(1, 0); outer.name == l.name {
			if reloads++; isUnconditional || reloads == mostReloads {
				m.fail(lisp.Evaluation, "files load each other without end: %s; require loads a file only once", l.cycle())
			}
		}
		isUnconditional = isUnconditional && outer.isUnconditional
	}
	m.loading = l
	m.survey(source)
}

func (l *loading) cycle() string {
	names := []string{l.name}
	for outer := l.outer; len(names) == 1 || names[len(names)-1] != l.name; outer = outer.outer {
		names = append(names, outer.name)
	}
	slices.Reverse(names)
	return strings.Join(names, " → ")
}

// The globals remember a required file under a name that no text can spell, so
// that it is undone, forked and stored with them.
const requiredPrefix = "(required) "

// Require is Load for the source that read returns, unless these globals have required the file
// of that name or are loading it.
func (m *Machine) Require(name string, read func() *lisp.Source) {
	for l := m.loading; l != nil; l = l.outer {
		if m.Spend(1, 0); l.name == name && cmp.Or(l.env, m.env.family) == m.env {
			return
		}
	}
	if _, isRequired := m.env.Lookup(requiredPrefix + name); !isRequired {
		m.Load(read().Form, true)
		m.Define(requiredPrefix+name, lisp.Bool(true))
	}
}

// isBookkeeping also finds the globals that the tools keep.
func isBookkeeping(name string) bool { return strings.HasPrefix(name, "(") }
