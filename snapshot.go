package lispy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/lisp"
)

// ErrBadSnapshot is wrapped by the error for bytes that are damaged, or are no snapshot that this interpreter opens.
var ErrBadSnapshot = eval.ErrBadSnapshot

// Fork returns a session that starts as s is now, and then goes its own way. It
// copies the procedures and their variables, and shares all data. Several
// goroutines may fork one session at once, while it is not running.
func (s *Session) Fork(ctx context.Context) (*Session, error) {
	fork := &Session{in: s.in}
	if err := s.copying(ctx, func(m *eval.Machine) { fork.env = m.Fork(s.env, fork.newHost) }); err != nil {
		return nil, err
	}
	return fork, nil
}

// Snapshot returns the session as bytes, which [Interpreter.Restore] opens in this
// release and all later ones. It fails if the session holds a handle, a Go func that
// came as a value, or another session's procedure.
func (s *Session) Snapshot(ctx context.Context) (snapshot []byte, err error) {
	err = s.copying(ctx, func(m *eval.Machine) { snapshot = m.Snapshot(s.env) })
	return snapshot, err
}

func (s *Session) copying(ctx context.Context, work func(*eval.Machine)) error {
	return s.inspect(func() error {
		return runIsolated(ctx, s.in.library, s.in.copyingLimits(), func(m *eval.Machine) error {
			work(m)
			return nil
		})
	})
}

// copyingLimits are no lower than the defaults, since a session may outgrow what one run is allowed.
func (in *Interpreter) copyingLimits() Limits {
	limits := Limits{}.Resolved()
	limits.Steps, limits.Memory = max(limits.Steps, in.limits.Steps), max(limits.Memory, in.limits.Memory, in.limits.SessionMemory)
	return limits
}

// Restore returns the session in a snapshot, with this interpreter's limits and
// grants. The interpreter must have the host functions that the session holds. The
// session must have fitted Limits.SessionMemory, or Limits.Memory if that is not set.
// Its conditions are no evidence, and earn no key.
func (in *Interpreter) Restore(ctx context.Context, snapshot []byte) (*Session, error) {
	s, most := &Session{in: in}, cmp.Or(in.limits.SessionMemory, in.limits.Memory)
	tooLarge := func() error {
		limit := lisp.LimitMemory
		if in.limits.SessionMemory > 0 {
			limit = lisp.LimitSessionMemory
		}
		message := fmt.Sprintf("the snapshot's session is over the %s limit of %d bytes", limit, most)
		return eval.ConditionOf(&lisp.Error{Category: lisp.ResourceLimit, Message: message, Err: &LimitError{Limit: limit}})
	}
	if in.err != nil {
		return nil, in.err
	}
	// A restored session shares less than the original did, and has the program's text as its own.
	const slack = 16 << 20
	limits := in.copyingLimits()
	if limits.Memory = min(2*most+slack, NoLimit); len(snapshot) > limits.Memory {
		return nil, tooLarge()
	}
	err := runIsolated(ctx, in.library, limits, func(m *eval.Machine) error {
		loader := in.loader(lisp.Unmetered{})
		s.env = m.Restore(snapshot, most, s.newHost, func(file *lisp.Source) error { return loader.Reparse(file, m) })
		return nil
	})
	if limit, met := errors.AsType[*LimitError](err); met && limit.Limit == lisp.LimitMemory || err == nil && s.env == nil {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// newHost is an eval.NewHost.
func (s *Session) newHost(isSessions bool) any {
	if !isSessions {
		return s.world.ForSource()
	}
	s.world = builtins.NewWorld(&s.in.grants)
	return &s.world
}
