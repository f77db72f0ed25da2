package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lispy/lispy/gate/internal/standing"
	"github.com/lispy/lispy/internal/text"
)

// Revoke makes a candidate's keys fail Verify, and gives them no more, until Lift. It holds for the id in any letter case.
// The ledger keeps the reason, which may be empty, and no candidate is shown it.
func (g *Gate) Revoke(ctx context.Context, id, reason string) error {
	return g.recordStanding(ctx, EventRevoke, id, reason)
}

// Lift undoes Revoke.
func (g *Gate) Lift(ctx context.Context, id, reason string) error {
	return g.recordStanding(ctx, EventLift, id, reason)
}

func (g *Gate) recordStanding(ctx context.Context, event Event, id, reason string) error {
	const longestReason = 2000
	if err := CheckID(id); err != nil {
		return err
	}
	reason, err := text.Clean(reason)
	if err != nil || len(reason) > longestReason {
		return fmt.Errorf("a reason is text of up to %d bytes", longestReason)
	}
	if err := g.CheckLive(); err != nil {
		return err
	}
	spellings := []string{id}
	if event == EventLift {
		all, err := g.revoked(ctx)
		if err != nil {
			return err
		}
		if all.Has(id) {
			spellings = all[standing.Fold(id)]
		}
	}
	for _, spelling := range spellings {
		if _, err := g.ledger.Append(ctx, Record{Event: event, Candidate: spelling, At: now(), Reason: reason}); err != nil {
			return err
		}
	}
	return nil
}

func (g *Gate) checkStanding(ctx context.Context, id string) error {
	revoked, err := g.ledger.Revoked(ctx, id)
	if err == nil && revoked {
		return refuseRevoked(id)
	}
	return err
}

func refuseRevoked(id string) error {
	return Refuse(Revoked, `"%s" is revoked; ask the operator to lift that`, id)
}

// revoked returns the candidates who are revoked now.
func (g *Gate) revoked(ctx context.Context) (standing.Revoked, error) {
	revoked := standing.Revoked{}
	_, err := g.FindRecords(ctx, Query{Events: []Event{EventRevoke, EventLift}}, func(r Record) error {
		revoked.Set(r.Candidate, r.Event == EventRevoke)
		return nil
	})
	return revoked, err
}

// revocationsLifetime bounds how long an offline check can miss a revocation.
const revocationsLifetime = 24 * time.Hour

type revocationClaims struct {
	common
	Revoked []string `json:"revoked"`
	// These are for restoring a backup.
	Compromised []string     `json:"compromised,omitempty"`
	Successions []succession `json:"successions,omitempty"`
}

// SignRevocations returns a token that lists the revoked candidates, and holds for a day. ReadRevocations reads it.
func (g *Gate) SignRevocations(ctx context.Context) (string, error) {
	s, err := g.current()
	if err == nil {
		err = g.CheckLive()
	}
	if err != nil {
		return "", err
	}
	c := &revocationClaims{common: s.signer().claims(revocationsKind, "", "", revocationsLifetime)}
	revoked, err := g.revoked(ctx)
	if err != nil {
		return "", err
	}
	c.Revoked, c.Compromised, c.Successions = revoked.IDs(), s.signer().compromised(), s.signer().successions()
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
	keysFor, err := jwksVerifier(jwks)
	if err != nil {
		return nil, err
	}
	c := new(revocationClaims)
	token, err := savedToken(saved, revocationsKind)
	if err == nil {
		err = verifyToken(token, revocationsKind, c, keysFor)
	}
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return nil, errors.New(refusal.Message + ", and after a rotation get the key set again too")
	}
	return &Revocations{Issuer: c.Issuer, IssuedAt: c.issuedAt(), ExpiresAt: c.expiresAt(), Revoked: c.Revoked}, err
}

// Check refuses a keyholder who is on the list. It fails if the list has expired, or is another gate's.
func (r *Revocations) Check(holder *Keyholder) error {
	folded := standing.Fold(holder.ID)
	switch {
	case holder.Issuer != r.Issuer:
		return errors.New("the revocations are of another gate than the key")
	case slices.ContainsFunc(r.Revoked, func(id string) bool { return standing.Fold(id) == folded }):
		return refuseRevoked(holder.ID)
	case !time.Now().Before(r.ExpiresAt):
		return fmt.Errorf("the revocations expired at %s; get them again", r.ExpiresAt.Format(time.RFC3339))
	}
	return nil
}
