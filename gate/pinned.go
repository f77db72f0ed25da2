package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// An Assessment is what a gate learned of its target when it pinned it.
type Assessment struct {
	// Signature is nil if the target runs clean.
	Signature *Traceback `json:"-"`
	// Witness is the version of the target's witness.
	Witness int `json:"witness"`
	// Coverage is zero for a target that was pinned at format 1.
	Coverage Coverage  `json:"coverage"`
	Warnings []Warning `json:"warnings"`
	// Runtime is that of the run.
	Runtime string `json:"runtime,omitempty"`
	// Gains says what pinning the target again with this release would improve.
	Gains []string `json:"gains,omitempty"`
}

// A study is the part of an Assessment that a gate's folder stores, and what replays are held against.
type study struct {
	Coverage    Coverage  `json:"coverage"`
	Warnings    []Warning `json:"warnings,omitempty"`
	Fingerprint string    `json:"fingerprint,omitempty"`
	ReadsNonce  bool      `json:"reads_nonce,omitempty"`
	Runtime     string    `json:"runtime,omitempty"`
}

// pinned is one version of a gate's target. A gate in memory learns about it only when it has to.
type pinned struct {
	id     string // new at each pinning, so that earlier challenges lapse
	target *Target

	mu       sync.Mutex
	learned  *Run
	study    *study
	unstable []string // found after target was fixed

	confirming    sync.Mutex
	isUnconfirmed bool                        // it was stored, and has not run in this process
	drift         atomic.Pointer[TargetError] // set if it then ended otherwise
}

func (p *pinned) known() *Run {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.learned
}

func (p *pinned) studied() study {
	p.mu.Lock()
	defer p.mu.Unlock()
	return *cmp.Or(p.study, new(study))
}

func (t *Target) gains() (gains []string) {
	isWhole := t.language.External() != nil
	switch latest := latestWitnessOf(t.language); {
	case t.Witness < latest && isWhole:
		gains = append(gains, fmt.Sprintf("witness %d, which covers returned values, attributes, items and every loop; "+
			"a proof under witness %d may be worked out without a run", latest, t.Witness),
			"the same Python packages for the gate and every candidate")
	case t.Witness < latest:
		gains = append(gains, fmt.Sprintf("witness %d, which covers loops, assigned values, lists and dicts", latest))
	}
	if !t.isScreened {
		gains = append(gains, "a pin of what git tracks, with its commit and short challenges, and without stray secrets")
	}
	return gains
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

// provable returns the target as a challenge describes it, having probed it if need be.
func (p *pinned) provable(ctx context.Context, policy Policy) (*Target, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.varies() && p.study == nil {
		probed, err := probe(ctx, p.target, policy)
		if err != nil {
			return nil, err
		}
		p.learned, p.study, p.unstable = probed.Run, studyOf(p.target, probed), probed.Unstable
	}
	if p.unstable != nil {
		return p.target.leavingOut(p.unstable), nil
	}
	return p.target, nil
}

// learn studies a target, and refuses one that could never earn a key.
func learn(ctx context.Context, t *Target, policy Policy) (*pinned, error) {
	probed, err := probe(ctx, t, policy)
	if needs := t.checkStrays(ctx, probed.run(), err); needs != nil || err != nil {
		return nil, cmp.Or(needs, err)
	}
	if failure := probed.Run.Failure; !policy.accepts(failure) {
		// The target may behave otherwise once it has a challenge.
		if challenged, err := t.language.Run(ctx, t, rand.Text()); err != nil || !policy.accepts(challenged.Failure) {
			cause := ""
			if len(probed.Warnings) > 0 {
				cause = " (" + probed.Warnings[0].Message + ")"
			}
			return nil, evidence.RefuseFor(remedy.Accept, OutcomeNotAccepted, "%s ends in %s%s, but the gate accepts only %s, so no one could earn a key; have it accept that",
				t.Entry, outcomeOf(failure), cause, policy.Accept)
		}
	}
	t = t.leavingOut(probed.Unstable)
	return &pinned{id: rand.Text(), target: t, learned: probed.Run, study: studyOf(t, probed)}, nil
}

func (p *Probed) run() *Run {
	if p == nil {
		return nil
	}
	return p.Run
}

// probe leaves the work to an External. For any other language, two runs must agree.
func probe(ctx context.Context, t *Target, policy Policy) (*Probed, error) {
	if external := t.language.External(); external != nil && t.Witness > 1 {
		return external.Probe(ctx, t.leavingOut(nil), policy)
	}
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
		return nil, evidence.RefuseFor(remedy.Require, WitnessMismatch, "%s made different calls or output in two runs, so no proof could be replayed; "+
			"remove its use of the clock or of chance, or, if it fails, take tracebacks", t.Entry)
	}
	return &Probed{Run: first}, nil
}

func studyOf(t *Target, probed *Probed) *study {
	s := &study{Coverage: probed.Run.Coverage, Fingerprint: probed.Run.Fingerprint, ReadsNonce: probed.ReadsNonce, Runtime: probed.Run.Runtime}
	general := []Warning{warnOfSlightness(s.Coverage), warnOfSize(t, probed.Run.Read), warnOfChallenge(t)}
	for _, warning := range slices.Concat(probed.Warnings, t.warnings, general) {
		if warning.Message = text.SafeLine(warning.Message); warning.Message != "" {
			s.Warnings = append(s.Warnings, warning)
		}
	}
	return s
}
