package gate

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A secret is the signing keys, as a gate's folder stores them.
type secret struct {
	Format int    `json:"format"`
	Seed   []byte `json:"seed"`
	Check  string `json:"check"` // see digest

	// The rest is there once the gate has rotated. Until then the issuer follows from the seed.
	Issuer  string       `json:"issuer,omitempty"`
	Retired []publicPair `json:"retired,omitempty"`
	Changes []Record     `json:"changes,omitempty"` // see state.lastChanges
}

// A publicPair checks what one seed has signed. It is all that is kept of a retired seed.
type publicPair struct {
	Keys        ed25519.PublicKey `json:"keys"`
	Challenges  ed25519.PublicKey `json:"challenges"`
	RetiredAt   time.Time         `json:"retired_at"`
	Compromised bool              `json:"compromised,omitempty"`
	// Successor is this pair's signature of the next one's Keys. A rotation at format 3 left none.
	Successor []byte `json:"successor,omitempty"`

	id string
}

func newSecret() secret {
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	return secret{Seed: seed}
}

// digest covers the keys, which have no other sign of damage.
func (s secret) digest() string {
	fields := [][]byte{s.Seed}
	if s.Issuer != "" {
		fields = append(fields, []byte(s.Issuer))
	}
	for _, pair := range s.Retired {
		fields = append(fields, pair.Keys, pair.Challenges, fmt.Append(nil, pair.Compromised))
	}
	return digestOf(fields...)
}

func (s secret) isWhole() bool { return len(s.Seed) == ed25519.SeedSize && s.Check == s.digest() }

// A signer has two private keys. That for challenges is not published, so even
// a verifier that looks at no claim cannot take a challenge for a key.
type signer struct {
	secret           secret
	issuer           string
	keys, challenges ed25519.PrivateKey
	pairs            []publicPair // oldest first; the last is in use
}

func newSigner(stored secret) *signer {
	derived := sha256.Sum256(append([]byte("lispy-challenge@1"), stored.Seed...))
	s := &signer{secret: stored, keys: ed25519.NewKeyFromSeed(stored.Seed), challenges: ed25519.NewKeyFromSeed(derived[:])}
	active := publicPair{Keys: s.keys.Public().(ed25519.PublicKey), Challenges: s.challenges.Public().(ed25519.PublicKey)}
	s.pairs = append(slices.Clone(stored.Retired), active)
	for i := range s.pairs {
		s.pairs[i].id = jwkOf(s.pairs[i].Keys).KeyID
	}
	s.issuer = cmp.Or(stored.Issuer, "lispy-gate:"+s.active().id)
	return s
}

func (s *signer) active() publicPair { return s.pairs[len(s.pairs)-1] }

var errCompromised = errors.New("the signing key is compromised")

// pairFor returns the pair that a token names, or else the gate's first.
func (s *signer) pairFor(c claims) (publicPair, error) {
	id := c.base().signingKey
	named := slices.IndexFunc(s.pairs, func(pair publicPair) bool { return pair.id == id })
	if named < 0 && id != "" {
		return publicPair{}, errors.New("the signing key is unknown")
	}
	pair := s.pairs[max(named, 0)]
	if pair.Compromised {
		return publicPair{}, errCompromised
	}
	return pair, nil
}

func (s *signer) keyVerifier(c claims) ([]ed25519.PublicKey, error) {
	pair, err := s.pairFor(c)
	return []ed25519.PublicKey{pair.Keys}, err
}

func (s *signer) challengeVerifier(c claims) ([]ed25519.PublicKey, error) {
	pair, err := s.pairFor(c)
	return []ed25519.PublicKey{pair.Challenges}, err
}

// Rotate gives the gate a new signing key, and forgets the private half of the old one. The issuer stays.
// Earlier keys and challenges verify until they expire; or, if compromised is set, no longer.
func (g *Gate) Rotate(ctx context.Context, compromised bool) error {
	return g.amend(ctx, func(s *state) (amendment, error) {
		next, rotation := s.signer().rotated(func(string) bool { return compromised })
		return amendment{secret: &next, records: []Record{rotation}}, nil
	})
}

const allCompromised = "; all earlier ones are compromised"

// rotated returns the next secret, and its record for the ledger.
func (s *signer) rotated(isCompromised func(id string) bool) (secret, Record) {
	next := newSecret()
	next.Issuer, next.Retired = s.issuer, slices.Clone(s.pairs)
	for i, pair := range next.Retired {
		next.Retired[i].Compromised = pair.Compromised || isCompromised(pair.id)
	}
	active, last := newSigner(next).active(), &next.Retired[len(next.Retired)-1]
	last.RetiredAt, last.Successor = now(), ed25519.Sign(s.keys, successorMessage(active.Keys))
	description := fmt.Sprintf("signing key %s (was %s)", active.id, last.id)
	if last.Compromised {
		description += allCompromised
	}
	return next, changeRecord(EventRotate, description)
}

// readRotation returns the signing key that a record of a rotation brought in.
func readRotation(r Record) (id string, isCompromise bool) {
	id, _, _ = strings.Cut(strings.TrimPrefix(r.Reason, "signing key "), " ")
	return id, strings.HasSuffix(r.Reason, allCompromised)
}

func (s *signer) knows(id string) bool {
	return slices.ContainsFunc(s.pairs, func(pair publicPair) bool { return pair.id == id })
}

func (s *signer) compromised() (ids []string) {
	for _, pair := range s.pairs {
		if pair.Compromised {
			ids = append(ids, pair.id)
		}
	}
	return ids
}

// A succession lets a backup, which knows only earlier signing keys, trust a later one.
type succession struct {
	Key       ed25519.PublicKey `json:"key"`
	Signature []byte            `json:"signature"` // by the key before it
}

func successorMessage(key ed25519.PublicKey) []byte {
	return append([]byte("lispy-successor@1"), key...)
}

func (s *signer) successions() (all []succession) {
	for i, pair := range s.pairs[1:] {
		all = append(all, succession{Key: pair.Keys, Signature: s.pairs[i].Successor})
	}
	return all
}

// successorVerifier is keyVerifier for a list of revocations that a later signing key may have signed.
func (s *signer) successorVerifier(c claims) ([]ed25519.PublicKey, error) {
	if s.knows(c.base().signingKey) {
		return s.keyVerifier(c)
	}
	key := s.active().Keys
	for _, next := range c.(*revocationClaims).Successions {
		if len(next.Key) == ed25519.PublicKeySize && ed25519.Verify(key, successorMessage(next.Key), next.Signature) {
			key = next.Key
		}
	}
	return []ed25519.PublicKey{key}, nil
}

// A SigningKey is one that a gate signs with, or once did.
type SigningKey struct {
	// ID is the "kid" of the keys that it signed.
	ID string `json:"id"`
	// Status is "active", "retired" or "compromised".
	Status    string    `json:"status"`
	RetiredAt time.Time `json:"retired_at,omitzero"`
}

// SigningKeys returns the signing key in use, and then the earlier ones, newest first.
func (g *Gate) SigningKeys() ([]SigningKey, error) {
	s, err := g.current()
	if err != nil {
		return nil, err
	}
	var keys []SigningKey
	for _, pair := range slices.Backward(s.signer().pairs) {
		status := "retired"
		if keys == nil {
			status = "active"
		} else if pair.Compromised {
			status = statusCompromised
		}
		keys = append(keys, SigningKey{ID: pair.id, Status: status, RetiredAt: pair.RetiredAt})
	}
	return keys, nil
}
