package gate

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/lispy/lispy/internal/text"
)

const (
	keyVersion      = 1
	keyKind         = "key"
	challengeKind   = "challenge"
	revocationsKind = "revocation-list"
)

// common holds the claims of every token.
type common struct {
	jwt.Claims
	Version int    `json:"ver"`
	Kind    string `json:"kind"`
	Target  string `json:"target"`

	signingKey string // the "kid" of a token that was read
}

type claims interface{ base() *common }

func (c *common) base() *common { return c }

func (c *common) issuedAt() time.Time  { return c.IssuedAt.Time().UTC() }
func (c *common) expiresAt() time.Time { return c.Expiry.Time().UTC() }
func (c *common) expired() bool        { return !time.Now().Before(c.expiresAt()) }

// A verifier returns the public keys that may have signed some claims.
type verifier func(claims) ([]ed25519.PublicKey, error)

// Tokens are dated back by up to clockSkew, since some JWT libraries refuse one that was issued ahead of their clock.
const clockSkew = 5 * time.Second

func (s *signer) claims(kind, id, target string, lifetime time.Duration) common {
	issued := now().Add(-min(clockSkew, (lifetime / 100).Truncate(time.Second)))
	return common{
		Claims: jwt.Claims{
			Issuer: s.issuer, Subject: id,
			IssuedAt: jwt.NewNumericDate(issued), Expiry: jwt.NewNumericDate(issued.Add(lifetime)),
		},
		Version: keyVersion, Kind: kind, Target: target,
	}
}

func (s *signer) sign(c claims) (string, error) {
	key, options := s.keys, new(jose.SignerOptions).WithType("JWT")
	isChallenge := c.base().Kind == challengeKind
	if isChallenge {
		key = s.challenges
	}
	// Challenges are pasted, so they stay short until there is a second signing key to tell apart.
	if !isChallenge || len(s.pairs) > 1 {
		options.WithHeader("kid", s.active().id)
	}
	payload, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	signing, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, options)
	if err != nil {
		return "", err
	}
	signed, err := signing.Sign(payload)
	if err != nil {
		return "", err
	}
	return signed.CompactSerialize()
}

// parseSigned refuses the other spellings that base 64 allows, so that a token has one text.
func parseSigned(token string) (*jose.JSONWebSignature, error) {
	for part := range strings.SplitSeq(token, ".") {
		if _, err := base64.RawURLEncoding.Strict().DecodeString(part); err != nil {
			return nil, err
		}
	}
	return jose.ParseSignedCompact(token, []jose.SignatureAlgorithm{jose.EdDSA})
}

func signatureOf(token string) int { return strings.LastIndexByte(token, '.') + 1 }

// readClaims ignores the signature, which may be cut off.
func readClaims(token string, into claims) error {
	parsed, err := parseSigned(token[:signatureOf(token)])
	if err != nil {
		return err
	}
	into.base().signingKey = parsed.Signatures[0].Header.KeyID
	return json.Unmarshal(parsed.UnsafePayloadWithoutVerification(), into)
}

// readToken checks the form of a token, and not who signed it.
func readToken(token, kind string, into claims) error {
	err := readClaims(token, into)
	other, _ := errors.AsType[*jose.ErrUnexpectedSignatureAlgorithm](err)
	switch c := into.base(); {
	case other != nil:
		return Refuse(Malformed, "the %s names the algorithm %q, and a gate signs only with EdDSA; copy it unchanged", kind, text.Cut(string(other.Got), 40))
	case err != nil || c.Expiry == nil || c.IssuedAt == nil:
		return Refuse(Malformed, "the %s is cut off or damaged; copy it whole", kind)
	case len(token)-signatureOf(token) < signatureLength:
		return Refuse(Malformed, "the %s is cut off; copy it whole", kind)
	case c.Kind != kind:
		return Refuse(Malformed, "expected a %s, but this token is a %q", kind, text.Cut(c.Kind, 40))
	case c.Version < 1 || c.Version > latestVersionOf(kind):
		return Refuse(Malformed, "the %s has version %d, and this lispy reads up to version %d; upgrade lispy", kind, c.Version, latestVersionOf(kind))
	}
	return nil
}

func latestVersionOf(kind string) int {
	if kind == challengeKind {
		return challengeVersion
	}
	return keyVersion
}

func verifyToken(token, kind string, into claims, keysFor verifier) error {
	if err := readToken(token, kind, into); err != nil {
		return err
	}
	keys, err := keysFor(into)
	if errors.Is(err, errCompromised) {
		return Refuse(WrongGate, "the gate has withdrawn the signing key of this %s as compromised; get a new one", kind)
	}
	parsed, damage := parseSigned(token)
	hasSigned := func(key ed25519.PublicKey) bool {
		_, err := parsed.Verify(key)
		return err == nil
	}
	if err != nil || damage != nil || !slices.ContainsFunc(keys, hasSigned) {
		return Refuse(WrongGate, "this gate did not sign the %s: it is another gate's, or was changed; get one from this gate", kind)
	}
	return nil
}
