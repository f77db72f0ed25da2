package service

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/lispy/lispy/gate"
	"github.com/lispy/lispy/gate/api"
	"github.com/lispy/lispy/gate/client"
	"github.com/lispy/lispy/gate/server"
	"github.com/lispy/lispy/internal/text"
)

// A ServeRequest says where and how to serve the gate. Its Identity may be empty where the rest implies one.
type ServeRequest struct {
	server.Config
	Listen string
	// MetricsListen is where to serve the metrics, or "" for nowhere.
	MetricsListen  string
	RelayTokenFile string
	// Proxies are addresses, or networks in CIDR notation.
	Proxies []string
}

// A ServeResponse says where the gate is being served.
type ServeResponse struct {
	Status
	URL      string        `json:"url"`
	Metrics  string        `json:"metrics,omitempty"` // its URL
	Identity gate.Identity `json:"identity"`
	Warnings []string      `json:"warnings"`
}

// Serve serves the gate until ctx ends, and calls listening once it does.
func (s *Service) Serve(ctx context.Context, req ServeRequest, listening func(ServeResponse) error) error {
	address, err := net.ResolveTCPAddr("tcp", req.Listen)
	if err != nil {
		return badSetting("listen", "expected HOST:PORT, such as 127.0.0.1:8377: %w", err)
	}
	isPrivate := address.IP.IsLoopback() && req.PublicURL == "" && len(req.Proxies) == 0
	config, err := s.configFor(req, isPrivate)
	if err != nil {
		return err
	}
	_, err = withGate(s, func(g *gate.Gate) (none struct{}, err error) {
		served, err := server.New(ctx, g, config)
		if err != nil {
			return none, err
		}
		listener, err := net.ListenTCP("tcp", address)
		if err != nil {
			return none, &SettingError{Setting: "listen", Err: err}
		}
		defer func() { _ = listener.Close() }() // unless Serve has
		response := ServeResponse{Status: succeeded, URL: "http://" + listener.Addr().String(), Identity: config.Identity, Warnings: warningsOf(config, isPrivate)}
		if req.MetricsListen != "" {
			private, err := serveMetrics(req.MetricsListen, served)
			if err != nil {
				return none, &SettingError{Setting: "metrics-listen", Err: err}
			}
			defer func() { _ = private.Close() }() // a scrape can be asked again
			response.Metrics = "http://" + private.Addr + "/metrics"
		}
		response.Warnings = append(response.Warnings, faultsOf(ctx, g, config.PublishTarget)...)
		if err := listening(response); err != nil {
			return none, err
		}
		return none, served.Serve(ctx, listener)
	})
	return err
}

func serveMetrics(address string, served *server.Server) (*http.Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	metrics.ExposeMetadata(true) // it holds for the whole process, so a mounted server leaves it alone
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", served.Metrics())
	private := &http.Server{Addr: listener.Addr().String(), Handler: routes, ReadTimeout: 10 * time.Second}
	go func() { _ = private.Serve(listener) }() // until it is closed
	return private, nil
}

// faultsOf says what a gate that is being served cannot do.
func faultsOf(ctx context.Context, g *gate.Gate, publishes bool) (faults []string) {
	if err := g.Health(ctx); err != nil {
		faults = append(faults, err.Error())
	}
	if d, err := g.Describe(); err == nil && publishes {
		if err := d.Target.CheckPublishing(); err != nil {
			faults = append(faults, err.Error())
		}
	}
	return faults
}

