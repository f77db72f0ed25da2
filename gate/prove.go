package gate

import (
	"cmp"
	"context"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate/internal/git"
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
	if err := c.checkLaunch(); err != nil {
		return nil, err
	}
	c.Witness = cmp.Or(c.Witness, 1)
	return &Assignment{
		Invocation: c.Invocation, Candidate: c.Subject, Language: c.Language, Digest: c.Target, Source: c.Source,
		token: token, claims: c,
	}, nil
}

// checkLaunch refuses a challenge that would run something other than its pinned files.
func (c *challenge) checkLaunch() error {
	called, _, _ := strings.Cut(c.Call, ":")
	for _, module := range []string{c.Module, called} {
		stem := strings.ReplaceAll(module, ".", "/")
		entries := []string{stem + ".py", stem + "/__main__.py", stem + "/__init__.py"}
		if module != "" && !slices.Contains(entries, c.Entry) && !slices.Contains(entries, strings.TrimPrefix(c.Entry, "src/")) {
			return Refuse(Malformed, "the challenge names the module %q, which is not its entry, %q", text.Cut(module, 80), text.Cut(c.Entry, 200))
		}
	}
	if c.Commit != "" && !git.IsCommit(c.Commit) || c.Folder != "" && !fs.ValidPath(c.Folder) {
		return Refuse(Malformed, "the challenge's commit or folder is damaged; ask for a new one")
	}
	return nil
}

// Prove runs the target that Pin returned.
func (a *Assignment) Prove(ctx context.Context, t *Target) (*Proof, error) {
	run, err := t.language.Run(ctx, t, a.claims.Nonce)
	if err != nil {
		return nil, err
	}
	e := environment{system: runtime.GOOS, architecture: runtime.GOARCH, runtime: text.Cut(run.Runtime, 2000)}
	if a.claims.Version >= challengeVersion { // an older gate would not read it
		e.raised = text.Cut(run.Raised, 500)
	}
	return &Proof{challenge: a.token, failure: run.Failure, witness: run.Witness, environment: e}, nil
}
