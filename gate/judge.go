package gate

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/lispy/lispy/eval"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// MaxEvidence is the most bytes of evidence that a gate looks at.
const MaxEvidence = 4 << 20

// A verdict is evidence that has passed.
type verdict struct {
	kind    Evidence
	keyID   string
	target  string     // digest
	failure *Traceback // nil for a clean run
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
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		r := Record{Event: EventRefuse, Candidate: id, At: now(), Code: refusal.Code, Reason: refusal.Message, Evidence: evidence}
		if _, err := g.ledger.Append(ctx, r); err != nil {
			return nil, err
		}
	}
	return holder, err
}

// Grant gives a key for a condition that the evaluator made and that has earned
// none before. If the gate has a target, it must come from evaluating that.
func (g *Gate) Grant(ctx context.Context, id string, c *eval.Condition) (holder *Keyholder, err error) {
	err = eval.Redeem(c, func() error {
		failure := FailureOf(c)
		holder, err = g.decide(ctx, id, writeFrames(failure.Frames, " "), func() (verdict, error) {
			return g.judgeCondition(ctx, eval.EvidenceOf(c).Origin, failure)
		})
		return err
	})
	var refusal *Refusal
	switch {
	case errors.Is(err, eval.ErrRedeemed):
		refusal = Refuse(Expired, "this condition has earned a key already; evaluate the program again")
	case errors.Is(err, eval.ErrNoEvidence) && (c == nil || c.Category() == ""):
		refusal = Refuse(Malformed, "only a condition that the evaluator made is evidence; evaluate the program, and pass its failure")
	case errors.Is(err, eval.ErrNoEvidence):
		refusal = Refuse(OutcomeNotAccepted, "this %s failure does not show that the program ran: %s", c.Category(), text.Cut(c.Message(), 200))
	default:
		return holder, err
	}
	return g.decide(ctx, id, "", func() (verdict, error) { return verdict{}, refusal })
}

// FailureOf returns a condition as a Run holds it, or nil if it is no evidence. The
// evaluator's own wording is left out, because it may improve from one release to the next.
func FailureOf(c *eval.Condition) *Traceback {
	e := eval.EvidenceOf(c)
	if e == nil {
		return nil
	}
	if foreign, ok := e.Foreign.(*Traceback); ok {
		return foreign
	}
	failure := &Traceback{Type: string(c.Category()), Frames: c.Traceback()}
	if e.Deliberate {
		failure.Message = c.Message()
	}
	return failure
}

func (g *Gate) judgeCondition(ctx context.Context, origin *lisp.Source, failure *Traceback) (verdict, error) {
	v := verdict{kind: ByCondition, keyID: rand.Text(), failure: failure}
	if err := g.checkOutcome(failure); err != nil {
		return v, err
	}
	p, err := g.current()
	if err != nil || p == nil {
		return v, err
	}
	t := p.target
	if origin == nil || origin.Text != string(t.files[t.Entry]) || path.Base(origin.Name) != path.Base(t.Entry) {
		return v, Refuse(WrongTarget, "this condition did not come from the gate's target; evaluate (read-source %q) unaltered", t.Entry)
	}
	signature, err := p.signature(ctx)
	if err != nil {
		return v, err
	}
	v.target = t.digest
	return v, matchExactly(signature, rebased(failure, path.Dir(origin.Name), path.Dir(t.Entry)))
}

// rebased renames files for a root in which the folder from is called to.
func rebased(failure *Traceback, from, to string) *Traceback {
	moved := &Traceback{Type: failure.Type, Message: failure.Message}
	for _, f := range failure.Frames {
		if relative, err := filepath.Rel(from, f.File); err == nil {
			f.File = path.Join(to, filepath.ToSlash(relative))
		}
		moved.Frames = append(moved.Frames, f)
	}
	return moved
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
		return verdict{ByCondition, rand.Text(), p.target.digest, run.Failure}, nil
	})
}

const howToProve = "ask for a challenge, and send what `lispy prove --challenge FILE` prints"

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
	if err != nil {
		return v, err
	}
	if g.policy.Require == ByProof {
		return v, Refuse(ProofRequired, "a traceback can be copied, so this gate wants a proof; %s", howToProve)
	}
	if err := g.checkOutcome(claimed); err != nil {
		return v, err
	}
	if err := p.check(ctx, claimed); err != nil {
		return v, err
	}
	if v.failure, err = p.signature(ctx); err != nil {
		return v, err
	} else if v.failure == nil {
		return v, matchExactly(nil, claimed)
	}
	return v, t.language.Match(ctx, t, v.failure, claimed)
}

func (g *Gate) judgeProof(ctx context.Context, id string, p *pinned, proof *Proof) (verdict, error) {
	t := p.target
	c, err := g.checkChallenge(ctx, id, p, proof.challenge)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{ByProof, c.keyID(), t.digest, proof.failure}
	if err := g.checkOutcome(proof.failure); err != nil {
		return v, err
	}
	if proof.failure != nil {
		if err := p.check(ctx, proof.failure); err != nil {
			return v, err
		}
	}
	replay, err := t.language.Run(ctx, t, c.Nonce)
	if err != nil {
		return v, err
	}
	if err := matchExactly(replay.Failure, proof.failure); err != nil {
		return v, err
	}
	if !bytes.Equal(replay.Witness, proof.witness) {
		return v, Refuse(WitnessMismatch, "the witness is not that of the target under this challenge (the proof says %s, the gate ran %s); "+
			"run `lispy prove` yourself, with your own challenge", text.Cut(proof.environment.runtime, 80), replay.Runtime)
	}
	return v, nil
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
