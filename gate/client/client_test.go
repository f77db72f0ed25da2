package client_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/client"
	"github.com/lispy/lispy/gate/lisplang"
	"github.com/lispy/lispy/gate/server"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

var ada = client.Candidate{ID: "ada", Languages: []gate.Language{lisplang.Language()}}

// direct calls a handler without a network.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	d.ServeHTTP(recorder, r)
	response := recorder.Result()
	response.Request = r
	return response, nil
}

// clientOf returns a client of an honest gate, save for one route.
func clientOf(t *testing.T, g *gate.Gate, path string, instead func(w http.ResponseWriter, honest func())) *client.Client {
	honest := Must(server.New(t.Context(), g, server.Config{Identity: gate.Claimed, PublishTarget: true}))
	return &client.Client{URL: "http://gate.invalid", Transport: direct{http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path {
			instead(w, func() { honest.ServeHTTP(w, r) })
		} else {
			honest.ServeHTTP(w, r)
		}
	})}}
}

func saying(status int, body string, header ...string) func(http.ResponseWriter, func()) {
	return func(w http.ResponseWriter, _ func()) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func wellGate() *gate.Gate {
	return Must(gate.New(gatetest.Pin(lisplang.Language(), gatetest.Well), gate.Policy{}))
}

func TestAPublishedTargetComesWithItsState(t *testing.T) {
	for _, stateDir := range []string{"", "data/state", "."} {
		checkout := gatetest.Files("src/main.lisp", `(error (rb-state "a/day.json"))`)
		checkout.State = gatetest.Files("a/day.json", "3").Root
		target := Must(gate.Pin(lisplang.Language(), checkout, gate.Invocation{Entry: "src/main.lisp", StateDir: stateDir}))
		c := clientOf(t, Must(gate.New(target, gate.Policy{})), "", nil)
		holder, err := c.Earn(t.Context(), ada)
		if err != nil || Must(gate.VerifyOffline(Must(c.JWKS(t.Context())), []byte(holder.Key))).ID != "ada" {
			t.Errorf("with the state at %q: %v", stateDir, err)
		}
	}
}

type entry struct {
	tar.Header
	contents string
}

func file(name, contents string) entry {
	return entry{tar.Header{Name: name, Size: int64(len(contents)), Mode: 0o600}, contents}
}

func pack(entries ...entry) string {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressor)
	for _, e := range entries {
		if err := w.WriteHeader(&e.Header); err != nil {
			panic(err)
		}
		fmt.Fprint(w, e.contents)
	}
	_, _ = w.Close(), compressor.Close() // an entry may lie about its size
	return packed.String()
}

func TestAHostileArchiveIsRefused(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	g, frugal := wellGate(), ada
	frugal.TargetBytes = 4 << 20
	pinned := Must(g.Describe()).Target.Bundle()
	main, lib := file("main.lisp", string(pinned["main.lisp"])), file("lib/well.lisp", string(pinned["lib/well.lisp"]))
	var crowd []entry
	for i := range 2000 {
		crowd = append(crowd, file(fmt.Sprint(i), ""))
	}
	whole := pack(main, lib)
	for want, archives := range map[gate.Code][]string{
		gate.Malformed: {
			pack(main, lib, file("../escaped", "x")), pack(file("lib/../../escaped", "x")), pack(file(scratch+"/escaped", "x")),
			pack(file(`..\escaped`, "x")), pack(file("C:/escaped", "x")), pack(main, lib, main), pack(main, file("main.lisp/x", "")),
			pack(entry{Header: tar.Header{Name: "lib", Typeflag: tar.TypeSymlink, Linkname: ".."}}, lib),
			pack(entry{Header: tar.Header{Name: "main.lisp", Typeflag: tar.TypeLink, Linkname: "../escaped"}}),
			pack(entry{Header: tar.Header{Name: "pipe", Typeflag: tar.TypeFifo}}), pack(file(strings.Repeat("a/", 600)+"b", "")),
			"", "<html>", whole[:len(whole)/2],
		},
		gate.OverLimit: {
			pack(file("zeros", strings.Repeat("\x00", 5<<20))), pack(entry{Header: tar.Header{Name: "vast", Size: 1 << 50}}), pack(crowd...),
			pack(file("main.lisp", strings.Repeat("'a", 1<<20))),
		},
		gate.WrongTarget: {pack(), pack(main), pack(main, file(lib.Name, lib.contents+";")), pack(main, lib, file("extra.lisp", "1")), pack(file(main.Name, "("))},
	} {
		for i, archive := range archives {
			_, err := clientOf(t, g, api.TargetPath, saying(200, archive)).Earn(t.Context(), frugal)
			gatetest.WantRefusal(t, fmt.Sprint("archive ", i), err, want)
		}
	}
	Must(clientOf(t, g, api.TargetPath, saying(200, pack(entry{Header: tar.Header{Name: "./", Typeflag: tar.TypeDir}}, file("./main.lisp", main.contents), lib))).Earn(t.Context(), frugal))
	if left := Must(os.ReadDir(scratch)); len(left) > 0 || len(gatetest.Keys(t, g)) != 1 {
		t.Errorf("the files %v are left, or a proof was sent", left)
	}
}

