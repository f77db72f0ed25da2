package server

import (
	"bytes"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lispy/lispy/internal/show"
)

// An exchange is one request, and its answer.
type exchange struct {
	w       http.ResponseWriter
	r       *http.Request
	path    string // below the mount point
	address string // the caller's; for IPv6, their network's
	route   string // for logs and metrics, which must not hold what a caller chose

	id      string // the candidate, once that is known
	caller  string // whose rate and whose places in the queue the request uses
	status  int
	outcome string // a refusal's code, an error's category, or what was given
	refused bool
	cause   error // for the log alone
	cleanUp func()
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	started := time.Now()
	x := &exchange{w: w, r: r, path: "/" + strings.TrimPrefix(r.URL.Path, "/"), address: s.addressOf(r), route: "other", cleanUp: func() {}}
	defer func() { x.cleanUp() }()
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", lockedDown)
	x.allowForReading(s.config.Limits.ReadTimeout)
	if err := s.dispatch(x); err != nil {
		if p := s.explain(x, err); strings.Contains(r.Header.Get("Accept"), "text/html") {
			s.showProblem(x, p)
		} else {
			x.writeJSON(p.status, p.failure())
		}
	}
	s.observe(x, time.Since(started))
}

func (s *Server) dispatch(x *exchange) error {
	method := x.r.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	var allowed []string
	for _, r := range s.routes {
		if r.path != x.path {
			continue
		}
		if x.route = r.path; r.method != method {
			allowed = append(allowed, r.method)
			continue
		}
		if s.origins.Check(x.r) != nil {
			return newProblem(http.StatusForbidden, "usage", "a page of another site may not post to this gate")
		}
		return r.handle(x)
	}
	if allowed == nil {
		return newProblem(http.StatusNotFound, "usage", "there is nothing at this address; openapi.json lists the routes")
	}
	if slices.Contains(allowed, http.MethodGet) {
		allowed = append(allowed, http.MethodHead)
	}
	x.w.Header().Set("Allow", strings.Join(allowed, ", "))
	return newProblem(http.StatusMethodNotAllowed, "usage", "this route takes "+strings.Join(allowed, ", "))
}

// allowForReading also bounds net/http's own reading of a body that no handler wanted.
// Deadlines are best effort: a host's middleware may hide them.
func (x *exchange) allowForReading(timeout time.Duration) {
	if x.r.ContentLength != 0 {
		_ = http.NewResponseController(x.w).SetReadDeadline(time.Now().Add(timeout))
	}
}

func (x *exchange) allowForWriting(size int) {
	const slowestBytesPerSecond = 32 << 10
	_ = http.NewResponseController(x.w).SetWriteDeadline(time.Now().Add(30*time.Second + time.Duration(size/slowestBytesPerSecond)*time.Second))
}

const jsonType = "application/json"

func (x *exchange) write(status int, contentType string, body []byte) {
	x.status = status
	x.allowForWriting(len(body))
	x.w.Header().Set("Content-Type", contentType)
	x.w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	if status != http.StatusOK && status != http.StatusUnprocessableEntity && x.r.ContentLength != 0 {
		// Otherwise net/http waits for the rest of the body before it answers.
		x.w.Header().Set("Connection", "close")
	}
	x.w.WriteHeader(status)
	_, _ = x.w.Write(body) // the caller has gone, and can ask again
}

func (x *exchange) writeJSON(status int, v any) {
	var body bytes.Buffer
	_ = show.WriteJSON(&body, v) // no answer has a value that can fail
	x.write(status, jsonType, body.Bytes())
}

func (s *Server) observe(x *exchange, took time.Duration) {
	s.metrics.count(x, took)
	attributes := []slog.Attr{
		slog.String("route", x.route), slog.Int("status", x.status), slog.String("address", x.address),
		slog.String("took", took.Round(10*time.Microsecond).String()),
	}
	for _, optional := range []slog.Attr{slog.String("id", x.id), slog.String("outcome", x.outcome)} {
		if optional.Value.String() != "" {
			attributes = append(attributes, optional)
		}
	}
	level := slog.LevelInfo
	switch {
	case x.cause != nil:
		level, attributes = slog.LevelError, append(attributes, slog.Any("error", x.cause))
	case x.status == http.StatusTooManyRequests, x.route == healthPath:
		level = slog.LevelDebug // these come without end, and the metrics count them
	}
	s.config.Log.LogAttrs(x.r.Context(), level, "request", attributes...)
}
