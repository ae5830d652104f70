package cli_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/archive"
	"github.com/fleetwave/fleetwave/hub/internal/source/remote"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// dockerConfig also keeps a test from the user's own.
func (s *shell) dockerConfig(content string) {
	s.t.Setenv("DOCKER_CONFIG", filepath.Dir(s.file("config.json", content)))
}

func (s *shell) folderWith(manifest string) string { return filepath.Dir(s.file("web.yaml", manifest)) }

func TestPushAndFetchWithARealRegistry(t *testing.T) {
	s := newShell(t)
	host, stop := fixture.Registry(t)
	shop := "oci://" + host + "/apps/shop"
	push := func(manifest string) string {
		return "fleetwave push --insecure " + s.folderWith(manifest) + " " + shop + ":v7"
	}
	fetcher := remote.Fetcher{Guard: &gate.Guard{}}
	s.Expect(fetcher.Guard.Set("127.0.0.0/8")).To(Succeed())
	fetch := func(address, password string) (source.Archive, error) {
		login, err := remote.LoginFrom(map[string][]byte{"username": []byte(fixture.RegistryUser), "password": []byte(password)})
		s.Expect(err).NotTo(HaveOccurred())
		return fetcher.Artifact(t.Context(), address, remote.Access{Login: login, Insecure: true})
	}
	holds := func(reference, manifest string) OmegaMatcher {
		_, sum, _ := strings.Cut(reference, "@")
		files := archive.Files{"web.yaml": []byte(manifest)}
		return And(HaveField("Digest", sum), HaveField("Data", WithTransform(archive.Unpack, Equal(files))))
	}
	byFlags := " --password-stdin --username " + fixture.RegistryUser

	s.dockerConfig("{}")
	s.Expect(s.run(push("one"))).To(fails(shop+":v7", "wants a login"))
	s.stdin = "wrong"
	s.Expect(s.run(push("one") + byFlags)).To(fails("401 Unauthorized"))
	s.stdin = fixture.RegistryPassword + "\n"
	first := strings.TrimSpace(s.ok(push("one") + byFlags))
	s.Expect(first).To(HavePrefix(shop + ":v7@sha256:"))
	s.Expect(fetch(shop+":v7", fixture.RegistryPassword)).To(holds(first, "one"))

	s.dockerConfig(fmt.Sprintf(`{"auths": {%q: {"username": %q, "password": %q}}}`, host, fixture.RegistryUser, fixture.RegistryPassword))
	second := strings.TrimSpace(s.ok(push("two")))
	s.Expect(fetch(shop+":v7", fixture.RegistryPassword)).To(holds(second, "two"), "the tag has moved")
	s.Expect(fetch(first, fixture.RegistryPassword)).To(holds(first, "one"), "the digest has not")
	s.Expect(s.ok(push("one"))).To(Equal(first + "\n"))
	s.Expect(fetch(shop+":v7", fixture.RegistryPassword)).To(holds(first, "one"), "the tag has moved back")

	_, err := fetch(shop+":v8", fixture.RegistryPassword)
	s.Expect(err).To(HaveField("Cause", source.NotFound))
	_, err = fetch(shop+":v7", "wrong")
	s.Expect(err).To(HaveField("Cause", source.LoginRefused))
	stop()
	_, err = fetch(shop+":v7", fixture.RegistryPassword)
	s.Expect(err).To(HaveField("Cause", source.Unavailable))
}

func TestPushWritesFluxsFormatOverTLS(t *testing.T) {
	s := newShell(t)
	s.dockerConfig("{}")
	manifests := make(chan []byte, 1)
	routes := http.NewServeMux()
	routes.HandleFunc("HEAD /v2/shop/blobs/", func(out http.ResponseWriter, _ *http.Request) { out.Header().Set("Content-Length", "1") })
	routes.HandleFunc("PUT /v2/shop/manifests/v7", func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		manifests <- body
		out.WriteHeader(http.StatusCreated)
	})
	routes.Handle("HEAD /v2/shop/manifests/", http.NotFoundHandler())
	server := httptest.NewUnstartedServer(routes)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	address := "oci://" + server.Listener.Addr().String() + "/shop:v7"
	line := "fleetwave push -o json " + s.folderWith("one") + " " + address

	s.Expect(s.run(line)).To(fails("cannot be trusted"))
	ca := s.file("ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	out := s.ok(line + " --ca-file " + ca)
	var body []byte
	s.Expect(manifests).To(Receive(&body))
	s.Expect(out).To(MatchJSON(fmt.Sprintf(`{"reference": "%s@%s", "digest": "%[2]s"}`, address, digest.FromBytes(body))))
	var manifest ocispec.Manifest
	s.Expect(json.Unmarshal(body, &manifest)).To(Succeed())
	s.Expect(manifest.MediaType).To(Equal(ocispec.MediaTypeImageManifest))
	s.Expect(manifest.Config.MediaType).To(Equal("application/vnd.cncf.flux.config.v1+json"))
	s.Expect(manifest.Layers).To(ConsistOf(HaveField("MediaType", "application/vnd.cncf.flux.content.v1.tar+gzip")))
	s.Expect(manifest.Annotations).To(Equal(map[string]string{ocispec.AnnotationCreated: "1970-01-01T00:00:00Z"}))
}

func TestPushRefusesBadInputBeforeItConnects(t *testing.T) {
	s := newShell(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		out.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		out.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(server.Close)
	s.dockerConfig("not JSON")
	shop := " oci://" + server.Listener.Addr().String() + "/shop"
	good, large := s.folderWith("one"), s.file("large", "")
	s.Expect(os.Truncate(large, source.MaxUnpackedBytes+1)).To(Succeed())
	for arguments, phrase := range map[string]string{
		good:                               "usage: fleetwave push FOLDER",
		t.TempDir() + shop + ":v7":         "has no files",
		filepath.Dir(large) + shop + ":v7": "more than 64 MiB",
		good + shop:                        "does not end in a tag",
		good + shop + "@" + digest.FromString("").String():    "does not end in a tag",
		good + shop + ":v7 --username robot":                  "together",
		good + shop + ":v7 --password-stdin":                  "together",
		good + shop + ":v7 --username robot --password-stdin": "password is empty",
		good + shop + ":v7 --ca-file " + s.file("ca", "none"): "holds no PEM certificate",
	} {
		s.Expect(s.run("fleetwave push --insecure " + arguments)).To(fails(phrase))
	}
	s.Expect(requests.Load()).To(BeZero())
	s.Expect(s.run("fleetwave push --insecure " + good + shop + ":v7")).To(fails("config.json cannot be read"))
}
