package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/text"
)

// A replay is what the gate remembers of running its target under one challenge,
// so that further proofs of that challenge cost no run. It holds digests, from which no proof can be made.
type replay struct {
	Results []result `json:"results"`
	Runtime string   `json:"runtime"`
	// Fault says how the target's runs disagreed, if they did.
	Fault string `json:"fault,omitempty"`
}

type result struct {
	Outcome string `json:"outcome"`
	Witness string `json:"witness"`
}

func resultOf(failure *Traceback, witness []byte) result {
	return result{Outcome: outcomeDigest(failure), Witness: digestOf(witness)}
}

// outcomeDigest is the same for two failures when matchExactly passes them.
func outcomeDigest(failure *Traceback) string {
	if failure == nil {
		return string(Success)
	}
	return failureDigest(failure, tracebackDigest(failure.Frames))
}

func failureDigest(failure *Traceback, frames string) string {
	words := strings.Join(strings.Fields(ownWords(failure)), " ")
	return digestOf([]byte(failure.Type), []byte(words), []byte(frames))
}

func (p *Proof) result() result {
	if p.wholeFrames == "" {
		return resultOf(p.failure, p.witness)
	}
	return result{Outcome: failureDigest(p.failure, p.wholeFrames), Witness: digestOf(p.witness)}
}

// checkReplay holds a proof against the one replay of its challenge.
func (h *hearing) checkReplay(ctx context.Context, c *challenge, proof *Proof) error {
	g, p := h.gate, h.pinned
	unlock, err := g.replays.lock(ctx, c.keyID())
	if err != nil {
		return err
	}
	defer unlock()
	claimed := proof.result()
	r, err := g.recall(ctx, c.keyID())
	if r == nil && err == nil {
		err = h.admitted(func() (err error) {
			r, err = replayTarget(ctx, p, c, claimed)
			return err
		})
		if err == nil {
			err = g.remember(ctx, c, r, !slices.Contains(r.Results, claimed))
		}
	}
	if err != nil {
		return err
	}
	switch h.runtime = r.Runtime; {
	case slices.Contains(r.Results, claimed):
		return nil
	case r.Fault != "":
		return &TargetError{Reason: r.Fault}
	case r.Results[0].Outcome == claimed.Outcome:
		return Refuse(WitnessMismatch, "the witness is not that of the target under this challenge; "+
			"run `lispy prove` yourself, with your own challenge, and if the versions differ, with the gate's")
	}
	signature, err := p.signature(ctx)
	if err != nil {
		return err
	}
	if outcomeDigest(signature) == r.Results[0].Outcome && proof.wholeFrames == "" {
		return matchExactly(signature, proof.failure)
	}
	return Refuse(SignatureMismatch, "under this challenge the target ends in another way than the evidence says; %s", evidence.RunItAgain)
}

// replayTarget runs the target under a challenge. If that does not bear the claim
// out, it asks whether the target is to blame, which seldom takes a second run.
func replayTarget(ctx context.Context, p *pinned, c *challenge, claimed result) (*replay, error) {
	t, r := p.target.leavingOut(c.Unstable), new(replay)
	run := func() (*Run, error) {
		run, err := t.language.Run(ctx, t, c.Nonce)
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			return nil, &TargetError{Reason: "the replay did not end as it should: " + refusal.Message}
		} else if err != nil {
			return nil, err
		}
		r.Results, r.Runtime = append(r.Results, resultOf(run.Failure, run.Witness)), run.Runtime
		return run, nil
	}
	first, err := run()
	varies := t.language.External() != nil
	switch s := p.studied(); {
	case err != nil:
		return nil, err
	case r.Results[0] == claimed || !varies || s.Fingerprint != "" && s.Fingerprint == first.Fingerprint:
	case s.Fingerprint != "" && !s.ReadsNonce:
		r.Fault = "the gate's replay of " + t.Entry + " disagrees with the runs that it made when it pinned it"
	default:
		if _, err := run(); err != nil {
			return nil, err
		} else if r.Results[0] != r.Results[1] {
			r.Fault = "two of the gate's own replays of " + t.Entry + " under one challenge disagree"
		}
	}
	r.Fault = text.SafeLine(r.Fault)
	return r, nil
}

// recall returns the replay of a challenge, or nil. A proof that earned the key stands for it.
func (g *Gate) recall(ctx context.Context, keyID string) (*replay, error) {
	if r, found := g.replays.latest.Get(keyID); found {
		return r, nil
	}
	kept, err := g.ledger.Replay(ctx, keyID)
	if r := new(replay); err != nil || json.Unmarshal([]byte(kept), r) == nil && len(r.Results) > 0 {
		return r, err
	}
	grant, _, err := g.ledger.Grant(ctx, keyID)
	if earned, _ := findProof(grant.Evidence); earned != nil {
		return &replay{Results: []result{earned.result()}}, err
	}
	return nil, err
}

// remember also tells other processes of a replay that no grant will stand for.
func (g *Gate) remember(ctx context.Context, c *challenge, r *replay, refuted bool) error {
	g.replays.latest.Add(c.keyID(), r)
	if !refuted {
		return nil
	}
	encoded, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return g.ledger.KeepReplay(ctx, c.keyID(), string(encoded), c.expiresAt().Add(time.Minute))
}

// replays has a gate's latest replays, and a lock for each challenge and candidate that is being judged.
type replays struct {
	mu      sync.Mutex
	latest  *lru.Cache[string, *replay]
	judging map[string]chan struct{}
}

func newReplays() *replays {
	latest, _ := lru.New[string, *replay](4096) // it fails only for a size below 1
	return &replays{latest: latest, judging: map[string]chan struct{}{}}
}

func (rs *replays) lock(ctx context.Context, keyID string) (unlock func(), err error) {
	for {
		rs.mu.Lock()
		held := rs.judging[keyID]
		if held == nil {
			break
		}
		rs.mu.Unlock()
		select {
		case <-held:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	defer rs.mu.Unlock()
	done := make(chan struct{})
	rs.judging[keyID] = done
	return func() {
		rs.mu.Lock()
		defer rs.mu.Unlock()
		delete(rs.judging, keyID)
		close(done)
	}, nil
}
