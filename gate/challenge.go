package gate

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
)

type challenge struct {
	common
	Invocation
	Nonce    string `json:"nonce"`
	Language string `json:"language"`
	Pin      string `json:"pin"`
	Files    []byte `json:"files"`
	Source   string `json:"source,omitempty"`
}

// keyID is the same for every proof of a challenge, which is why it earns one key.
func (c *challenge) keyID() string {
	return strings.TrimPrefix(digestOf([]byte("lispy-key-id@1"), []byte(c.Nonce)), "sha256:")[:32]
}

// Challenge returns a signed token under which one candidate can prove a run of the target.
func (g *Gate) Challenge(ctx context.Context, id string) (string, error) {
	if err := CheckID(id); err != nil {
		return "", err
	}
	if err := g.checkStanding(ctx, id); err != nil {
		return "", err
	}
	s, p, err := g.needTarget()
	if err == nil {
		err = p.confirm(ctx)
	}
	if err != nil {
		return "", err
	}
	t, err := p.provable(ctx, s.policy)
	if err != nil {
		return "", err
	}
	c := newChallenge(t, p.id)
	c.common = s.signer().claims(challengeKind, id, t.digest, s.policy.ChallengeLifetime)
	c.Version = t.Witness // so that a lispy which lacks this witness says so
	c.Source = s.policy.Source
	return s.signer().sign(c)
}

func newChallenge(t *Target, pin string) *challenge {
	c := &challenge{Invocation: t.Invocation, Nonce: rand.Text(), Language: t.language.Name(), Pin: pin, Files: t.encodeManifest()}
	c.Exclude, c.Sandbox = nil, false
	return c
}

func languageNamed(name string, languages []Language) (Language, error) {
	i := slices.IndexFunc(languages, func(l Language) bool { return l.Name() == name })
	if i < 0 {
		return nil, fmt.Errorf("the target is written in %q, and that language was not given", name)
	}
	return languages[i], nil
}
