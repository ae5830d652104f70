package controller_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// midRelease has completed v1, and has a in the middle of v2.
func midRelease(t *testing.T) *hub {
	h := newHub(t, "a b")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.await("v2", "a")
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "1 progressing")
	return h
}

func (h *hub) editRevisions(edit func(*v1alpha1.FleetRevision)) {
	for _, revision := range h.revisions() {
		h.change(&revision, func() { edit(&revision) })
	}
}

func (h *hub) deleteRevisions() {
	h.Expect(admin.DeleteAllOf(h.ctx, &v1alpha1.FleetRevision{}, client.InNamespace(h.Namespace))).To(Succeed())
}

func TestARevisionInUseOutlastsItsDeletion(t *testing.T) {
	h := midRelease(t)
	// This is how an older hub stored them.
	h.stop()
	h.editRevisions(func(r *v1alpha1.FleetRevision) {
		r.Finalizers = nil
		r.OwnerReferences[0].BlockOwnerDeletion = new(true)
	})
	h.restart()
	h.Expect(h.revisions()).To(HaveEach(HaveField("OwnerReferences", ConsistOf(HaveField("BlockOwnerDeletion", BeNil())))))

	h.deleteRevisions()
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "the deletion of revision 1 waits while it is in use")
	h.annotate(v1alpha1.AbortAnnotation, h.rollout().Status.Attempt.ID)
	h.pass("v1", "a")
	h.expectState(stalled, v1alpha1.ReasonRolledBack, "1 of 1")
	h.expectNoWrites(time.Second)

	for _, tag := range []string{"v3", "v4"} {
		h.submit(released(tag), allAtOnce)
		h.pass(tag, "a", "b")
		h.expectState(ready, v1alpha1.ReasonSucceeded, "2 of 2")
	}
	h.Eventually(h.revisions).Should(And(HaveLen(2), HaveEach(HaveField("DeletionTimestamp", BeNil()))))
}

func TestAnAbortWithEveryRevisionLostPausesTheReleaseAndSaysSo(t *testing.T) {
	h := midRelease(t)
	h.stop()
	h.editRevisions(func(r *v1alpha1.FleetRevision) { r.Finalizers = nil })
	h.deleteRevisions()
	h.annotate(v1alpha1.AbortAnnotation, h.rollout().Status.Attempt.ID)
	h.edit(func(r *v1alpha1.FleetRollout) { r.Spec.ManifestWorkTemplate.Workload.Manifests = nil })
	h.start(shortGrace)
	h.Eventually(h.rollout).Should(HaveField("Status.NotRolledBack", HaveValue(HaveField("Clusters", ConsistOf(
		v1alpha1.RollbackException{Name: h.cluster("a"), Reason: v1alpha1.ExceptionNoBaseline})))))
	h.expectPaused("a")
}

func TestRevisionsGoOnceTheirRolloutHas(t *testing.T) {
	for name, end := range map[string]func(*hub){
		"with its namespace": func(h *hub) { h.delete(h.rollout()) },
		"with no hub controller, and its finalizer removed": func(h *hub) {
			h.stop()
			h.edit(func(r *v1alpha1.FleetRollout) { r.Finalizers = nil })
			h.delete(h.rollout())
			h.start(shortGrace)
		},
		"in the foreground": func(h *hub) {
			h.Expect(admin.Delete(h.ctx, h.rollout(), client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
			h.Eventually(h.works).Should(BeEmpty())
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := midRelease(t)
			h.deleteRevisions()
			end(h)
			h.Eventually(h.revisions).Should(BeEmpty())
		})
	}
}

// collectOrphans plays the garbage collector, for a rollout that was deleted with --cascade=orphan.
func (h *hub) collectOrphans() {
	h.editRevisions(func(r *v1alpha1.FleetRevision) { r.OwnerReferences = nil })
	h.edit(func(r *v1alpha1.FleetRollout) { controllerutil.RemoveFinalizer(r, metav1.FinalizerOrphanDependents) })
}

func (h *hub) orphan() {
	h.Expect(admin.Delete(h.ctx, h.rollout(), client.PropagationPolicy(metav1.DeletePropagationOrphan))).To(Succeed())
}

func TestCascadeOrphanLeavesTheWorksForARolloutOfTheSameName(t *testing.T) {
	for name, orphan := range map[string]func(*hub){
		"before the garbage collector": func(h *hub) {
			h.orphan()
			h.Eventually(h.revisions).Should(HaveEach(HaveField("Finalizers", BeEmpty())))
			h.collectOrphans()
		},
		"after it": func(h *hub) {
			h.stop()
			h.orphan()
			h.collectOrphans()
			h.start(shortGrace)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := midRelease(t)
			versions := h.versions()
			workload := h.release(h.work("a")).Spec.Workload
			orphan(h)
			h.expectGone()
			h.Expect(h.versions()).To(Equal(versions))
			h.Eventually(h.revisions).Should(And(HaveLen(2), HaveEach(HaveField("Finalizers", BeEmpty()))))

			h.submit(released("v2"), oneByOne)
			h.expectState(reconciling, v1alpha1.ReasonProgressing, "revision 2: 0 of 2")
			h.expectOn("v2", "a")
			h.Expect(h.release(h.work("a")).Spec.Workload).To(Equal(workload))

			// It has adopted the revisions, so they no longer pass for a sign of orphaning.
			h.delete(h.rollout())
			h.expectGone()
			h.Expect(h.works()).To(BeEmpty())
		})
	}
}

func TestCascadeOrphanLeavesTheWorksWithTheLastDeleteOption(t *testing.T) {
	h := midRelease(t)
	h.stop()
	h.edit(func(r *v1alpha1.FleetRollout) {
		r.Spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
	})
	h.orphan()
	h.collectOrphans()
	h.start(shortGrace)
	h.expectGone()
	h.Expect(h.works()).To(And(HaveLen(2), HaveEach(
		HaveField("Spec.DeleteOption.SelectivelyOrphan.OrphaningRules", ContainElement(HaveField("Resource", "deployments"))))))
}
