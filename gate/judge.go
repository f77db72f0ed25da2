package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
)

// MaxEvidence is the most bytes of evidence that a gate looks at.
const MaxEvidence = 4 << 20

// A verdict is evidence that has passed.
type verdict struct {
	kind    Evidence
	keyID   string
	target  string     // digest
	failure *Traceback // nil for a clean run
	proof   *Proof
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
	if err := checkCandidate(id); err != nil {
		return nil, err
	}
	var v verdict
	var holder *Keyholder
	err := g.checkStanding(ctx, id)
	if err == nil {
		v, err = judge()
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

func (g *Gate) checkOutcome(failure *Traceback) error {
	if g.policy.accepts(failure) {
		return nil
	}
	return Refuse(OutcomeNotAccepted, "the run ended in %s, but this gate accepts only %s; %s", outcomeOf(failure), g.policy.Accept, runItAgain)
}

// GrantByRunning evaluates the gate's target, and gives a key for its failure.
func (g *Gate) GrantByRunning(ctx context.Context, id string) (*Keyholder, error) {
	return g.decide(ctx, id, "", func() (verdict, error) {
		p, err := g.needTarget()
		if err != nil {
			return verdict{}, err
		}
		run, err := p.target.language.Run(ctx, p.target, "")
		if err == nil {
			err = g.checkOutcome(run.Failure)
		}
		switch {
		case err != nil:
			return verdict{}, err
		case run.Failure == nil:
			return verdict{}, Refuse(ProofRequired, "a clean run counts by proof only; %s", howToProve)
		}
		return verdict{kind: ByCondition, keyID: rand.Text(), target: p.target.digest, failure: run.Failure}, nil
	})
}

const howToProve = "ask the gate for a challenge (`lispy gate challenge ID`), and send what `lispy prove --challenge FILE` prints"

// Submit judges a proof or a traceback, as pasted or saved. It does the cheap
// checks first, and only ever runs the pinned target.
func (g *Gate) Submit(ctx context.Context, id string, evidence []byte) (*Keyholder, error) {
	pasted, unreadable := ReadEvidence(evidence)
	return g.decide(ctx, id, pasted, func() (verdict, error) {
		if unreadable != nil {
			return verdict{}, unreadable
		}
		proof, err := findProof(pasted)
		if err != nil {
			return verdict{}, err
		}
		p, err := g.needTarget()
		if err != nil {
			return verdict{}, err
		}
		if proof != nil {
			return g.judgeProof(ctx, id, p, proof)
		}
		return g.judgeTraceback(ctx, p, pasted)
	})
}

// ReadEvidence decodes evidence however it was saved. With a refusal it returns the start of it.
func ReadEvidence(evidence []byte) (string, error) {
	sample := strings.ToValidUTF8(string(evidence[:min(len(evidence), 4096)]), "\ufffd")
	if len(evidence) > MaxEvidence {
		return sample, Refuse(Malformed, "the evidence is over %d MiB; send the proof or the traceback alone", MaxEvidence>>20)
	}
	pasted, err := text.Decode(evidence)
	if err != nil {
		return sample, Refuse(Malformed, "the evidence is not text: %v", err)
	}
	return pasted, nil
}

func (g *Gate) judgeTraceback(ctx context.Context, p *pinned, pasted string) (verdict, error) {
	t := p.target
	v := verdict{kind: ByTraceback, keyID: rand.Text(), target: t.digest}
	claimed, err := t.language.Parse(pasted)
	if g.policy.Require == ByProof {
		if err != nil {
			return v, Refuse(Malformed, "this text holds no proof; %s", howToProve)
		}
		return v, Refuse(ProofRequired, "a traceback can be copied, so this gate wants a proof; %s", howToProve)
	}
	if known := p.known(); err != nil && known != nil && known.Failure != nil && showsNoFrames(known.Failure) {
		claimed, err = findException(pasted, known.Failure, err)
	}
	if err != nil {
		return v, err
	}
	if err := g.checkOutcome(claimed); err != nil {
		return v, err
	}
	if v.failure, err = p.signature(ctx); err != nil {
		return v, err
	}
	// The few frames that a target lets show may all lie in a library, which Check refuses.
	if v.failure == nil || v.failure.FrameLimit == nil {
		if err := p.check(ctx, claimed); err != nil {
			return v, err
		}
	}
	if v.failure == nil {
		return v, matchExactly(nil, claimed)
	}
	return v, t.language.Match(ctx, t, v.failure, claimed)
}

func showsNoFrames(signature *Traceback) bool {
	return signature.FrameLimit != nil && *signature.FrameLimit == 0
}

// findException reads a failure without frames: the last line that names the signature's class, and what follows.
func findException(pasted string, signature *Traceback, notFound error) (*Traceback, error) {
	class := signature.Type[strings.LastIndexByte(signature.Type, '.')+1:]
	lines := paste.Clean(pasted, class+"\n")
	for i, line := range slices.Backward(lines) {
		if before, message, found := strings.Cut(line+":", class+":"); found {
			margin := paste.MarginOf(before[:strings.LastIndexByte(before, ' ')+1])
			message = strings.TrimSuffix(message, ":") + "\n" + paste.Flow(lines[i+1:], margin)
			return &Traceback{Type: signature.Type, Message: strings.TrimSpace(message)}, nil
		}
	}
	return nil, notFound
}

func (g *Gate) judgeProof(ctx context.Context, id string, p *pinned, proof *Proof) (verdict, error) {
	c, err := g.checkChallenge(ctx, id, p, proof.challenge)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{kind: ByProof, keyID: c.keyID(), target: p.target.digest, failure: proof.failure, proof: proof}
	if err := g.checkOutcome(proof.failure); err != nil {
		return v, err
	}
	if proof.failure != nil {
		if err := p.check(ctx, proof.failure); err != nil {
			return v, err
		}
	}
	return v, g.checkReplay(ctx, p, c, proof)
}

func (g *Gate) checkChallenge(ctx context.Context, id string, p *pinned, token string) (*challenge, error) {
	c := new(challenge)
	if err := verifyToken(token, challengeKind, c, g.signer().challengeVerifier); err != nil {
		return nil, err
	}
	switch {
	case c.Subject != id:
		return nil, Refuse(WrongCandidate, "the challenge is for %q, not %q; ask for your own", c.Subject, id)
	case c.Pin != p.id || c.Target != p.target.digest:
		return nil, Refuse(WrongTarget, "the gate has pinned another version of the target since this challenge; update your copy, and ask for a new one")
	case !c.expired():
		return c, nil
	}
	// Whoever lost the gate's answer can still fetch the key that the challenge earned in time.
	if _, earned, err := g.ledger.Grant(ctx, c.keyID()); err != nil || earned {
		return c, err
	}
	return nil, Refuse(Expired, "the challenge expired at %s; ask for a new one", c.ExpiresAt.UTC().Format(time.RFC3339))
}
