package controller_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestTheCommandsAgreeWithTheHubAboutASource(t *testing.T) {
	h, charts := newHub(t, "a"), publishing(t, shopChart("first"))
	pager := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: h.Namespace, Name: "pager"}, StringData: map[string]string{"key": "one"}}
	h.create(pager)
	rollout := charted(charts, "1.0.0", "v1")
	rollout.Spec.ManifestsFrom = []v1alpha1.ManifestReference{{Kind: v1alpha1.SecretKind, Name: "pager"}}
	h.install(rollout)
	charts.Down.Store(true)

	written := &v1alpha1.FleetRollout{ObjectMeta: metav1.ObjectMeta{Name: "store"}, Spec: h.rollout().Spec}
	written.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("FleetRollout"))
	file, err := yaml.Marshal(written)
	h.Expect(err).NotTo(HaveOccurred())
	all, err := impersonating("owner", "system:masters")
	h.Expect(err).NotTo(HaveOccurred())
	owner, viewer := person{hub: h, client: all}, h.as("viewer")
	viewer.typed = string(file)
	owner.typed = string(file) + "---\n{apiVersion: v1, kind: Secret, metadata: {name: pager}, stringData: {key: one}}"
	owner.expect(0, "fleetwave plan -f -", "is unchanged")
	owner.expect(0, "fleetwave wait -f - --timeout 10s", "Succeeded")
	viewer.expect(0, "fleetwave wait -f - --timeout 10s", "Succeeded")
	viewer.expect(1, "fleetwave plan -f -", "the right to list secrets")
	viewer.expect(0, "fleetwave status store", "/shop 1.0.0 sha256:")
	viewer.expect(0, "fleetwave delete store --dry-run", "cannot be listed")

	pager.Data["key"] = []byte("two")
	h.Expect(admin.Update(h.ctx, pager)).To(Succeed())
	owner.expect(3, "fleetwave wait -f - --timeout 0", "timed out")
	h.Eventually(func() int64 { return h.rollout().Status.Revision }).Should(BeEquivalentTo(2))
	owner.expect(0, "fleetwave history store 2", "+  key: (hidden, changed)")
	viewer.expect(0, "fleetwave history store 2", "only in the content of Secret pager")
	// The rollout has no template to put the delete option in, and no work agent here applies that.
	owner.expect(3, "fleetwave detach store --force --timeout 0", "the deletion goes on")
}
