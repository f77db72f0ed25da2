package gate

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/lispy/lispy/internal/evidence"

	"github.com/golang-jwt/jwt/v5"

	"github.com/lispy/lispy/internal/paste"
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

// Tokens are dated back by up to clockSkew, since some JWT libraries refuse one that was issued ahead of their clock.
const clockSkew = 5 * time.Second

func (s *signer) claims(kind, id, target string, lifetime time.Duration) common {
	issued := now().Add(-min(clockSkew, (lifetime / 100).Truncate(time.Second)))
	return common{jwt.RegisteredClaims{
		Issuer: s.issuer, Subject: id,
		IssuedAt: jwt.NewNumericDate(issued), ExpiresAt: jwt.NewNumericDate(issued.Add(lifetime)),
	}, keyVersion, kind, target}
}

func (s *signer) sign(c claims) (string, error) {
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, c)
	isChallenge := c.base().Kind == challengeKind
	// Challenges are pasted, so they stay short until there is a second signing key to tell apart.
	if !isChallenge || len(s.pairs) > 1 {
		token.Header["kid"] = s.active().id
	}
	if isChallenge {
		return token.SignedString(s.challenges)
	}
	return token.SignedString(s.keys)
}

func tokenParser() *jwt.Parser {
	return jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}), jwt.WithStrictDecoding(), jwt.WithoutClaimsValidation())
}

// readToken checks the form of a token, and not who signed it.
func readToken(token, kind string, into claims) error {
	_, err := parseToken(token, kind, into)
	return err
}

func parseToken(token, kind string, into claims) (*jwt.Token, error) {
	parsed, _, err := tokenParser().ParseUnverified(token, into)
	switch c := into.base(); {
	case err != nil || c.ExpiresAt == nil || c.IssuedAt == nil:
		return nil, Refuse(Malformed, "the %s is cut off or damaged; copy it whole", kind)
	case parsed.Method != jwt.SigningMethodEdDSA:
		return nil, Refuse(Malformed, "the %s names the algorithm %q, and a gate signs only with EdDSA; copy it unchanged", kind, parsed.Method.Alg())
	case len(token)-strings.LastIndexByte(token, '.') <= signatureLength:
		return nil, Refuse(Malformed, "the %s is cut off; copy it whole", kind)
	case c.Kind != kind:
		return nil, Refuse(Malformed, "expected a %s, but this token is a %q", kind, text.Cut(c.Kind, 40))
	case c.Version < 1 || c.Version > latestVersionOf(kind):
		return nil, Refuse(Malformed, "the %s has version %d, and this lispy reads up to version %d; upgrade lispy", kind, c.Version, latestVersionOf(kind))
	}
	return parsed, nil
}

func latestVersionOf(kind string) int {
	if kind == challengeKind {
		return challengeVersion
	}
	return keyVersion
}

func verifyToken(token, kind string, into claims, verifier jwt.Keyfunc) error {
	if err := readToken(token, kind, into); err != nil {
		return err
	}
	switch _, err := tokenParser().ParseWithClaims(token, into, verifier); {
	case errors.Is(err, errCompromised):
		return Refuse(WrongGate, "the gate has withdrawn the signing key of this %s as compromised; get a new one", kind)
	case err != nil:
		return Refuse(WrongGate, "this gate did not sign the %s: it is another gate's, or was changed; get one from this gate", kind)
	}
	return nil
}

// signatureLength is that of an Ed25519 signature in base 64.
const signatureLength = 86

var tokenPattern = text.Pattern(`eyJ[\w-]*\.[\w-]+\.[\w-]*`)

// findToken picks the first token of a kind out of cleaned text. Failing that it
// returns any token, so that the refusal can say what is wrong with it.
func findToken(lines []string, kind string) (string, error) {
	const mostTokens = 32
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
	if other == "" && strings.Contains(joined, "eyJ") {
		return "", Refuse(Malformed, "the %s is cut off; copy it whole", kind)
	} else if other == "" {
		return "", Refuse(Malformed, "there is no %s in this text; one starts with eyJ", kind)
	}
	return other, nil
}

// savedToken is findToken for text as it was saved.
func savedToken(saved []byte, kind string) (string, error) {
	lines, err := savedLines(saved)
	if err != nil {
		return "", err
	}
	return findToken(lines, kind)
}

// savedLines decodes and cleans the text around a token.
func savedLines(saved []byte) ([]string, error) {
	pasted, err := evidence.Read(saved)
	if err != nil {
		return nil, err
	}
	return paste.Clean(pasted, "\neyJ"), nil
}
