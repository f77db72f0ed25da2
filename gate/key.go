package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/lisp"
)

// A Keyholder is a key, and what it says.
type Keyholder struct {
	ID  string `json:"id"`
	Key string `json:"key"`
	// Proof is the traceback that earned the key. A key holds only its digest, so
	// this is empty when a bare key was verified.
	Proof     []lisp.Frame `json:"proof,omitempty"`
	GrantedAt time.Time    `json:"granted_at"`
	ExpiresAt time.Time    `json:"expires_at"`
	KeyID     string       `json:"key_id"`
	Issuer    string       `json:"issuer"`
	Target    string       `json:"target"` // its digest; empty at a gate without one
	Evidence  Evidence     `json:"evidence"`
	Outcome   Outcome      `json:"outcome"`
}

type keyClaims struct {
	common
	Evidence  Evidence `json:"evidence"`
	Outcome   Outcome  `json:"outcome"`
	Traceback string   `json:"traceback"` // its digest
}

func (c *keyClaims) holder(key string, proof []lisp.Frame) *Keyholder {
	return &Keyholder{c.Subject, key, proof, c.IssuedAt.UTC(), c.ExpiresAt.UTC(), c.ID, c.Issuer, c.Target, c.Evidence, c.Outcome}
}

func tracebackDigest(frames []lisp.Frame) string { return digestOf([]byte(writeFrames(frames, " "))) }

// mint returns a key only once the ledger has it.
func (g *Gate) mint(ctx context.Context, id string, v verdict, evidence string) (*Keyholder, error) {
	var frames []lisp.Frame
	if v.failure != nil {
		frames = v.failure.Frames
	}
	c := &keyClaims{g.signer().claims(keyKind, id, v.target, g.policy.KeyLifetime), v.kind, outcomeOf(v.failure), tracebackDigest(frames)}
	c.ID = v.keyID
	key, err := g.signer().sign(c)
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
	if err := readToken(kept.Key, keyKind, c); err != nil {
		return nil, err
	}
	return c.holder(kept.Key, frames), nil
}

// Verify checks a key's signature, expiry and standing in the ledger. The key
// may stand in other text; if that is a printed keyholder, its fields are checked too.
func (g *Gate) Verify(ctx context.Context, key []byte) (*Keyholder, error) {
	holder, err := verifySaved(key, g.signer().keyVerifier)
	if err != nil {
		return nil, err
	}
	return holder, g.checkLedger(ctx, holder)
}

// VerifyValue is Verify for a keyholder as a program has it.
func (g *Gate) VerifyValue(ctx context.Context, meter lisp.Meter, v lisp.Value) (*Keyholder, error) {
	holder, err := verifyValue(meter, v, g.signer().keyVerifier)
	if err != nil {
		return nil, err
	}
	return holder, g.checkLedger(ctx, holder)
}

// VerifyOffline checks a key against a gate's JWKS. It cannot know of a revocation.
func VerifyOffline(jwks, key []byte) (*Keyholder, error) {
	verifier, err := jwksVerifier(jwks)
	if err != nil {
		return nil, err
	}
	return verifySaved(key, verifier)
}

func (g *Gate) checkLedger(ctx context.Context, holder *Keyholder) error {
	r, found, err := g.ledger.Grant(ctx, holder.KeyID)
	if err != nil {
		return err
	}
	if !found || r.Key != holder.Key {
		return Refuse(WrongGate, "this gate's ledger does not have the key; earn a new one")
	}
	return g.checkStanding(ctx, holder.ID)
}

func verifySaved(saved []byte, verifier jwt.Keyfunc) (*Keyholder, error) {
	lines, err := savedLines(saved)
	if err != nil {
		return nil, err
	}
	token, err := findToken(lines, keyKind)
	if err != nil {
		return nil, err
	}
	for i, line := range lines {
		if column := strings.Index(line, "(keyholder (id "); column >= 0 {
			v, err := firstForm(paste.From(lines[i:], column), "keyholder")
			if err != nil {
				return nil, err
			}
			return verifyValue(lisp.Unmetered{}, v, verifier)
		}
	}
	c, err := verifyKey(token, verifier)
	if err != nil {
		return nil, err
	}
	return c.holder(token, nil), nil
}

func verifyKey(token string, verifier jwt.Keyfunc) (*keyClaims, error) {
	c := new(keyClaims)
	if err := verifyToken(token, keyKind, c, verifier); err != nil {
		return nil, err
	}
	if c.expired() {
		return nil, Refuse(Expired, "the key expired at %s; earn a new one", c.ExpiresAt.UTC().Format(time.RFC3339))
	}
	return c, nil
}

func verifyValue(meter lisp.Meter, v lisp.Value, verifier jwt.Keyfunc) (*Keyholder, error) {
	const longestKey = 4096
	key := field(v, "key").Car().Text()
	frames, err := lisp.Frames(meter, field(v, "proof").Car())
	if err != nil || key == "" || len(key) > longestKey {
		return nil, Refuse(Malformed, "%s is no keyholder", lisp.Brief(v))
	}
	c, err := verifyKey(key, verifier)
	if err != nil {
		return nil, err
	}
	holder := c.holder(key, frames)
	if !lisp.Equal(meter, v, holder.Value(meter)) || chargedDigest(meter, frames) != c.Traceback {
		return nil, Refuse(Malformed, "the keyholder's fields are not those of its key; use it unchanged")
	}
	return holder, nil
}

func chargedDigest(meter lisp.Meter, frames []lisp.Frame) (digest string) {
	size := 0
	for _, f := range frames {
		size += 32 + len(f.Function) + len(f.File)
	}
	meter.Await(size/2, 16*size, func() { digest = tracebackDigest(frames) })
	return digest
}

// Value returns the keyholder as a program has it.
func (k *Keyholder) Value(meter lisp.Meter) lisp.Value {
	return lisp.List(lisp.Symbol("keyholder"),
		lisp.List(lisp.Symbol("id"), lisp.String(k.ID)),
		lisp.List(lisp.Symbol("proof"), lisp.Traceback(meter, k.Proof)),
		lisp.List(lisp.Symbol("granted-at"), lisp.String(k.GrantedAt.Format(time.RFC3339))),
		lisp.List(lisp.Symbol("key"), lisp.String(k.Key)))
}

// A Standing is a key in the ledger, and what has become of it.
type Standing struct {
	Keyholder
	// Status is "valid", "expired" or "revoked".
	Status string `json:"status"`
}

// Keys returns every key that the gate has granted, oldest first.
func (g *Gate) Keys(ctx context.Context) ([]Standing, error) {
	keys, revoked := []Standing{}, map[string]bool{}
	err := g.ledger.Each(ctx, func(r Record) error {
		if r.Event == EventRevoke || r.Event == EventLift {
			revoked[r.Candidate] = r.Event == EventRevoke
		}
		if r.Event != EventGrant {
			return nil
		}
		c := new(keyClaims)
		if readToken(r.Key, keyKind, c) != nil {
			return fmt.Errorf("the ledger is damaged: the key %q does not read", r.KeyID)
		}
		keys = append(keys, Standing{*c.holder(r.Key, nil), "valid"})
		return nil
	})
	for i, k := range keys {
		if revoked[k.ID] {
			keys[i].Status = string(Revoked)
		} else if !time.Now().Before(k.ExpiresAt) {
			keys[i].Status = string(Expired)
		}
	}
	return keys, err
}
