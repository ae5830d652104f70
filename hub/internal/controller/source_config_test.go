package controller_test

import (
	"encoding/base64"
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (h *hub) putSecret(name, key, value string) *corev1.Secret {
	h.t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: h.Namespace, Name: name}}
	h.Expect(controllerutil.CreateOrUpdate(h.ctx, admin, secret, func() error {
		secret.Labels = map[string]string{"app.kubernetes.io/instance": "on-the-hub"}
		secret.Data = map[string][]byte{key: []byte(value)}
		return nil
	})).Error().NotTo(HaveOccurred())
	return secret
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func paging(tag string) *v1alpha1.FleetRollout {
	rollout := released(tag)
	rollout.Spec.ManifestsFrom = []v1alpha1.ManifestReference{
		{Kind: v1alpha1.SecretKind, Name: "pager-key", As: v1alpha1.DeliveredName{Namespace: "shop", Name: "pager"}},
	}
	return rollout
}

func (h *hub) rotate(key string) { h.putSecret("pager-key", "key", key) }

// expectKey also checks that it stays so.
func (h *hub) expectKey(key string, names ...string) {
	h.t.Helper()
	for _, name := range names {
		h.expectSent(name, "Secret", encoded(key))
		h.Consistently(h.sent).WithArguments(name).Should(HaveKeyWithValue("Secret", ContainSubstring(encoded(key))))
	}
}

func TestAChangedSecretGoesThroughTheWavesAndBehindARunningAttempt(t *testing.T) {
	h := newHub(t, "a b")
	h.rotate("one")
	h.install(paging("v1"))
	h.Expect(h.sent("a")["Secret"]).To(And(ContainSubstring(`"name":"pager"`), Not(ContainSubstring("on-the-hub"))))

	h.submit(paging("v2"), oneByOne)
	h.await("v2", "a")
	h.rotate("two")
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "a changed Secret or ConfigMap waits for this attempt")
	h.pass("v2", "a")
	h.await("v2", "b")
	h.expectKey("one", "b")
	h.pass("v2", "b")

	h.expectKey("two", "a")
	h.expectKey("one", "b")
	h.pass("v2", "a")
	h.expectKey("two", "b")
	h.pass("v2", "b")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 3")

	h.delete(h.putSecret("pager-key", "key", "two"))
	h.expectState(reconciling, v1alpha1.ReasonSourceRetrying, "spec.manifestsFrom[0]: Secret "+h.Namespace+"/pager-key does not exist")
	h.expectKey("two", "a")
	h.rotate("two")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 3")
}

func TestAChangedSecretEndsNoHaltRollbackOrUndo(t *testing.T) {
	h := newHub(t, "a")
	h.rotate("one")
	h.install(paging("v1"))
	h.submit(paging("v2"), allAtOnce)
	h.fail("v2", "a", v1alpha1.FailureHold)
	h.expectState(stalled, v1alpha1.ReasonHalted, "revision 2 halted")
	h.rotate("two")
	h.expectState(stalled, v1alpha1.ReasonHalted, "waits for a retry")
	h.expectKey("one", "a")

	h.act(v1alpha1.RetryAnnotation, "")
	h.expectKey("two", "a")
	h.act(v1alpha1.AbortAnnotation, "")
	h.pass("v1", "a")
	h.expectState(stalled, v1alpha1.ReasonRolledBack, "")
	h.rotate("three")
	h.expectState(stalled, v1alpha1.ReasonRolledBack, "waits for a retry")
	h.expectKey("two", "a")

	h.act(v1alpha1.RetryAnnotation, "")
	h.pass("v2", "a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 4")
	h.act(v1alpha1.UndoAnnotation, "/1")
	h.pass("v1", "a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "is undone")
	h.rotate("four")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "waits until the undo ends")
	h.expectKey("three", "a")
	h.expectOn("v1", "a")
}

func TestValuesFromASecretReachTheClusterAndNoStatus(t *testing.T) {
	const password = "correct-horse-battery"
	chart := shopChart("{{ .Values.password }}")
	chart["templates/check.yaml"] = `{{ if .Values.refuse }}{{ fail .Values.password }}{{ end }}`
	h, charts := newHub(t, "a"), publishing(t, chart)
	expectHidden := func() {
		t.Helper()
		h.Expect(json.Marshal(h.rollout())).NotTo(ContainSubstring(password))
		h.Expect(json.Marshal(h.revisions())).NotTo(ContainSubstring(password))
	}
	h.putSecret("values", "values.yaml", "password: "+password)
	rollout := charted(charts, "1.0.0", "v1")
	rollout.Spec.Source.Helm.ValuesFrom = []v1alpha1.ValuesReference{{Kind: v1alpha1.SecretKind, Name: "values"}}
	h.install(rollout)
	h.expectSent("a", "ConfigMap", password)
	h.Expect(json.Marshal(h.rollout().Status.Running)).To(And(ContainSubstring("revisions"), Not(ContainSubstring("example.com"))))

	charts.Down.Store(true)
	h.putSecret("values", "values.yaml", "{refuse: true, password: "+password+"}")
	h.expectState(stalled, v1alpha1.ReasonSourceFailed, "shop/templates/check.yaml:1")
	expectHidden()

	h.putSecret("values", "values.yaml", "{size: small, password: "+password+"}")
	h.expectSent("a", "ConfigMap", "small")
	h.apply("a")
	work := h.work("a")
	h.setStatus(work, func() {
		work.Status.ResourceStatus.Manifests[0].Conditions[0] = condition(workv1.ManifestApplied, false, work.Generation)
		work.Status.ResourceStatus.Manifests[0].Conditions[0].Message = "Invalid value: " + encoded(password)
	})
	h.Eventually(func() []v1alpha1.ClusterDetail { return h.rollout().Status.Clusters }).Should(
		ConsistOf(HaveField("Message", And(ContainSubstring("ConfigMap shop/about: OCM could not"), Not(ContainSubstring("Invalid"))))))
	failed := v1alpha1.ReleaseReport{Phase: v1alpha1.ReportFailed, Message: "cannot use " + password}
	failed.Failure = &v1alpha1.ReleaseFailure{Reason: "Crashed", Message: failed.Message, Action: v1alpha1.FailureHold}
	h.report("a", failed)
	h.expectState(stalled, v1alpha1.ReasonHalted, "cannot use (hidden)")
	expectHidden()
}

func TestWhyAClusterRefusesADeliveredSecretIsNotQuoted(t *testing.T) {
	h := newHub(t, "a")
	h.rotate("one")
	h.submit(paging("v1"), allAtOnce)
	h.await("v1", "a")
	for ordinal, message := range []string{"Secret shop/pager: OCM could not apply it", "Deployment shop/web: Invalid value"} {
		h.apply("a")
		work := h.work("a")
		h.setStatus(work, func() {
			refused := condition(workv1.ManifestApplied, false, work.Generation)
			refused.Message = "Invalid value: one"
			work.Status.ResourceStatus.Manifests[ordinal].Conditions[0] = refused
		})
		h.expectState(reconciling, v1alpha1.ReasonBlocked, message)
	}
}
