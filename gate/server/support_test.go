package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/lisplang"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

// document is openapi.json, with every object closed, so that an answer with an undocumented member fails.
var document = sync.OnceValue(func() (doc struct {
	Paths      map[string]map[string]struct{ Responses map[string]describedResponse }
	Components struct {
		Schemas   map[string]*jsonschema.Schema
		Responses map[string]describedResponse
	}
}) {
	closed := strings.NewReplacer(`"properties":`, `"additionalProperties": false, "properties":`, "#/components/schemas/", "#/$defs/")
	Must(0, json.Unmarshal([]byte(closed.Replace(string(openAPI))), &doc))
	return doc
})

type describedResponse struct {
	Ref     string `json:"$ref"`
	Headers map[string]any
	Content map[string]struct{ Schema *jsonschema.Schema }
}

// A served is a gate on loopback. Every answer that a test gets from it is held against openapi.json.
type served struct {
	*Server
	t    testing.TB
	url  string
	log  *lockedBuffer
	stop func() error
}

type lockedBuffer struct {
	mu sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Buffer.Write(p)
}

func serve(t testing.TB, g *gate.Gate, config Config) *served {
	s := &served{t: t, log: new(lockedBuffer)}
	config.Log = slog.New(slog.NewTextHandler(s.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	if config.Identity == "" {
		config.Identity = gate.Claimed
	}
	s.Server = Must(New(t.Context(), g, config))
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	s.url = "http://" + listener.Addr().String()
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx, listener) }()
	s.stop = sync.OnceValue(func() error {
		http.DefaultClient.CloseIdleConnections()
		cancel()
		return <-ended
	})
	t.Cleanup(func() { _ = s.stop() })
	return s
}

type answer struct {
	status int
	header http.Header
	body   string
	api.Failure
	Challenge, Key, Reply, Revocations string
	Keyholder                          *gate.Keyholder
}

// request takes headers as names and values in turn.
func (s *served) request(method, path, body string, headers ...string) answer {
	s.t.Helper()
	r := Must(http.NewRequest(method, s.url+path, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	return s.read(method, path, Must(http.DefaultClient.Do(r)))
}

func (s *served) read(method, path string, response *http.Response) answer {
	s.t.Helper()
	defer func() { _ = response.Body.Close() }()
	a := answer{status: response.StatusCode, header: response.Header, body: string(Must(io.ReadAll(response.Body)))}
	var decoded any = a.body
	if a.header.Get("Content-Type") == jsonType {
		_ = json.Unmarshal([]byte(a.body), &a)
		_ = json.Unmarshal([]byte(a.body), &decoded)
	}
	operation, isDescribed := document().Paths[path][strings.ToLower(method)]
	if !isDescribed {
		return a
	}
	described, isListed := operation.Responses[strconv.Itoa(a.status)]
	if !isListed {
		described = operation.Responses["default"]
	}
	if name, isShared := strings.CutPrefix(described.Ref, "#/components/responses/"); isShared {
		described = document().Components.Responses[name]
	}
	mediaType, _, _ := strings.Cut(a.header.Get("Content-Type"), ";")
	content, isListed := described.Content[mediaType]
	if !isListed {
		s.t.Errorf("openapi.json does not have %s %s give %d as %s", method, path, a.status, a.header.Get("Content-Type"))
		return a
	}
	schema := &jsonschema.Schema{AllOf: []*jsonschema.Schema{content.Schema}, Defs: document().Components.Schemas}
	if err := Must(schema.Resolve(nil)).Validate(decoded); err != nil {
		s.t.Errorf("%s %s gave %s, against openapi.json: %v", method, path, a.body, err)
	}
	for name := range described.Headers {
		if a.header.Get(name) == "" {
			s.t.Errorf("%s %s gave %d without %s", method, path, a.status, name)
		}
	}
	return a
}

func (s *served) get(path string, headers ...string) answer {
	s.t.Helper()
	return s.request(http.MethodGet, path, "", headers...)
}

func (s *served) post(path string, request api.Request, headers ...string) answer {
	s.t.Helper()
	return s.request(http.MethodPost, path, string(Must(json.Marshal(request))), headers...)
}

// proofFor returns a request for a key.
func (s *served) proofFor(id string, headers ...string) api.Request {
	return api.Request{ID: id, Evidence: gatetest.Prove(s.post(api.ChallengesPath, api.Request{ID: id}, headers...).Challenge)}
}

func (s *served) want(what string, a answer, status int, contains string) {
	s.t.Helper()
	if a.status != status || !strings.Contains(a.body, contains) {
		s.t.Errorf("%s: got %d %.600s, want %d with %q", what, a.status, a.body, status, contains)
	}
}

func bearer(token string) []string { return []string{"Authorization", "Bearer " + token} }

// A held language's replays each wait to be let go.
type held struct {
	gate.Language
	started, release chan struct{}
}

func heldGate(t *testing.T) (*gate.Gate, held) {
	h := held{Language: lisplang.Language(), started: make(chan struct{}, 100), release: make(chan struct{})}
	g, _ := gatetest.Init(t, gatetest.Pin(h, gatetest.Well), gate.Policy{})
	return g, h
}

func (h held) Run(ctx context.Context, target *gate.Target, nonce string) (*gate.Run, error) {
	if nonce != "" {
		h.started <- struct{}{}
		select {
		case <-h.release:
		case <-ctx.Done():
		}
	}
	return h.Language.Run(ctx, target, nonce)
}
