package gate

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/lispy/lispy/internal/paste"
	"github.com/lispy/lispy/internal/text"
)

const (
	keyVersion    = 1
	keyKind       = "key"
	challengeKind = "challenge"
)

// A signer has two private keys. That for challenges is not published, so even
// a verifier that looks at no claim cannot take a challenge for a key.
type signer struct {
	keys, challenges ed25519.PrivateKey
	published        jwk
}

func newSeed() []byte {
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	return seed
}

func newSigner(seed []byte) *signer {
	derived := sha256.Sum256(append([]byte("lispy-challenge@1"), seed...))
	s := &signer{keys: ed25519.NewKeyFromSeed(seed), challenges: ed25519.NewKeyFromSeed(derived[:])}
	x := base64.RawURLEncoding.EncodeToString(s.keys.Public().(ed25519.PublicKey))
	thumbprint := sha256.Sum256(fmt.Appendf(nil, `{"crv":"Ed25519","kty":"OKP","x":%q}`, x)) // RFC 7638
	s.published = jwk{"OKP", "Ed25519", x, base64.RawURLEncoding.EncodeToString(thumbprint[:]), "sig", "EdDSA"}
	return s
}

func (s *signer) issuer() string { return "lispy-gate:" + s.published.ID }

func (s *signer) challengeVerifier(*jwt.Token) (any, error) { return s.challenges.Public(), nil }

func (s *signer) keyVerifier(*jwt.Token) (any, error) { return s.keys.Public(), nil }

// common holds the claims of every token.
type common struct {
	jwt.RegisteredClaims
	Version int    `json:"ver"`
	Kind    string `json:"kind"`
	Target  string `json:"target"`
}

type claims interface {
	jwt.Claims
	base() *common
}

func (c *common) base() *common { return c }

func (c *common) expired() bool { return !time.Now().Before(c.ExpiresAt.Time) }

func (s *signer) claims(kind, id, target string, lifetime time.Duration) common {
	// Some JWT libraries refuse a token that was issued a second ahead of their clock.
	const clockSkew = 5 * time.Second
	issued := now().Add(-min(clockSkew, (lifetime / 100).Truncate(time.Second)))
	return common{jwt.RegisteredClaims{
		Issuer: s.issuer(), Subject: id,
		IssuedAt: jwt.NewNumericDate(issued), ExpiresAt: jwt.NewNumericDate(issued.Add(lifetime)),
	}, keyVersion, kind, target}
}

func (s *signer) sign(c claims) (string, error) {
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, c)
	if c.base().Kind == challengeKind {
		return token.SignedString(s.challenges)
	}
	token.Header["kid"] = s.published.ID
	return token.SignedString(s.keys)
}

func tokenParser() *jwt.Parser {
	return jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}), jwt.WithStrictDecoding(), jwt.WithoutClaimsValidation())
}

// readToken checks the form of a token, and not who signed it.
func readToken(token, kind string, into claims) error {
	parsed, _, err := tokenParser().ParseUnverified(token, into)
	switch c := into.base(); {
	case err != nil || c.ExpiresAt == nil || c.IssuedAt == nil:
		return Refuse(Malformed, "the %s is cut off or damaged; copy it whole", kind)
	case parsed.Method != jwt.SigningMethodEdDSA:
		return Refuse(Malformed, "the %s names the algorithm %q, and a gate signs only with EdDSA; copy it unchanged", kind, parsed.Method.Alg())
	case c.Kind != kind:
		return Refuse(Malformed, "expected a %s, but this token is a %q", kind, text.Cut(c.Kind, 40))
	case c.Version < 1 || c.Version > latestVersionOf(kind):
		return Refuse(Malformed, "the %s has version %d, and this lispy reads up to version %d; upgrade lispy", kind, c.Version, latestVersionOf(kind))
	}
	return nil
}

func latestVersionOf(kind string) int {
	if kind == challengeKind {
		return LatestWitness
	}
	return keyVersion
}

