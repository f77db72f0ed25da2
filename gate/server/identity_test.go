package server

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

var candidateRoutes = []string{api.ChallengesPath, api.KeysPath, api.RepliesPath}

func TestOnlyTheRelayNamesCandidates(t *testing.T) {
	const token = "the-relays-own-token"
	s := serve(t, gatetest.New(t, gate.Policy{}), Config{Identity: gate.Relay, RelayToken: token})
	for _, wrong := range [][]string{nil, bearer(""), bearer(token + "x"), bearer(token[1:]), {"Authorization", "Basic " + token}} {
		for _, path := range candidateRoutes {
			s.want(path, s.post(path, api.Request{ID: "ada"}, wrong...), 401, `"credential"`)
		}
		s.want("the page", s.request(http.MethodPost, "/", "action=challenge&id=ada", wrong...), 401, "relay")
	}
	granted := s.post(api.KeysPath, s.proofFor("ada", bearer(token)...), bearer(token)...)
	s.want("anyone's check", s.post(api.VerifyPath, api.Request{Key: granted.Key}), 200, `"identity":"relay"`)
	s.want("the page's check", s.request(http.MethodPost, "/", "action=verify&key="+granted.Key), 200, "This key is valid")
	s.get("/" + token + "?token=" + token)
	if page := s.get("/").body; strings.Contains(page, `name="id"`) || !strings.Contains(page, "/key") {
		t.Errorf("the page asks for a name, or does not say what to do:\n%s", page)
	}
	if err := s.stop(); err != nil || strings.Contains(s.log.String(), token[1:]) || strings.Contains(s.log.String(), "eyJ") {
		t.Errorf("%v; the log has a token:\n%s", err, s.log)
	}
}

func TestIDTokens(t *testing.T) {
	issuer, other, g := gatetest.NewIssuer(t), gatetest.NewIssuer(t), gatetest.New(t, gate.Policy{})
	s := serve(t, g, Config{Identity: gate.OIDC, OIDC: OIDC{Issuer: issuer.URL, Audience: "gate"}})
	good := bearer(issuer.Token(nil))
	s.want("the gate", s.get(api.GatePath), 200, `"audience":"gate","claim":"sub"`)
	s.want("no id", s.post(api.KeysPath, s.proofFor("", good...), good...), 200, `"id":"ada"`)
	s.want("the same id", s.post(api.KeysPath, s.proofFor("ada", good...), good...), 200, `"identity":"oidc"`)
	s.want("the page, behind a proxy that signs people in", s.get("/", good...), 200, `value="ada"`)
	s.want("another id on the page", s.request(http.MethodPost, "/", "action=challenge&id=eve", good...), 422, "wrong-candidate")
	for _, path := range candidateRoutes {
		s.want("another id", s.post(path, api.Request{ID: "eve"}, good...), 422, "wrong-candidate")
		for name, token := range map[string]string{
			"none at all":          "",
			"junk":                 "eyJ.eyJ.eyJ",
			"a wrong audience":     issuer.Token(map[string]any{"aud": "another"}),
			"no audience":          issuer.Token(map[string]any{"aud": nil}),
			"a wrong issuer":       issuer.Token(map[string]any{"iss": other.URL}),
			"another issuer's":     other.Token(nil),
			"another's key":        issuer.Sign(jose.RS256, other.Key, nil),
			"expired":              issuer.Token(map[string]any{"exp": time.Now().Add(-time.Minute).Unix()}),
			"no expiry":            issuer.Token(map[string]any{"exp": nil}),
			"not yet valid":        issuer.Token(map[string]any{"nbf": time.Now().Add(time.Hour).Unix()}),
			"the algorithm none":   base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","kid":"1"}`)) + "." + strings.Split(issuer.Token(nil), ".")[1] + ".",
			"HMAC by a public key": issuer.Sign(jose.HS256, x509.MarshalPKCS1PublicKey(&issuer.Key.PublicKey), nil),
			"an unlisted one":      issuer.Sign(jose.PS256, issuer.Key, nil),
			"no claim":             issuer.Token(map[string]any{"sub": ""}),
		} {
			s.want(name, s.post(path, api.Request{ID: "ada"}, bearer(token)...), 401, `"credential"`)
		}
	}
	if err := s.stop(); err != nil || strings.Contains(s.log.String(), "eyJ") {
		t.Errorf("%v; the log has a token:\n%s", err, s.log)
	}

	for _, c := range []struct {
		claim  string
		claims map[string]any
		status int
		want   string
	}{
		{"owner_id", map[string]any{"owner_id": 9007199254740993}, 200, "9007199254740993"},
		{"owner", map[string]any{"owner": []string{"ada"}}, 401, "no claim"},
		{"email", map[string]any{"email": "ada@example.org"}, 401, "verified"},
		{"email", map[string]any{"email": "ada@example.org", "email_verified": true}, 200, "ada@example.org"},
	} {
		s := serve(t, g, Config{Identity: gate.OIDC, OIDC: OIDC{Issuer: issuer.URL, Audience: "gate", Claim: c.claim}})
		s.want(c.claim, s.post(api.RepliesPath, api.Request{Text: "/key"}, bearer(issuer.Token(c.claims))...), c.status, c.want)
	}
}

