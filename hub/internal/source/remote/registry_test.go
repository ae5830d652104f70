package remote_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/opencontainers/go-digest"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/remote"
)

const (
	fluxLayer = "application/vnd.cncf.flux.content.v1.tar+gzip"
	helmLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	payload   = "the archive's bytes"

	shop      = "oci://registry.example.com/apps/shop"
	manifests = "registry.example.com/v2/apps/shop/manifests/"
	blobs     = "registry.example.com/v2/apps/shop/blobs/"
)

// manifestOf has another layer first, as a signed chart does.
func manifestOf(layerType string, size int) string {
	return fmt.Sprintf(`{"schemaVersion": 2, "layers": [{"mediaType": "text/plain", "digest": %q, "size": 1},
		{"mediaType": %q, "digest": %q, "size": %d}]}`, digest.FromString("?"), layerType, digest.FromString(payload), size)
}

var (
	artifact = manifestOf(fluxLayer, len(payload))
	fetched  = source.Archive{Digest: digest.FromString(artifact).String(), Data: []byte(payload)}
)

func stored(body string) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		out.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		out.Header().Set("Content-Length", strconv.Itoa(len(body)))
		out.Header().Set("Docker-Content-Digest", digest.FromString(body).String())
		text(body)(out, r)
	}
}

