package gate

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate/internal/sketch"
)

// challengeVersion is the latest. A challenge has the lowest that describes it, so that older releases can prove it too.
const challengeVersion = 3

type challenge struct {
	common
	Invocation
	Nonce    string `json:"nonce"`
	Language string `json:"language"`
	Pin      string `json:"pin"`
	Source   string `json:"source,omitempty"`
	// Files is the manifest. Where that is too long, a sketch of it takes its place.
	Files  []byte `json:"files,omitempty"`
	Sketch []byte `json:"sketch,omitempty"`
}

// keyID is the same for every proof of a challenge, which is why it earns one key.
func (c *challenge) keyID() string { return keyIDOf(c.Nonce) }

func keyIDOf(unique string) string {
	return strings.TrimPrefix(digestOf([]byte("lispy-key-id@1"), []byte(unique)), "sha256:")[:32]
}

// Challenge returns a signed token under which one candidate can prove a run of the target.
func (g *Gate) Challenge(ctx context.Context, id string) (string, error) {
	if err := g.checkCandidate(id); err != nil {
		return "", err
	}
	if err := g.checkStanding(ctx, id); err != nil {
		return "", err
	}
	s, p, err := g.needTarget()
	if err == nil && !p.varies() {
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
	c.Version, c.Source = t.Witness, s.policy.Source
	c.describeFiles(t)
	return s.signer().sign(c)
}

func newChallenge(t *Target, pin string) *challenge {
	c := &challenge{Invocation: t.Invocation, Nonce: rand.Text(), Language: t.language.Name(), Pin: pin}
	c.Include, c.Exclude, c.Sandbox = nil, nil, false
	return c
}

// A challenge fits in a message of most chats. Without a commit to go by, a whole manifest is worth more room.
const shortChallenge, longChallenge = 2000, 8000

func longestChallengeOf(t *Target) int {
	if t.Commit != "" {
		return shortChallenge
	}
	return longChallenge
}

// describeFiles comes last, since a sketch takes the room that is left.
func (c *challenge) describeFiles(t *Target) {
	manifest := t.encodeManifest()
	if c.Files = manifest; !t.isScreened || c.length() <= longestChallengeOf(t) {
		return
	}
	c.Version, c.Files, c.Include, c.Exclude = challengeVersion, nil, t.Include, t.Exclude
	const nameOfClaim = 20
	room := (shortChallenge - c.length() - nameOfClaim) * 9 / 16 // it is in base 64 twice over
	if t.Commit == "" {
		room = max(room, 600)
	}
	c.Sketch = sketch.Of(entriesOf(manifest), room)
}

// length is at least that of the signed token.
func (c *challenge) length() int {
	const headerAndSignature = 200
	claims, _ := json.Marshal(c) // it has no value that can fail
	return len(claims)*4/3 + headerAndSignature
}

func languageNamed(name string, languages []Language) (Language, error) {
	i := slices.IndexFunc(languages, func(l Language) bool { return l.Name() == name })
	if i < 0 {
		return nil, fmt.Errorf("the target is written in %q, and that language was not given", name)
	}
	return languages[i], nil
}
