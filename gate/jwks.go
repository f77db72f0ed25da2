package gate

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/golang-jwt/jwt/v5"

	"github.com/lispy/lispy/internal/text"
)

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

func jwkOf(key ed25519.PublicKey) jwk {
	x := base64.RawURLEncoding.EncodeToString(key)
	thumbprint := sha256.Sum256(fmt.Appendf(nil, `{"crv":"Ed25519","kty":"OKP","x":%q}`, x)) // RFC 7638
	return jwk{Type: "OKP", Curve: "Ed25519", X: x, ID: base64.RawURLEncoding.EncodeToString(thumbprint[:]), Use: "sig", Algorithm: "EdDSA"}
}

// JWKS returns the JSON Web Key Set against which anyone can check this gate's keys.
// It has the signing key in use, and then the earlier ones that are not compromised.
func (g *Gate) JWKS() ([]byte, error) {
	s, err := g.current()
	if err != nil {
		return nil, err
	}
	var set jwks
	for _, pair := range slices.Backward(s.signer().pairs) {
		if !pair.Compromised {
			set.Keys = append(set.Keys, jwkOf(pair.Keys))
		}
	}
	return json.MarshalIndent(set, "", "  ")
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
