package gate

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// maxReply is the size in bytes past which a reply is cut off, and counts as an error.
const maxReply = 1 << 20

// Caller makes calls.
type Caller struct {
	// Reader gets MetricTemplates and Secrets.
	Reader client.Reader
	Guard  *Guard
	// Cluster is passed on to hooks and queries.
	Cluster string
}

// Do makes a call, and returns within its timeout. No value of a Secret is in the reply.
func (c *Caller) Do(ctx context.Context, call Call) Reply {
	var reply Reply
	var err error
	e := &endpoint{guard: c.Guard, headers: http.Header{}}
	switch {
	case call.Preflight:
		reply.Outcome, err = v1alpha1.GateGood, c.preflight(ctx, call)
	case len(call.Hooks) > 0:
		reply, err = c.callHook(ctx, e, call)
	case len(call.Metrics) > 0:
		reply, err = c.sample(ctx, e, call.Scope, call.Metrics[0])
	default:
		err = errors.New("the call has no gate")
	}
	if err != nil {
		// Only an error has a server's own words, which can echo what it was sent.
		return Reply{Outcome: v1alpha1.GateError, Message: e.redact(err.Error())}
	}
	return reply
}

func (c *Caller) preflight(ctx context.Context, call Call) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	for _, hook := range call.Hooks {
		if err := errors.Join(c.checkAddress(ctx, "url", hook.URL), c.prepareHook(ctx, &endpoint{headers: http.Header{}}, call.Scope, hook)); err != nil {
			return fmt.Errorf("hook %s: %w", hook.Name, err)
		}
	}
	for _, metric := range call.Metrics {
		address, _, err := c.prepareQuery(ctx, &endpoint{headers: http.Header{}}, call.Scope, metric)
		if err == nil {
			err = c.checkAddress(ctx, "MetricTemplate "+metric.TemplateRef.Name+": spec.provider.address", address)
		}
		if err != nil {
			return fmt.Errorf("metric %s: %w", metric.Name, err)
		}
	}
	return nil
}

// checkAddress lets a name pass that does not resolve yet: the release itself may bring its Service.
func (c *Caller) checkAddress(ctx context.Context, field, address string) error {
	parsed, err := url.Parse(address)
	if err == nil {
		if _, err = c.Guard.lookUp(ctx, parsed.Hostname()); !errors.Is(err, errRefused) {
			return nil
		}
	}
	return fmt.Errorf("%s: %w", field, err)
}

// endpoint is the way to one server, for one call.
type endpoint struct {
	guard   *Guard
	headers http.Header
	// roots is nil for the system's.
	roots   *x509.CertPool
	secrets []string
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
		DialContext: e.guard.dial, TLSClientConfig: &tls.Config{RootCAs: e.roots}, DisableKeepAlives: true, MaxResponseHeaderBytes: maxReply,
	}
	response, err := transport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	}
	return response, err
}

// explain words the two limits on a call.
func explain(ctx context.Context, err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fmt.Errorf("the reply is larger than %d bytes", maxReply)
	} else if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
