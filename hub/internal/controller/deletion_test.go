package controller_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func (h *hub) expectGone() {
	h.t.Helper()
	h.Eventually(func() error {
		return admin.Get(h.ctx, client.ObjectKey(h.RolloutReference), &v1alpha1.FleetRollout{})
	}).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
}

// setFinalizers holds a work, as OCM's work agent does while it deletes the objects.
func (h *hub) setFinalizers(name string, finalizers ...string) {
	work := h.work(name)
	h.change(work, func() { work.Finalizers = finalizers })
}

func TestBackgroundDeletionDoesNotWaitForTheWorks(t *testing.T) {
	h := newHub(t, "a b")
	h.install(plain("v1"))
	h.setFinalizers("a", workv1.ManifestWorkFinalizer)
	h.delete(h.rollout())
	h.expectGone()
	h.Expect(h.works()).To(And(HaveLen(1), HaveKeyWithValue("a", HaveField("DeletionTimestamp", Not(BeNil())))))
}

func TestForegroundDeletionWaitsForTheWorks(t *testing.T) {
	h := newHub(t, "a b")
	rollout := plain("v1")
	rollout.Spec.CascadeDeletionPolicy = v1alpha1.DeleteForeground
	h.install(rollout)
	h.setFinalizers("a", workv1.ManifestWorkFinalizer)
	h.delete(h.rollout())
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "waiting for 1 ManifestWorks to go, such as "+h.cluster("a"))
	h.Expect(h.rollout().Status).To(And(HaveField("Running", BeNil()), HaveField("Health", BeNil()), HaveField("Conditions",
		ContainElement(And(HaveField("Type", v1alpha1.ConditionHealthy), HaveField("Reason", string(v1alpha1.HealthUnknown)))))))
	h.setFinalizers("a")
	h.expectGone()
}

func TestDeleteOptionChangesWithNoNewAttempt(t *testing.T) {
	h := newHub(t, "a")
	h.install(fixture.Rollout(fixture.Deployment("v1"), claim))
	h.Expect(h.work("a").Spec.DeleteOption.SelectivelyOrphan.OrphaningRules).To(ConsistOf(HaveField("Name", "data")))
	attempt := h.rollout().Status.Attempt

	option := &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeForeground}
	h.edit(func(r *v1alpha1.FleetRollout) { r.Spec.ManifestWorkTemplate.DeleteOption = option })
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 1")
	h.Expect(h.work("a").Spec.DeleteOption).To(Equal(option))
	h.Expect(h.rollout().Status.Attempt).To(Equal(attempt))
}

func TestOrphanIsInForceBeforeAWorkIsDeleted(t *testing.T) {
	h := newHub(t, "a b")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.await("v2", "a")

	// The controller learns of the option and of the deletion at once.
	h.stop()
	h.edit(func(r *v1alpha1.FleetRollout) {
		r.Spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
	})
	h.delete(h.rollout())
	h.start(shortGrace)
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "to apply the deleteOption")
	h.expectOn("v2", "a")
	h.Expect(h.works()).To(And(HaveLen(2), HaveEach(
		HaveField("Spec.DeleteOption.SelectivelyOrphan.OrphaningRules", ConsistOf(HaveField("Resource", "deployments"))))))

	h.apply("a")
	h.Eventually(h.works).Should(And(HaveLen(1), HaveKey("b")))
	h.apply("b")
	h.expectGone()
	h.Expect(h.works()).To(BeEmpty())
}

func TestARolloutThatIsAppliedJustAfterTheDeletionStillTakesOver(t *testing.T) {
	h := newHub(t, "a")
	h.install(plain("v1"))
	before := h.work("a").UID
	h.delete(h.rollout())
	h.Consistently(h.works, 300*time.Millisecond).Should(HaveLen(1))
	heir := plain("v1")
	heir.Namespace, heir.Name = h.Namespace, "renamed"
	h.create(heir)
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "renamed")
	h.Expect(h.work("a").UID).To(Equal(before))
}
