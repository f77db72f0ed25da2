package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lispy/lispy/internal/text"
)

// Revoke makes a candidate's keys fail Verify, and gives them no more, until Lift.
func (g *Gate) Revoke(ctx context.Context, id string) error { return g.SetRevoked(ctx, id, true, "") }

// Lift undoes Revoke.
func (g *Gate) Lift(ctx context.Context, id string) error { return g.SetRevoked(ctx, id, false, "") }

// SetRevoked is Revoke or Lift with a reason. The ledger keeps the reason, and no candidate is shown it.
func (g *Gate) SetRevoked(ctx context.Context, id string, revoked bool, reason string) error {
	const longestReason = 2000
	if err := CheckID(id); err != nil {
		return err
	}
	reason, err := text.Clean(reason)
	if err != nil || len(reason) > longestReason {
		return fmt.Errorf("a reason is text of up to %d bytes", longestReason)
	}
	r := Record{Event: EventLift, Candidate: id, At: now(), Reason: reason}
	if revoked {
		r.Event = EventRevoke
	}
	_, err = g.ledger.Append(ctx, r)
	return err
}

func (g *Gate) checkStanding(ctx context.Context, id string) error {
	revoked, err := g.ledger.Revoked(ctx, id)
	if err == nil && revoked {
		return refuseRevoked(id)
	}
	return err
}

func refuseRevoked(id string) error {
	return Refuse(Revoked, "%q is revoked; ask the operator to lift that", id)
}

// revokedIDs returns the candidates who are revoked now; or, if id is not empty, at most that one.
func (g *Gate) revokedIDs(ctx context.Context, id string) (map[string]bool, error) {
	revoked := map[string]bool{}
	_, err := g.FindRecords(ctx, Query{Candidate: id, Events: []Event{EventRevoke, EventLift}}, func(r Record) error {
		if revoked[r.Candidate] = true; r.Event == EventLift {
			delete(revoked, r.Candidate)
		}
		return nil
	})
	return revoked, err
}

// revocationsLifetime bounds how long an offline check can miss a revocation.
const revocationsLifetime = 24 * time.Hour

type revocationClaims struct {
	common
	Revoked []string `json:"revoked"`
}

// SignRevocations returns a token that lists the revoked candidates, and holds for a day. ReadRevocations reads it.
func (g *Gate) SignRevocations(ctx context.Context) (string, error) {
	s, err := g.current()
	if err != nil {
		return "", err
	}
	c := &revocationClaims{common: s.signer().claims(revocationsKind, "", "", revocationsLifetime)}
	revoked, err := g.revokedIDs(ctx, "")
	if err != nil {
		return "", err
	}
	c.Revoked = append([]string{}, slices.Sorted(maps.Keys(revoked))...)
	return s.signer().sign(c)
}

// Revocations is a gate's list of revoked candidates, for checking keys offline.
type Revocations struct {
	Issuer              string
	IssuedAt, ExpiresAt time.Time
	Revoked             []string
}

// ReadRevocations checks a signed list, however it was saved, against its gate's JWKS.
// Its error is no Refusal, since a bad list says nothing about a key.
func ReadRevocations(jwks, saved []byte) (*Revocations, error) {
	verifier, err := jwksVerifier(jwks)
	if err != nil {
		return nil, err
	}
	c := new(revocationClaims)
	token, err := savedToken(saved, revocationsKind)
	if err == nil {
		err = verifyToken(token, revocationsKind, c, verifier)
	}
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return nil, errors.New(refusal.Message + ", and after a rotation get the key set again too")
	}
	return &Revocations{Issuer: c.Issuer, IssuedAt: c.IssuedAt.UTC(), ExpiresAt: c.ExpiresAt.UTC(), Revoked: c.Revoked}, err
}

// Check refuses a keyholder who is on the list. It fails if the list has expired, or is another gate's.
func (r *Revocations) Check(holder *Keyholder) error {
	switch {
	case holder.Issuer != r.Issuer:
		return errors.New("the revocations are of another gate than the key")
	case slices.Contains(r.Revoked, holder.ID):
		return refuseRevoked(holder.ID)
	case !time.Now().Before(r.ExpiresAt):
		return fmt.Errorf("the revocations expired at %s; get them again", r.ExpiresAt.Format(time.RFC3339))
	}
	return nil
}
