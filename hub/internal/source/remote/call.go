package remote

import (
	"context"
	"crypto/tls"
	"net/http"
	"time"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

const (
	maxHeaderBytes = 64 << 10
	maxRedirects   = 10
)

// Access is how to speak to a server.
type Access struct {
	Login Login
	// Insecure speaks plain HTTP to a registry, and lets a repository, a redirect or a token server use it. Certificates are still checked.
	Insecure bool
}

// call is the requests of one fetch or push, which share a deadline and their connections.
type call struct {
	Access
	ctx       context.Context
	cancel    context.CancelFunc
	transport *http.Transport
}

func newCall(ctx context.Context, timeout time.Duration, access Access, transport *http.Transport) *call {
	transport.TLSClientConfig = &tls.Config{RootCAs: access.Login.Roots}
	transport.MaxResponseHeaderBytes = maxHeaderBytes
	late := source.Faultf(source.Unavailable, "the server did not finish within %s; check it, and the network on the way", timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, late)
	return &call{Access: access, ctx: ctx, cancel: cancel, transport: transport}
}

func (c *call) close() {
	c.cancel()
	c.transport.CloseIdleConnections()
}

// RoundTrip sees every request, so no redirect or index can lead to plain HTTP unasked.
func (c *call) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !c.Insecure {
		return nil, source.Faultf(source.AddressRefused,
			"%.100s would be called without TLS; use https, or allow plain HTTP with the option insecure", request.URL.Host)
	}
	return c.transport.RoundTrip(request)
}

func newClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, CheckRedirect: func(_ *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return source.Faultf(source.Unavailable, "the server redirects more than %d times; check its configuration", maxRedirects)
		}
		return nil
	}}
}
