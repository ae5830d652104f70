package controller_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func (h *hub) revisions() []v1alpha1.FleetRevision {
	var list v1alpha1.FleetRevisionList
	h.Expect(admin.List(h.ctx, &list, client.InNamespace(h.Namespace))).To(Succeed())
	return list.Items
}

func TestRestartedControllerWritesNothing(t *testing.T) {
	h := newHub(t, "a b c")
	restart := func() {
		h.t.Helper()
		writes := h.writes.Load()
		h.restart()
		h.Consistently(h.writes.Load, time.Second).Should(Equal(writes))
	}
	h.install(fixture.Releasing(fixture.Deployment("v1"), fixture.Object("ConfigMap", "page", `data: {html: "<p>é & ü</p>"}`), claim))
	restart()

	h.submit(released("v2"), oneByOne)
	h.pass("v2", "a")
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "1 of 3 clusters succeeded, 1 progressing")
	restart()
	h.pass("v2", "b", "c")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 2: 3 of 3")
	h.Expect(h.revisions()).To(And(HaveLen(2), HaveEach(HaveField("Status.CompletionTime", Not(BeNil())))))
}

// The backup is from before b's turn, so b's work went back to attempt 1 while it released attempt 2.
func TestAHubRestoredInMidAttemptStallsAndRollsNothingBack(t *testing.T) {
	h := newHub(t, "a b c")
	h.install(released("v1"))
	v2 := released("v2")
	v2.Spec.OnFailure = v1alpha1.FailureRollback
	h.submit(v2, oneByOne)
	h.pass("v2", "a")
	h.await("v2", "b")
	attempt := h.rollout().Status.Attempt
	outcome := v1alpha1.ReleaseReport{Phase: v1alpha1.ReportFailed}
	outcome.Failure = &v1alpha1.ReleaseFailure{
		Reason: v1alpha1.ReasonStaleAttempt, Message: "ignoring attempt 1", Action: v1alpha1.FailureRevert,
	}
	h.report("b", outcome)
	h.expectState(stalled, v1alpha1.ReasonHubRestored, "was on attempt 2 when its work went back to an older one")
	h.expectOn("v2", "a", "b")
	h.Expect(h.rollout().Status.Attempt).To(Equal(attempt))

	h.annotate(v1alpha1.RetryAnnotation, attempt.ID)
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "revision 2: 0 of 3")
	h.Expect(h.rollout().Status.Attempt.Number).To(BeEquivalentTo(3))
}

func TestRolloutMadeAgainCopesWithItsPredecessorsRevisions(t *testing.T) {
	h := newHub(t, "a")
	h.install(plain("v1"))
	h.delete(h.rollout())
	h.expectGone()

	// This server collects no garbage, so the revision stays with its old owner.
	h.submit(plain("v1"), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonBlocked, "storing FleetRevision store-")

	// kubectl delete --cascade=orphan leaves it like this.
	orphan := &h.revisions()[0]
	h.change(orphan, func() { orphan.OwnerReferences = nil })
	h.pass("v1", "a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 1: 1 of 1")
}

func TestEditedWorkIsPutBack(t *testing.T) {
	h := newHub(t, "a")
	h.install(plain("v1"))
	work := h.work("a")
	original := work.Spec.DeepCopy()
	tamper := func() { work.Spec.Workload.Manifests = fixture.Manifests(fixture.Deployment("tampered")) }

	// An edit that is undone raises the generation, and leaves the hub nothing to change.
	h.stop()
	h.change(work, tamper)
	h.change(work, func() { work.Spec = *original.DeepCopy() })
	h.restart()
	h.Eventually(h.work).WithArguments("a").Should(HaveField("Annotations",
		HaveKeyWithValue("fleetwave.io/record", ContainSubstring(`"generation":%d`, work.Generation))))

	h.change(work, tamper)
	h.Eventually(h.work).WithArguments("a").Should(HaveField("Spec", *original))
}

func TestWorkWithAnUnreadableRecordIsLeftAloneAndNamed(t *testing.T) {
	h := newHub(t, "a")
	h.install(plain("v1"))
	work := h.work("a")
	h.change(work, func() { work.Annotations = nil })
	h.submit(plain("v2"), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonBlocked, "annotation fleetwave.io/record")
	h.expectOn("v1", "a")
}