func TestAHostileChallengeIsRefused(t *testing.T) {
	g := wellGate()
	earnWith := func(candidate client.Candidate, claim string, value any) error {
		claims := map[string]any{}
		parts := strings.Split(Must(g.Challenge(t.Context(), "ada")), ".")
		Must(0, json.Unmarshal(Must(base64.RawURLEncoding.DecodeString(parts[1])), &claims))
		claims[claim] = value
		parts[1] = base64.RawURLEncoding.EncodeToString(Must(json.Marshal(claims)))
		_, err := clientOf(t, g, api.ChallengesPath, saying(200, `{"ok":true,"challenge":"`+strings.Join(parts, ".")+`"}`)).Earn(t.Context(), candidate)
		return err
	}
	for _, limit := range []string{"steps", "memory", "call_depth", "reader_depth", "source_bytes", "output_bytes"} {
		for _, asked := range []int{-1, 1 << 40} {
			gatetest.WantRefusal(t, limit, earnWith(ada, "limits", map[string]int{limit: asked}), gate.OverLimit)
		}
	}
	gatetest.WantRefusal(t, "time", earnWith(ada, "timeout_ns", time.Hour), gate.OverLimit)
	gatetest.WantRefusal(t, "another's", earnWith(ada, "sub", "eve"), gate.WrongCandidate)
	gatetest.WantRefusal(t, "another target", earnWith(ada, "target", "sha256:0"), gate.WrongTarget)
	gatetest.WantRefusal(t, "an installed module", earnWith(ada, "module", "pip"), gate.Malformed)
	generous, frugal := ada, ada
	generous.Limits.Steps, frugal.Limits.Steps = 1<<40, 1000
	// It runs, and the honest gate then finds that it did not sign this.
	gatetest.WantRefusal(t, "within a raised limit", earnWith(generous, "limits", map[string]int{"steps": 1 << 40}), gate.WrongGate)
	gatetest.WantRefusal(t, "the default, over a lowered limit", earnWith(frugal, "source", ""), gate.OverLimit)
}

func TestAHostileAnswerIsAnErrorThatIsSafeToShow(t *testing.T) {
	for want, answer := range map[string]func(http.ResponseWriter, func()){
		"does not answer as a lispy gate": saying(200, "<html>"),
		"holds no key":                    saying(200, `{"ok":true,"keyholder":{"key":"eyJ.a.b\nrm -rf"}}`),
		"over 32 MiB":                     saying(200, strings.Repeat(" ", 33<<20)),
		"redirects to http://elsewhere":   saying(307, "", "Location", "http://elsewhere.invalid"),
		"wiped":                           saying(422, `{"refusal":{"code":"\u001b[2J","message":"\u001b[2J\nwiped"}}`),
		"500 Internal Server Error: ":     saying(500, `{"error":{"message":"\u001b[2J\n"}}`),
		"wait longer":                     saying(429, "", "Retry-After", "99999999999999999999"),
	} {
		if _, err := clientOf(t, wellGate(), api.KeysPath, answer).Earn(t.Context(), ada); err == nil || !strings.Contains(err.Error(), want) || strings.ContainsAny(err.Error(), "\x1b\n") {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}

func TestItWaitsWhenToldTo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started, g := time.Now(), wellGate()
		answers := []func(http.ResponseWriter, func()){
			saying(502, ""), saying(429, "", "Retry-After", "20"), saying(503, "", "Retry-After", started.Add(time.Minute).UTC().Format(http.TimeFormat)),
			func(_ http.ResponseWriter, honest func()) { honest() },
		}
		c := clientOf(t, g, api.KeysPath, func(w http.ResponseWriter, honest func()) {
			answers[0](w, honest)
			answers = answers[1:]
		})
		var notes []string
		c.Notify = func(note string) { notes = append(notes, note) }
		if _, err := c.Earn(t.Context(), ada); err != nil || time.Since(started) < 59*time.Second || len(notes) != 3 {
			t.Errorf("got %v after %v, with the notes %q", err, time.Since(started), notes)
		}
		_, err := clientOf(t, g, api.GatePath, saying(503, "")).Earn(t.Context(), ada)
		if busy, ok := errors.AsType[*client.Error](err); !ok || busy.Status != 503 || time.Since(started) > 7*time.Minute {
			t.Errorf("a gate that is always busy gave %v after %v", err, time.Since(started))
		}
	})
}

func TestAKeyIsCheckedBeforeItIsShown(t *testing.T) {
	g := wellGate()
	others := Must(g.Submit(t.Context(), "bo", []byte(gatetest.Prove(Must(g.Challenge(t.Context(), "bo"))))))
	for _, key := range []string{"eyJ.a.b", others.Key} {
		_, err := clientOf(t, g, api.KeysPath, saying(200, `{"ok":true,"keyholder":{"key":"`+key+`"}}`)).Earn(t.Context(), ada)
		if !strings.Contains(fmt.Sprint(err), "its key is no good") {
			t.Errorf("got %v for the key %s", err, key)
		}
	}
}

func TestABrokenDownloadIsNoRefusal(t *testing.T) {
	honest := Must(server.New(t.Context(), wellGate(), server.Config{Identity: gate.Claimed, PublishTarget: true}))
	flaky := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == api.TargetPath {
			saying(200, "\x1f\x8b", "Content-Length", "900")(w, nil)
		} else {
			honest.ServeHTTP(w, r)
		}
	}))
	defer flaky.Close()
	if _, err := (&client.Client{URL: flaky.URL}).Earn(t.Context(), ada); !strings.HasPrefix(fmt.Sprint(err), "the download of the target was cut off") {
		t.Errorf("got %v", err)
	}
}
