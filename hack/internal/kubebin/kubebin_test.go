package kubebin_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hack/internal/kubebin"
)

var names = []string{kubebin.APIServer, kubebin.ControllerManager, kubebin.Scheduler, kubebin.Kubectl}

// setUp empties PATH, and serves a release in which each program holds its own name followed by tampering.
func setUp(t *testing.T, tampering string) (kubebin.Finder, *httptest.Server) {
	t.Helper()
	t.Setenv("PATH", t.TempDir())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/v"+kubebin.Version+"/bin/") {
			http.NotFound(w, r)
			return
		}
		name, isChecksum := strings.CutSuffix(path.Base(r.URL.Path), ".sha256")
		body := name + tampering
		if isChecksum {
			body = fmt.Sprintf("%x\n", sha256.Sum256([]byte(name)))
		}
		if _, err := io.WriteString(w, body); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	return kubebin.Finder{CacheDir: t.TempDir(), ReleaseURL: server.URL, Log: log.New(t.Output(), "", 0)}, server
}

func putOnPath(g Gomega, name, script string) {
	g.Expect(os.WriteFile(filepath.Join(os.Getenv("PATH"), name), []byte("#!/bin/sh\n"+script), 0o700)).To(Succeed())
}

func TestPathComesFirst(t *testing.T) {
	g := NewWithT(t)
	finder, _ := setUp(t, "")
	for _, name := range names {
		putOnPath(g, name, "")
	}
	g.Expect(finder.Find(t.Context())).To(And(HaveLen(len(names)), HaveEach(HavePrefix(os.Getenv("PATH")))))
}

func TestMicromambaInstallsThePinnedVersion(t *testing.T) {
	g := NewWithT(t)
	finder, _ := setUp(t, "")
	putOnPath(g, kubebin.Kubectl, "")
	putOnPath(g, "micromamba", `PATH=/usr/bin:/bin; args="$*"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin"; cd "$2/bin"
for name in `+strings.Join(names, " ")+`; do echo "$args" >$name; chmod +x $name; done`)

	programs, err := finder.Find(t.Context())
	g.Expect(programs, err).To(HaveEach(HavePrefix(finder.CacheDir)))
	g.Expect(os.ReadFile(programs[kubebin.Kubectl])).To(ContainSubstring(
		"--override-channels --channel conda-forge kubernetes-server=" + kubebin.Version))
}

func TestDownloadFollowsAFailedMicromambaAndIsCached(t *testing.T) {
	g := NewWithT(t)
	finder, server := setUp(t, "")
	putOnPath(g, "micromamba", "exit 1")

	programs, err := finder.Find(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	for _, name := range names {
		g.Expect(os.ReadFile(programs[name])).To(BeEquivalentTo(name))
	}
	server.Close()
	g.Expect(finder.Find(t.Context())).To(Equal(programs))
}

func TestAWrongChecksumIsRefused(t *testing.T) {
	g := NewWithT(t)
	finder, _ := setUp(t, " and more")

	_, err := finder.Find(t.Context())
	g.Expect(err).To(MatchError(And(ContainSubstring("checksum"), ContainSubstring("install micromamba, or put kube-apiserver"))))
	g.Expect(filepath.Glob(filepath.Join(finder.CacheDir, "*", "bin", "*"))).To(BeEmpty())
}

func TestAMissingReleaseIsReported(t *testing.T) {
	finder, _ := setUp(t, "")
	finder.ReleaseURL += "/elsewhere"

	_, err := finder.Find(t.Context())
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("404")))
}
