package api_test

import (
	"encoding/json"
	"net/url"
	"testing"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	. "github.com/lispy/lispy/internal/testing/evaltest"
)

func TestAURLIsPrivateIfItIsEncryptedOrLoopback(t *testing.T) {
	for address, want := range map[string]bool{
		"https://gate.example":          true,
		"http://localhost:8080":         true,
		"http://127.0.0.2":              true,
		"http://[::1]:8080":             true,
		"http://gate.example":           false,
		"http://192.0.2.1":              false,
		"http://localhost.gate.example": false,
		"http://127.0.0.1.gate.example": false,
		"http://localhost@gate.example": false,
		"ftp://localhost":               false,
		"localhost":                     false,
	} {
		if got := api.IsPrivate(Must(url.Parse(address))); got != want {
			t.Errorf("%s: got %t, want %t", address, got, want)
		}
	}
}

func TestABearerTokenIsOneWordOfPrintableASCII(t *testing.T) {
	for token, want := range map[string]bool{
		"a.b-c_d=": true, "!~": true,
		"": false, "a b": false, "a\r\nb": false, "a\x7f": false, "é": false, "\xff": false,
	} {
		if got := api.IsBearerToken(token); got != want {
			t.Errorf("%q: got %t, want %t", token, got, want)
		}
	}
}

func TestAFailureHasAnEmptyTracebackAndNotANullOne(t *testing.T) {
	const want = `{"ok":false,"error":{"category":"usage","message":"no","traceback":[]}}`
	if got := string(Must(json.Marshal(api.Failed("usage", "no")))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAGrantSucceedsOnlyWithAKeyholder(t *testing.T) {
	holder := &gate.Keyholder{Key: "the key"}
	if got := api.Granted(holder); !got.OK || got.Key != holder.Key || got.Keyholder != holder {
		t.Errorf("a keyholder got %+v", got)
	}
	if got := api.Granted(nil); got != (api.Grant{}) {
		t.Errorf("no one got %+v", got)
	}
}