func verifyToken(token, kind string, into claims, verifier jwt.Keyfunc) error {
	if err := readToken(token, kind, into); err != nil {
		return err
	}
	if _, err := tokenParser().ParseWithClaims(token, into, verifier); err != nil {
		return Refuse(WrongGate, "this gate did not sign the %s: it is another gate's, or was changed; get one from this gate", kind)
	}
	return nil
}

var tokenPattern = text.Pattern(`eyJ[\w-]*\.[\w-]+\.[\w-]*`)

// findToken picks the first token of a kind out of cleaned text. Failing that it
// returns any token, so that the refusal can say what is wrong with it.
func findToken(lines []string, kind string) (string, error) {
	const mostTokens, signatureLength = 32, 86
	var margin paste.Margin
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "eyJ") }); i >= 0 {
		margin, lines = paste.MarginOf(lines[i][:strings.Index(lines[i], "eyJ")]), lines[i:]
	}
	other := ""
	isWanted := func(token string) bool {
		c := new(common)
		_, _, err := tokenParser().ParseUnverified(token, c)
		other = cmp.Or(other, token)
		return err == nil && c.Kind == kind
	}
	signatureOf := func(token string) int { return strings.LastIndexByte(token, '.') + 1 }
	for _, token := range tokenPattern().FindAllString(strings.Join(lines, "\n"), mostTokens) {
		if len(token) >= signatureOf(token)+signatureLength && isWanted(token) {
			return token, nil
		}
	}
	// Mail and terminals break long lines. Joined again, a token runs into the text after it.
	joined := strings.Join(strings.Fields(paste.Flow(lines, margin)), "")
	for range mostTokens {
		at := tokenPattern().FindStringIndex(joined)
		if at == nil {
			break
		}
		token := joined[at[0]:at[1]]
		if token = token[:min(len(token), signatureOf(token)+signatureLength)]; isWanted(token) {
			return token, nil
		}
		joined = joined[at[0]+len(token):]
	}
	if other == "" {
		return "", Refuse(Malformed, "there is no %s in this text; one starts with eyJ", kind)
	}
	return other, nil
}

// savedLines decodes and cleans the text around a token.
func savedLines(saved []byte) ([]string, error) {
	pasted, err := ReadEvidence(saved)
	if err != nil {
		return nil, err
	}
	return paste.Clean(pasted, "\neyJ"), nil
}

type jwk struct {
	Type      string `json:"kty"`
	Curve     string `json:"crv"`
	X         string `json:"x"`
	ID        string `json:"kid"`
	Use       string `json:"use"`
	Algorithm string `json:"alg"`
}

type jwks struct {
	Keys []jwk `json:"keys"`
}

// JWKS returns the JSON Web Key Set against which anyone can check this gate's keys.
func (g *Gate) JWKS() ([]byte, error) {
	return json.MarshalIndent(jwks{[]jwk{g.signer().published}}, "", "  ")
}

func jwksVerifier(saved []byte) (jwt.Keyfunc, error) {
	var set jwks
	decoded, err := text.Decode(saved)
	if err == nil {
		err = json.Unmarshal([]byte(decoded), &set)
	}
	if err != nil {
		return nil, fmt.Errorf("the key set is not JSON as `lispy gate jwks` prints it: %w", err)
	}
	var keys jwt.VerificationKeySet
	for _, key := range set.Keys {
		x, err := base64.RawURLEncoding.DecodeString(key.X)
		if err == nil && key.Type == "OKP" && key.Curve == "Ed25519" && len(x) == ed25519.PublicKeySize {
			keys.Keys = append(keys.Keys, ed25519.PublicKey(x))
		}
	}
	if keys.Keys == nil {
		return nil, errors.New("the key set has no Ed25519 key; get it with `lispy gate jwks`")
	}
	return func(*jwt.Token) (any, error) { return keys, nil }, nil
}
