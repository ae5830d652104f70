package fleet_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/webhook"
)

var _ = Describe("A version whose pods go wrong", func() {
	It("gets one pod in the fleet under the plan that create writes, if it runs out of memory once it is Ready", func() {
		a := app.New(cluster1, cluster2)
		a.Web.Spec.Replicas = new(int32(10))
		a.ApplyFile(a.Created(v1))
		DeferCleanup(bed.Fleet.Hub.Delete, ctx, &v1alpha1.FleetRollout{ObjectMeta: a.Meta()})
		Eventually(a.Rollout).Should(be.Ready())

		lasts := time.Duration(bed.Sized(1, 10)) * time.Second
		sample.SetFailAfter(a.Web, lasts)
		sample.SetBackOff(a.Web, lasts)
		a.ApplyFile(a.Created(sample.OOMKilled))
		Eventually(a.Rollout).WithTimeout(2 * time.Minute).Should(be.Stalled(v1alpha1.ReasonRolledBack, cluster1, "OOMKilled", "exit code 137"))
		Expect(a.On(cluster1).History().Created(sample.OOMKilled)).To(Equal(1))
		Expect(a.On(cluster2).History().Created(sample.OOMKilled)).To(BeZero())
		Expect(a.On(cluster1).Running()).To(Equal(pods{v1: 10}))
	})

	It("reaches no further cluster once it crashes on one that has finished", func() {
		a := app.New(cluster1, cluster2, cluster3).Install()
		hooks := webhook.NewReceiver()
		expectUntouched := a.Untouched(cluster3)
		hooks.Refused.Store(cluster2)
		a.Release().RolloutPlan.RolloutWebhooks = []v1alpha1.RolloutWebhook{hooks.Hook(v1alpha1.PostBatchRolloutHook, "test")}
		sample.SetFailAfter(a.Web, time.Hour)
		a.Submit(sample.Crashing)
		Eventually(a.On(cluster2).Running).Should(HaveKey(sample.Crashing))

		for _, pod := range a.On(cluster1).LivePods() {
			a.On(cluster1).SetOff(&pod)
		}
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, cluster1, "exit code 1"))
		hooks.Refused.Store("")
		Eventually(a.BatchRelease(cluster2, 0)).Should(be.Ready())
		expectUntouched()
	})
})
