// Package gate gives a key only to a candidate who has run a program, the
// target. It judges evidence, and mints and verifies keys. docs/gate.md says
// what a key proves and what it does not.
//
// The gate does not know who is typing: its caller vouches for each id.
package gate

import (
	"context"
	"crypto/rand"
	"sync"
	"time"
)

// Evidence is a kind of evidence.
type Evidence string

// What can earn a key.
const (
	// ByProof is a run under the candidate's own challenge, replayed by the gate.
	ByProof Evidence = "proof"
	// ByTraceback is pasted text that has the target's signature. It may be a copy.
	ByTraceback Evidence = "traceback"
	// ByCondition is a failure that the evaluator made in the gate's own process.
	ByCondition Evidence = "condition"
)

// Identity says how a served gate learned who a candidate is. It is empty where the gate's own caller vouched for the id.
type Identity string

// The kinds of identity. docs/service.md says what each proves.
const (
	// Claimed is the candidate's own word.
	Claimed Identity = "claimed"
	// Relay is the word of a bot that holds the gate's relay token.
	Relay Identity = "relay"
	// OIDC is a claim in an OpenID Connect ID token.
	OIDC Identity = "oidc"
)

// Outcome is how a run ends.
type Outcome string

// The outcomes, and the policy that accepts both.
const (
	Failure Outcome = "failure"
	Success Outcome = "success"
	Any     Outcome = "any"
)

func outcomeOf(failure *Traceback) Outcome {
	if failure == nil {
		return Success
	}
	return Failure
}

// A Gate judges evidence. It is safe for concurrent use.
type Gate struct {
	ledger  Ledger
	folder  *folder // nil for a gate in memory
	replays *replays

	amending sync.Mutex // held while a change is applied
	mu       sync.Mutex
	last     *state // see current
}

// New returns a gate in memory, whose keys die with the process. Without a
// target it takes any condition that the evaluator made, and no other evidence.
func New(target *Target, policy Policy) (*Gate, error) {
	policy, err := policy.withDefaults()
	if err != nil {
		return nil, err
	}
	var p *pinned
	if target != nil {
		p = &pinned{id: rand.Text(), target: target}
	}
	first := &state{policy: policy, pinned: alreadyLoaded(p), signer: sync.OnceValue(func() *signer { return newSigner(newSecret()) })}
	return &Gate{replays: newReplays(), ledger: NewMemoryLedger(), last: first}, nil
}

// Close releases the ledger.
func (g *Gate) Close() error { return g.ledger.Close() }

// Assess returns what the gate learned of its target when it pinned it.
func (g *Gate) Assess(ctx context.Context) (Assessment, error) {
	s, p, err := g.needTarget()
	if err == nil {
		_, err = p.provable(ctx, s.policy)
	}
	if err != nil {
		return Assessment{}, err
	}
	learned := p.studied()
	signature, err := p.signature(ctx)
	return Assessment{
		Signature: signature, Witness: p.target.Witness, Coverage: learned.Coverage,
		Warnings: append([]Warning{}, learned.Warnings...), Runtime: learned.Runtime, Gains: p.target.gains(),
	}, err
}

// A Description is what a gate may tell anyone. It never has the signature.
type Description struct {
	Issuer string
	Policy Policy
	Target *Target
}

// Describe returns the gate as it is now. It runs nothing.
func (g *Gate) Describe() (Description, error) {
	s, p, err := g.needTarget()
	if err != nil {
		return Description{}, err
	}
	return Description{Issuer: s.signer().issuer, Policy: s.policy, Target: p.target}, nil
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
