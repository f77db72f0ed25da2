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
}

// pinned is one version of a gate's target.
type pinned struct {
	id      string // new at each pinning, so that earlier challenges lapse
	target  *Target
	mu      sync.Mutex
	learned *Run
}

// signature runs the target the first time it is asked.
func (p *pinned) signature(ctx context.Context) (*Traceback, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.learned == nil {
		run, err := p.target.language.Run(ctx, p.target, "")
		if err != nil {
			return nil, err
		}
		p.learned = run
	}
	return p.learned.Failure, nil
}

// check spares the analysis for a traceback that the target is known to give.
func (p *pinned) check(ctx context.Context, claimed *Traceback) error {
	p.mu.Lock()
	known := p.learned
	p.mu.Unlock()
	if known != nil && claimed.Quoted == nil && matchExactly(known.Failure, claimed) == nil {
		return nil
	}
	return p.target.language.Check(ctx, p.target, claimed)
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
		return nil, Refuse(WrongTarget, "this gate has no target; give it one with --target FILE, or use --gate DIR")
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
		if err := g.folder.store(p, g.policy); err != nil {
			return err
		}
	}
	g.pinned = p
	return nil
}

// learn runs a target twice, and refuses one that could never earn a key.
func learn(ctx context.Context, t *Target, policy Policy) (*pinned, error) {
	first, err := t.language.Run(ctx, t, "")
	if err != nil {
		return nil, err
	}
	second, err := t.language.Run(ctx, t, "")
	if err != nil {
		return nil, err
	}
	needsProof := policy.Require == ByProof || first.Failure == nil
	switch {
	case matchExactly(first.Failure, second.Failure) != nil:
		return nil, Refuse(SignatureMismatch, "%s ended differently in two runs, so it has no signature; remove its use of the clock or of chance", t.Entry)
	case needsProof && string(first.Witness) != string(second.Witness):
		return nil, Refuse(WitnessMismatch, "%s made different calls or output in two runs, so no proof could be replayed; "+
			"remove its use of the clock or of chance, or, if it fails, use --require traceback", t.Entry)
	}
	if !policy.accepts(first.Failure) {
		// The target may behave otherwise once it has a challenge.
		if challenged, err := t.language.Run(ctx, t, rand.Text()); err != nil || !policy.accepts(challenged.Failure) {
			return nil, Refuse(OutcomeNotAccepted, "%s ends in %s, but the gate accepts only %s, so no one could earn a key; make the gate with --accept %[2]s or --accept any",
				t.Entry, outcomeOf(first.Failure), policy.Accept)
		}
	}
	return &pinned{id: rand.Text(), target: t, learned: first}, nil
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