func needsToken(realm string, next http.Handler) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer granted" {
			out.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm=%q,service="registry"`, realm))
			out.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(out, r)
	}
}

func (w *world) artifact(address string) (source.Archive, error) {
	return w.fetcher.Artifact(w.t.Context(), address, w.access)
}

func TestArtifactIsFetchedByTagOrDigest(t *testing.T) {
	w := newWorld(t)
	w.Handle(manifests+"v7", needsLogin(stored(artifact)))
	w.Handle(manifests+fetched.Digest, needsLogin(stored(artifact)))
	w.Handle(blobs, needsLogin(stored(payload)))
	for _, suffix := range []string{":v7", "@" + fetched.Digest, ":moved@" + fetched.Digest} {
		w.Expect(w.artifact(shop + suffix)).To(Equal(fetched))
	}
	w.Expect(errorOf(w.artifact(shop + ":v8"))).To(fault(source.NotFound, shop+":v8: the registry does not have it"))
	w.Expect(errorOf(w.artifact(shop + "@" + digest.FromString("?").String()))).To(fault(source.NotFound, "does not have it"))
}

func TestChartInARegistryHasAnUnderscoreForItsPlus(t *testing.T) {
	for _, layerType := range []string{helmLayer, "application/tar+gzip"} {
		w := newWorld(t)
		manifest := manifestOf(layerType, len(payload))
		w.Handle(manifests+"1.2.3_build.4", stored(manifest))
		w.Handle(blobs, stored(payload))
		w.Expect(w.fetcher.Chart(t.Context(), remote.Chart{Name: shop, Version: "1.2.3+build.4"}, w.access)).
			To(Equal(source.Archive{Digest: digest.FromString(manifest).String(), Data: []byte(payload)}))
	}
}

func TestLoginGoesToTheTokenServerButNotToStorage(t *testing.T) {
	w := newWorld(t)
	w.Handle("auth.example.com/token", needsLogin(text(`{"token": "granted"}`)))
	w.Handle(manifests, needsToken("https://auth.example.com/token", stored(artifact)))
	w.Handle(blobs, needsToken("https://auth.example.com/token", redirect("https://storage.example.com/blob")))
	w.Handle("storage.example.com/blob", text(payload))
	w.Expect(w.artifact(shop + ":v7")).To(Equal(fetched))
	w.Expect(keysOf(&w.loggedIn)).To(ConsistOf("auth.example.com", "registry.example.com"))

	w.logIn(map[string]string{"username": username, "password": "wrong"})
	w.Expect(errorOf(w.artifact(shop + ":v7"))).To(fault(source.LoginRefused, "auth.example.com answers 401"))
}

func TestDockerConfigGivesOnlyTheHostsOwnLogin(t *testing.T) {
	w := newWorld(t)
	w.Handle(manifests, needsLogin(stored(artifact)))
	w.Handle(blobs, needsLogin(stored(payload)))
	config := func(host string) map[string]string {
		pair := base64.StdEncoding.EncodeToString([]byte(username + ":" + password))
		return map[string]string{".dockerconfigjson": fmt.Sprintf(`{"credsStore": "absent", "auths": {%q: {"auth": %q}}}`, host, pair)}
	}
	w.logIn(config("other.example.com"))
	w.Expect(errorOf(w.artifact(shop + ":v7"))).To(fault(source.LoginRefused, "there is none for its host"))
	w.Expect(keysOf(&w.loggedIn)).To(BeEmpty())
	for _, host := range []string{"registry.example.com", "https://registry.example.com/v1/"} {
		w.logIn(config(host))
		w.Expect(w.artifact(shop + ":v7")).To(Equal(fetched))
	}
}

func TestLoginThatIsNotWellFormed(t *testing.T) {
	noColon := fmt.Sprintf(`{"auths": {"example.com": {"auth": %q}}}`, base64.StdEncoding.EncodeToString([]byte(password)))
	for phrase, data := range map[string]map[string][]byte{
		"there is no login":        {"token": []byte(password)},
		"give both":                {"password": []byte(password)},
		"is not well formed":       {".dockerconfigjson": []byte(noColon)},
		"holds no PEM certificate": {"ca.crt": []byte(password)},
	} {
		_, err := remote.LoginFrom(data)
		NewWithT(t).Expect(err).To(fault(source.InvalidReference, phrase))
	}
}

func TestFaultsOfARegistry(t *testing.T) {
	good, forged := stored(artifact), strings.ToUpper(payload)
	for name, c := range map[string]struct {
		manifest, blob http.Handler
		cause          source.Cause
		phrase         string
	}{
		"forbidden":         {status(http.StatusForbidden), nil, source.LoginRefused, "403 Forbidden"},
		"failing":           {status(http.StatusBadGateway), nil, source.Unavailable, "502 Bad Gateway"},
		"rate limit":        {status(http.StatusTooManyRequests), nil, source.Unavailable, "429"},
		"redirect loop":     {redirect("v7"), nil, source.Unavailable, "redirects more than 10 times"},
		"web page":          {stored("<html>"), nil, source.InvalidArchive, "not an artifact"},
		"chart":             {stored(manifestOf(helmLayer, 1)), nil, source.InvalidArchive, "publish it with fleetwave push"},
		"negative size":     {stored(manifestOf(fluxLayer, -1)), nil, source.InvalidArchive, "not an artifact"},
		"large manifest":    {stored(artifact + strings.Repeat(" ", 256<<10)), nil, source.OverLimit, "256 KiB"},
		"large layer":       {stored(manifestOf(fluxLayer, source.MaxArchiveBytes+1)), nil, source.OverLimit, "20 MiB"},
		"missing layer":     {good, status(http.StatusNotFound), source.NotFound, "does not have it"},
		"other layer":       {good, stored(forged), source.InvalidArchive, "does not match its digest"},
		"endless layer":     {good, endless, source.OverLimit, "more than it has announced"},
		"half a layer":      {good, http.HandlerFunc(breaksOff), source.Unavailable, "broke off"},
		"refused redirect":  {good, redirect("https://example.org/?key=" + password), source.AddressRefused, "--allow-source-hosts"},
		"refused token":     {needsToken("https://example.org/token", good), nil, source.AddressRefused, "example.org is refused"},
		"plain redirect":    {good, redirect("http://storage.example.com/"), source.AddressRefused, "without TLS"},
		"storage that died": {good, redirect("https://storage.example.com:1/?key=" + password), source.Unavailable, "connection refused"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Handle(manifests, c.manifest)
			if c.blob != nil {
				w.Handle(blobs, c.blob)
			}
			w.Expect(errorOf(w.artifact(shop + ":v7"))).To(fault(c.cause, c.phrase))
			w.Expect(keysOf(&w.resolved)).NotTo(ContainElement("example.org"))
		})
	}
}

func TestManifestMustMatchThePinnedDigest(t *testing.T) {
	w := newWorld(t)
	w.Handle(manifests, stored(artifact+" "))
	w.Expect(errorOf(w.artifact(shop + "@" + fetched.Digest))).To(fault(source.InvalidArchive, "does not match its digest"))
}

func TestServerThatCannotBeUsed(t *testing.T) {
	w := newWorld(t)
	w.Handle(manifests, stored(artifact))
	w.Handle(blobs, stored(payload))
	w.Expect(errorOf(w.artifact("oci://example.org/shop:v7"))).To(fault(source.AddressRefused, "example.org is refused"))
	w.Expect(errorOf(w.artifact("oci://unknown.example.com/shop:v7"))).To(fault(source.Unavailable, "no such host"))
	w.Expect(errorOf(w.artifact("oci://registry.example.com:1/shop:v7"))).To(fault(source.Unavailable, "connection refused"))
	w.Expect(errorOf(w.artifact("oci://registry.example.com:8080/shop:v7"))).To(fault(source.Unavailable, "speaks plain HTTP"))
	w.access = remote.Access{}
	w.Expect(errorOf(w.artifact(shop + ":v7"))).To(fault(source.Unavailable, "cannot be trusted"))
	w.access.Insecure = true
	w.Expect(w.artifact(shop + ":v7")).To(Equal(fetched))
}

func TestSlowServerRunsOutOfTime(t *testing.T) {
	w := newWorld(t)
	w.fetcher.Timeout = 150 * time.Millisecond
	w.HandleFunc(manifests+"silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	w.Handle(manifests+"v7", stored(manifestOf(fluxLayer, 1000)))
	w.Handle(blobs, trickling)
	w.Handle(index, trickling)
	late := fault(source.Unavailable, "did not finish within 150ms")
	w.Expect(errorOf(w.artifact(shop + ":silent"))).To(late)
	w.Expect(errorOf(w.artifact(shop + ":v7"))).To(late)
	w.Expect(errorOf(w.chart("1.2.3"))).To(late)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	w.Expect(errorOf(w.fetcher.Artifact(ended, shop+":v7", w.access))).To(Equal(context.Canceled))
}

func TestReferenceThatIsNotWellFormedCallsNobody(t *testing.T) {
	w := newWorld(t)
	for _, address := range []string{
		"", shop, shop + ":a+b", shop + "@sha256:12", "registry.example.com/shop:v7", "oci://robot:" + password + "@registry.example.com/shop:v7",
	} {
		w.Expect(errorOf(w.artifact(address))).To(fault(source.InvalidReference, "DIGEST"), address)
	}
	for chart, phrase := range map[remote.Chart]string{
		{Name: shop, Version: ""}:                                                                         "not an exact one",
		{Name: shop, Version: "^1.2.0"}:                                                                   "not an exact one",
		{Repository: charts, Name: "shop", Version: "1.x"}:                                                "not an exact one",
		{Name: shop + ":1.2.3", Version: "1.2.3"}:                                                         "give only its version",
		{Name: "shop", Version: "1.2.3"}:                                                                  "write oci://",
		{Repository: charts, Name: shop, Version: "1.2.3"}:                                                "needs its plain name",
		{Repository: shop, Name: "shop", Version: "1.2.3"}:                                                "write https://",
		{Repository: charts + "?" + password, Name: "a", Version: "1.2.3"}:                                "no query",
		{Repository: "https://robot:" + password + "@charts.example.com", Name: "shop", Version: "1.2.3"}: "no login",
	} {
		w.Expect(errorOf(w.fetcher.Chart(t.Context(), chart, w.access))).To(fault(source.InvalidReference, phrase))
	}
	w.Expect(keysOf(&w.resolved)).To(BeEmpty())
}
