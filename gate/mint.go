package gate

import (
	"context"
	"errors"
	"slices"
)

// mint returns a key only once the ledger has it. Evidence from someone who holds a key as good gets that key.
func (g *Gate) mint(ctx context.Context, id string, v verdict, evidence string) (*Keyholder, error) {
	s, err := g.current() // afresh, since a replay may outlast a rotation
	if err != nil {
		return nil, err
	}
	frames := v.frames()
	c := &keyClaims{
		common:   s.signer().claims(keyKind, id, v.target, s.policy.KeyLifetime),
		Evidence: v.kind, Outcome: outcomeOf(v.failure), Traceback: tracebackDigest(frames), Identity: v.identity,
	}
	c.ID = v.keyID
	if v.kind != ByCondition {
		unlock, err := g.replays.lock(ctx, "candidate "+id) // so that proofs which race get one key
		if err != nil {
			return nil, err
		}
		defer unlock()
		if held, err := g.heldInPlaceOf(ctx, s, c, v); held != nil || err != nil {
			return held, err
		}
	}
	key, err := s.signer().sign(c)
	if err != nil {
		return nil, err
	}
	switch {
	case evidence == "":
		evidence = writeFrames(frames, " ")
	case len(evidence) <= longestKeptGrant:
	case v.proof != nil:
		evidence = v.proof.String()
	default:
		evidence = sample(evidence, longestKeptGrant)
	}
	kept, err := g.ledger.Append(ctx, Record{Event: EventGrant, Candidate: id, At: now(), KeyID: c.ID, Key: key, Evidence: evidence})
	if errors.Is(err, ErrRevoked) {
		return nil, refuseRevoked(id)
	} else if err != nil {
		return nil, err
	}
	if kept.Key != key { // the evidence has earned its key before
		c = new(keyClaims)
		if err := readToken(kept.Key, keyKind, c); err != nil {
			return nil, err
		}
		if c.expired() {
			return nil, Refuse(Expired, "this challenge has earned its key, which has expired since; ask for a new one")
		}
	}
	return c.holder(kept.Key, frames), nil
}

// heldInPlaceOf returns a valid key that says all that a new one would, or nil.
// It also gives the key for a traceback its id, which is the same for requests that race.
func (g *Gate) heldInPlaceOf(ctx context.Context, s *state, c *keyClaims, v verdict) (*Keyholder, error) {
	grants, err := g.latestGrants(ctx, c.Subject)
	if err != nil {
		return nil, err
	}
	// A proof that has earned a key gets that one, and no later one.
	if _, earned, err := g.ledger.Grant(ctx, v.keyID); err != nil || earned {
		return nil, err
	}
	for _, grant := range grants {
		held, err := verifyKey(grant.Key, s.signer().keyVerifier)
		isAsGood := err == nil && held.Target == c.Target && held.Traceback == c.Traceback && held.Identity == c.Identity &&
			(held.Evidence == ByProof || held.Evidence == c.Evidence)
		if isAsGood {
			return held.holder(grant.Key, v.frames()), g.checkStanding(ctx, c.Subject)
		}
	}
	if v.kind == ByTraceback {
		latest := append(grants, Record{})[0].KeyID
		c.ID = keyIDOf(digestOf([]byte(c.Issuer), []byte(c.Subject), []byte(c.Target), []byte(c.Identity), []byte(latest)))
	}
	return nil, nil
}

// latestGrants returns a candidate's last few, the newest first.
func (g *Gate) latestGrants(ctx context.Context, id string) (grants []Record, err error) {
	const most = 8
	_, err = g.FindRecords(ctx, Query{Candidate: id, Events: []Event{EventGrant}, Brief: true}, func(r Record) error {
		grants = append(grants[max(len(grants)+1-most, 0):], r)
		return nil
	})
	slices.Reverse(grants)
	return grants, err
}
