package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/lispy/lispy"
	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/internal/archive"
	"github.com/lispy/lispy/gate/internal/guide"
	"github.com/lispy/lispy/internal/files"
	"github.com/lispy/lispy/internal/remedy"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
)

// A Candidate says who earns a key, and what they are willing to run for it.
type Candidate struct {
	// ID may be empty if the client's token names the candidate.
	ID string
	// Languages must have that of the target: lisplang.Language(), or python.Runtime{}.
	Languages []gate.Language
	// Checkout is the candidate's own copy of the target. Without a Root, the target is fetched from the gate.
	Checkout gate.Checkout
	// RunFetched lets a fetched target run although it is not LisPy. It runs in the sandbox,
	// unless NoSandbox is set too; then it can do whatever this process can.
	RunFetched, NoSandbox bool
	// Limits and Timeout are the most that a challenge may ask for. The default timeout is 5 minutes.
	Limits  lispy.Limits
	Timeout time.Duration
	// TargetBytes bounds a fetched target. Each file and folder counts for 4 KiB more. Default 64 MiB.
	TargetBytes int
}

// Earn asks for a challenge, runs the target under it, and sends the proof.
func (c *Client) Earn(ctx context.Context, candidate Candidate) (*gate.Keyholder, error) {
	info, err := call[api.Gate](ctx, c, api.GatePath, nil)
	if err == nil {
		err = c.checkReadiness(info, candidate)
	}
	if err != nil {
		return nil, err
	}
	challenge, err := c.Challenge(ctx, candidate.ID)
	if err != nil {
		return nil, err
	}
	assignment, err := gate.ReadChallenge([]byte(challenge))
	if err != nil {
		return nil, err
	}
	candidate.Timeout = cmp.Or(candidate.Timeout, 5*time.Minute)
	if err := candidate.accept(assignment, info); err != nil {
		return nil, err
	}
	proof, err := c.prove(ctx, candidate, assignment)
	if err != nil {
		return nil, err
	}
	holder, err := c.Submit(ctx, candidate.ID, []byte(proof.String()))
	if err != nil {
		return nil, err
	}
	if err := c.checkKey(ctx, holder.Key, assignment); err != nil {
		return nil, err
	}
	return holder, nil
}

// checkKey holds the key against the gate's own key set and challenge.
func (c *Client) checkKey(ctx context.Context, key string, a *gate.Assignment) error {
	jwks, err := c.JWKS(ctx)
	if err != nil {
		return err
	}
	holder, err := gate.VerifyOffline(jwks, []byte(key))
	if err == nil && (holder.ID != a.Candidate || holder.Target != a.Digest) {
		err = errors.New("it is for another candidate or target")
	}
	if err != nil {
		return fmt.Errorf("the gate said yes, but its key is no good: %s", text.SafeLine(err.Error()))
	}
	return nil
}

// checkReadiness finds what the candidate has left out, before the gate is asked for anything.
func (c *Client) checkReadiness(info api.Gate, candidate Candidate) error {
	if base, err := c.base(); err == nil && c.hasToken() && !api.IsPrivate(base) {
		c.notify("warning: the URL is not https, so others on the way can read the token")
	}
	switch {
	case !c.hasToken() && info.Identity == gate.Relay:
		return remedy.Errorf(remedy.TokenFile, "this gate hears candidates through its forum, so comment /key there; or, as its relay, give the token")
	case !c.hasToken() && info.Identity == gate.OIDC:
		return remedy.Errorf(remedy.TokenFile, "this gate knows a candidate by an ID token, as its page says; give one")
	case candidate.ID == "" && info.Identity != gate.OIDC:
		return remedy.Errorf(remedy.ID, "the key needs a name; say who you are")
	case candidate.Checkout.Root == nil && info.Target.Archive == "":
		source := text.SafeLine(text.Cut(cmp.Or(info.Policy.Source, "its operator"), 500))
		if info.Target.Commit != "" {
			source += " at commit " + text.SafeLine(text.Cut(info.Target.Commit, 64))
		}
		return remedy.Errorf(remedy.Root, "this gate does not publish its target; get it from %s, and name your copy", source)
	case candidate.ID != "":
		return gate.CheckID(candidate.ID)
	}
	return nil
}

// accept refuses a challenge that is not what was asked for, or that asks too much.
func (c Candidate) accept(a *gate.Assignment, info api.Gate) error {
	switch {
	case c.ID != "" && a.Candidate != c.ID:
		return gate.Refuse(gate.WrongCandidate, `the gate gave a challenge for "%s", not "%s"`, text.Cut(a.Candidate, 80), c.ID)
	case a.Digest != info.Target.Digest:
		return gate.Refuse(gate.WrongTarget, "the challenge is not for the target that the gate describes; if it has just changed, try again")
	case a.Timeout > c.Timeout || a.Timeout < 0:
		return overLimit(&lisp.LimitError{Limit: lisp.LimitTime}, "the challenge allows a run of %s, and your limit is %s", text.Duration(a.Timeout), text.Duration(c.Timeout))
	}
	asked, own := a.Limits.Resolved(), c.Limits.Resolved()
	for _, l := range []struct {
		limit      lisp.Limit
		asked, own int
	}{
		{lisp.LimitSteps, asked.Steps, own.Steps},
		{lisp.LimitMemory, asked.Memory, own.Memory},
		{lisp.LimitCallDepth, asked.CallDepth, own.CallDepth},
		{lisp.LimitReaderDepth, asked.ReaderDepth, own.ReaderDepth},
		{lisp.LimitSourceBytes, asked.SourceBytes, own.SourceBytes},
		{lisp.LimitOutputBytes, asked.OutputBytes, own.OutputBytes},
	} {
		if l.asked > l.own {
			return overLimit(&lisp.LimitError{Limit: l.limit}, "the challenge's limit on %s is %d, and yours is %d", l.limit, l.asked, l.own)
		}
	}
	return nil
}

