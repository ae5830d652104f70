package controller_test

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

var (
	account = fixture.Object("ServiceAccount", "runner", "")
	claim   = fixture.Object("PersistentVolumeClaim", "data", "")
)

func service(targetPort string) string {
	return fixture.Object("Service", "web", `spec: {ports: [{port: 80, targetPort: `+targetPort+`}]}`)
}

func TestDroppedObjectIsPrunedLast(t *testing.T) {
	h := newHub(t, "a b late")
	h.install(fixture.Rollout(fixture.Deployment("v1"), account))
	h.setAvailable("late", false)
	h.submit(plain("v2"), oneByOne)
	h.pass("v2", "a")
	h.expectOn("v2", "a", "b")
	h.Expect(h.sent("a")).To(HaveKey("ServiceAccount"), "the fleet has not completed")

	h.pass("v2", "b")
	h.Eventually(h.sent).WithArguments("a").ShouldNot(HaveKey("ServiceAccount"))
	h.setAvailable("late", true)
	h.expectOn("v2", "a", "b", "late")
	h.Expect(h.sent("late")).To(HaveKey("ServiceAccount"), "this cluster has not finished")
	h.pass("v2", "late")
	h.Eventually(h.works).Should(HaveEach(HaveField("Spec.Workload.Manifests", HaveLen(1))))
	h.expectState(ready, v1alpha1.ReasonSucceeded, "3 of 3")
}

func TestRevertFindsTheObjectsOfTheStableRevision(t *testing.T) {
	h := newHub(t, "canary rest")
	h.install(released("v1"))
	h.submit(fixture.Releasing(fixture.Deployment("v2"), account), oneByOne)
	h.pass("v2", "canary")
	h.fail("v2", "rest", v1alpha1.FailureRevert)
	h.expectState(stalled, v1alpha1.ReasonHalted, "revision 2 halted")

	h.submit(released("v3"), oneByOne)
	h.await("v3", "canary")
	h.Expect(h.sent("canary")).To(HaveKey("ServiceAccount"))
	h.fail("v3", "canary", v1alpha1.FailureRevert)
	h.expectState(stalled, v1alpha1.ReasonHalted, "revision 3 halted")
	h.Expect(h.sent("canary")).To(HaveKey("ServiceAccount"))
	h.Expect(h.work("canary").Spec.ManifestConfigs).NotTo(
		ContainElement(HaveField("ResourceIdentifier.Name", "runner")), "OCM must maintain it again")
}

func TestRevertedClusterGetsItsOtherObjectsBack(t *testing.T) {
	h := newHub(t, "held reverted")
	h.install(fixture.Releasing(fixture.Deployment("v1"), service("old")))
	h.submit(fixture.Releasing(fixture.Deployment("v2"), service("new")), allAtOnce)
	h.fail("v2", "held", v1alpha1.FailureHold)
	h.fail("v2", "reverted", v1alpha1.FailureRevert)
	h.expectState(stalled, v1alpha1.ReasonHalted, "2 failed")

	h.Expect(h.sent("held")["Service"]).To(ContainSubstring(`"new"`))
	h.Expect(h.sent("reverted")["Service"]).To(ContainSubstring(`"old"`))
	h.Expect(h.release(h.work("reverted"))).To(Equal(h.release(h.work("held"))), "a changed release would start again")

	// The user turns Hold into Revert.
	h.fail("v2", "held", v1alpha1.FailureRevert)
	h.Eventually(h.sent).WithArguments("held").Should(HaveKeyWithValue("Service", ContainSubstring(`"old"`)))
}

func TestDataThatAnotherWorkOwnsIsNotOrphaned(t *testing.T) {
	h := newHub(t, "alone shared")
	other := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: h.cluster("shared"), Name: "other"}}
	other.Spec.Workload.Manifests = fixture.Manifests(claim)
	h.create(other)
	h.install(fixture.Rollout(fixture.Deployment("v1"), claim))
	h.Expect(h.work("alone").Spec.DeleteOption).NotTo(BeNil())
	h.Expect(h.work("shared").Spec.DeleteOption).To(BeNil())
}
