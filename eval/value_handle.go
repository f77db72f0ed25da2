package eval

import (
	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/lisp"
)

// A handle is a host's value that a program can hold and pass back, and not look into.
type handle struct {
	object word.Object
	name   string
	target any
}

const handleBytes = 48

// NewHandle returns a value that stands for target, and prints as name.
func (m *Machine) NewHandle(name string, target any) lisp.Value {
	m.Spend(0, handleBytes)
	h := &handle{name: name, target: target}
	h.object.Name = &h.name
	return value(word.Ref(word.Handle, 0, h))
}

// HandleTarget returns what NewHandle was given, or nil if v is no handle.
func HandleTarget(v lisp.Value) any {
	if word.Word(v).Is(word.Handle) {
		return word.Deref[handle](word.Word(v)).target
	}
	return nil
}
