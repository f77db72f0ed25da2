// Package gate gives a key only to a candidate who has run a program, the
// target. It judges evidence, and mints and verifies keys. docs/gate.md says
// what a key proves and what it does not.
//
// The gate does not know who is typing: its caller vouches for each id.
package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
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

// Policy says what earns a key. The zero Policy has the defaults.
type Policy struct {
	// Require is ByProof, the default, or ByTraceback, which takes proofs too.
	Require Evidence `json:"require"`
	// Accept is Failure by default. A clean run counts by proof only.
	Accept Outcome `json:"accept"`
	// KeyLifetime is 30 days by default, and ChallengeLifetime an hour.
	KeyLifetime       time.Duration `json:"key_lifetime_ns"`
	ChallengeLifetime time.Duration `json:"challenge_lifetime_ns"`
}

func (p Policy) withDefaults() (Policy, error) {
	p = Policy{cmp.Or(p.Require, ByProof), cmp.Or(p.Accept, Failure),
		cmp.Or(p.KeyLifetime, 30*24*time.Hour), cmp.Or(p.ChallengeLifetime, time.Hour)}
	switch {
	case p.Require != ByProof && p.Require != ByTraceback:
		return p, fmt.Errorf("a gate requires proof or traceback, not %q", p.Require)
	case p.Accept != Failure && p.Accept != Success && p.Accept != Any:
		return p, fmt.Errorf("a gate accepts failure, success or any, not %q", p.Accept)
	case p.KeyLifetime < 0 || p.ChallengeLifetime < 0:
		return p, errors.New("a lifetime cannot be negative")
	}
	return p, nil
}

func (p Policy) accepts(failure *Traceback) bool {
	return p.Accept == Any || p.Accept == outcomeOf(failure)
}

// A Gate judges evidence. It is safe for concurrent use.
type Gate struct {
	policy Policy
	signer func() *signer
	ledger Ledger
	folder *folder // nil for a gate in memory

	mu     sync.Mutex
	pinned *pinned // nil without a target

	replays replays
}

// New returns a gate in memory, whose keys die with the process. Without a
// target it takes any condition that the evaluator made, and no other evidence.
func New(target *Target, policy Policy) (*Gate, error) {
	policy, err := policy.withDefaults()
	if err != nil {
		return nil, err
	}
	g := &Gate{policy: policy, ledger: NewMemoryLedger()}
	g.signer = sync.OnceValue(func() *signer { return newSigner(newSeed()) })
	if target != nil {
		g.pinned = &pinned{id: rand.Text(), target: target}
	}
	return g, nil
}

// Close releases the ledger.
func (g *Gate) Close() error { return g.ledger.Close() }

// Policy returns the gate's policy, with the defaults filled in.
func (g *Gate) Policy() Policy { return g.policy }

// Target returns what is pinned, and its signature: nil if it runs clean.
func (g *Gate) Target(ctx context.Context) (*Target, *Traceback, error) {
	p, err := g.needTarget()
	if err != nil {
		return nil, nil, err
	}
	signature, err := p.signature(ctx)
	return p.target, signature, err
}

// Assess returns what the gate learned of its target when it pinned it.
func (g *Gate) Assess(ctx context.Context) (Assessment, error) {
	p, err := g.needTarget()
	if err == nil {
		_, err = p.provable(ctx, g.policy)
	}
	if err != nil {
		return Assessment{}, err
	}
	return p.assessed(), nil
}

// current looks at the folder each time, since another process may have retargeted it.
func (g *Gate) current() (*pinned, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.folder != nil {
		latest, err := g.folder.loadTarget(g.pinned)
		if err != nil {
			return nil, err
		}
		g.pinned = latest
	}
	return g.pinned, nil
}

func (g *Gate) needTarget() (*pinned, error) {
	p, err := g.current()
	if err == nil && p == nil {
		return nil, refuseFor(remedy.Target, WrongTarget, "this gate has no target; give it one")
	}
	return p, err
}

// Retarget pins a new version. Keys stay valid, and open challenges lapse.
func (g *Gate) Retarget(ctx context.Context, target *Target) error {
	p, err := learn(ctx, target, g.policy)
	if err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.folder != nil {
		if err := g.exclusively(ctx, func() error { return g.folder.store(p, g.policy) }); err != nil {
			return err
		}
	}
	g.pinned = p
	return nil
}

// exclusively keeps other processes from changing the folder while work does.
func (g *Gate) exclusively(ctx context.Context, work func() error) error {
	if durable, ok := g.ledger.(durableLedger); ok {
		return durable.Exclusively(ctx, work)
	}
	return work()
}

func checkCandidate(id string) error {
	const longest = 256
	unprintable := func(r rune) bool {
		return text.IsControl(r) || !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r)
	}
	if strings.TrimSpace(id) == "" || len(id) > longest || !utf8.ValidString(id) || strings.ContainsFunc(id, unprintable) {
		return Refuse(Malformed, "an id is printable text of 1 to %d bytes, not %q", longest, text.Cut(id, 80))
	}
	return nil
}

// Revoke makes a candidate's keys fail Verify, and gives them no more, until Lift.
func (g *Gate) Revoke(ctx context.Context, id string) error { return g.note(ctx, EventRevoke, id) }

// Lift undoes Revoke.
func (g *Gate) Lift(ctx context.Context, id string) error { return g.note(ctx, EventLift, id) }

func (g *Gate) note(ctx context.Context, event Event, id string) error {
	if err := checkCandidate(id); err != nil {
		return err
	}
	_, err := g.ledger.Append(ctx, Record{Event: event, Candidate: id, At: now()})
	return err
}

// Records visits the ledger, oldest first.
func (g *Gate) Records(ctx context.Context, visit func(Record) error) error {
	return g.ledger.Each(ctx, visit)
}

func (g *Gate) checkStanding(ctx context.Context, id string) error {
	revoked, err := g.ledger.Revoked(ctx, id)
	if err == nil && revoked {
		return refuseRevoked(id)
	}
	return err
}

func refuseRevoked(id string) error {
	return Refuse(Revoked, "%q is revoked; ask the operator to lift that", id)
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
