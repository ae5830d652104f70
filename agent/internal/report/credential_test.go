package report

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

func TestARotatedCertificateIsFollowedAndAnotherKubeconfigAsksForARestart(t *testing.T) {
	g, folder := NewWithT(t), t.TempDir()
	hub := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.TLS.PeerCertificates[0].Subject.CommonName)
	}))
	hub.EnableHTTP2 = true
	hub.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	hub.StartTLS()
	defer hub.Close()
	write := func(name string, content []byte) {
		g.Expect(os.WriteFile(filepath.Join(folder, name), content, 0o600)).To(Succeed())
	}
	issue := func(name string) {
		certificate, key, err := cert.GenerateSelfSignedCertKey(name, nil, nil)
		g.Expect(err).NotTo(HaveOccurred())
		write("tls.crt", certificate)
		write("tls.key", key)
	}
	// OCM's Secret has these three files.
	issue("first")
	kubeconfig := fmt.Appendf(nil, `{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
		clusters: [{name: a, cluster: {server: %q, insecure-skip-tls-verify: true}}],
		users: [{name: a, user: {client-certificate: tls.crt, client-key: tls.key}}]}`, hub.URL)
	write("kubeconfig", kubeconfig)

	config, unchanged, err := hubCredential(filepath.Join(folder, "kubeconfig"))
	g.Expect(err).NotTo(HaveOccurred())
	client, err := rest.HTTPClientFor(config)
	g.Expect(err).NotTo(HaveOccurred())
	presented := func() ([]byte, error) {
		reply, err := client.Get(hub.URL)
		if err != nil {
			return nil, err
		}
		defer reply.Body.Close()
		return io.ReadAll(reply.Body)
	}
	g.Expect(presented()).To(HavePrefix("first"))
	issue("second")
	g.Eventually(presented, 20*time.Second, 100*time.Millisecond).Should(HavePrefix("second"))
	g.Expect(unchanged(nil)).To(Succeed())

	write("kubeconfig", append(kubeconfig, '\n'))
	g.Expect(unchanged(nil)).To(MatchError(ContainSubstring("has changed")))
}
