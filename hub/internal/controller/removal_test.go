package controller_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func protected(rollout *v1alpha1.FleetRollout) *v1alpha1.FleetRollout {
	rollout.Spec.DeletionProtection = true
	return rollout
}

func TestProtectionRefusesEveryDeletionThatTakesTheApplication(t *testing.T) {
	h := idleHub(t)
	h.submit(protected(plain("v1")), allAtOnce)
	refused := MatchError(ContainSubstring("spec.deletionProtection is true"))
	deleting := func(options ...client.DeleteOption) error {
		return admin.Delete(h.ctx, h.rollout(), append(options, client.DryRunAll)...)
	}
	h.Eventually(func() error { return deleting() }).Should(refused)
	h.Expect(deleting(client.PropagationPolicy(metav1.DeletePropagationForeground))).To(refused)
	h.Expect(admin.DeleteAllOf(h.ctx, &v1alpha1.FleetRollout{}, client.InNamespace(h.Namespace))).To(refused)
	h.as("author").expect(1, "fleetwave delete store --yes", "To keep the application: fleetwave detach store")
	h.Expect(deleting(client.PropagationPolicy(metav1.DeletePropagationOrphan))).To(Succeed())

	h.edit(func(r *v1alpha1.FleetRollout) { r.Spec.DeletionProtection = false })
	h.Expect(deleting()).To(Succeed())
}

func TestDeleteListsWhatGoesAndWhatStaysAndAsks(t *testing.T) {
	h := newHub(t, "a b")
	author := h.as("author")
	h.install(fixture.Rollout(fixture.Deployment("v1"), claim))
	const list = "Deleted from 2 clusters:\n  Deployment shop/web\nLeft on 2 clusters:\n  PersistentVolumeClaim shop/data\n"
	author.expect(0, "fleetwave delete store --dry-run", list)
	author.expect(1, "fleetwave delete store", "nothing is deleted")
	author.typed = "y\n"
	author.expect(1, "fleetwave delete store", "nothing is deleted")
	h.as("operator").expect(1, "fleetwave delete store --yes", "forbidden")
	h.Expect(h.rollout().DeletionTimestamp).To(BeNil())

	h.apply("a")
	h.apply("b")
	author.typed = "store\n"
	author.expect(0, "fleetwave delete store", list)
	h.expectGone()
	h.Expect(h.works()).To(BeEmpty())
}

func TestDetachOrphansOnEveryClusterThoughTheSpecIsAppliedAgain(t *testing.T) {
	h := newHub(t, "a b")
	author := h.as("author")
	h.install(protected(plain("v1")))
	h.submit(protected(plain("v2")), oneByOne)
	h.await("v2", "a")
	author.expect(1, "fleetwave detach store", "attempt 2 is unfinished")
	h.Expect(h.rollout().Spec.ManifestWorkTemplate.DeleteOption).To(BeNil())

	author.expect(3, "fleetwave detach store --force --timeout 0", "the deletion goes on")
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "to apply the deleteOption")
	h.Expect(h.works()).To(And(HaveLen(2), HaveEach(HaveField("Spec.DeleteOption.PropagationPolicy", BeEquivalentTo("Orphan")))))
	h.Eventually(func() error {
		rollout := h.rollout()
		rollout.Spec.ManifestWorkTemplate.DeleteOption = nil
		return admin.Update(h.ctx, rollout, client.DryRunAll)
	}).Should(MatchError(ContainSubstring("must stay Orphan")))

	again := author.begin("fleetwave detach store")
	h.Consistently(again).ShouldNot(Receive())
	h.apply("a")
	h.apply("b")
	h.Eventually(again).Should(exits(0))
	h.expectGone()
}

func TestDetachFailsIfTheRolloutIsCreatedAgain(t *testing.T) {
	h := idleHub(t)
	author := h.as("author")
	h.submit(plain("v1"), allAtOnce)
	author.client = recreating{author.client, h}
	author.expect(1, "fleetwave detach store", "something has created it again")
}

// recreating applies the rollout again as soon as it is deleted.
type recreating struct {
	client.Client
	h *hub
}

func (r recreating) Delete(ctx context.Context, object client.Object, options ...client.DeleteOption) error {
	defer r.h.submit(plain("v1"), allAtOnce)
	return r.Client.Delete(ctx, object, options...)
}

func TestDetachWaitsForAWorkThatCannotBeGivenTheOption(t *testing.T) {
	h := newHub(t, "a")
	h.install(plain("v1"))
	work := h.work("a")
	h.change(work, func() { work.Annotations["fleetwave.io/record"] = "{" })
	h.as("author").expect(3, "fleetwave detach store --force --timeout 0", "the deletion goes on")
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "set the work's deleteOption to Orphan yourself")

	h.change(work, func() { work.Spec.DeleteOption = h.rollout().Spec.ManifestWorkTemplate.DeleteOption })
	h.Consistently(h.works).Should(HaveLen(1))
	h.apply("a")
	h.expectGone()
}

func TestDetachSavesWhatAPlainDeletionHasNotReached(t *testing.T) {
	h := newHub(t, "a")
	author := h.as("author")
	h.install(plain("v1"))
	h.stop()
	h.delete(h.rollout())
	author.expect(1, "fleetwave detach store", "some clusters may have lost the application")
	h.start(shortGrace)
	h.Eventually(h.works).Should(ConsistOf(HaveField("Spec.DeleteOption.PropagationPolicy", BeEquivalentTo("Orphan"))))
}
