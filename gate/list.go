package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Query selects records or keys. The zero Query selects all.
type Query struct {
	Candidate string
	Events    []Event
	Since     time.Time
	// After is the position at which an earlier search reached its Limit.
	After int64
	Limit int
	// Brief lets a ledger leave out the evidence, which is most of its size.
	Brief bool
}

func (q Query) selects(r Record) bool {
	return (q.Candidate == "" || r.Candidate == q.Candidate) && (len(q.Events) == 0 || slices.Contains(q.Events, r.Event)) && !r.At.Before(q.Since)
}

var errLimitReached = errors.New("the limit is reached")

// FindRecords visits the selected records, oldest first, holding only a few at a time.
// If the limit leaves some out, next is the After of a query for the rest; otherwise it is 0.
func (g *Gate) FindRecords(ctx context.Context, q Query, visit func(Record) error) (next int64, err error) {
	visited := 0
	err = g.ledger.Find(ctx, q, func(position int64, r Record) error {
		if visited++; q.Limit > 0 && visited > q.Limit {
			return errLimitReached
		}
		next = position
		return visit(r)
	})
	if errors.Is(err, errLimitReached) {
		return next, nil
	}
	return 0, err
}

// A Standing is a key in the ledger, and what has become of it.
type Standing struct {
	Keyholder
	// Status is "valid", "expired", "revoked", or "compromised" if its signing key is.
	Status string `json:"status"`
}

const (
	statusValid       = "valid"
	statusCompromised = "compromised"
)

// FindKeys visits the keys that the gate has granted, oldest first. The query and next are as for FindRecords.
func (g *Gate) FindKeys(ctx context.Context, q Query, visit func(Standing) error) (next int64, err error) {
	s, err := g.current()
	if err != nil {
		return 0, err
	}
	revoked, err := g.revoked(ctx)
	if err != nil {
		return 0, err
	}
	q.Events, q.Brief = []Event{EventGrant}, true
	return g.FindRecords(ctx, q, func(r Record) error {
		c := new(keyClaims)
		if readToken(r.Key, keyKind, c) != nil {
			return fmt.Errorf("the ledger is damaged: the key %q does not read", r.KeyID)
		}
		return visit(Standing{Keyholder: *c.holder(r.Key, nil), Status: statusOf(c, s.signer(), revoked.Has(c.Subject))})
	})
}

func statusOf(c *keyClaims, keys *signer, isRevoked bool) string {
	switch _, err := keys.pairFor(c); {
	case isRevoked:
		return string(Revoked)
	case c.expired():
		return string(Expired)
	case errors.Is(err, errCompromised):
		return statusCompromised
	}
	return statusValid
}

// A Tally counts what a ledger holds.
type Tally struct {
	// Keys is by the Status of a Standing.
	Keys              map[string]int `json:"keys"`
	Refusals          map[Code]int   `json:"refusals"`
	Faults            int            `json:"faults"`
	RevokedCandidates int            `json:"revoked_candidates"`
}

// Tally reads through the ledger, and counts.
func (g *Gate) Tally(ctx context.Context) (Tally, error) {
	revoked, err := g.revoked(ctx)
	if err != nil {
		return Tally{}, err
	}
	t := Tally{Keys: map[string]int{statusValid: 0}, Refusals: map[Code]int{}, RevokedCandidates: len(revoked)}
	_, err = g.FindKeys(ctx, Query{}, func(key Standing) error {
		t.Keys[key.Status]++
		return nil
	})
	if err != nil {
		return Tally{}, err
	}
	_, err = g.FindRecords(ctx, Query{Brief: true}, func(r Record) error {
		switch r.Event {
		case EventRefuse:
			t.Refusals[r.Code]++
		case EventFault:
			t.Faults++
		}
		return nil
	})
	return t, err
}
