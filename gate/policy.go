package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/text"
)

// Policy says what earns a key. The zero Policy has the defaults.
type Policy struct {
	// Require is ByProof, the default, or ByTraceback, which takes proofs too.
	Require Evidence `json:"require"`
	// Accept is Failure by default. A clean run counts by proof only.
	Accept Outcome `json:"accept"`
	// KeyLifetime is 30 days by default, and ChallengeLifetime an hour.
	KeyLifetime       time.Duration `json:"key_lifetime_ns"`
	ChallengeLifetime time.Duration `json:"challenge_lifetime_ns"`
	// Source is the URL where candidates get the target. The gate only shows it.
	Source string `json:"source,omitempty"`
}

func (p Policy) withDefaults() (Policy, error) {
	p.Require, p.Accept = cmp.Or(p.Require, ByProof), cmp.Or(p.Accept, Failure)
	p.KeyLifetime, p.ChallengeLifetime = cmp.Or(p.KeyLifetime, 30*24*time.Hour), cmp.Or(p.ChallengeLifetime, time.Hour)
	switch {
	case p.Require != ByProof && p.Require != ByTraceback:
		return p, fmt.Errorf("a gate requires proof or traceback, not %q", p.Require)
	case p.Accept != Failure && p.Accept != Success && p.Accept != Any:
		return p, fmt.Errorf("a gate accepts failure, success or any, not %q", p.Accept)
	case p.KeyLifetime < 0 || p.ChallengeLifetime < 0:
		return p, errors.New("a lifetime cannot be negative")
	}
	return p, checkSource(p.Source)
}

func checkSource(source string) error {
	const longest = 500
	if source == "" {
		return nil
	}
	parsed, err := url.Parse(source)
	isOdd := func(r rune) bool { return unicode.IsSpace(r) || text.IsControl(r) }
	if err != nil || len(source) > longest || strings.ContainsFunc(source, isOdd) || !slices.Contains([]string{"https", "http", "git", "ssh", "file"}, parsed.Scheme) {
		return fmt.Errorf("a source is an https, http, git, ssh or file URL of up to %d bytes, not %q", longest, text.Cut(source, 80))
	}
	if _, hasPassword := parsed.User.Password(); hasPassword {
		return errors.New("every candidate sees the source, so leave the password out of its URL")
	}
	return nil
}

func (p Policy) accepts(failure *Traceback) bool {
	return p.Accept == Any || p.Accept == outcomeOf(failure)
}

func (p Policy) checkOutcome(failure *Traceback) error {
	if p.accepts(failure) {
		return nil
	}
	return Refuse(OutcomeNotAccepted, "the run ended in %s, but this gate accepts only %s; %s", outcomeOf(failure), p.Accept, evidence.RunItAgain)
}

// differenceFrom describes, for the ledger, what is new in p.
func (p Policy) differenceFrom(old Policy) string {
	var parts []string
	compare := func(name, was, is string) {
		if was != is {
			parts = append(parts, fmt.Sprintf("%s %s (was %s)", name, cmp.Or(is, "none"), cmp.Or(was, "none")))
		}
	}
	compare("require", string(old.Require), string(p.Require))
	compare("accept", string(old.Accept), string(p.Accept))
	compare("key lifetime", text.Duration(old.KeyLifetime), text.Duration(p.KeyLifetime))
	compare("challenge lifetime", text.Duration(old.ChallengeLifetime), text.Duration(p.ChallengeLifetime))
	compare("source", old.Source, p.Source)
	return strings.Join(parts, ", ")
}

// Policy returns the gate's policy, with the defaults filled in. If the folder cannot be read, it is the last that was.
func (g *Gate) Policy() Policy {
	_, _ = g.current()
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.last.policy
}

// ChangePolicy has edit change the policy; it may be called more than once. Keys stay valid, each until its own expiry.
// If Require or Accept changes, the target is run again, and a policy under which no one could earn a key is refused.
func (g *Gate) ChangePolicy(ctx context.Context, edit func(*Policy)) error {
	return g.amend(ctx, func(s *state) (amendment, error) {
		a, err := planPolicy(s.policy, edit)
		if err != nil || a.policy.Require == s.policy.Require && a.policy.Accept == s.policy.Accept {
			return a, err
		}
		old, err := s.pinned()
		if err != nil || old == nil {
			return a, err
		}
		if a.pinned, err = learn(ctx, old.target, a.policy); err == nil && slices.Equal(a.pinned.target.Unstable, old.target.Unstable) {
			a.pinned.id = old.id // open challenges still describe it
		}
		return a, err
	})
}

func planPolicy(old Policy, edit func(*Policy)) (a amendment, err error) {
	a.policy = old
	if edit != nil {
		edit(&a.policy)
	}
	if a.policy, err = a.policy.withDefaults(); a.policy != old {
		a.records = []Record{changeRecord(EventPolicy, a.policy.differenceFrom(old))}
	}
	return a, err
}

// Retarget pins a new version. Keys stay valid, and open challenges lapse.
// Edit, unless it is nil, changes the policy in the same step, for a target that ends otherwise than the last.
func (g *Gate) Retarget(ctx context.Context, target *Target, edit func(*Policy)) error {
	return g.amend(ctx, func(s *state) (amendment, error) {
		a, err := planPolicy(s.policy, edit)
		if err == nil {
			a.pinned, err = learn(ctx, target, a.policy)
		}
		a.records = append(a.records, changeRecord(EventRetarget, target.Entry+" "+target.digest))
		return a, err
	})
}
