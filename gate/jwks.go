package gate

import (
	"crypto"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/go-jose/go-jose/v4"

	"github.com/lispy/lispy/internal/text"
)

func jwkOf(key ed25519.PublicKey) jose.JSONWebKey {
	jwk := jose.JSONWebKey{Key: key, Use: "sig", Algorithm: string(jose.EdDSA)}
	thumbprint, _ := jwk.Thumbprint(crypto.SHA256) // it fails only for a key of another size
	jwk.KeyID = base64.RawURLEncoding.EncodeToString(thumbprint)
	return jwk
}

// JWKS returns the JSON Web Key Set against which anyone can check this gate's keys.
// It has the signing key in use, and then the earlier ones that are not compromised.
func (g *Gate) JWKS() ([]byte, error) {
	s, err := g.current()
	if err != nil {
		return nil, err
	}
	var set jose.JSONWebKeySet
	for _, pair := range slices.Backward(s.signer().pairs) {
		if !pair.Compromised {
			set.Keys = append(set.Keys, jwkOf(pair.Keys))
		}
	}
	return json.MarshalIndent(set, "", "  ")
}

func jwksVerifier(saved []byte) (verifier, error) {
	var set struct{ Keys []json.RawMessage }
	decoded, err := text.Decode(saved)
	if err == nil {
		err = json.Unmarshal([]byte(decoded), &set)
	}
	if err != nil {
		return nil, fmt.Errorf("the key set is not JSON as `lispy gate jwks` prints it: %w", err)
	}
	var keys []ed25519.PublicKey
	for _, raw := range set.Keys {
		var jwk jose.JSONWebKey
		_ = jwk.UnmarshalJSON(raw) // a key of another type is passed over
		if key, ok := jwk.Key.(ed25519.PublicKey); ok {
			keys = append(keys, key)
		}
	}
	if keys == nil {
		return nil, errors.New("the key set has no Ed25519 key; get it with `lispy gate jwks`")
	}
	return func(claims) ([]ed25519.PublicKey, error) { return keys, nil }, nil
}
