package server

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	. "github.com/lispy/lispy/internal/testing/evaltest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

// raw sends the start of a request as it is, and then either hangs up its half or says no more.
func (s *served) raw(method, path, rest string, hangUp bool) answer {
	s.t.Helper()
	conn := Must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))).(*net.TCPConn)
	defer func() { _ = conn.Close() }()
	fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: gate\r\n%s", method, path, rest)
	if hangUp {
		_ = conn.CloseWrite()
	}
	return s.read(method, path, Must(http.ReadResponse(bufio.NewReader(conn), nil)))
}

func TestBadRequests(t *testing.T) {
	const limit = 2 * smallBody
	s := serve(t, gatetest.New(t, gate.Policy{}), Config{PublishTarget: true, Limits: Limits{BodyBytes: limit, ReadTimeout: time.Second}})
	var slow sync.WaitGroup
	for _, r := range s.routes {
		if r.method == http.MethodGet {
			slow.Go(func() {
				s.want("a slow body for "+r.path, s.raw(r.method, r.path, "Content-Length: 9\r\n\r\n{", false), 200, "")
			})
			continue
		}
		slow.Go(func() {
			s.want("a slow body for "+r.path, s.raw(r.method, r.path, "Content-Length: 9\r\n\r\n{", false), 408, "1s")
		})
		for _, junk := range []string{"", "null", "[]", `"id"`, "{", `{"id":1}`, `{"id":"a"} {}`, "{\"id\":\"\xff\"}", "\x00\x01", "%zz", `{"id":` + strings.Repeat("[", limit-9)} {
			s.want(fmt.Sprintf("%.20q for %s", junk, r.path), s.request(r.method, r.path, junk), 400, "")
		}
		s.want("a cut-off body", s.raw(r.method, r.path, "Content-Length: 9\r\n\r\n{", true), 400, "cut off")
		s.want("a damaged chunk", s.raw(r.method, r.path, "Transfer-Encoding: chunked\r\n\r\nzz\r\n", false), 400, "cut off")
		s.want("a huge length", s.raw(r.method, r.path, "Content-Length: 9000000000\r\n\r\n", false), 413, "")
		s.want("a huge chunk", s.raw(r.method, r.path, "Transfer-Encoding: chunked\r\n\r\nfffff\r\n"+strings.Repeat(" ", limit+1), false), 413, "")
	}
	for _, path := range candidateRoutes {
		for _, id := range []string{"", " ", "a\nb", strings.Repeat("x", 257)} {
			s.want("a bad id", s.post(path, api.Request{ID: id}), 422, "malformed")
		}
	}
	s.want("a large proof", s.post(api.KeysPath, api.Request{ID: "ada", Evidence: strings.Repeat("x", smallBody) + "\n" + s.proofFor("ada").Evidence}), 200, "")
	s.want("PowerShell's JSON", s.request(http.MethodPost, api.ChallengesPath, "\ufeff{\r\n\"id\": \"ada\"}\r\n"), 200, "")
	silent := Must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
	fmt.Fprint(silent, "GET / HTTP/1.1\r\n")
	if said, err := io.ReadAll(silent); err != nil || strings.Contains(string(said), "200 OK") || silent.Close() != nil {
		t.Errorf("slow headers got %q, %v", said, err)
	}
	slow.Wait()
	if working, waiting := s.largeBodies.lengths(); s.stop() != nil || working+waiting > 0 {
		t.Errorf("%d large bodies kept their places", working+waiting)
	}
}

// untilLimited returns the first answer of 429, or the last of many.
func untilLimited(request func(i int) answer) (a answer) {
	for i := 0; i < 500 && a.status != http.StatusTooManyRequests; i++ {
		a = request(i)
	}
	return a
}

func TestRatesAreEachCallersOwn(t *testing.T) {
	g := gatetest.New(t, gate.Policy{})
	s := serve(t, g, Config{Limits: Limits{Rate: 2}, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}})
	ask := func(id, forwarded string) answer {
		return s.post(api.ChallengesPath, api.Request{ID: id}, "X-Forwarded-For", forwarded)
	}
	s.want("one id", untilLimited(func(int) answer { return ask("eve", "192.0.2.1") }), 429, "by this candidate")
	s.want("junk", untilLimited(func(int) answer { return s.request(http.MethodPost, api.KeysPath, "{", "X-Forwarded-For", "192.0.2.1") }), 429, "bad requests")
	s.want("reading", untilLimited(func(int) answer { return s.get(api.GatePath, "X-Forwarded-For", "192.0.2.1") }), 429, "from this address")
	s.want("health, meanwhile", s.get(healthPath, "X-Forwarded-For", "192.0.2.1"), 200, "")
	s.want("a neighbour, meanwhile", ask("ada", "192.0.2.1"), 200, "")
	s.want("the same name elsewhere", ask("eve", "192.0.2.2"), 200, "")
	s.want("new ids and made-up hops", untilLimited(func(i int) answer { return ask(fmt.Sprint(i), fmt.Sprintf("10.0.0.%d, 192.0.2.3", i%250)) }), 429, "claimed ids")
	s.want("one IPv6 network", untilLimited(func(i int) answer { return ask(fmt.Sprint(i), fmt.Sprintf("2001:db8::%x", i)) }), 429, "claimed ids")

	s = serve(t, g, Config{Limits: Limits{Rate: 2}})
	s.want("without a proxy", untilLimited(func(i int) answer { return ask("eve", fmt.Sprint("192.0.2.", i%250)) }), 429, "by this candidate")
}

