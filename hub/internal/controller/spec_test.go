package controller_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func filler(name string, size int) string {
	return fixture.Object("ConfigMap", name, "data: {filler: "+strings.Repeat("x", size)+"}")
}

func TestInvalidSpecStallsWithTheFieldAndTouchesNoWork(t *testing.T) {
	const manifests = "spec.manifestWorkTemplate.workload.manifests"
	h := newHub(t, "a b")
	v1 := func() *v1alpha1.FleetRollout {
		return fixture.Rollout(fixture.Deployment("v1"), filler("old", 300_000))
	}
	h.install(v1())
	before := h.versions()
	attempt := h.rollout().Status.Attempt

	for _, c := range []struct {
		rollout        *v1alpha1.FleetRollout
		strategy, want string
	}{
		{fixture.Rollout(filler("huge", 520_000)), allAtOnce, manifests + ": Invalid value: ConfigMap shop/huge comes to 520"},
		{released(strings.Repeat("x", 511_500)), allAtOnce, "a ManifestWork takes 512000"},
		{fixture.Rollout(), allAtOnce, manifests + ": Required"},
		{fixture.Rollout(account, account), allAtOnce, manifests + "[1]: Duplicate"},
		{fixture.Releasing(account), allAtOnce, `spec.releases[0].workloadRef: Invalid value: "Deployment shop/web"`},
		{plain("v2"), `{type: All, all: {progressDeadline: "5|"}}`, "spec.placementRefs[0].rolloutStrategy.all.progressDeadline: Invalid"},
	} {
		h.submit(c.rollout, c.strategy)
		h.expectState(stalled, v1alpha1.ReasonInvalidSpec, c.want)
	}

	h.submit(v1(), allAtOnce)
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 1: 2 of 2")
	h.Expect(h.versions()).To(Equal(before))
	h.Expect(h.rollout().Status.Attempt).To(Equal(attempt))
	h.Expect(h.revisions()).To(HaveLen(1))
}

func TestManifestWorkReplicaSetWorksWithOnlyItsKindChanged(t *testing.T) {
	h := newHub(t, "a", "b c")
	// Untyped, so that the server sees just what a user wrote.
	peer := fixture.Decode[*unstructured.Unstructured](`{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet,
		metadata: {name: store, namespace: ` + h.Namespace + `},
		spec: {cascadeDeletionPolicy: Foreground,
			placementRefs: [{name: prod, rolloutStrategy: {type: Progressive, progressive: {
				maxConcurrency: 25%, maxFailures: 1, minSuccessTime: 0s, progressDeadline: 10m, mandatoryDecisionGroups: [{groupIndex: 1}]}}}],
			manifestWorkTemplate: {
				deleteOption: {propagationPolicy: Orphan},
				executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: shop, name: deployer}}},
				manifestConfigs: [{resourceIdentifier: {group: apps, resource: deployments, namespace: shop, name: web},
					updateStrategy: {type: ServerSideApply}, feedbackRules: [{type: WellKnownStatus}]}],
				workload: {manifests: [` + fixture.Deployment("v1") + `]}}}}`)
	ours := peer.DeepCopy()
	ours.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("FleetRollout"))
	for _, object := range []client.Object{peer, ours} {
		h.Expect(admin.Create(h.ctx, object, client.FieldValidation("Strict"))).To(Succeed())
	}

	h.expectOn("v1", "b")
	h.pass("v1", "b", "c", "a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "3 of 3")
	var stored workv1alpha1.ManifestWorkReplicaSet
	h.Expect(admin.Get(h.ctx, client.ObjectKeyFromObject(peer), &stored)).To(Succeed())
	template := stored.Spec.ManifestWorkTemplate
	h.Expect(h.work("a").Spec).To(And(
		HaveField("DeleteOption", template.DeleteOption), HaveField("Executor", template.Executor),
		HaveField("ManifestConfigs", ContainElements(template.ManifestConfigs))))
}

func TestInvalidSpecStillPausesAndRevertsClustersInFlight(t *testing.T) {
	h := newHub(t, "a b")
	h.install(fixture.Releasing(fixture.Deployment("v1"), service("old")))
	h.submit(fixture.Releasing(fixture.Deployment("v2"), service("new")), oneByOne)
	h.await("v2", "a")
	untouched := h.work("b").Generation

	mistyped := fixture.Releasing(account)
	mistyped.Spec.Paused = true
	h.submit(mistyped, allAtOnce)
	h.expectState(stalled, v1alpha1.ReasonInvalidSpec, "spec.releases[0].workloadRef")
	h.Expect(h.release(h.work("a")).Spec.RolloutPlan.Paused).To(BeTrue())

	h.fail("v2", "a", v1alpha1.FailureRevert)
	h.Eventually(h.sent).WithArguments("a").Should(HaveKeyWithValue("Service", ContainSubstring(`"old"`)))
	h.Expect(h.work("b").Generation).To(Equal(untouched))
}
