package gate

import (
	"context"
	"strings"
	"time"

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
	// Identity says how a served gate learned the id.
	Identity Identity `json:"identity,omitempty"`
}

type keyClaims struct {
	common
	Evidence  Evidence `json:"evidence"`
	Outcome   Outcome  `json:"outcome"`
	Traceback string   `json:"traceback"` // its digest
	Identity  Identity `json:"identity,omitempty"`
}

func (c *keyClaims) holder(key string, proof []lisp.Frame) *Keyholder {
	return &Keyholder{
		ID: c.Subject, Key: key, Proof: proof, GrantedAt: c.issuedAt(), ExpiresAt: c.expiresAt(),
		KeyID: c.ID, Issuer: c.Issuer, Target: c.Target, Evidence: c.Evidence, Outcome: c.Outcome, Identity: c.Identity,
	}
}

func tracebackDigest(frames []lisp.Frame) string { return digestOf([]byte(writeFrames(frames, " "))) }

// Verify checks a key's signature, expiry and standing in the ledger. The key
// may stand in other text; if that is a printed keyholder, its fields are checked too.
func (g *Gate) Verify(ctx context.Context, key []byte) (*Keyholder, error) {
	return g.verify(ctx, func(keysFor verifier) (*Keyholder, error) { return verifySaved(key, keysFor) })
}

func (g *Gate) verify(ctx context.Context, checkToken func(verifier) (*Keyholder, error)) (*Keyholder, error) {
	s, err := g.current()
	if err != nil {
		return nil, err
	}
	holder, err := checkToken(s.signer().keyVerifier)
	if err != nil {
		return nil, err
	}
	return holder, g.checkLedger(ctx, holder)
}

// VerifyOffline checks a key against a gate's JWKS. It cannot know of a revocation; see ReadRevocations.
func VerifyOffline(jwks, key []byte) (*Keyholder, error) {
	keysFor, err := jwksVerifier(jwks)
	if err != nil {
		return nil, err
	}
	return verifySaved(key, keysFor)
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

func verifySaved(saved []byte, keysFor verifier) (*Keyholder, error) {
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
			return verifyValue(lisp.Unmetered{}, v, keysFor)
		}
	}
	c, err := verifyKey(token, keysFor)
	if err != nil {
		return nil, err
	}
	return c.holder(token, nil), nil
}

func verifyKey(token string, keysFor verifier) (*keyClaims, error) {
	c := new(keyClaims)
	if err := verifyToken(token, keyKind, c, keysFor); err != nil {
		return nil, err
	}
	if c.expired() {
		return nil, Refuse(Expired, "the key expired at %s; earn a new one", c.expiresAt().Format(time.RFC3339))
	}
	return c, nil
}

func verifyValue(meter lisp.Meter, v lisp.Value, keysFor verifier) (*Keyholder, error) {
	const longestKey = 4096
	key := field(v, "key").Car().Text()
	frames, err := lisp.Frames(meter, field(v, "proof").Car())
	if err != nil || key == "" || len(key) > longestKey {
		return nil, Refuse(Malformed, "%s is no keyholder", lisp.Brief(v))
	}
	c, err := verifyKey(key, keysFor)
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
