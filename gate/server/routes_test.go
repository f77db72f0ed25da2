package server

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/client"
	"github.com/lispy/lispy/gate/lisplang"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

func TestTheOpenAPIDocumentHasExactlyTheRoutes(t *testing.T) {
	s := serve(t, gatetest.New(t, gate.Policy{}), Config{})
	var described, handled []string
	for path, operations := range document().Paths {
		for method := range operations {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	for _, r := range s.routes {
		handled = append(handled, r.method+" "+r.path)
	}
	slices.Sort(described)
	slices.Sort(handled)
	if s.get("/openapi.json").body != string(openAPI) || !slices.Equal(described, handled) {
		t.Errorf("it describes %v\nthe server has %v", described, handled)
	}
}

func TestEveryRoute(t *testing.T) {
	g := gatetest.New(t, gate.Policy{Source: "https://example.org/well"})
	s := serve(t, g, Config{PublishTarget: true})
	for _, r := range s.routes {
		if a := s.get(r.path); r.method == http.MethodGet && (a.status != 200 || strings.Contains(a.body, "secret cause") || strings.Contains(a.body, "well.lisp")) {
			t.Errorf("GET %s failed, or gave the signature away: %d %s", r.path, a.status, a.body)
		}
	}
	s.want("the gate", s.get(api.GatePath), 200, `"source":"https://example.org/well","archive":"`+s.url+api.TargetPath)
	request := s.proofFor("ada")
	granted := s.post(api.KeysPath, request)
	s.want("the same proof", s.post(api.KeysPath, request), 200, granted.Key)
	s.want("another's proof", s.post(api.KeysPath, api.Request{ID: "eve", Evidence: request.Evidence}), 422, "wrong-candidate")
	s.want("prose", s.post(api.KeysPath, api.Request{ID: "eve", Evidence: "hello"}), 422, "POST /v1/challenges")
	s.want("the key", s.post(api.VerifyPath, api.Request{Key: granted.Key}), 200, `"identity":"claimed"`)

	asked := s.post(api.RepliesPath, api.Request{ID: "bo", Text: "/key"})
	s.want("a proof in a comment", s.post(api.RepliesPath, api.Request{ID: "bo", Text: gatetest.Prove(asked.Reply)}), 200, `"kind":"key"`)
	s.want("a traceback in a comment", s.post(api.RepliesPath, api.Request{ID: "bo", Text: gatetest.Traceback}), 200, `"code":"proof-required"`)
	s.want("chatter", s.post(api.RepliesPath, api.Request{ID: "bo", Text: "hello"}), 200, `"reply":""`)

	if err := g.Revoke(t.Context(), "ada", ""); err != nil {
		t.Fatal(err)
	}
	s.want("a revoked key", s.post(api.VerifyPath, api.Request{Key: granted.Key}), 422, `"revoked"`)
	s.want("a revoked candidate", s.post(api.ChallengesPath, api.Request{ID: "ada"}), 422, `"revoked"`)
	c := client.Client{URL: s.url}
	gatetest.WantRefusal(t, "offline", Must(c.Revocations(t.Context(), Must(c.JWKS(t.Context())))).Check(granted.Keyholder), gate.Revoked)

	for _, line := range []string{"lispy_gate_grants_total 3", "lispy_gate_replays_total 2", `lispy_gate_refusals_total{code="revoked"} 2`, `{route="/v1/keys",status="422"} 2`} {
		scraped := httptest.NewRecorder()
		if s.Metrics().ServeHTTP(scraped, nil); !strings.Contains(scraped.Body.String(), line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	s.want("the metrics, in public", s.get("/metrics"), 404, "")
	s.want("an unknown route", s.get("/v1/revoke"), 404, `"ok":false`)
	s.want("a wrong method", s.request(http.MethodDelete, api.KeysPath, ""), 405, "takes POST")
	s.want("another site's form", s.post(api.ChallengesPath, api.Request{ID: "bo"}, "Sec-Fetch-Site", "cross-site"), 403, "another site")
	s.want("an unpublished target", serve(t, g, Config{}).get(api.TargetPath), 404, "does not publish")
}

func TestKeysFromBeforeARotationVerifyInAStockLibrary(t *testing.T) {
	g := gatetest.New(t, gate.Policy{})
	s := serve(t, g, Config{})
	verify := func(key string) error {
		var set jose.JSONWebKeySet
		var claims jwt.Claims
		token := Must(jwt.ParseSigned(key, []jose.SignatureAlgorithm{jose.EdDSA}))
		if err := errors.Join(json.Unmarshal([]byte(s.get(api.JWKSPath).body), &set), token.Claims(&set, &claims)); err != nil {
			return err
		}
		return claims.Validate(jwt.Expected{Issuer: Must(g.Describe()).Issuer, Subject: "ada"})
	}
	before := s.post(api.KeysPath, s.proofFor("ada")).Key
	rotated := g.Rotate(t.Context(), false)
	after := s.post(api.KeysPath, s.proofFor("ada")).Key
	if err := errors.Join(rotated, verify(before), verify(after), g.Rotate(t.Context(), true)); err != nil {
		t.Error(err)
	}
	if verify(before) == nil || verify(after) == nil {
		t.Error("a compromised key still verifies")
	}
}

func TestMountedUnderAPrefix(t *testing.T) {
	handler := Must(New(t.Context(), gatetest.New(t, gate.Policy{}), Config{Identity: gate.Claimed, PublishTarget: true}))
	for _, stripped := range []string{"/bot/gate", "/bot/gate/"} {
		routes := http.NewServeMux()
		routes.Handle("/bot/gate/", http.StripPrefix(stripped, handler))
		routes.Handle("/bot/gate", http.StripPrefix("/bot/gate", handler))
		bot := httptest.NewServer(routes)
		s := &served{t: t, url: bot.URL + "/bot/gate"}
		s.want("the page", s.get(""), 200, "lispy earn "+s.url+" --id")
		s.want("the gate", s.get(api.GatePath), 200, s.url+api.TargetPath)
		c := client.Client{URL: s.url + "/"}
		Must(c.Earn(t.Context(), client.Candidate{ID: "ada", Languages: []gate.Language{lisplang.Language()}}))
		bot.Close()
	}
}

func TestADamagedGateKeepsItsPathsToTheLog(t *testing.T) {
	g, dir := gatetest.Init(t, gatetest.Pin(lisplang.Language(), gatetest.Well), gate.Policy{})
	s, settings := serve(t, g, Config{}), filepath.Join(dir, "gate.json")
	if err := os.Rename(settings, settings+".away"); err != nil {
		t.Fatal(err)
	}
	s.want("health", s.get(healthPath), 503, "cannot read its folder")
	if a := s.post(api.ChallengesPath, api.Request{ID: "ada"}); a.status != 500 || strings.Contains(a.body, "gate.json") {
		t.Errorf("got %d %s", a.status, a.body)
	}
	if err := os.Rename(settings+".away", settings); err != nil {
		t.Fatal(err)
	}
	s.want("once it is mended", s.post(api.KeysPath, s.proofFor("ada")), 200, "")
	if err := s.stop(); err != nil || strings.Count(s.log.String(), "is damaged") != 2 {
		t.Errorf("%v; the log has\n%s", err, s.log)
	}
}

func TestWhatACandidateWroteStaysText(t *testing.T) {
	s := serve(t, gatetest.New(t, gate.Policy{Require: gate.ByTraceback}), Config{})
	const markup = `"></textarea><script>x</script>`
	hostile := strings.Replace(gatetest.Traceback, "tick", `"\u001b[2J\nlevel=ERROR </textarea><script>"`, 1)
	for _, form := range []url.Values{
		{"action": {"challenge"}, "id": {markup}}, {"action": {"grant"}, "id": {markup}, "evidence": {gatetest.Traceback}},
		{"action": {"grant"}, "id": {markup}, "evidence": {hostile}}, {"action": {"verify"}, "key": {markup}},
		{"action": {"challenge"}, "id": {"a\nlevel=ERROR\x1b[2J" + markup}},
	} {
		a := s.request(http.MethodPost, "/", form.Encode())
		if strings.Count(a.body, "<script") != 1 || !strings.Contains(a.body, "&lt;script") || !strings.Contains(a.header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%v gave\n%s", form, a.body)
		}
	}
	if err := s.stop(); err != nil || strings.Contains(s.log.String(), "\nlevel=") || strings.ContainsAny(s.log.String(), "\x1b") || !strings.Contains(s.log.String(), "script") {
		t.Errorf("%v; the log has\n%s", err, s.log)
	}
}
