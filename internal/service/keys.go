package service

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/lispy/lispy/gate"
)

// A ChallengeResponse has a challenge for one candidate.
type ChallengeResponse struct {
	Status
	Challenge string `json:"challenge"`
}

// Challenge asks the gate for a challenge.
func (s *Service) Challenge(ctx context.Context, id string) (ChallengeResponse, error) {
	return withGate(s, func(g *gate.Gate) (ChallengeResponse, error) {
		challenge, err := g.Challenge(ctx, id)
		return ChallengeResponse{Status: succeeded, Challenge: challenge}, err
	})
}

// A ProveRequest has a challenge, as it was saved, and the candidate's copy of its target.
type ProveRequest struct {
	Challenge      []byte
	Root, StateDir string
}

// A ProveResponse has what a candidate sends.
type ProveResponse struct {
	Status
	Proof string `json:"proof"`
}

// Prove runs a challenge's target.
func (s *Service) Prove(ctx context.Context, req ProveRequest) (ProveResponse, error) {
	checkout, err := checkoutOf(req.Root, req.StateDir)
	if err != nil {
		return ProveResponse{}, err
	}
	proof, err := gate.Prove(ctx, req.Challenge, checkout, s.languages()...)
	if err != nil {
		return ProveResponse{}, err
	}
	return ProveResponse{Status: succeeded, Proof: proof.String()}, nil
}

// A GrantResponse has a key.
type GrantResponse struct {
	Status
	Key       string          `json:"key"`
	Keyholder *gate.Keyholder `json:"keyholder"`
}

// Grant judges a proof or a traceback.
func (s *Service) Grant(ctx context.Context, id string, evidence []byte) (GrantResponse, error) {
	return withGate(s, func(g *gate.Gate) (GrantResponse, error) {
		holder, err := g.Submit(ctx, id, evidence)
		if err != nil {
			return GrantResponse{}, err
		}
		return GrantResponse{Status: succeeded, Key: holder.Key, Keyholder: holder}, nil
	})
}

// A VerifyResponse says what a valid key holds.
type VerifyResponse struct {
	Status
	Keyholder         *gate.Keyholder `json:"keyholder"`
	RevocationChecked bool            `json:"revocation_checked"`
}

// Verify checks a key at the gate, or offline against a key set if that is not nil.
func (s *Service) Verify(ctx context.Context, key, jwks []byte) (VerifyResponse, error) {
	if jwks != nil {
		holder, err := gate.VerifyOffline(jwks, key)
		return VerifyResponse{Status: succeeded, Keyholder: holder}, err
	}
	return withGate(s, func(g *gate.Gate) (VerifyResponse, error) {
		holder, err := g.Verify(ctx, key)
		return VerifyResponse{Status: succeeded, Keyholder: holder, RevocationChecked: true}, err
	})
}

// A KeysResponse lists the keys that were granted.
type KeysResponse struct {
	Status
	Keys []gate.Standing `json:"keys"`
}

// Keys lists the gate's keys.
func (s *Service) Keys(ctx context.Context) (KeysResponse, error) {
	return withGate(s, func(g *gate.Gate) (KeysResponse, error) {
		keys, err := g.Keys(ctx)
		return KeysResponse{Status: succeeded, Keys: keys}, err
	})
}

// A RecordsResponse is the whole ledger.
type RecordsResponse struct {
	Status
	Records []gate.Record `json:"records"`
}

// Records lists the ledger.
func (s *Service) Records(ctx context.Context) (RecordsResponse, error) {
	return withGate(s, func(g *gate.Gate) (RecordsResponse, error) {
		response := RecordsResponse{Status: succeeded, Records: []gate.Record{}}
		err := g.Records(ctx, func(r gate.Record) error {
			response.Records = append(response.Records, r)
			return nil
		})
		return response, err
	})
}

// A RevokeResponse gives a candidate's new standing.
type RevokeResponse struct {
	Status
	ID      string `json:"id"`
	Revoked bool   `json:"revoked"`
	HasKey  bool   `json:"-"`
}

// Revoke revokes a candidate, or lifts that.
func (s *Service) Revoke(ctx context.Context, id string, lift bool) (RevokeResponse, error) {
	return withGate(s, func(g *gate.Gate) (RevokeResponse, error) {
		change := g.Revoke
		if lift {
			change = g.Lift
		}
		if err := change(ctx, id); err != nil {
			return RevokeResponse{}, err
		}
		keys, err := g.Keys(ctx)
		hasKey := err != nil || slices.ContainsFunc(keys, func(k gate.Standing) bool { return k.ID == id })
		return RevokeResponse{Status: succeeded, ID: id, Revoked: !lift, HasKey: hasKey}, nil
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
