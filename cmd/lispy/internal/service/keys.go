package service

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/client"
	"github.com/lispy/lispy/gate/server"
)

// Challenge asks the gate for a challenge.
func (s *Service) Challenge(ctx context.Context, id string) (api.Challenge, error) {
	return withGate(s, func(g *gate.Gate) (api.Challenge, error) {
		challenge, err := g.Challenge(ctx, id)
		return api.Challenge{Status: succeeded, Challenge: challenge, Source: g.Policy().Source}, err
	})
}

// A ProveRequest has a challenge, as it was saved, and the candidate's copy of its target.
type ProveRequest struct {
	Challenge      []byte
	Root, StateDir string
	// From is the URL of a gate that publishes the target, in place of a copy.
	From   string
	Notify func(message string)
}

// A ProveResponse has what a candidate sends.
type ProveResponse struct {
	Status
	Proof string `json:"proof"`
}

// Prove runs a challenge's target.
func (s *Service) Prove(ctx context.Context, req ProveRequest) (ProveResponse, error) {
	proof, err := s.prove(ctx, req)
	if err != nil {
		return ProveResponse{}, err
	}
	return ProveResponse{Status: succeeded, Proof: proof.String()}, nil
}

func (s *Service) prove(ctx context.Context, req ProveRequest) (*gate.Proof, error) {
	if req.From != "" && req.Root+req.StateDir != "" {
		return nil, badSetting("from", "a fetched target takes the place of your own copy; name one or the other")
	}
	if req.From != "" {
		const anyTarget = 1 << 30
		candidate := client.Candidate{Languages: s.languages(), RunFetched: s.AllowPython, NoSandbox: s.NoSandbox, TargetBytes: anyTarget}
		return (&client.Client{URL: req.From, Notify: req.Notify}).Prove(ctx, candidate, req.Challenge)
	}
	checkout, err := checkoutOf(cmp.Or(req.Root, "."), req.StateDir)
	if err != nil {
		return nil, err
	}
	return gate.Prove(ctx, req.Challenge, checkout, s.languages()...)
}

// Grant judges a proof or a traceback.
func (s *Service) Grant(ctx context.Context, id string, evidence []byte) (api.Grant, error) {
	return withGate(s, func(g *gate.Gate) (api.Grant, error) {
		holder, err := g.Submit(ctx, id, evidence)
		return api.Granted(holder), err
	})
}

// Reply answers a forum comment.
func (s *Service) Reply(ctx context.Context, id string, comment []byte) (api.Reply, error) {
	return withGate(s, func(g *gate.Gate) (api.Reply, error) {
		return server.Reply(ctx, g, gate.Submission{ID: id, Evidence: comment})
	})
}

// A VerifyRequest has a key. With a key set it is checked offline, and then against any revocations. Each is as it was saved.
type VerifyRequest struct {
	Key, JWKS, Revocations []byte
}

// Verify checks a key.
func (s *Service) Verify(ctx context.Context, req VerifyRequest) (api.Verification, error) {
	switch {
	case req.JWKS != nil:
		return verifyOffline(req)
	case req.Revocations != nil:
		return api.Verification{}, badSetting("revocations", "they are for an offline check, which needs the key set too")
	}
	return withGate(s, func(g *gate.Gate) (api.Verification, error) {
		holder, err := g.Verify(ctx, req.Key)
		return api.Verification{Status: succeeded, Keyholder: holder, RevocationChecked: true}, err
	})
}

func verifyOffline(req VerifyRequest) (api.Verification, error) {
	holder, err := gate.VerifyOffline(req.JWKS, req.Key)
	if err != nil || req.Revocations == nil {
		return api.Verification{Status: succeeded, Keyholder: holder}, err
	}
	list, err := gate.ReadRevocations(req.JWKS, req.Revocations)
	if err != nil {
		return api.Verification{}, &SettingError{Setting: "revocations", Err: err}
	}
	return api.Verification{Status: succeeded, Keyholder: holder, RevocationChecked: true, RevocationsAt: list.IssuedAt}, list.Check(holder)
}

// Revocations returns the signed list of revoked candidates.
func (s *Service) Revocations(ctx context.Context) (api.Revocations, error) {
	return withGate(s, func(g *gate.Gate) (api.Revocations, error) {
		signed, err := g.SignRevocations(ctx)
		return api.Revocations{Status: succeeded, Revocations: signed}, err
	})
}

// A RevokeResponse gives a candidate's new standing.
type RevokeResponse struct {
	Status
	ID      string `json:"id"`
	Revoked bool   `json:"revoked"`
	Reason  string `json:"reason,omitempty"`
	HasKey  bool   `json:"-"`
}

// Revoke revokes a candidate, or lifts that.
func (s *Service) Revoke(ctx context.Context, id string, lift bool, reason string) (RevokeResponse, error) {
	return withGate(s, func(g *gate.Gate) (RevokeResponse, error) {
		response := RevokeResponse{Status: succeeded, ID: id, Revoked: !lift, Reason: reason}
		change := g.Revoke
		if lift {
			change = g.Lift
		}
		if err := change(ctx, id, reason); err != nil {
			return response, err
		}
		_, err := g.FindKeys(ctx, gate.Query{Candidate: id, Limit: 1}, func(gate.Standing) error {
			response.HasKey = true
			return nil
		})
		response.HasKey = response.HasKey || err != nil // it only spares a note
		return response, nil
	})
}

// A JWKSResponse is the gate's key set.
type JWKSResponse struct {
	Status
	Keys json.RawMessage `json:"keys"`
	Text string          `json:"-"`
}

// JWKS returns the key set against which anyone can check the gate's keys.
func (s *Service) JWKS() (JWKSResponse, error) {
	return withGate(s, func(g *gate.Gate) (JWKSResponse, error) {
		set, err := g.JWKS()
		response := JWKSResponse{Status: succeeded, Text: string(set)}
		if err == nil {
			err = json.Unmarshal(set, &response)
		}
		return response, err
	})
}
