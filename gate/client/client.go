// Package client talks to a served gate, and earns keys there. It distrusts the
// server: it follows no redirect, bounds what it reads, and makes every message safe to show.
package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/internal/evidence"
	"github.com/lispy/lispy/internal/text"
)

// A Client is for one gate. It is safe for concurrent use.
//
// The gate's no is a *gate.Refusal, and any other answer but a yes is an *Error.
type Client struct {
	// URL is where the gate is served, with any prefix.
	URL string
	// Token is the relay's token or an ID token, if the gate wants one.
	Token string
	// FreshToken, if set, gives the token for each request in place of that. An ID token may expire during a run.
	FreshToken func(context.Context) (string, error)
	// Transport is http.DefaultTransport by default.
	Transport http.RoundTripper
	// Patience is how long one call goes on trying while the gate says to wait. Default 5 minutes; negative for one try.
	Patience time.Duration
	// Notify, if set, is told of waits and of what is about to run, in a line that is safe to show.
	Notify func(message string)
}

// An Error is an answer that is neither a yes nor a refusal.
type Error struct {
	// Status is that of HTTP.
	Status            int
	Category, Message string
	// RetryAfter is how long the gate said to wait, if it did.
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	return fmt.Sprintf("the gate answered %d %s: %s", e.Status, http.StatusText(e.Status), e.Message)
}

func (c *Client) hasToken() bool { return c.Token != "" || c.FreshToken != nil }

func (c *Client) notify(format string, args ...any) {
	if c.Notify != nil {
		c.Notify(text.SafeLine(fmt.Sprintf(format, args...)))
	}
}

// Challenge asks for a challenge. Here and below, id may be empty if the token names the candidate.
func (c *Client) Challenge(ctx context.Context, id string) (string, error) {
	answer, err := call[api.Challenge](ctx, c, api.ChallengesPath, &api.Request{ID: id})
	return answer.Challenge, err
}

var keyPattern = text.Pattern(`^eyJ[\w-]*\.[\w-]+\.[\w-]+$`)

// Submit sends a proof or a traceback, however it was saved.
func (c *Client) Submit(ctx context.Context, id string, saved []byte) (*gate.Keyholder, error) {
	pasted, err := evidence.Read(saved)
	if err != nil {
		return nil, err
	}
	answer, err := call[api.Grant](ctx, c, api.KeysPath, &api.Request{ID: id, Evidence: pasted})
	if err == nil && (answer.Keyholder == nil || !keyPattern().MatchString(answer.Keyholder.Key)) {
		return nil, errors.New("the gate said yes, but its answer holds no key")
	}
	return answer.Keyholder, err
}

// JWKS returns the gate's key set, for gate.VerifyOffline.
func (c *Client) JWKS(ctx context.Context) (jwks []byte, err error) {
	err = c.do(ctx, api.JWKSPath, nil, func(response *http.Response) (err error) {
		jwks, err = readAnswer(response)
		return err
	})
	return jwks, err
}

// Revocations returns the gate's revocations, checked against a key set that the caller trusts.
func (c *Client) Revocations(ctx context.Context, jwks []byte) (*gate.Revocations, error) {
	answer, err := call[api.Revocations](ctx, c, api.RevocationsPath, nil)
	if err != nil {
		return nil, err
	}
	return gate.ReadRevocations(jwks, []byte(answer.Revocations))
}
