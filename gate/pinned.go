package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// An Assessment is what a gate learned of its target when it pinned it.
type Assessment struct {
	// Witness is the version of the target's witness.
	Witness int `json:"witness"`
	// Coverage is zero for a target that was pinned at format 1.
	Coverage Coverage  `json:"coverage"`
	Warnings []Warning `json:"warnings"`
}

// A Warning tells the operator a cause and its fix.
type Warning struct {
	Message string `json:"message"`
	// Setting, if any, is the one that the fix changes, and Value what to set it to.
	Setting string `json:"setting,omitempty"`
	Value   string `json:"value,omitempty"`
}

// A study is the part of an Assessment that a gate's folder stores, and what replays are held against.
type study struct {
	Coverage    Coverage  `json:"coverage"`
	Warnings    []Warning `json:"warnings,omitempty"`
	Fingerprint string    `json:"fingerprint,omitempty"`
	ReadsNonce  bool      `json:"reads_nonce,omitempty"`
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
	isUnconfirmed bool  // it was stored, and has not run in this process
	drift         error // a *TargetError if it then ended otherwise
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

func (p *pinned) assessed() Assessment {
	s := p.studied()
	return Assessment{Witness: p.target.Witness, Coverage: s.Coverage, Warnings: append([]Warning{}, s.Warnings...)}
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
	if _, varies := p.target.language.(Prober); varies && p.study == nil {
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
	if err != nil {
		return nil, err
	}
	if failure := probed.Run.Failure; !policy.accepts(failure) {
		// The target may behave otherwise once it has a challenge.
		if challenged, err := t.language.Run(ctx, t, rand.Text()); err != nil || !policy.accepts(challenged.Failure) {
			cause := ""
			if len(probed.Warnings) > 0 {
				cause = " (" + probed.Warnings[0].Message + ")"
			}
			return nil, refuseFor(remedy.Accept, OutcomeNotAccepted, "%s ends in %s%s, but the gate accepts only %s, so no one could earn a key; have it accept that",
				t.Entry, outcomeOf(failure), cause, policy.Accept)
		}
	}
	t = t.leavingOut(probed.Unstable)
	return &pinned{id: rand.Text(), target: t, learned: probed.Run, study: studyOf(t, probed)}, nil
}

// probe leaves the work to a Prober. For any other language, two runs must agree.
func probe(ctx context.Context, t *Target, policy Policy) (*Probed, error) {
	if prober, ok := t.language.(Prober); ok && t.Witness > 1 {
		return prober.Probe(ctx, t.leavingOut(nil), policy)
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
		return nil, refuseFor(remedy.Require, WitnessMismatch, "%s made different calls or output in two runs, so no proof could be replayed; "+
			"remove its use of the clock or of chance, or, if it fails, take tracebacks", t.Entry)
	}
	return &Probed{Run: first}, nil
}

func studyOf(t *Target, probed *Probed) *study {
	s := &study{Coverage: probed.Run.Coverage, Fingerprint: probed.Run.Fingerprint, ReadsNonce: probed.ReadsNonce}
	for _, warning := range append(slices.Clone(probed.Warnings), warnOfSlightness(s.Coverage), warnOfSize(t), warnOfChallenge(t)) {
		if warning.Message = text.SafeLine(warning.Message); warning.Message != "" {
			s.Warnings = append(s.Warnings, warning)
		}
	}
	return s
}

func warnOfSlightness(c Coverage) Warning {
	// Calls and rounds without values are no work: anyone can count them from the source.
	const fewestValues = 20
	if values := c.Values + c.Outputs; values < fewestValues {
		return Warning{Message: fmt.Sprintf("the target is so slight that its proof can be written by hand: the witness holds only %s; "+
			"choose a target, or arguments, that compute more", text.Count(values, "computed value"))}
	}
	return Warning{}
}

func warnOfSize(t *Target) Warning {
	const mostBytes, mostFiles = 8 << 20, 1000
	bytes, _ := largestPart(t, func(data []byte) int { return len(data) })
	if bytes <= mostBytes && len(t.files)+len(t.state) <= mostFiles {
		return Warning{}
	}
	_, part := largestPart(t, func(data []byte) int { return len(data) + mostBytes/mostFiles })
	return Warning{Setting: string(remedy.Exclude), Value: part, Message: fmt.Sprintf(
		"the pin is large: %s, %.1f MiB, and every candidate needs them all; leave out what the target does not read",
		text.Count(len(t.files)+len(t.state), "file"), float64(bytes)/(1<<20))}
}

func warnOfChallenge(t *Target) Warning {
	const longest, envelope = 8000, 350
	claims, _ := json.Marshal(newChallenge(t, "")) // it has no value that can fail
	length := len(claims)*4/3 + envelope
	if length <= longest {
		return Warning{}
	}
	_, part := largestPart(t, func([]byte) int { return 1 })
	return Warning{Setting: string(remedy.Exclude), Value: part, Message: fmt.Sprintf(
		"a challenge has about %d characters, too long to paste in many chats and forums; it grows with the number of files, so leave some out", length)}
}

// largestPart weighs a target's files, and returns the total and the heaviest file or folder at the root.
func largestPart(t *Target, weigh func([]byte) int) (total int, heaviest string) {
	weights := map[string]int{}
	for stored, data := range t.stored() {
		name, isState := strings.CutPrefix(stored, stateFolder+"/")
		if isState && t.StateDir != "" {
			name = t.StateDir + "/" + name
		}
		top, _, _ := strings.Cut(strings.TrimPrefix(name, filesFolder+"/"), "/")
		weights["/"+top] += weigh(data)
		total += weigh(data)
	}
	return total, slices.MaxFunc(append(slices.Sorted(maps.Keys(weights)), ""), func(a, b string) int { return weights[a] - weights[b] })
}
