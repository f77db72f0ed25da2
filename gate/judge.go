package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A verdict is evidence that has passed.
type verdict struct {
	kind     Evidence
	keyID    string
	target   string     // digest
	failure  *Traceback // nil for a clean run
	proof    *Proof
	identity Identity
}

func (v verdict) frames() []lisp.Frame {
	if v.failure == nil {
		return nil
	}
	return v.failure.Frames
}

// How much evidence the ledger keeps.
const (
	longestKeptRefusal = 2 << 10
	longestKeptGrant   = 16 << 10
)

// sample returns evidence, or its start and its end.
func sample(evidence string, limit int) string {
	if len(evidence) <= limit {
		return evidence
	}
	gap := fmt.Sprintf("\n[%d bytes left out]\n", len(evidence)-limit)
	return strings.ToValidUTF8(evidence[:limit/2]+gap+evidence[len(evidence)-limit/2:], "")
}

// decide has judge look at evidence, and records the key or the refusal.
func (g *Gate) decide(ctx context.Context, id, evidence string, judge func() (verdict, error)) (*Keyholder, error) {
	if err := g.checkCandidate(id); err != nil {
		return nil, err
	}
	var v verdict
	var holder *Keyholder
	err := g.checkStanding(ctx, id)
	if err == nil {
		v, err = judge()
		err = g.unlessDrifted(ctx, err)
	}
	if err == nil {
		holder, err = g.mint(ctx, id, v, evidence)
	}
	r := Record{Candidate: id, At: now(), Evidence: sample(evidence, longestKeptRefusal)}
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		r.Event, r.Code, r.Reason = EventRefuse, refusal.Code, text.Cut(refusal.Message, 1000)
	} else if fault, ok := errors.AsType[*TargetError](err); ok {
		r.Event, r.Reason = EventFault, text.Cut(fault.Reason, 1000)
	} else {
		return holder, err
	}
	if _, unrecorded := g.ledger.Append(ctx, r); unrecorded != nil {
		return nil, unrecorded
	}
	return nil, err
}
