package server

import (
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"
)

// meters are a server's own, so that a bot can mount several. No label holds what a caller chose.
type meters struct{ set *metrics.Set }

func newMeters(replays *queue) *meters {
	set := metrics.NewSet()
	set.NewGauge("lispy_gate_replays_running", func() float64 {
		working, _ := replays.lengths()
		return float64(working)
	})
	set.NewGauge("lispy_gate_replays_waiting", func() float64 {
		_, waiting := replays.lengths()
		return float64(waiting)
	})
	m := &meters{set: set}
	for _, name := range []string{challengesTotal, grantsTotal, admissionsTotal} {
		set.NewCounter(name)
	}
	return m
}

const (
	challengesTotal = "lispy_gate_challenges_total"
	grantsTotal     = "lispy_gate_grants_total"
	admissionsTotal = "lispy_gate_replays_total"
)

func (m *meters) add(name string) { m.set.GetOrCreateCounter(name).Inc() }

func (m *meters) count(x *exchange, took time.Duration) {
	m.add(fmt.Sprintf(`lispy_gate_requests_total{route=%q,status="%d"}`, x.route, x.status))
	m.set.GetOrCreatePrometheusHistogram(fmt.Sprintf("lispy_gate_request_seconds{route=%q}", x.route)).Update(took.Seconds())
	switch {
	case x.outcome == gaveChallenge:
		m.add(challengesTotal)
	case x.outcome == gaveKey:
		m.add(grantsTotal)
	case x.refused:
		m.add(fmt.Sprintf("lispy_gate_refusals_total{code=%q}", x.outcome))
	}
}

// Metrics returns a handler for Prometheus. The server itself has no route to it, so that it can be kept private.
func (s *Server) Metrics() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		s.metrics.set.WritePrometheus(w)
		metrics.WriteProcessMetrics(w)
	})
}
