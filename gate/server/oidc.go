package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/time/rate"

	"github.com/lispy/lispy/internal/api"
	"github.com/lispy/lispy/internal/text"
)

// OIDC says which OpenID Connect ID tokens a gate takes.
type OIDC struct {
	// Issuer is the provider's URL, as its tokens have it. It is https, unless it is on this machine.
	Issuer string
	// Audience should name this gate alone, so that a token for another service earns nothing here.
	Audience string
	// Claim is the one that names the candidate. Default "sub".
	Claim string
}

func oidcAuthenticator(ctx context.Context, config OIDC) (authenticator, error) {
	if config.Issuer == "" || config.Audience == "" {
		return nil, errors.New("the identity oidc needs an issuer and an audience")
	}
	if issuer, err := url.Parse(config.Issuer); err != nil || !api.IsPrivate(issuer) {
		return nil, fmt.Errorf("the issuer is an https URL, and not %q", config.Issuer)
	}
	link := &issuerLink{limiter: rate.NewLimiter(1, 10)}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Transport: link, Timeout: 10 * time.Second}), config.Issuer)
	if err != nil {
		return nil, fmt.Errorf("cannot learn the keys of the issuer %s: %s", config.Issuer, text.Cut(err.Error(), 500))
	}
	// It takes only the public-key algorithms that the issuer lists.
	verifier := provider.Verifier(&oidc.Config{ClientID: config.Audience})
	return func(r *http.Request) (string, error) {
		raw := bearerToken(r)
		if raw == "" {
			return "", unauthorized(fmt.Sprintf("send an ID token of %s for the audience %s, as Authorization: Bearer TOKEN", config.Issuer, config.Audience))
		}
		token, err := verifier.Verify(r.Context(), raw)
		switch {
		case err == nil:
			return config.candidateIn(token)
		case !strings.Contains(err.Error(), "fetching keys"): // go-oidc has no type for that
			return "", unauthorized("the ID token is not valid: " + text.Cut(strings.TrimPrefix(err.Error(), "oidc: "), 300))
		case link.isDown.Load():
			return "", fmt.Errorf("%w: %s", unavailable("the gate cannot reach the issuer of ID tokens; try again", 5*time.Second), text.Cut(err.Error(), 500))
		}
		return "", unauthorized("the ID token is not valid: no key of the issuer signed it")
	}, nil
}

func (o OIDC) candidateIn(token *oidc.IDToken) (string, error) {
	var claims map[string]json.RawMessage
	var id string
	var number json.Number
	switch {
	case token.Claims(&claims) != nil:
	case o.Claim == "email" && strings.Trim(string(claims["email_verified"]), `"`) != "true":
		return "", unauthorized("the ID token does not say that its email is verified")
	case json.Unmarshal(claims[o.Claim], &id) != nil && json.Unmarshal(claims[o.Claim], &number) == nil:
		id = number.String()
	}
	if id == "" {
		return "", unauthorized(fmt.Sprintf("the ID token has no claim %q that could name a candidate", o.Claim))
	}
	return id, nil
}

// An issuerLink spares the issuer: each token with an unknown signature has go-oidc fetch the keys again.
type issuerLink struct {
	limiter *rate.Limiter
	isDown  atomic.Bool
}

func (l *issuerLink) RoundTrip(r *http.Request) (*http.Response, error) {
	if !l.limiter.Allow() {
		return nil, errors.New("the issuer was asked a moment ago")
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	l.isDown.Store(err != nil || response.StatusCode >= http.StatusBadRequest)
	return response, err
}
