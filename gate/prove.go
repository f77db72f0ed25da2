package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"runtime"
	"strings"
	"time"

	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
)

// Prove is the candidate's part. It checks that a checkout has the target that a
// challenge names, and runs it. Files that the gate did not pin are ignored.
func Prove(ctx context.Context, saved []byte, checkout Checkout, languages ...Language) (*Proof, error) {
	a, err := ReadChallenge(saved)
	if err != nil {
		return nil, err
	}
	t, err := a.Pin(checkout, languages...)
	if err != nil {
		return nil, err
	}
	return a.Prove(ctx, t)
}

// An Assignment is what a challenge asks of its candidate, who can look at it before anything runs.
type Assignment struct {
	Invocation
	Candidate, Language string
	// Digest is that of the target, and Source where to get it, if the gate says.
	Digest, Source string
	ExpiresAt      time.Time

	token  string
	claims *challenge
}

// ReadChallenge reads a challenge, however it was saved. Only its gate can tell who signed it.
func ReadChallenge(saved []byte) (*Assignment, error) {
	token, err := savedToken(saved, challengeKind)
	if err != nil {
		return nil, err
	}
	c := new(challenge)
	if err := readToken(token, challengeKind, c); err != nil {
		return nil, err
	}
	// Any other module would be found among those installed, which no digest covers.
	if stem := strings.ReplaceAll(c.Module, ".", "/"); c.Module != "" && c.Entry != stem+".py" && c.Entry != stem+"/__main__.py" {
		return nil, Refuse(Malformed, "the challenge names the module %q, which is not its entry, %q", text.Cut(c.Module, 80), text.Cut(c.Entry, 200))
	}
	c.Witness = cmp.Or(c.Witness, 1)
	return &Assignment{
		Invocation: c.Invocation, Candidate: c.Subject, Language: c.Language, Digest: c.Target, Source: c.Source,
		ExpiresAt: c.ExpiresAt.UTC(), token: token, claims: c,
	}, nil
}

// Pin picks the target out of a checkout, or refuses it as WrongTarget.
func (a *Assignment) Pin(checkout Checkout, languages ...Language) (*Target, error) {
	language, err := languageNamed(a.Language, languages)
	if err != nil {
		return nil, err
	}
	stateDir := a.StateDir
	if _, err := fs.Stat(checkout.Root, bundledState); stateDir == "" && err == nil {
		stateDir = bundledState
	}
	if checkout.State == nil && stateDir != "" {
		if checkout.State, err = fs.Sub(checkout.Root, stateDir); err != nil {
			return nil, Refuse(Malformed, "the challenge names a state folder outside the root")
		}
		if _, err := fs.Stat(checkout.Root, stateDir); errors.Is(err, fs.ErrNotExist) {
			checkout.State = nil // git and bundles keep no empty folder
		}
	}
	wanted, from := decodeManifest(a.claims.Files, a.Witness), ""
	if a.Source != "" {
		from = " from " + text.Cut(a.Source, 500)
	}
	t, err := pin(language, checkout, a.Invocation, wanted)
	switch {
	case errors.Is(err, fs.ErrNotExist) && from != "":
		return nil, refuseFor(remedy.Root, WrongTarget, "this folder is not the gate's target: %v; get it%s, and name your copy", err, from)
	case errors.Is(err, fs.ErrNotExist):
		return nil, refuseFor(remedy.Root, WrongTarget, "this folder is not the gate's target: %v; name your copy", err)
	case err != nil:
		return nil, err
	case t.digest != a.Digest && checkout.State == nil && len(t.files) < len(wanted.hashes):
		return nil, refuseFor(remedy.StateDir, WrongTarget, "your copy is not the gate's target: %s; get a whole, unedited one%s, and name any state folder", wanted.difference(t), from)
	case t.digest != a.Digest:
		return nil, Refuse(WrongTarget, "your copy is not the gate's target: %s; get a whole, unedited one%s", wanted.difference(t), from)
	}
	return t, nil
}

// Prove runs the target that Pin returned.
func (a *Assignment) Prove(ctx context.Context, t *Target) (*Proof, error) {
	run, err := t.language.Run(ctx, t, a.claims.Nonce)
	if err != nil {
		return nil, err
	}
	return &Proof{
		challenge: a.token, failure: run.Failure, witness: run.Witness,
		environment: environment{system: runtime.GOOS, architecture: runtime.GOARCH, runtime: run.Runtime},
	}, nil
}
