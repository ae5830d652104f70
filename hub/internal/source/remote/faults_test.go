package remote

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

func TestARegistrysReasonIsGivenOnlyIfItIsAKnownCode(t *testing.T) {
	g := NewWithT(t)
	answer := func(code string) error {
		return faultOf(&errcode.ErrorResponse{
			URL: &url.URL{Host: "example.com"}, StatusCode: http.StatusBadRequest, Errors: errcode.Errors{{Code: code}},
		})
	}
	g.Expect(answer("TAG_INVALID")).To(MatchError(HavePrefix("example.com refuses it as TAG_INVALID;")))
	g.Expect(answer("hunter2")).To(MatchError("example.com answers 400 Bad Request; check the server's log"))
}

func TestAProxyThatRefusesIsNamed(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(proxy.Close)
	address := proxy.Listener.Addr().String()
	transport := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: address}), OnProxyConnectResponse: proxyFault}
	_, err := newClient(transport).Get("https://" + address) //nolint:bodyclose // There is no response.
	NewWithT(t).Expect(faultOf(err)).To(MatchError(HavePrefix("the proxy " + address + " answers 403 Forbidden;")))
}
