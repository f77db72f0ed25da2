package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/paste"
)

func howToProve(asking string) string {
	return "ask the gate for a challenge (" + cmp.Or(asking, "`lispy gate challenge ID`") + "), and send what `lispy prove --challenge FILE` prints"
}

// Submit judges a proof or a traceback, as pasted or saved. It does the cheap
// checks first, and only ever runs the pinned target.
func (g *Gate) Submit(ctx context.Context, id string, evidence []byte) (*Keyholder, error) {
	return g.Judge(ctx, Submission{ID: id, Evidence: evidence})
}

// A Submission is evidence as a server receives it.
type Submission struct {
	ID string
	// Identity is recorded in the key.
	Identity Identity
	Evidence []byte
	// Asking, if set, says in a few words how this candidate asks for a challenge. Refusals quote it.
	Asking string
	// Admit, if set, is called before each analysis or replay of the target, and
	// release after it. It may wait. Its error ends the judging, and nothing is recorded.
	Admit func() (release func(), err error)
}

// Judge is Submit with more to say.
func (g *Gate) Judge(ctx context.Context, submission Submission) (*Keyholder, error) {
	pasted, unreadable := evidence.Read(submission.Evidence)
	return g.decide(ctx, submission.ID, pasted, func() (v verdict, err error) {
		if unreadable != nil {
			return v, unreadable
		}
		proof, err := findProof(pasted)
		if err != nil {
			return v, err
		}
		h := &hearing{Submission: submission, gate: g}
		if h.state, h.pinned, err = g.needTarget(); err != nil {
			return v, err
		}
		if proof != nil {
			v, err = h.judgeProof(ctx, proof)
		} else {
			v, err = h.judgeTraceback(ctx, pasted)
			err = h.explainTraceback(err, pasted)
		}
		v.identity = submission.Identity
		return v, evidence.WithFrames(err, h.claimed)
	})
}

// A hearing is the judging of one submission, under one policy and one target.
type hearing struct {
	Submission
	gate    *Gate
	state   *state
	pinned  *pinned
	claimed *Traceback // once it has been read
	runtime string     // that of the replay, once there is one
}

// admitted does work that analyses or runs the target.
func (h *hearing) admitted(work func() error) error {
	if h.Admit != nil {
		release, err := h.Admit()
		if err != nil {
			return err
		}
		defer release()
	}
	return work()
}

func (h *hearing) judgeTraceback(ctx context.Context, pasted string) (verdict, error) {
	p, t := h.pinned, h.pinned.target
	v := verdict{kind: ByTraceback, target: t.digest}
	claimed, err := t.language.Parse(pasted)
	if h.state.policy.Require == ByProof {
		if err != nil {
			return v, Refuse(Malformed, "this text holds no proof; %s", howToProve(h.Asking))
		}
		return v, Refuse(ProofRequired, "a traceback can be copied, so this gate wants a proof; %s", howToProve(h.Asking))
	}
	if known := p.known(); err != nil && known != nil && known.Failure != nil && showsNoFrames(known.Failure) {
		claimed, err = findException(pasted, known.Failure, err)
	}
	if err != nil {
		return v, err
	}
	h.claimed = claimed
	if err := h.state.policy.checkOutcome(claimed); err != nil {
		return v, err
	}
	if v.failure, err = p.signature(ctx); err != nil {
		return v, err
	}
	// The few frames that a target lets show may all lie in a library, which Check refuses.
	if v.failure == nil || v.failure.FrameLimit == nil {
		if err := h.checkConsistency(ctx); err != nil {
			return v, err
		}
	}
	if v.failure == nil {
		return v, matchExactly(nil, claimed)
	}
	return v, h.admitted(func() error { return t.language.Match(ctx, t, v.failure, claimed) })
}

// checkConsistency spares the analysis for a traceback that the target is known to give.
func (h *hearing) checkConsistency(ctx context.Context) error {
	if known := h.pinned.known(); known != nil && h.claimed.Quoted == nil && matchExactly(known.Failure, h.claimed) == nil {
		return nil
	}
	t := h.pinned.target
	return h.admitted(func() error { return t.language.Check(ctx, t, h.claimed) })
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

func (h *hearing) judgeProof(ctx context.Context, proof *Proof) (v verdict, err error) {
	c, err := h.checkChallenge(ctx, proof.challenge)
	if err != nil {
		return v, err
	}
	v = verdict{kind: ByProof, keyID: c.keyID(), target: h.pinned.target.digest, failure: proof.failure, proof: proof}
	h.claimed = proof.failure
	err = h.state.policy.checkOutcome(proof.failure)
	if err == nil && proof.failure != nil && proof.wholeFrames == "" {
		err = h.checkConsistency(ctx)
	}
	if err == nil {
		err = h.checkReplay(ctx, c, proof)
	}
	if err == nil && proof.wholeFrames != "" {
		v.failure, err = h.wholeFailure(ctx, c, proof)
	}
	return v, h.explain(err, proof)
}

func (h *hearing) checkChallenge(ctx context.Context, token string) (*challenge, error) {
	c, id, p := new(challenge), h.ID, h.pinned
	if err := verifyToken(token, challengeKind, c, h.state.signer().challengeVerifier); err != nil {
		return nil, err
	}
	switch {
	case c.Subject != id:
		return nil, Refuse(WrongCandidate, `the challenge is for "%s", not "%s"; ask for your own`, c.Subject, id)
	case c.Pin != p.id || c.Target != p.target.digest:
		update := "update your copy"
		if p.target.Commit != "" {
			update = "check out commit " + p.target.Commit
		}
		return nil, Refuse(WrongTarget, "the gate has pinned another version of the target since this challenge; %s, and ask for a new one", update)
	case !c.expired():
		return c, nil
	}
	// Whoever lost the gate's answer can still fetch the key that the challenge earned in time.
	if _, earned, err := h.gate.ledger.Grant(ctx, c.keyID()); err != nil || earned {
		return c, err
	}
	return nil, Refuse(Expired, "the challenge expired at %s; ask for a new one", c.expiresAt().Format(time.RFC3339))
}

// wholeFailure returns the frames that a proof, which has passed, left out.
func (h *hearing) wholeFailure(ctx context.Context, c *challenge, proof *Proof) (failure *Traceback, err error) {
	if failure, err = h.pinned.signature(ctx); err != nil || outcomeDigest(failure) == proof.result().Outcome {
		return failure, err
	}
	t := h.pinned.target.leavingOut(c.Unstable)
	err = h.admitted(func() error {
		run, err := t.language.Run(ctx, t, c.Nonce)
		if err == nil {
			failure = run.Failure
		}
		return err
	})
	return failure, err
}
