package e2e_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// order gives the rollout an operator's annotation, with kubectl.
func (a *app) order(annotation, argument string) {
	GinkgoHelper()
	kubectl("hub", "annotate", "--overwrite", "fleetrollout", a.name, fmt.Sprint(annotation, "=", a.rollout.now().Status.Attempt.ID, argument))
}

var _ = Describe("A fleet rollback", func() {
	DescribeTable("takes a version that fails only on the third of four clusters back from the first two (L1)", func(released bool) {
		const deadline = 2 * shortDeadline
		a := newApp(cluster1, cluster2, cluster3, cluster4)
		a.spec.OnFailure, a.web.Spec.Strategy = v1alpha1.FailureRollback, rolling(3, 0)
		if !released {
			a.spec.Releases = nil
		}
		stable := a.install().web.DeepCopy()
		expectUntouched := a.untouched(cluster4)

		a.breakOn(cluster3)
		if released {
			a.release().RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: deadline}
		} else {
			a.progressive().ProgressDeadline = deadline.String()
		}
		a.submit(v2)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonRolledBack, "rolled back revision 2: 3 of 3 touched clusters", "cluster3: "))
		for cluster, created := range map[string]int{cluster1: 5, cluster2: 5, cluster3: 0, cluster4: 0} {
			a.on(cluster).expectPlain(stable)
			Expect(a.on(cluster).history().Created(v2)).To(Equal(created), cluster)
		}
		for cluster, image := range map[string]string{cluster1: v2, cluster2: v2, cluster3: broken} {
			Expect(a.on(cluster).history().Since(image).FewestReady()).To(Equal(5), cluster)
		}
		expectUntouched()

		By("staying there when the same spec is applied again")
		attempt := a.rollout.now().Status.Attempt
		a.apply()
		Consistently(a.rollout).Should(HaveField("Status.Attempt", attempt))
	}, Entry("with releases", true), Entry("without", false))

	It("waits for a cluster that is cut off, which reverts by itself when its hook fails (L2)", func() {
		a := newApp(cluster1, cluster2, cluster3)
		a.spec.OnFailure = v1alpha1.FailureRollback
		stable := a.install().web.DeepCopy()
		expectUntouched, hooks := a.untouched(cluster3), newReceiver()
		hooks.refused.Store(cluster2)

		a.release().RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: 8 * time.Second}
		a.release().RolloutPlan.RolloutWebhooks = []v1alpha1.RolloutWebhook{hooks.hook(v1alpha1.PostBatchRolloutHook, "test")}
		a.submit(v2)
		Eventually(a.on(cluster2).running).Should(HaveKey(v2))
		heal := cut(cluster2)
		Eventually(a.batchRelease(cluster2, 0)).Should(beStalled(v1alpha1.ReasonGateFailed, "403", "reverted"))
		a.on(cluster2).expectPlain(stable)
		Expect(a.rollout.now().Status.RollbackCause).To(BeEmpty())

		heal()
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonRolledBack, "2 of 2", "cluster2: web: batch 1 of 3: post-batch-rollout hook test"))
		a.on(cluster1).expectPlain(stable)
		expectUntouched()
	})

	It("follows an abort though the baseline is being deleted, and an undo outlasts the spec being applied again", func() {
		a := newApp(cluster1).install()
		web := a.on(cluster1)
		holdAt(a.release(), 1)
		a.submit(v2)
		Eventually(web.running).Should(Equal(pods{v1: 4, v2: 1}))
		kubectl("hub", "delete", "fleetrevision", a.rollout.now().Status.Completed.RevisionName, "--wait=false")
		web.aborting(v2)
		a.order(v1alpha1.AbortAnnotation, "")
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonRolledBack, "aborted"))
		Eventually(web.running).Should(Equal(pods{v1: 5}))

		holdAt(a.release(), 0)
		a.submit(v3)
		Eventually(a.rollout).Should(beReady("revision 3"))
		a.order(v1alpha1.UndoAnnotation, "/1")
		Eventually(a.rollout).Should(beReady("revision 1", "revision 3 is undone"))
		a.rollout.edit(fleet.Hub, func(r *v1alpha1.FleetRollout) { r.Spec, r.Annotations = a.fullSpec(), nil })
		Eventually(web.running).Should(Equal(pods{v1: 5}))
		Consistently(a.rollout).Should(HaveField("Status.Revision", int64(1)))
	})
})
