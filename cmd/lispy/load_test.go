//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/client"
	"github.com/lispy/lispy/gate/ledger"
	"github.com/lispy/lispy/gate/lisplang"
	. "github.com/lispy/lispy/internal/testing/cmdtest"
	"github.com/lispy/lispy/internal/testing/gatetest"
)

// A crowd is the callers of one served gate.
type crowd struct {
	*testing.B
	http   *http.Client
	client *client.Client

	mu    sync.Mutex
	keys  map[string]string // by id
	waits []time.Duration
}

// earn has each of some candidates earn keys, and returns how many they got in a second. Some send their proof twice.
func (c *crowd) earn(name string, candidates, each int) float64 {
	var group sync.WaitGroup
	started := time.Now()
	for i := range candidates {
		group.Go(func() {
			for round := range each {
				id, asked := fmt.Sprint(name, "-", i, "-", round), time.Now()
				proof := []byte(must(proveColony(c, c.client, id)))
				key := must(c.client.Submit(c.Context(), id, proof)).Key
				c.mu.Lock()
				c.keys[id], c.waits = key, append(c.waits, time.Since(asked))
				c.mu.Unlock()
				if round%10 == 0 && must(c.client.Submit(c.Context(), id, proof)).Key != key {
					c.Errorf("%s got two keys", id)
				}
			}
		})
	}
	group.Wait()
	return float64(candidates*each) / time.Since(started).Seconds()
}

// pester sends junk and wrong proofs until ctx ends, and heeds no Retry-After.
func (c *crowd) pester(ctx context.Context, name int, sent *atomic.Int64) {
	impatient, large := *c.client, `{"id":"eve","evidence":"`+strings.Repeat("(", 200<<10)+`"}`
	impatient.Patience = -1
	for i := 0; ctx.Err() == nil; i++ {
		id := fmt.Sprint("eve-", name, "-", i)
		if i%4 != 0 {
			if response, err := c.http.Post(c.client.URL+"/v1/keys", "", strings.NewReader([]string{1: "{", 2: `{"id":"` + id + `"}`, 3: large}[i%4])); err == nil {
				_, _ = io.Copy(io.Discard, response.Body)
				_ = response.Body.Close()
			}
		} else if proof, err := proveColony(c, &impatient, id); err == nil {
			if _, err := impatient.Submit(c.Context(), id, []byte(strings.Replace(proof, `(witness "`, `(witness "00`, 1))); err == nil {
				c.Errorf("%s got a key", id)
			}
		}
		sent.Add(1)
		time.Sleep(20 * time.Millisecond)
	}
}

func (c *crowd) serverMegabytes() float64 {
	response := must(c.http.Get(c.client.URL + "/metrics"))
	defer func() { _ = response.Body.Close() }()
	figure := regexp.MustCompile(`(?m)^go_memstats_sys_bytes (\S+)`).FindSubmatch(must(io.ReadAll(response.Body)))[1]
	return must(strconv.ParseFloat(string(figure), 64)) / 1e6
}

// The server is a process of its own, with its default limits. Its peer is one candidate who has it to themselves.
func BenchmarkServedGate(b *testing.B) {
	const candidates, each, waves, pests = 200, 10, 6, 16
	for b.Loop() {
		dir := GateFor(b, filepath.Join(Colony, "main.lisp"))
		transport := &http.Transport{MaxIdleConnsPerHost: candidates + pests}
		c := &crowd{B: b, http: &http.Client{Transport: transport}, keys: map[string]string{},
			client: &client.Client{URL: StartServer(b, PlainLispyIn(b, dir, "gate", "serve")), Transport: transport}}
		alone := c.earn("alone", 1, 300)
		c.waits = nil

		ctx, stop := context.WithCancel(b.Context())
		var pestering sync.WaitGroup
		var junk atomic.Int64
		for i := range pests {
			pestering.Go(func() { c.pester(ctx, i, &junk) })
		}
		var megabytes []float64
		started := time.Now()
		for wave := range waves {
			c.earn(fmt.Sprint(wave), candidates, each)
			megabytes = append(megabytes, c.serverMegabytes())
		}
		seconds := time.Since(started).Seconds()
		stop()
		pestering.Wait()

		g := must(gate.Open(filepath.Join(dir, ".lispy-gate"), ledger.SQLite, lisplang.Language()))
		held := gatetest.Keys(b, g)
		if g.Close() != nil || len(held) != len(c.keys) || slices.ContainsFunc(held, func(k gate.Standing) bool { return c.keys[k.ID] != k.Key }) {
			b.Errorf("%d keys were shown, and the ledger has %d, or others", len(c.keys), len(held))
		}
		if megabytes[waves-1] > 1.5*megabytes[1] {
			b.Errorf("the server grows: %v MB", megabytes)
		}
		slices.Sort(c.waits)
		b.ReportMetric(candidates*each*waves/seconds, "grants/s")
		b.ReportMetric(candidates*each*waves/seconds/alone, "x-alone")
		b.ReportMetric(float64(junk.Load())/seconds, "junk/s")
		b.ReportMetric(float64(c.waits[len(c.waits)*99/100].Milliseconds()), "p99-ms")
		b.ReportMetric(megabytes[1], "MB-early")
		b.ReportMetric(megabytes[waves-1], "MB-late")
	}
}
