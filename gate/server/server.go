// Package server serves a gate over HTTP: JSON for bots and for `lispy earn`, and a page for people.
// It serves nothing that changes the gate's policy, target or revocations. TLS is a reverse proxy's job.
// docs/service.md is its manual, and openapi.json describes its routes.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/internal/evidence"
)

// Config says how to serve a gate. Only Identity has no default.
type Config struct {
	Identity gate.Identity
	// RelayToken is the bearer token of the relay, for gate.Relay.
	RelayToken string
	// OIDC says which ID tokens name a candidate, for gate.OIDC.
	OIDC OIDC
	// PublishTarget lets anyone download the pinned files.
	PublishTarget bool
	// PublicURL is where candidates reach the server. By default the commands that it shows go by each request.
	PublicURL string
	// TrustedProxies are believed about a caller's address and scheme, in X-Forwarded-For and X-Forwarded-Proto.
	TrustedProxies []netip.Prefix
	Limits         Limits
	// Log gets a line for each request, with no token, key or evidence. By default there is none.
	Log *slog.Logger
}

// Limits bound what callers can cost. A field that is zero has its default.
type Limits struct {
	// Rate is the requests that one candidate may make in a minute, all at once if they like. Default 60.
	// An address may make 20 times as many of each other kind.
	Rate int
	// BodyBytes bounds a request's body. Default 4 MiB, which is also the most evidence that a gate reads.
	BodyBytes int
	// ReadTimeout bounds the time that a request's body takes to arrive; under Serve, that of its headers too. Default 10 s.
	ReadTimeout time.Duration
	// JudgeTimeout bounds the judging of one submission. Default 5 minutes.
	JudgeTimeout time.Duration
	// Replays is how many runs of the target go on at once. By default one for each processor, from 2 to 8.
	Replays int
	// Queue is how many more may wait. Default 256.
	Queue int
}

func (l Limits) withDefaults() (Limits, error) {
	if min(l.Rate, l.BodyBytes, l.Replays, l.Queue) < 0 || min(l.ReadTimeout, l.JudgeTimeout) < 0 {
		return l, errors.New("a limit of the server cannot be negative")
	}
	const most = 1 << 30 // so that sums and multiples of them fit
	return Limits{
		Rate: min(cmp.Or(l.Rate, 60), most), BodyBytes: min(cmp.Or(l.BodyBytes, evidence.MaxSize), most),
		ReadTimeout: cmp.Or(l.ReadTimeout, 10*time.Second), JudgeTimeout: cmp.Or(l.JudgeTimeout, 5*time.Minute),
		Replays: min(cmp.Or(l.Replays, min(max(runtime.GOMAXPROCS(0), 2), 8)), most), Queue: min(cmp.Or(l.Queue, 256), most),
	}, nil
}

// A Server is an http.Handler for one gate. Mount it under a prefix with http.StripPrefix.
type Server struct {
	gate   *gate.Gate
	config Config

	authenticate authenticator
	rates        *rates
	replays      *queue
	largeBodies  *queue
	origins      *http.CrossOriginProtection
	routes       []route
	metrics      *meters
	archives     archiveCache
	page         *template.Template
}

// New returns a server for a gate that has a target. The gate stays the caller's to close.
// Within ctx it runs the target once, to see that it can; and for gate.OIDC it asks the issuer where its keys are.
func New(ctx context.Context, g *gate.Gate, config Config) (_ *Server, err error) {
	if _, err := g.Describe(); err != nil {
		return nil, err
	}
	if err := g.CheckLive(); err != nil {
		return nil, err
	}
	if config.Limits, err = config.Limits.withDefaults(); err != nil {
		return nil, err
	}
	if config.PublicURL, err = cleanPublicURL(config.PublicURL); err != nil {
		return nil, err
	}
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	config.OIDC.Claim = cmp.Or(config.OIDC.Claim, "sub")
	limits := config.Limits
	s := &Server{
		gate: g, config: config, rates: newRates(limits.Rate), origins: http.NewCrossOriginProtection(),
		replays:     newQueue(limits.Replays, limits.Queue, replaysOfOneCaller, longestWaitForReplay),
		largeBodies: newQueue(largeBodiesAtOnce, largeBodiesWaiting, largeBodiesOfOneCaller, limits.ReadTimeout),
	}
	if s.authenticate, err = newAuthenticator(ctx, config); err != nil {
		return nil, err
	}
	// The keys of a target that is at fault still verify, so it is served, and is not healthy.
	if err := g.CheckTarget(ctx); err != nil {
		if _, isTargets := errors.AsType[*gate.TargetError](err); !isTargets {
			return nil, err
		}
	}
	s.routes, s.metrics = s.listRoutes(), newMeters(s.replays)
	s.page, err = parsePage()
	return s, err
}

func cleanPublicURL(given string) (string, error) {
	if given == "" {
		return "", nil
	}
	parsed, err := url.Parse(given)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || parsed.User != nil || strings.ContainsAny(given, "?#") {
		return "", fmt.Errorf("the public URL is like https://example.org/gate, and not %q", given)
	}
	return strings.TrimRight(parsed.String(), "/"), nil
}

// Serve answers on a listener, with limits on connections and headers. When
// ctx ends it takes no more requests, and returns once those in progress have finished.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	const mostConnections = 4096
	server := &http.Server{
		Handler: s, ErrorLog: slog.NewLogLogger(s.config.Log.Handler(), slog.LevelError),
		MaxHeaderBytes: 32 << 10, ReadHeaderTimeout: s.config.Limits.ReadTimeout, IdleTimeout: 30 * time.Second,
		ConnState: limitConnections(ctx, mostConnections),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Shutdown(context.WithoutCancel(ctx)))
	case <-ctx.Done():
		s.config.Log.Info("stopping, once the requests in progress have finished")
		return server.Shutdown(context.WithoutCancel(ctx)) // each has a time limit of its own
	}
}

// limitConnections returns a hook that holds up the accepting loop while most connections are open, until ctx ends.
func limitConnections(ctx context.Context, most int64) func(net.Conn, http.ConnState) {
	slots := semaphore.NewWeighted(most)
	return func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			_ = slots.Acquire(ctx, 1)
		} else if (state == http.StateClosed || state == http.StateHijacked) && ctx.Err() == nil {
			slots.Release(1)
		}
	}
}
