package fleet_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/webhook"
)

var _ = Describe("A fleet rollback", SpecPriority(1), func() {
	DescribeTable("takes a version that fails only on the third of four clusters back from the first two", func(released bool) {
		const deadline = 2 * sample.ShortDeadline
		a := app.New(cluster1, cluster2, cluster3, cluster4)
		a.Spec.OnFailure = v1alpha1.FailureRollback
		a.Web.Spec.Strategy = sample.Rolling(3, 0)
		if !released {
			a.Spec.Releases = nil
		}
		stable := a.Install().Web.DeepCopy()
		expectUntouched := a.Untouched(cluster4)

		a.BreakOn(cluster3)
		if released {
			a.Release().RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: deadline}
		} else {
			a.Progressive().ProgressDeadline = deadline.String()
		}
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack, "rolled back revision 2: 3 of 3 touched clusters", "cluster3: "))
		for cluster, created := range map[string]int{cluster1: 5, cluster2: 5, cluster3: 0, cluster4: 0} {
			a.On(cluster).ExpectPlain(stable)
			Expect(a.On(cluster).History().Created(v2)).To(Equal(created), cluster)
		}
		for cluster, image := range map[string]string{cluster1: v2, cluster2: v2, cluster3: broken} {
			Expect(a.On(cluster).History().Since(image).FewestReady()).To(Equal(5), cluster)
		}
		expectUntouched()

		By("staying there when the same spec is applied again")
		attempt := a.Rollout.Now().Status.Attempt
		a.Apply()
		Consistently(a.Rollout).Should(HaveField("Status.Attempt", attempt))
	}, Entry("with releases", true), Entry("without", false))

	It("waits for a cluster that is cut off, which reverts by itself when its hook fails", Serial, func() {
		a := app.New(cluster1, cluster2, cluster3)
		a.Spec.OnFailure = v1alpha1.FailureRollback
		stable := a.Install().Web.DeepCopy()
		expectUntouched := a.Untouched(cluster3)
		hooks := webhook.NewReceiver()
		hooks.Refused.Store(cluster2)

		a.Release().RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: 8 * time.Second}
		a.Release().RolloutPlan.RolloutWebhooks = []v1alpha1.RolloutWebhook{hooks.Hook(v1alpha1.PostBatchRolloutHook, "test")}
		a.Submit(v2)
		Eventually(a.On(cluster2).Running).Should(HaveKey(v2))
		heal := bed.Cut(cluster2)
		Eventually(a.BatchRelease(cluster2, 0)).Should(be.Stalled(v1alpha1.ReasonGateFailed, "403", "reverted"))
		a.On(cluster2).ExpectPlain(stable)
		Expect(a.Rollout.Now().Status.RollbackCause).To(BeEmpty())

		heal()
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack, "2 of 2", "cluster2: web: batch 1 of 3: post-batch-rollout hook test"))
		a.On(cluster1).ExpectPlain(stable)
		expectUntouched()
	})

	It("follows an abort though the baseline is being deleted, and an undo outlasts the spec being applied again", func() {
		a := app.New(cluster1).Install()
		web := a.On(cluster1)
		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		Eventually(web.Running).Should(Equal(pods{v1: 4, v2: 1}))
		bed.Kubectl("hub", "delete", "fleetrevision", a.Rollout.Now().Status.Completed.RevisionName, "--wait=false")
		web.Aborting(v2)
		a.Order(v1alpha1.AbortAnnotation, "")
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack, "aborted"))
		Eventually(web.Running).Should(Equal(pods{v1: 5}))

		sample.HoldAt(a.Release(), 0)
		a.Submit(v3)
		Eventually(a.Rollout).Should(be.Ready("revision 3"))
		a.Order(v1alpha1.UndoAnnotation, "/1")
		Eventually(a.Rollout).Should(be.Ready("revision 1", "revision 3 is undone"))
		a.Rollout.Edit(bed.Fleet.Hub, func(r *v1alpha1.FleetRollout) {
			r.Spec = a.FullSpec()
			r.Annotations = nil
		})
		Eventually(web.Running).Should(Equal(pods{v1: 5}))
		Consistently(a.Rollout).Should(HaveField("Status.Revision", int64(1)))
	})
})