func overLimit(hint error, format string, args ...any) error {
	return gate.Refuse(gate.OverLimit, "%w", remedy.Errorf(hint, format, args...))
}

// Prove runs the target of a challenge that the candidate got some other way, within the challenge's own limits.
func (c *Client) Prove(ctx context.Context, candidate Candidate, challenge []byte) (*gate.Proof, error) {
	a, err := gate.ReadChallenge(challenge)
	if err != nil {
		return nil, err
	}
	candidate.Limits, candidate.Timeout = a.Limits, math.MaxInt64
	return c.prove(ctx, candidate, a)
}

func (c *Client) prove(ctx context.Context, candidate Candidate, a *gate.Assignment) (*gate.Proof, error) {
	isFetched := candidate.Checkout.Root == nil
	var target *gate.Target
	var err error
	if isFetched {
		target, err = c.fetch(ctx, candidate, a)
	} else {
		target, err = a.Pin(candidate.Checkout, candidate.Languages...)
	}
	if err != nil {
		return nil, err
	}
	if target.Language() != "lispy" {
		what := fmt.Sprintf("`%s` (%s, %s)", text.Cut(guide.RunCommand(target), 2000), text.Count(len(target.Names()), "file"), target.Digest())
		if isFetched && !candidate.RunFetched {
			return nil, remedy.Errorf(remedy.AllowPython, "the gate asks you to run %s; read it at %s, and allow it", what, c.archiveURL())
		}
		if target.Sandbox = isFetched && !candidate.NoSandbox; target.Sandbox {
			what += " in a sandbox"
		}
		c.notify("running %s", what)
	}
	limited, cancel := context.WithTimeout(ctx, candidate.Timeout)
	defer cancel()
	proof, err := a.Prove(limited, target)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return nil, overLimit(&lisp.LimitError{Limit: lisp.LimitTime}, "the target ran for longer than your limit of %s", text.Duration(candidate.Timeout))
	}
	if target.Sandbox && errors.Is(err, gate.ErrNoSandbox) {
		return nil, remedy.Errorf(remedy.NoSandbox, "%w; or read the target at %s, and let it do whatever you can", err, c.archiveURL())
	}
	return proof, err
}

func (c *Client) archiveURL() string {
	base, _ := c.base() // it has answered already
	return base.JoinPath(api.TargetPath).Redacted()
}

var errCutOff = errors.New("the download of the target was cut off; try again")

// A download tells a broken connection from a broken archive.
type download struct{ body io.Reader }

func (d download) Read(into []byte) (int, error) {
	n, err := d.body.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errCutOff
	}
	return n, err
}

// fetch returns the published target, if it is exactly the one that the challenge names.
func (c *Client) fetch(ctx context.Context, candidate Candidate, a *gate.Assignment) (*gate.Target, error) {
	dir, err := os.MkdirTemp("", "lispy-target-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // a pinned target is in memory
	limit := cmp.Or(candidate.TargetBytes, 64<<20)
	var sizes map[string]int
	err = c.do(ctx, api.TargetPath, nil, func(response *http.Response) (err error) {
		sizes, err = archive.Unpack(download{response.Body}, dir, limit)
		return err
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, archive.ErrTooLarge):
		return nil, overLimit(remedy.MaxTarget, "the gate's archive is too large: it comes to over %d bytes; allow more", limit)
	case errors.Is(err, errCutOff):
		return nil, errCutOff
	case errors.Is(err, archive.ErrInvalid):
		return nil, gate.Refuse(gate.Malformed, "what the gate sent %v", err)
	case err != nil:
		return nil, err
	}
	names := slices.Sorted(maps.Keys(sizes))
	for _, name := range names {
		// Pinning reads LisPy sources, under no limit of its own.
		if most := candidate.Limits.Resolved().SourceBytes; a.Language == "lispy" && sizes[name] > most && (name == a.Entry || files.KindOf(name) == files.LisPy) {
			return nil, overLimit(&lisp.LimitError{Limit: lisp.LimitSourceBytes}, "%s has %d bytes, and your limit is %d", name, sizes[name], most)
		}
	}
	target, err := a.Pin(gate.Checkout{Root: files.Dir(dir)}, candidate.Languages...)
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok && refusal.Code == gate.WrongTarget {
		return nil, gate.Refuse(gate.WrongTarget, "the gate's archive does not have the digest in its challenge, %s; if the target has just changed, try again", text.Cut(a.Digest, 80))
	} else if err != nil {
		return nil, err
	}
	pinned := target.Bundle()
	for _, name := range names {
		if _, isPinned := pinned[name]; !isPinned {
			return nil, gate.Refuse(gate.WrongTarget, "the gate's archive has %s, which its digest does not cover", name)
		}
	}
	return target, nil
}
