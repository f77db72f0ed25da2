package gatetest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/lispy/lispy/internal/testing/evaltest"
)

// An Issuer is an OpenID Connect provider on loopback, which signs with RS256 as GitHub's does.
type Issuer struct {
	*httptest.Server
	Key *rsa.PrivateKey
	// Fetches counts the requests for its keys.
	Fetches atomic.Int64
	// Answer, if set, is what it gives in place of its keys. With IsBrief, it says not to keep them.
	Answer  atomic.Pointer[string]
	IsBrief atomic.Bool
}

// NewIssuer starts an issuer, for as long as the test lasts.
func NewIssuer(t testing.TB) *Issuer {
	i, routes := &Issuer{Key: evaltest.Must(rsa.GenerateKey(rand.Reader, 2048))}, http.NewServeMux()
	routes.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"issuer": i.URL, "jwks_uri": i.URL + "/keys", "id_token_signing_alg_values_supported": []string{"RS256"}})
	})
	routes.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		if i.Fetches.Add(1); i.IsBrief.Load() {
			w.Header().Set("Cache-Control", "max-age=1")
		}
		if answer := i.Answer.Load(); answer != nil {
			fmt.Fprint(w, *answer)
			return
		}
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: i.Key.Public(), KeyID: "1", Use: "sig"}}})
	})
	i.Server = httptest.NewUnstartedServer(routes)
	i.Start()
	t.Cleanup(i.Close)
	return i
}

// Token returns a token for ada and the audience "gate", unless other claims are given.
func (i *Issuer) Token(claims map[string]any) string {
	return i.Sign(jose.RS256, i.Key, claims)
}

// Sign is Token with any algorithm and key.
func (i *Issuer) Sign(algorithm jose.SignatureAlgorithm, key any, claims map[string]any) string {
	all := map[string]any{"iss": i.URL, "aud": "gate", "sub": "ada", "iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	signer := evaltest.Must(jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, new(jose.SignerOptions).WithHeader("kid", "1")))
	return evaltest.Must(evaltest.Must(signer.Sign(evaltest.Must(json.Marshal(all)))).CompactSerialize())
}
