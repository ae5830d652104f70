package render_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

func TestASourcesCertificateGoesBackOnlyWithItsCABundle(t *testing.T) {
	g := NewWithT(t)
	certificate := func(name string) string {
		return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte(name)}))
	}
	revision := func(secrets, authority string) *render.Content {
		content, err := render.ParseBuilt(chartRevision("[]"), &render.Built{Manifests: rawManifests(
			fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: serving}, data: {tls.crt: %q}}`, certificate(secrets)),
			fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: %s}}`, secrets),
			fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: shop},
				webhooks: [{name: shop, clientConfig: {caBundle: %q}}]}`, certificate(authority)),
		)})
		g.Expect(err).NotTo(HaveOccurred())
		return content
	}
	old := revision("old", "old authority")
	for authority, served := range map[string]string{"old authority": "new", "new authority": "old"} {
		rollback := render.Input{Revision: old, Secrets: revision("new", authority)}
		revert := render.Input{Revision: revision("new", authority), Stable: old, Reverted: true}
		for _, in := range []render.Input{rollback, revert} {
			manifests := work(g, in, render.Work{}, nil).Spec.Workload.Manifests
			g.Expect(string(manifests[0].Raw)).To(ContainSubstring(certificate(served)), authority)
			g.Expect(string(manifests[1].Raw)).To(ContainSubstring(`"password":"new"`), authority)
		}
	}
}
