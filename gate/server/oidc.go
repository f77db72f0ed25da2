package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/time/rate"

	"github.com/lispy/lispy/gate/api"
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
	client := &http.Client{Timeout: 10 * time.Second}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, client), config.Issuer)
	var discovered struct {
		Keys       string   `json:"jwks_uri"`
		Algorithms []string `json:"id_token_signing_alg_values_supported"`
	}
	if err == nil {
		err = provider.Claims(&discovered)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot learn the keys of the issuer %s: %s", config.Issuer, text.Cut(err.Error(), 500))
	}
	keys := &issuerKeys{url: discovered.Keys, client: client, limiter: rate.NewLimiter(1, 10)}
	terms := &oidc.Config{ClientID: config.Audience, SupportedSigningAlgs: slices.DeleteFunc(discovered.Algorithms, func(name string) bool {
		return !slices.Contains(publicKeyAlgorithms, jose.SignatureAlgorithm(name))
	})}
	return func(r *http.Request) (string, error) {
		raw := bearerToken(r)
		if raw == "" {
			return "", unauthorized(fmt.Sprintf("send an ID token of %s for the audience %s, as Authorization: Bearer TOKEN", config.Issuer, config.Audience))
		}
		check := &signatureCheck{keys: keys}
		token, err := oidc.NewVerifier(config.Issuer, check, terms).Verify(r.Context(), raw)
		switch {
		case err == nil:
			return config.candidateIn(token)
		case check.outage != nil:
			why := unavailable("the gate cannot get the keys of the issuer of ID tokens; try again", 5*time.Second)
			return "", fmt.Errorf("%w: %s", why, text.Cut(check.outage.Error(), 500))
		}
		return "", unauthorized("the ID token is not valid: " + text.Cut(strings.TrimPrefix(err.Error(), "oidc: "), 300))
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