func (s *Service) configFor(req ServeRequest, isPrivate bool) (config server.Config, err error) {
	config = req.Config
	switch {
	case config.Identity != "":
	case req.RelayTokenFile != "":
		config.Identity = gate.Relay
	case config.OIDC != server.OIDC{}:
		config.Identity = gate.OIDC
	case isPrivate:
		config.Identity = gate.Claimed
	default:
		return config, badSetting("identity", "other machines can reach this gate, so say how it knows who is asking: relay, oidc, or claimed to take anyone's word")
	}
	switch {
	case config.Identity == gate.Relay && req.RelayTokenFile == "":
		return config, badSetting("relay-token-file", "the identity relay needs one")
	case config.Identity == gate.OIDC && config.OIDC.Issuer == "":
		return config, badSetting("issuer", "the identity oidc needs one")
	case config.Identity == gate.OIDC && config.OIDC.Audience == "":
		return config, badSetting("audience", "the identity oidc needs one, such as the gate's own URL")
	}
	for _, written := range req.Proxies {
		network, err := netip.ParsePrefix(written)
		if one, notOne := netip.ParseAddr(written); notOne == nil {
			network, err = one.Prefix(one.BitLen())
		}
		if err != nil {
			return config, badSetting("trusted-proxy", "expected an address or a network, such as 127.0.0.1 or 10.0.0.0/8, got %q", written)
		}
		config.TrustedProxies = append(config.TrustedProxies, network)
	}
	config.RelayToken, err = s.readToken("relay-token-file", req.RelayTokenFile)
	return config, err
}

func warningsOf(config server.Config, isPrivate bool) []string {
	const shortestSafeToken = 20
	switch {
	case config.Identity == gate.Claimed && !isPrivate:
		return []string{"anyone who reaches this gate can earn a key in any name"}
	case config.Identity == gate.Relay && len(config.RelayToken) < shortestSafeToken:
		return []string{"the relay's token is short enough to guess; make one with `openssl rand -hex 32`"}
	}
	return []string{}
}

// readToken returns the token in a file, or "" if none is named. Its errors never quote the file.
func (s *Service) readToken(setting, file string) (string, error) {
	if file == "" {
		return "", nil
	}
	saved, err := s.ReadFile(file, longestToken)
	if err != nil {
		return "", &SettingError{Setting: setting, Err: err}
	}
	return tokenIn(setting, file, saved)
}

const longestToken = 16 << 10

func tokenIn(setting, origin string, saved []byte) (string, error) {
	token, err := text.Decode(saved)
	if token = strings.TrimSpace(token); err != nil || len(saved) > longestToken || !api.IsBearerToken(token) {
		return "", badSetting(setting, "%s should hold a token alone: one word of printable ASCII, of up to %d KiB", origin, longestToken>>10)
	}
	return token, nil
}

// freshToken returns nil unless the token can be had again for each request.
func (s *Service) freshToken(req EarnRequest) func(context.Context) (string, error) {
	if req.TokenCommand != "" {
		return func(ctx context.Context) (string, error) {
			printed, err := exec.CommandContext(ctx, req.TokenCommand).Output()
			if err != nil {
				return "", badSetting("token-command", "%s failed: %w", req.TokenCommand, err)
			}
			return tokenIn("token-command", "its output", printed)
		}
	}
	if info, err := os.Stat(req.TokenFile); err == nil && info.Mode().IsRegular() && req.TokenFile != "-" {
		return func(context.Context) (string, error) { return s.readToken("token-file", req.TokenFile) }
	}
	return nil
}

// An EarnRequest names a served gate, and says what its candidate is willing to run.
type EarnRequest struct {
	URL, ID, TokenFile string
	// TokenCommand is a program that prints a token.
	TokenCommand string
	// Without a Root, the target is fetched.
	Root, StateDir string
	Bounds
	TargetBytes int
	Patience    time.Duration
	Notify      func(message string)
}

// Earn earns a key at a served gate.
func (s *Service) Earn(ctx context.Context, req EarnRequest) (api.Grant, error) {
	candidate := client.Candidate{
		ID: req.ID, Languages: s.languages(), RunFetched: s.AllowPython, NoSandbox: s.NoSandbox,
		Limits: req.Limits, Timeout: req.Timeout, TargetBytes: req.TargetBytes,
	}
	token, err := s.readToken("token-file", req.TokenFile)
	switch {
	case err != nil:
	case req.Root != "":
		candidate.Checkout, err = checkoutOf(req.Root, req.StateDir)
	case req.StateDir != "":
		err = badSetting("state-dir", "a fetched target comes with its state, so this is only for a copy of your own")
	}
	if err != nil {
		return api.Grant{}, err
	}
	c := client.Client{URL: req.URL, Token: token, FreshToken: s.freshToken(req), Patience: req.Patience, Notify: req.Notify}
	holder, err := c.Earn(ctx, candidate)
	return api.Granted(holder), err
}
