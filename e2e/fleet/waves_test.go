package fleet_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

var _ = Describe("Waves", func() {
	It("start with the mandatory group, and go on only after its soak", func() {
		const soak = 2 * time.Second
		a := app.New(cluster1, cluster2, cluster3)
		a.SetCanary(cluster3)
		perGroup := &clusterv1alpha1.RolloutProgressivePerGroup{}
		perGroup.MandatoryDecisionGroups.MandatoryDecisionGroups = []clusterv1alpha1.MandatoryDecisionGroup{{GroupName: "canary"}}
		a.Spec.PlacementRefs[0].RolloutStrategy = clusterv1alpha1.RolloutStrategy{
			Type: clusterv1alpha1.ProgressivePerGroup, ProgressivePerGroup: perGroup,
		}
		a.Install()

		perGroup.MinSuccessTime = metav1.Duration{Duration: soak}
		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Progressing("cluster3: web: batch 1 of 3", "pausing"))
		Expect(a.Rollout.Now().Status.Stages[0].Wave).To(ContainSubstring("mandatory group 0 (canary)"))

		sample.HoldAt(a.Release(), 0)
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("3 of 3"))
		canary := a.On(cluster3).History()
		for _, cluster := range []string{cluster1, cluster2} {
			started := a.On(cluster).History().Since(v2)[0].Seen
			Expect(started).To(BeTemporally(">=", canary.FirstWithReady(v2, 5).Seen.Add(soak)))
		}
	})

	It("start a soak again if the released pods stop being Ready", func() {
		a := app.New(cluster1, cluster2).Install()
		canary := a.On(cluster1)
		expectUntouched := a.Untouched(cluster2)
		a.Progressive().MinSuccessTime.Duration = time.Hour
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Progressing("cluster1: healthy; soaking"))

		canary.SetReady(&canary.LivePods()[0], corev1.ConditionFalse)
		Eventually(a.Rollout).Should(be.Progressing("cluster1: web: released in 3 batches, but now has 4 of 5 pods ready"))
		a.Progressive().MinSuccessTime.Duration = 0
		a.Apply()
		expectUntouched()

		canary.SetReady(&canary.LivePods()[0], corev1.ConditionTrue)
		Eventually(a.Rollout).Should(be.Ready("2 of 2"))
		Expect(a.BatchRelease(cluster2, 0)()).To(be.Ready())
	})

	It("stop once the failures exceed the budget, and a fix then reaches every cluster", func() {
		a := app.New(cluster1, cluster2, cluster3)
		a.Progressive().MaxFailures = intstr.FromInt32(1)
		a.Install()
		expectUntouched := a.Untouched(cluster3)

		sample.FailSoon(a.Release())
		a.Submit(broken)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "2 failed, and maxFailures allows 1"))
		expectUntouched()

		a.Release().RolloutPlan.ProgressDeadline = nil
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Ready("3 of 3"))
		for _, cluster := range []string{cluster1, cluster2, cluster3} {
			a.On(cluster).ExpectPlain(a.Web)
		}
	})

	It("take no report on the last attempt as proof of the new one", Serial, func() {
		a := app.New(cluster1, cluster2).Install()
		expectUntouched := a.Untouched(cluster2)
		start := bed.Stop("cluster1-agent")

		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Progressing("cluster1: waiting for fleetwave-agent to report on attempt 2"))
		Expect(a.Report(cluster1).Now().Status.Phase).To(Equal(v1alpha1.ReportSucceeded))
		expectUntouched()

		start()
		Eventually(a.Rollout).Should(be.Ready("revision 2: 2 of 2"))
	})

	It("stand still while the rollout is paused, in the fleet and in the cluster", func() {
		a := app.New(cluster1, cluster2).Install()
		expectUntouched := a.Untouched(cluster2)
		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		Eventually(a.On(cluster1).Running).Should(Equal(pods{v1: 4, v2: 1}))

		a.Spec.Paused = true
		sample.HoldAt(a.Release(), 0)
		a.Apply()
		Eventually(a.BatchRelease(cluster1, 0)).Should(be.Reconciling(v1alpha1.ReasonPaused, "batch 1 of 3"))
		Expect(a.Rollout()).To(be.Reconciling(v1alpha1.ReasonPaused, "spec.paused"))
		expectUntouched()
		Expect(a.On(cluster1).Running()).To(Equal(pods{v1: 4, v2: 1}))

		a.Spec.Paused = false
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("2 of 2"))
		Expect(a.Rollout.Now().Status.Attempt.Number).To(BeEquivalentTo(2))
	})

	It("give a joiner the last completed revision first, and drop a leaver after the grace period", func() {
		a := app.New(cluster2, cluster3).Install()
		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		Eventually(a.On(cluster2).Running).Should(Equal(pods{v1: 4, v2: 1}))

		a.Placement.Edit(bed.Fleet.Hub, func(p *clusterv1beta1.Placement) { p.Spec.Predicates = sample.Only(cluster1, cluster2) })
		Eventually(a.Rollout).Should(
			HaveField("Status.Clusters", ContainElement(And(HaveField("Name", cluster3), HaveField("State", v1alpha1.ClusterSkipped)))))
		Eventually(a.On(cluster1).Running).Should(Equal(pods{v1: 5}))
		Eventually(a.On(cluster3).Running).Should(BeEmpty())
		Eventually(a.Report(cluster3).Exists).Should(BeFalse())

		sample.HoldAt(a.Release(), 0)
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("2 of 2"))
		a.On(cluster1).ExpectPlain(a.Web)
		Expect(a.On(cluster3).History().Created(v2)).To(BeZero())
	})

	It("touch no cluster for a rollout that names a workload which its template lacks", func() {
		a := app.New(cluster1).Install()
		expectUntouched := a.Untouched(cluster1)

		a.Release().WorkloadRef.Name = "wbe"
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonInvalidSpec, "spec.releases[0].workloadRef", "wbe"))
		expectUntouched()
		Expect(a.On(cluster1).Running()).To(Equal(pods{v1: 5}))
	})
})
