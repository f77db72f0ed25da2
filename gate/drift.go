package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A stored target was pinned by some release of its language, and may end otherwise under this one.

// CheckTarget returns a *TargetError if the target no longer ends as it did when it was pinned.
// It runs a stored target the first time it is called.
func (g *Gate) CheckTarget(ctx context.Context) error {
	_, p, err := g.needTarget()
	if err != nil {
		return err
	}
	return p.confirm(ctx)
}

func (p *pinned) confirm(ctx context.Context) error {
	p.confirming.Lock()
	defer p.confirming.Unlock()
	if _, varies := p.target.language.(Prober); !p.isUnconfirmed || varies {
		return p.drift
	}
	const drifted = " ends otherwise in this release than when it was pinned: "
	run, err := p.target.language.Run(ctx, p.target, "")
	refusal, isRefused := errors.AsType[*Refusal](err)
	switch met, _ := errors.AsType[*lisp.LimitError](err); {
	case isRefused && met != nil && met.Limit == lisp.LimitTime: // which may not happen again
		return &TargetError{Reason: refusal.Message}
	case isRefused:
		p.drift = &TargetError{Reason: text.SafeLine(p.target.Entry) + drifted + refusal.Message}
	case err != nil:
		return err
	case matchExactly(p.known().Failure, run.Failure) != nil:
		p.drift = &TargetError{Reason: text.SafeLine(p.target.Entry) + drifted + "see the changelog"}
	}
	p.isUnconfirmed = false
	return p.drift
}

// unlessDrifted returns err, or else the target's fault if that could explain a refusal.
func (g *Gate) unlessDrifted(ctx context.Context, err error) error {
	refusal, isRefused := errors.AsType[*Refusal](err)
	if !isRefused || !slices.Contains([]Code{Inconsistent, SignatureMismatch, WitnessMismatch, OutcomeNotAccepted}, refusal.Code) {
		return err
	}
	if fault, isFault := errors.AsType[*TargetError](g.CheckTarget(ctx)); isFault {
		return fault
	}
	return err
}
