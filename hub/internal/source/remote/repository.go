package remote

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/opencontainers/go-digest"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// parseRepository does not repeat a URL that it refuses, which may have a password or a token in it.
func parseRepository(address string) (*url.URL, error) {
	base, err := url.Parse(address)
	if err != nil || defaultPorts[base.Scheme] == "" || base.Hostname() == "" || base.User != nil || base.RawQuery != "" {
		return nil, source.Faultf(source.InvalidReference,
			"the chart repository's URL is not well formed; write https://HOST/PATH, with no login and no query")
	}
	return base, nil
}

// repository is the way to a chart repository, and to wherever its index points.
type repository struct {
	call       *call
	base       *url.URL
	credential auth.Credential
}

func (c *call) download(base *url.URL, chart Chart) (source.Archive, error) {
	r := &repository{call: c, base: base}
	if c.Login.Credential != nil {
		var err error
		r.credential, err = c.Login.Credential(c.ctx, base.Host)
		if err != nil {
			return source.Archive{}, err
		}
	}
	index := base.JoinPath("index.yaml")
	found, err := r.lookUp(index, chart)
	if err != nil {
		return source.Archive{}, err
	}
	location, err := index.Parse(found.URLs[0])
	if err != nil || found.URLs[0] == "" || defaultPorts[location.Scheme] == "" {
		return source.Archive{}, source.Faultf(source.InvalidArchive,
			"the index has no HTTP address for it; if the chart is in a registry, give its oci:// address and no repository")
	}
	data, err := r.readArchive(location)
	if err != nil {
		return source.Archive{}, err
	}
	actual := digest.FromBytes(data)
	// An index need not have digests.
	if found.Digest != "" && !strings.EqualFold(strings.TrimPrefix(found.Digest, "sha256:"), actual.Encoded()) {
		return source.Archive{}, content.ErrMismatchedDigest
	}
	return source.Archive{Digest: actual.String(), Data: data}, nil
}

func (r *repository) lookUp(index *url.URL, chart Chart) (*entry, error) {
	body, err := r.get(index, maxIndexBytes)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	found, err := findEntry(body, chart)
	if _, endless := errors.AsType[*http.MaxBytesError](err); endless {
		return nil, tooLarge("the index", maxIndexBytes)
	}
	return found, err
}

func (r *repository) readArchive(location *url.URL) ([]byte, error) {
	body, err := r.get(location, source.MaxArchiveBytes)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if _, endless := errors.AsType[*http.MaxBytesError](err); endless {
		return nil, tooLarge("the archive", source.MaxArchiveBytes)
	}
	return data, err
}

// get limits the body as it is after any Content-Encoding is undone.
func (r *repository) get(location *url.URL, limit int64) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(r.call.ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := newClient(r).Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, statusFault(location.Host+"/"+strings.TrimPrefix(location.EscapedPath(), "/"), response.StatusCode)
	}
	return http.MaxBytesReader(nil, response.Body, limit), nil
}

// RoundTrip logs in at each request to the repository's own scheme, host and port. After a redirect, http.Client would pass the login
// on to other ports and to subdomains.
func (r *repository) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.credential.Username != "" && originOf(request.URL) == originOf(r.base) {
		request = request.Clone(request.Context())
		request.SetBasicAuth(r.credential.Username, r.credential.Password)
	}
	return r.call.RoundTrip(request)
}

type origin struct{ scheme, host, port string }

func originOf(u *url.URL) origin {
	return origin{u.Scheme, strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme])}
}
