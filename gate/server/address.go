package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/lispy/lispy/gate/internal/guide"
)

func parseAddress(written string) netip.Addr {
	written = strings.TrimSpace(written)
	if withPort, err := netip.ParseAddrPort(written); err == nil {
		return withPort.Addr().Unmap().WithZone("")
	}
	address, _ := netip.ParseAddr(written) // the zero Addr stands for any that does not read
	return address.Unmap().WithZone("")
}

func (s *Server) isProxy(address netip.Addr) bool {
	return slices.ContainsFunc(s.config.TrustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(address) })
}

// addressOf returns the last address on a request's way that is no trusted proxy's. Earlier ones are the caller's word.
func (s *Server) addressOf(r *http.Request) string {
	address := parseAddress(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		if !s.isProxy(address) || hop == "" {
			break
		}
		address = parseAddress(hop)
	}
	if address.Is6() && !address.IsLoopback() {
		network, _ := address.Prefix(64) // one subscriber has all of it
		return network.String()
	}
	return address.String()
}

// site says where the caller reaches this server.
func (s *Server) site(x *exchange) guide.Site {
	site := guide.Site{URL: s.config.PublicURL, Publishes: s.config.PublishTarget && s.withheld() == nil}
	if site.URL != "" {
		return site
	}
	scheme := "http"
	if x.r.TLS != nil || s.isProxy(parseAddress(x.r.RemoteAddr)) && x.r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https"
	}
	site.URL = scheme + "://" + x.r.Host + strings.TrimRight(strings.TrimSuffix(x.requestedPath(), x.path), "/")
	return site
}

// requestedPath is the path as it was before any prefix was stripped.
func (x *exchange) requestedPath() string {
	if requested, err := url.ParseRequestURI(x.r.RequestURI); err == nil {
		return requested.EscapedPath()
	}
	return x.path
}
