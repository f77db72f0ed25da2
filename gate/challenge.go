package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"github.com/lispy/lispy/internal/remedy"
)

type challenge struct {
	common
	Invocation
	Nonce    string `json:"nonce"`
	Language string `json:"language"`
	Pin      string `json:"pin"`
	Files    []byte `json:"files"`
}

// keyID is the same for every proof of a challenge, which is why it earns one key.
func (c *challenge) keyID() string {
	return strings.TrimPrefix(digestOf([]byte("lispy-key-id@1"), []byte(c.Nonce)), "sha256:")[:32]
}

// Challenge returns a signed token under which one candidate can prove a run of the target.
func (g *Gate) Challenge(ctx context.Context, id string) (string, error) {
	if err := checkCandidate(id); err != nil {
		return "", err
	}
	if err := g.checkStanding(ctx, id); err != nil {
		return "", err
	}
	p, err := g.needTarget()
	if err != nil {
		return "", err
	}
	t, err := p.provable(ctx, g.policy)
	if err != nil {
		return "", err
	}
	c := newChallenge(t, p.id)
	c.common = g.signer().claims(challengeKind, id, t.digest, g.policy.ChallengeLifetime)
	c.Version = t.Witness // so that a lispy which lacks this witness says so
	return g.signer().sign(c)
}

func newChallenge(t *Target, pin string) *challenge {
	c := &challenge{Invocation: t.Invocation, Nonce: rand.Text(), Language: t.language.Name(), Pin: pin, Files: t.encodeManifest()}
	c.Exclude, c.Sandbox = nil, false
	return c
}

// Prove is the candidate's part. It checks that a checkout has the target that a
// challenge names, and runs it. Files that the gate did not pin are ignored.
func Prove(ctx context.Context, saved []byte, checkout Checkout, languages ...Language) (*Proof, error) {
	lines, err := savedLines(saved)
	if err != nil {
		return nil, err
	}
	token, err := findToken(lines, challengeKind)
	if err != nil {
		return nil, err
	}
	c := new(challenge)
	if err := readToken(token, challengeKind, c); err != nil {
		return nil, err
	}
	t, err := c.pin(checkout, languages)
	if err != nil {
		return nil, err
	}
	run, err := t.language.Run(ctx, t, c.Nonce)
	if err != nil {
		return nil, err
	}
	return &Proof{token, run.Failure, run.Witness, environment{runtime.GOOS, runtime.GOARCH, run.Runtime}}, nil
}

func (c *challenge) pin(checkout Checkout, languages []Language) (*Target, error) {
	language, err := languageNamed(c.Language, languages)
	if err != nil {
		return nil, err
	}
	if checkout.State == nil && c.StateDir != "" {
		if checkout.State, err = fs.Sub(checkout.Root, c.StateDir); err != nil {
			return nil, Refuse(Malformed, "the challenge names a state folder outside the root")
		}
	}
	c.Witness = cmp.Or(c.Witness, 1)
	wanted := decodeManifest(c.Files, c.Witness)
	t, err := pin(language, checkout, c.Invocation, wanted)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, refuseFor(remedy.Root, WrongTarget, "this folder is not the gate's target: %v; name your copy", err)
	case err != nil:
		return nil, err
	case t.digest != c.Target && checkout.State == nil && len(t.files) < len(wanted.hashes):
		return nil, refuseFor(remedy.StateDir, WrongTarget, "your copy is not the gate's target: %s; get a whole, unedited one, and name any state folder", wanted.difference(t))
	case t.digest != c.Target:
		return nil, Refuse(WrongTarget, "your copy is not the gate's target: %s; get a whole, unedited one", wanted.difference(t))
	}
	return t, nil
}

func languageNamed(name string, languages []Language) (Language, error) {
	i := slices.IndexFunc(languages, func(l Language) bool { return l.Name() == name })
	if i < 0 {
		return nil, fmt.Errorf("the target is written in %q, and that language was not given", name)
	}
	return languages[i], nil
}