func (s *served) awaitQueue(waiting int) {
	for _, now := s.replays.lengths(); now != waiting; _, now = s.replays.lengths() {
		time.Sleep(time.Millisecond)
	}
}

func TestReplaysQueueAndFinishBeforeTheServerStops(t *testing.T) {
	g, replays := heldGate(t)
	s := serve(t, g, Config{Limits: Limits{Replays: 1, Queue: replaysOfOneCaller}})
	var grants sync.WaitGroup
	send := func(request api.Request) {
		grants.Go(func() { s.want("a grant in progress", s.post(api.KeysPath, request), 200, "") })
	}
	for range replaysOfOneCaller {
		send(s.proofFor("eve"))
	}
	<-replays.started
	s.awaitQueue(replaysOfOneCaller - 1)
	s.want("more than one caller's share", s.post(api.KeysPath, s.proofFor("eve")), 429, "in progress")
	send(s.proofFor("ada"))
	s.awaitQueue(replaysOfOneCaller)
	s.want("a full queue", s.post(api.KeysPath, s.proofFor("bo")), 503, "queue is full")
	s.want("what needs no replay", s.post(api.KeysPath, api.Request{ID: "bo", Evidence: "junk"}), 422, "malformed")

	stopped := make(chan error)
	go func() { stopped <- s.stop() }()
	for {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		if err != nil || conn.Close() != nil {
			break
		}
	}
	close(replays.release)
	grants.Wait()
	if tally := Must(g.Tally(t.Context())); <-stopped != nil || tally.Keys["valid"] != 2 || len(tally.Refusals) != 1 {
		t.Errorf("the ledger has %+v", tally)
	}
}

func TestAChallengeIsReplayedOnceThoughItsCallerHangsUp(t *testing.T) {
	g, replays := heldGate(t)
	s := serve(t, g, Config{})
	honest := s.proofFor("ada")
	wrong := api.Request{ID: "ada", Evidence: strings.Replace(honest.Evidence, `(witness "`, `(witness "00`, 1)}
	ctx, hangUp := context.WithCancel(t.Context())
	go func() {
		<-replays.started
		hangUp()
	}()
	if _, err := http.DefaultClient.Do(Must(http.NewRequestWithContext(ctx, http.MethodPost, s.url+api.KeysPath, strings.NewReader(string(Must(json.Marshal(wrong))))))); err == nil {
		t.Fatal("the replay was not held")
	}
	s.get(healthPath)
	close(replays.release)
	s.want("the wrong proof again", s.post(api.KeysPath, wrong), 422, "witness-mismatch")
	s.want("the right one", s.post(api.KeysPath, honest), 200, "")
	if len(replays.started) > 0 {
		t.Error("the challenge was replayed again")
	}
}

func TestJudgingHasATimeLimit(t *testing.T) {
	g, _ := heldGate(t)
	s := serve(t, g, Config{Limits: Limits{JudgeTimeout: 50 * time.Millisecond}})
	proof := gatetest.Prove(Must(g.Challenge(t.Context(), "ada")))
	s.want("a replay that does not end", s.post(api.KeysPath, api.Request{ID: "ada", Evidence: proof}), 504, `"timeout"`)
}

func TestATargetThatHoldsTheRelaysTokenIsNotPublished(t *testing.T) {
	s := serve(t, gatetest.New(t, gate.Policy{}), Config{Identity: gate.Relay, RelayToken: "secret", PublishTarget: true})
	s.want("the archive", s.get(api.TargetPath), 500, "tell its operator")
}

func TestAnExpiredKeyIsNotGivenAgain(t *testing.T) {
	s := serve(t, gatetest.New(t, gate.Policy{KeyLifetime: time.Second}), Config{})
	proof := s.proofFor("ada")
	s.want("the first time", s.post(api.KeysPath, proof), 200, "")
	time.Sleep(2 * time.Second)
	s.want("later", s.post(api.KeysPath, proof), 422, "expired")
}
