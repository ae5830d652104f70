package e2e_test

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
)

var _ = Describe("Waves", func() {
	It("start with the mandatory group, and go on only after its soak (A2)", func() {
		const soak = 2 * time.Second
		a := newApp(cluster1, cluster2, cluster3)
		a.setCanary(cluster3)
		perGroup := &clusterv1alpha1.RolloutProgressivePerGroup{}
		perGroup.MandatoryDecisionGroups.MandatoryDecisionGroups = []clusterv1alpha1.MandatoryDecisionGroup{{GroupName: "canary"}}
		a.spec.PlacementRefs[0].RolloutStrategy = clusterv1alpha1.RolloutStrategy{Type: clusterv1alpha1.ProgressivePerGroup, ProgressivePerGroup: perGroup}
		a.install()

		perGroup.MinSuccessTime = metav1.Duration{Duration: soak}
		holdAt(a.release(), 1)
		a.submit(v2)
		Eventually(a.rollout).Should(beProgressing("cluster3: web: batch 1 of 3", "pausing"))
		Expect(a.rollout.now().Status.Stages[0].Wave).To(ContainSubstring("mandatory group 0 (canary)"))

		holdAt(a.release(), 0)
		a.apply()
		Eventually(a.rollout).Should(beReady("3 of 3"))
		canary := a.on(cluster3).history()
		for _, cluster := range []string{cluster1, cluster2} {
			started := a.on(cluster).history().Since(v2)[0].Seen
			Expect(started).To(BeTemporally(">=", canary.FirstWithReady(v2, 5).Seen.Add(soak)))
		}
	})

	It("start a soak again if the released pods stop being Ready", func() {
		a := newApp(cluster1, cluster2).install()
		canary, expectUntouched := a.on(cluster1), a.untouched(cluster2)
		a.progressive().MinSuccessTime.Duration = time.Hour
		a.submit(v2)
		Eventually(a.rollout).Should(beProgressing("cluster1: healthy; soaking"))

		canary.setReady(&canary.livePods()[0], corev1.ConditionFalse)
		Eventually(a.rollout).Should(beProgressing("cluster1: web: released in 3 batches, but now has 4 of 5 pods ready"))
		a.progressive().MinSuccessTime.Duration = 0
		a.apply()
		expectUntouched()

		canary.setReady(&canary.livePods()[0], corev1.ConditionTrue)
		Eventually(a.rollout).Should(beReady("2 of 2"))
		Expect(a.batchRelease(cluster2, 0)()).To(beReady())
	})

	It("stop once the failures exceed the budget, and a fix then reaches every cluster (D1)", func() {
		a := newApp(cluster1, cluster2, cluster3)
		a.progressive().MaxFailures = intstr.FromInt32(1)
		a.install()
		expectUntouched := a.untouched(cluster3)

		failSoon(a.release())
		a.submit(broken)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "2 failed, and maxFailures allows 1"))
		expectUntouched()

		a.release().RolloutPlan.ProgressDeadline = nil
		a.submit(v2)
		Eventually(a.rollout).Should(beReady("3 of 3"))
		for _, cluster := range []string{cluster1, cluster2, cluster3} {
			a.on(cluster).expectPlain(a.web)
		}
	})

	It("take no report on the last attempt as proof of the new one (A1)", func() {
		a := newApp(cluster1, cluster2).install()
		expectUntouched := a.untouched(cluster2)
		start := stop("cluster1-agent")

		a.submit(v2)
		Eventually(a.rollout).Should(beProgressing("cluster1: waiting for fleetwave-agent to report on attempt 2"))
		Expect(a.report(cluster1).now().Status.Phase).To(Equal(v1alpha1.ReportSucceeded))
		expectUntouched()

		start()
		Eventually(a.rollout).Should(beReady("revision 2: 2 of 2"))
	})

	It("stand still while the rollout is paused, in the fleet and in the cluster", func() {
		a := newApp(cluster1, cluster2).install()
		expectUntouched := a.untouched(cluster2)
		holdAt(a.release(), 1)
		a.submit(v2)
		Eventually(a.on(cluster1).running).Should(Equal(pods{v1: 4, v2: 1}))

		a.spec.Paused = true
		holdAt(a.release(), 0)
		a.apply()
		Eventually(a.batchRelease(cluster1, 0)).Should(be(v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, "batch 1 of 3"))
		Expect(a.rollout()).To(be(v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, "spec.paused"))
		expectUntouched()
		Expect(a.on(cluster1).running()).To(Equal(pods{v1: 4, v2: 1}))

		a.spec.Paused = false
		a.apply()
		Eventually(a.rollout).Should(beReady("2 of 2"))
		Expect(a.rollout.now().Status.Attempt.Number).To(BeEquivalentTo(2))
	})

	It("give a joiner the last completed revision first, and drop a leaver after the grace period (C1)", func() {
		a := newApp(cluster2, cluster3).install()
		holdAt(a.release(), 1)
		a.submit(v2)
		Eventually(a.on(cluster2).running).Should(Equal(pods{v1: 4, v2: 1}))

		a.placement.edit(fleet.Hub, func(p *clusterv1beta1.Placement) { p.Spec.Predicates = only(cluster1, cluster2) })
		Eventually(a.rollout).Should(HaveField("Status.Clusters", ContainElement(And(HaveField("Name", cluster3), HaveField("State", v1alpha1.ClusterSkipped)))))
		Eventually(a.on(cluster1).running).Should(Equal(pods{v1: 5}))
		Eventually(a.on(cluster3).running).Should(BeEmpty())
		Eventually(a.report(cluster3).exists).Should(BeFalse())

		holdAt(a.release(), 0)
		a.apply()
		Eventually(a.rollout).Should(beReady("2 of 2"))
		a.on(cluster1).expectPlain(a.web)
		Expect(a.on(cluster3).history().Created(v2)).To(BeZero())
	})

	It("touch no cluster for a rollout that names a workload which its template lacks", func() {
		a := newApp(cluster1).install()
		expectUntouched := a.untouched(cluster1)

		a.release().WorkloadRef.Name = "wbe"
		a.submit(v2)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonInvalidSpec, "spec.releases[0].workloadRef", "wbe"))
		expectUntouched()
		Expect(a.on(cluster1).running()).To(Equal(pods{v1: 5}))
	})
})
