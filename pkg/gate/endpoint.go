package gate

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// maxReply is the size in bytes past which a reply is cut off, and counts as an error.
const maxReply = 1 << 20

// endpoint is the way to one server, for one call.
type endpoint struct {
	guard   *Guard
	headers http.Header
	// roots is nil for the system's.
	roots   *x509.CertPool
	secrets []string
	// limit takes the place of maxReply, unless it is 0.
	limit int64
}

func (e *endpoint) client() *http.Client {
	return &http.Client{Transport: e, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// RoundTrip uses no proxy, since the guard would then see only the proxy's address.
func (e *endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, values := range e.headers {
		request.Header[name] = values
	}
	transport := &http.Transport{
		DialContext:            e.guard.DialContext,
		TLSClientConfig:        &tls.Config{RootCAs: e.roots},
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: maxReply,
	}
	response, err := transport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, cmp.Or(e.limit, maxReply))
	}
	return response, err
}

func withReplyTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no whole reply within %s", timeout))
}

// explain words the two limits on a call.
func explain(ctx context.Context, err error) error {
	if exceeded, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fmt.Errorf("the reply is larger than %d bytes", exceeded.Limit)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