func TestTheIssuerIsSparedAndMayBeDown(t *testing.T) {
	issuer, g := gatetest.NewIssuer(t), gatetest.New(t, gate.Policy{})
	config := Config{Identity: gate.OIDC, OIDC: OIDC{Issuer: issuer.URL, Audience: "gate"}}
	s, unused := serve(t, g, config), serve(t, g, config)
	forged := bearer(issuer.Sign(jose.RS256, Must(rsa.GenerateKey(rand.Reader, 2048)), nil))
	for range 200 {
		s.want("a forgery", s.post(api.ChallengesPath, api.Request{}, forged...), 401, "")
	}
	if fetches := issuer.Fetches.Load(); fetches > 100 {
		t.Errorf("forgeries had the keys fetched %d times", fetches)
	}
	issuer.Close()
	s.want("with the keys known", s.post(api.ChallengesPath, api.Request{}, bearer(issuer.Token(nil))...), 200, "")
	unused.want("without them", unused.post(api.ChallengesPath, api.Request{}, bearer(issuer.Token(nil))...), 503, "cannot get the keys of the issuer")
}

func TestAConfigThatWouldCheckLessThanItSeemsIsRefused(t *testing.T) {
	g := gatetest.New(t, gate.Policy{})
	for want, config := range map[string]Config{
		"claimed, relay or oidc": {},
		"needs a token":          {Identity: gate.Relay},
		"a relay token is for":   {Identity: gate.Claimed, RelayToken: "x"},
		"for the identity oidc":  {Identity: gate.Claimed, OIDC: OIDC{Audience: "gate"}},
		"and an audience":        {Identity: gate.OIDC, OIDC: OIDC{Issuer: "https://id.invalid"}},
		"an https URL":           {Identity: gate.OIDC, OIDC: OIDC{Issuer: "http://id.invalid", Audience: "gate"}},
		"the public URL":         {Identity: gate.Claimed, PublicURL: "example.org"},
		"negative":               {Identity: gate.Claimed, Limits: Limits{Rate: -1}},
	} {
		if _, err := New(t.Context(), g, config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", config, err, want)
		}
	}
}

func TestAKeyThatTheIssuerWithdrawsIsNoLongerTrusted(t *testing.T) {
	t.Parallel()
	issuer := gatetest.NewIssuer(t)
	issuer.IsBrief.Store(true)
	s := serve(t, gatetest.New(t, gate.Policy{}), Config{Identity: gate.OIDC, OIDC: OIDC{Issuer: issuer.URL, Audience: "gate"}})
	ask := func() answer { return s.post(api.ChallengesPath, api.Request{}, bearer(issuer.Token(nil))...) }
	s.want("at first", ask(), 200, "")
	issuer.Answer.Store(new("<html>Down for maintenance</html>"))
	time.Sleep(1100 * time.Millisecond)
	s.want("a page in place of the keys", ask(), 503, "cannot get the keys")
	issuer.Answer.Store(new(`{"keys": []}`))
	s.want("once it is withdrawn", ask(), 401, "no key of the issuer")
}
