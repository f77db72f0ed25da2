package lispy

import (
	"context"
	"errors"
	"fmt"

	"github.com/lispy/lispy/builtins"
	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/host"
	"github.com/lispy/lispy/internal/source"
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

// compact goes on in a fork, which has none of the names that undone runs have left.
func (s *Session) compact(ctx context.Context) error {
	return host.Isolated(ctx, s.in.library, s.in.copyingLimits(), func(m *eval.Machine) error {
		s.env = m.Fork(s.env, func(isSessions bool) any {
			if isSessions {
				return &s.world
			}
			return s.world.ForSource()
		})
		return nil
	})
}

// Snapshot returns the session as bytes, which [Interpreter.Restore] opens under the same limits, in
// this release and all later ones. It fails if the session holds a handle, a Go func that came as a
// value, or another session's procedure, or if a run was allowed more than the interpreter's limits restore.
func (s *Session) Snapshot(ctx context.Context) (snapshot []byte, err error) {
	if err := s.copying(ctx, func(m *eval.Machine) { snapshot = m.Snapshot(s.env) }); err != nil {
		return nil, s.in.asTooLarge(err)
	}
	if _, err := s.in.Restore(ctx, snapshot); err != nil { // while the host still has the session
		return nil, err
	}
	return snapshot, nil
}

func (s *Session) copying(ctx context.Context, work func(*eval.Machine)) error {
	return s.inspect(func() error {
		return host.Isolated(ctx, s.in.library, s.in.copyingLimits(), func(m *eval.Machine) error {
			work(m)
			return nil
		})
	})
}

// restoringLimits allow for a restored session sharing less than the original did,
// and for its having the program's text and forms as its own.
func (in *Interpreter) restoringLimits() eval.Limits {
	program := min(eval.MostBytesPerSourceByte*min(in.limits.SourceBytes, 1<<40), in.limits.Memory)
	memory := min(3*in.limits.SessionMemory+2*(program+source.SpareMemory), NoLimit)
	return eval.Limits{Steps: max(Limits{}.Resolved().Steps, in.limits.Steps, memory/4), Memory: memory}
}

// copyingLimits are high enough for a session that some run was allowed to make larger.
func (in *Interpreter) copyingLimits() eval.Limits {
	limits := in.restoringLimits()
	limits.Memory = max(limits.Memory, Limits{}.Resolved().Memory, in.limits.Memory)
	return limits
}

// Restore returns the session in a snapshot, with this interpreter's limits and
// grants. The interpreter must have the host functions that the session holds, and the
// session must fit Limits.SessionMemory. Its conditions are no evidence, and earn no key.
func (in *Interpreter) Restore(ctx context.Context, snapshot []byte) (*Session, error) {
	s, limits := &Session{in: in}, in.restoringLimits()
	if in.err != nil {
		return nil, in.err
	}
	if len(snapshot) > limits.Memory {
		return nil, in.tooLarge()
	}
	err := host.Isolated(ctx, in.library, limits, func(m *eval.Machine) error {
		loader := in.loader(lisp.Unmetered{})
		parse := func(file *lisp.Source) error { return loader.Reparse(file, m) }
		if s.env = m.Restore(snapshot, in.limits.SessionMemory, s.newHost, parse); s.env == nil {
			return in.tooLarge()
		}
		return nil
	})
	if err != nil {
		return nil, in.asTooLarge(err)
	}
	return s, nil
}

func (in *Interpreter) tooLarge() error {
	message := fmt.Sprintf("the snapshot's session is over the session memory limit of %d bytes", in.limits.SessionMemory)
	return eval.ConditionOf(&lisp.Error{Category: lisp.ResourceLimit, Message: message, Err: &LimitError{Limit: lisp.LimitSessionMemory}})
}

// asTooLarge names the host's limit in place of those that were derived from it.
func (in *Interpreter) asTooLarge(err error) error {
	if met, isLimit := errors.AsType[*LimitError](err); isLimit && (met.Limit == lisp.LimitMemory || met.Limit == lisp.LimitSteps) {
		return in.tooLarge()
	}
	return err
}

// newHost is an eval.NewHost.
func (s *Session) newHost(isSessions bool) any {
	if !isSessions {
		return s.world.ForSource()
	}
	s.world = builtins.NewWorld(s.in.grants())
	return &s.world
}
