package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/internal/text"
)

// An authenticator checks a request's credential. It returns the id that this
// names, or "" if the request may name any.
type authenticator func(r *http.Request) (id string, err error)

func newAuthenticator(ctx context.Context, config Config) (authenticator, error) {
	switch {
	case config.RelayToken != "" && config.Identity != gate.Relay:
		return nil, errors.New("a relay token is for the identity relay, and would not be checked")
	case config.OIDC.Issuer+config.OIDC.Audience != "" && config.Identity != gate.OIDC:
		return nil, errors.New("an issuer and an audience are for the identity oidc, and would not be checked")
	}
	switch config.Identity {
	case gate.Claimed:
		return func(*http.Request) (string, error) { return "", nil }, nil
	case gate.Relay:
		return relayAuthenticator(config.RelayToken)
	case gate.OIDC:
		return oidcAuthenticator(ctx, config.OIDC)
	}
	return nil, fmt.Errorf("the identity is claimed, relay or oidc, and not %q", config.Identity)
}

func unauthorized(message string) *problem {
	return newProblem(http.StatusUnauthorized, "credential", message)
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func relayAuthenticator(token string) (authenticator, error) {
	if !api.IsBearerToken(token) {
		return nil, errors.New("the identity relay needs a token: one word of printable ASCII")
	}
	want := sha256.Sum256([]byte(token)) // so that not even its length shows in the time taken
	return func(r *http.Request) (string, error) {
		if got := sha256.Sum256([]byte(bearerToken(r))); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			return "", unauthorized("only this gate's relay may name a candidate; send its token as Authorization: Bearer TOKEN")
		}
		return "", nil
	}, nil
}

// identify settles who the candidate is, given what the credential and the body say, and charges them for the request.
func (s *Server) identify(x *exchange, authenticated, claimed string) error {
	id := cmp.Or(authenticated, claimed)
	if err := gate.CheckID(id); err != nil {
		return err
	}
	x.id, x.caller = id, id
	isClaimed := s.config.Identity == gate.Claimed
	if isClaimed {
		x.caller = x.address + " " + id // or anyone could use up another's rate
	}
	if err := s.rates.spend(asCandidate, x.caller, 1); err != nil {
		return err
	}
	// A claimed id costs nothing to change. On this machine, though, all callers share one address.
	if isClaimed && !parseAddress(x.address).IsLoopback() {
		x.caller = x.address
		if err := s.rates.spend(unproven, x.address, 1); err != nil {
			return err
		}
	}
	if claimed != "" && claimed != id {
		return gate.Refuse(gate.WrongCandidate, `the token is for "%s", not "%s"; leave the id out`, id, text.Cut(claimed, 80))
	}
	return nil
}

// readAsCandidate reads a request that is on a candidate's behalf. Without a credential, its body is not read.
func (s *Server) readAsCandidate(x *exchange) (api.Request, error) {
	authenticated, err := s.authenticate(x.r)
	if err != nil {
		return api.Request{}, err
	}
	request, err := s.readRequest(x)
	if err != nil {
		return request, err
	}
	return request, s.identify(x, authenticated, request.ID)
}
