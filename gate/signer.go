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
	"time"

	"github.com/golang-jwt/jwt/v5"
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
		s.pairs[i].id = jwkOf(s.pairs[i].Keys).ID
	}
	s.issuer = cmp.Or(stored.Issuer, "lispy-gate:"+s.active().id)
	return s
}

func (s *signer) active() publicPair { return s.pairs[len(s.pairs)-1] }

var errCompromised = errors.New("the signing key is compromised")

// pairFor returns the pair that a token names, or else the gate's first.
func (s *signer) pairFor(token *jwt.Token) (publicPair, error) {
	id, _ := token.Header["kid"].(string)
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

func (s *signer) keyVerifier(token *jwt.Token) (any, error) {
	pair, err := s.pairFor(token)
	return pair.Keys, err
}

func (s *signer) challengeVerifier(token *jwt.Token) (any, error) {
	pair, err := s.pairFor(token)
	return pair.Challenges, err
}

// Rotate gives the gate a new signing key, and forgets the private half of the old one. The issuer stays.
// Earlier keys and challenges verify until they expire; or, if compromised is set, no longer.
func (g *Gate) Rotate(ctx context.Context, compromised bool) error {
	return g.amend(ctx, func(s *state) (amendment, error) {
		old, next := s.signer(), newSecret()
		next.Issuer, next.Retired = old.issuer, slices.Clone(old.pairs)
		next.Retired[len(next.Retired)-1].RetiredAt = now()
		description := fmt.Sprintf("signing key %s (was %s)", newSigner(next).active().id, old.active().id)
		if compromised {
			description += "; all earlier ones are compromised"
			for i := range next.Retired {
				next.Retired[i].Compromised = true
			}
		}
		return amendment{secret: &next, records: []Record{changeRecord(EventRotate, description)}}, nil
	})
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
