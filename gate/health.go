package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A stored target was pinned by some release of its language, and may end otherwise under this one.

// CheckTarget runs a stored target, the first time that it is called. It returns a *TargetError
// if the target no longer ends as it did when it was pinned, and another error if it cannot run here.
func (g *Gate) CheckTarget(ctx context.Context) error {
	_, p, err := g.needTarget()
	if err != nil {
		return err
	}
	return p.confirm(ctx)
}

// ErrCannotRun is wrapped by the error of Health for a target that lacks its interpreter, a package or its sandbox.
var ErrCannotRun = errors.New("the gate cannot run its target")

// ErrNoSandbox is wrapped by the error for a sandbox that cannot be had.
var ErrNoSandbox = errors.New("no sandbox")

// Health says why no key can be earned just now, or returns nil. It does not run the target, and it waits for no lock.
func (g *Gate) Health(ctx context.Context) error {
	_, p, err := g.needTarget()
	if err == nil {
		err = g.CheckLive()
	}
	if err != nil {
		return err
	}
	if drift := p.drift.Load(); drift != nil {
		return drift
	}
	if external := p.target.language.External(); external != nil {
		if err := external.Ready(ctx, p.target); err != nil {
			return fmt.Errorf("%w: %w", ErrCannotRun, err)
		}
	}
	return g.ledger.Check(ctx)
}

func (p *pinned) varies() bool { return p.target.language.External() != nil }

func (p *pinned) confirm(ctx context.Context) error {
	p.confirming.Lock()
	defer p.confirming.Unlock()
	if drift := p.drift.Load(); drift != nil {
		return drift
	} else if !p.isUnconfirmed {
		return nil
	}
	run, err := p.target.language.Run(ctx, p.target, "")
	refusal, isRefused := errors.AsType[*Refusal](err)
	how := "see the changelog"
	switch met, _ := errors.AsType[*lisp.LimitError](err); {
	case isRefused && met != nil && met.Limit == lisp.LimitTime: // which may not happen again
		return &TargetError{Reason: refusal.Message}
	case isRefused:
		how = refusal.Message
	case err != nil:
		return err
	case matchExactly(p.known().Failure, run.Failure) == nil:
		p.isUnconfirmed = false
		return nil
	case p.varies():
		how = "under " + run.Runtime + " it " + describeEnding(run.Failure, run.Raised)
	}
	entry := text.SafeLine(p.target.Entry)
	if p.varies() { // another interpreter may mend it
		return remedy.Errorf(remedy.Python, "%w: %s ends otherwise than when it was pinned: %s; pin it again, or name the interpreter that it had", ErrCannotRun, entry, how)
	}
	drift := &TargetError{Reason: entry + " ends otherwise in this release than when it was pinned: " + how}
	p.drift.Store(drift)
	return drift
}

// unlessDrifted returns err, or else the target's fault if that could explain a refusal.
func (g *Gate) unlessDrifted(ctx context.Context, err error) error {
	if !isAboutTheRun(err) {
		return err
	}
	if _, p, unpinned := g.needTarget(); unpinned == nil && !p.varies() {
		if fault, isFault := errors.AsType[*TargetError](p.confirm(ctx)); isFault {
			return fault
		}
	}
	return err
}

// isAboutTheRun reports whether an error refuses evidence because it is not of a run like the gate's.
func isAboutTheRun(err error) bool {
	refusal, isRefused := errors.AsType[*Refusal](err)
	return isRefused && slices.Contains([]Code{Inconsistent, SignatureMismatch, WitnessMismatch, OutcomeNotAccepted}, refusal.Code)
}
