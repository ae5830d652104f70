package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

// Each spec does by hand what a faulty hub or agent would.
var _ = Describe("The promise watcher catches", func() {
	// startByHand sends a cluster what another was sent, with a record that says so.
	startByHand := func(a *app.App, cluster string, like *workv1.ManifestWork) {
		GinkgoHelper()
		bed.Stop("hub-controller")
		a.Work(cluster).Edit(bed.Fleet.Hub, func(work *workv1.ManifestWork) {
			work.Spec = like.Spec
			work.Annotations[promise.RecordAnnotation] = like.Annotations[promise.RecordAnnotation]
		})
	}

	It("more clusters in flight than the strategy allows", Serial, func() {
		a := app.New(cluster1, cluster2).Install()
		a.Submit(broken)
		Eventually(a.On(cluster1).Running).Should(HaveKey(broken))

		startByHand(a, cluster2, a.Work(cluster1).Now())
		Expect(bed.Breaches()).To(ConsistOf("cluster2 made 2 clusters in flight, where the strategy allows 1"))
	})

	It("a start after the budget is exceeded", Serial, func() {
		a := app.New(cluster1, cluster2).Install()
		sample.FailSoon(a.Release())
		a.Submit(broken)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted))

		startByHand(a, cluster2, a.Work(cluster1).Now())
		Expect(bed.Breaches()).To(ConsistOf("cluster2 started after 1 failed, where the budget is 0"))
	})

	It("a workload that goes before its successor under another name can serve", Serial, func() {
		a := app.New(cluster1)
		a.Web.Spec.Replicas = ptr.To[int32](2)
		a.Web.Spec.Strategy = sample.Rolling(1, 1)
		a.Spec.Releases = nil
		a.Add(sample.Service(a.Name, a.Web.Name))
		a.Install()
		bed.Stop("hub-controller")

		renamed := sample.Deployment(a.Name, "front", 2)
		sample.SetImage(renamed, broken)
		a.Drop(a.Web)
		a.Add(renamed)
		a.Work(cluster1).Edit(bed.Fleet.Hub, func(work *workv1.ManifestWork) { work.Spec.Workload = a.FullSpec().ManifestWorkTemplate.Workload })
		Eventually(a.On(cluster1).LivePods).Should(BeEmpty())
		Expect(bed.Breaches()).To(ConsistOf(HaveSuffix("left 0 ready endpoints on port 80, below the floor of 1")))
	})

	It("a RolledBack over a cluster that runs the withdrawn revision and is not named", Serial, func() {
		a := app.New(cluster1).Install()
		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		Eventually(a.On(cluster1).Running).Should(Equal(pods{v1: 4, v2: 1}))
		bed.Stop("hub-controller")
		claim := func(but *v1alpha1.NotRolledBack) ([]string, error) {
			rollout := a.Rollout.Now()
			rollout.Status.Outcome = v1alpha1.OutcomeRolledBack
			rollout.Status.RollbackCause = v1alpha1.RollbackOnAbort
			rollout.Status.NotRolledBack = but
			Expect(bed.Fleet.Hub.Status().Update(ctx, rollout)).To(Succeed())
			return bed.Breaches()
		}
		skipped := []v1alpha1.RollbackException{{Name: cluster1, Reason: v1alpha1.ExceptionSkipped}}
		Expect(claim(&v1alpha1.NotRolledBack{Total: 1, Clusters: skipped})).To(BeEmpty())
		Expect(claim(nil)).To(ConsistOf(ContainSubstring("1 pods of v2, though the status says RolledBack")))
	})
})
