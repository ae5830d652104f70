package long_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/team"
)

// catching matches the status of a policy whose stop switch has reached every rollout.
func catching(paused, unconfirmed int32) OmegaMatcher {
	return HaveField("Suspension", And(Not(BeNil()), HaveField("PendingRollouts", BeZero()),
		HaveField("SuspendedReleases", v1alpha1.SuspendedReleases{Paused: paused, Unconfirmed: unconfirmed})))
}

var _ = Describe("The stop switch", changeControl, func() {
	It("stops pods, starts and deadlines from a freeze until a thaw, whatever is applied meanwhile", func() {
		t := team.New()
		standing := t.Policy("reason: Kept in Git")
		a := t.App(cluster1, cluster2).Install()
		submitHeld(a)
		expectRunning(a, halfway, cluster1)

		p, printed := freezeTeam(t, 0)
		Expect(printed).To(ContainSubstring("Frozen: policy " + p.Name))
		Expect(a.BatchRelease(cluster1, 0)()).To(be.Reconciling(v1alpha1.ReasonPaused))
		Expect(p.Status()).To(catching(1, 0))
		suspended := be.Reconciling(v1alpha1.ReasonSuspended, "suspended by policy "+p.Name, t.Owner.Name, "Database down")
		Expect(a.Rollout()).To(suspended)
		Expect(t.Approver.Runs("status", a.Name)).To(be.Saying(p.Name, t.Owner.Name, "Database down"))

		By("applying the other policy again, and a spec in which only the switch holds the release, and its deadline is over")
		standing.Set("reason: Kept in Git, suspend: false")
		a.Progressive().ProgressDeadline = "1s"
		letGo(a)
		Eventually(a.Rollout).Should(suspended)
		Consistently(a.On(cluster1).Running).WithTimeout(3 * time.Second).Should(Equal(halfway))
		Expect(a.Rollout()).To(And(suspended, HaveField("Status.Summary", v1alpha1.ClusterCounts{Total: 2, Progressing: 1, Waiting: 1})))
		Expect(t.Flights().Of(a.Name, 2)).To(HaveLen(1))

		a.Progressive().ProgressDeadline = "None"
		a.Apply()
		Eventually(a.Rollout).Should(suspended)
		Expect(t.Owner.Runs("thaw")).To(ContainSubstring(p.Name))
		Expect(p.Object.Exists()).To(BeFalse())
		Expect(standing.Object.Exists()).To(BeTrue())
		Eventually(a.Rollout).Should(And(be.Ready("revision 2: 2 of 2"), HaveField("Status.Attempt.Number", int64(2))))
		expectRunning(a, allV2, cluster1, cluster2)
	})

	It("lets no cluster start a second after it is thrown", func() {
		t := team.New()
		p := t.Policy("reason: Database down")
		a := t.App(cluster1, cluster2, cluster3, cluster4)
		sample.SetPodStart(a.Web, time.Second)
		a.Create()
		Eventually(a.On(cluster1).Running).ShouldNot(BeEmpty())

		p.Object.Edit(t.Owner, func(p *v1alpha1.RolloutPolicy) { p.Spec.Suspend = true })
		thrown := time.Now()
		Eventually(a.Rollout).Should(be.Reconciling(v1alpha1.ReasonSuspended, p.Name, "Database down"))
		Consistently(a.On(cluster4).Running).WithTimeout(3 * time.Second).Should(BeEmpty())
		Expect(t.Flights()).To(HaveEach(HaveField("Seen", BeTemporally("<", thrown.Add(time.Second)))))

		p.Set("suspend: false")
		Eventually(a.Rollout).Should(be.Ready("4 of 4"))
	})

	It("lets a release that crashes revert, and an abort roll back", func() {
		t := team.New()
		crashing, aborted := t.App(cluster1), t.App(cluster2)
		installAll(crashing, aborted)
		sample.SetFailAfter(crashing.Web, time.Hour)
		sample.SetBackOff(crashing.Web, 0)
		sample.HoldAt(crashing.Release(), 1)
		crashing.Submit(sample.Crashing)
		submitHeld(aborted)
		expectRunning(crashing, pods{v1: 1, sample.Crashing: 1}, cluster1)
		expectRunning(aborted, halfway, cluster2)
		p, _ := freezeTeam(t, 0)
		Expect(p.Status()).To(catching(2, 0))

		web := crashing.On(cluster1)
		web.SetOff(&web.PodsOf(sample.Crashing)[0])
		t.Author.Runs("abort", aborted.Name)
		Eventually(crashing.BatchRelease(cluster1, 0)).Should(be.Stalled(v1alpha1.ReasonPodsCrashing, "reverted"))
		Eventually(aborted.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		expectRunning(crashing, allV1, cluster1)
		expectRunning(aborted, allV1, cluster2)
		Eventually(p.Status).Should(catching(0, 0))
	})

	It("counts a cluster that is cut off as unconfirmed, until it is back", Serial, func() {
		t := team.New()
		a := allAtOnce(t.App(cluster1, cluster2)).Install()
		submitHeld(a)
		expectRunning(a, halfway, cluster1, cluster2)
		heal := bed.Cut(cluster2)

		p, printed := freezeTeam(t, 3)
		Expect(printed).To(be.Saying("Frozen: policy "+p.Name, "confirm"))
		Eventually(p.Status).Should(catching(2, 1))
		Expect(a.Rollout.Now().Status.ChangeControl.Suspensions).To(ConsistOf(HaveField("Unconfirmed", int32(1))))
		Expect(a.BatchRelease(cluster2, 0)()).To(be.Progressing())

		heal()
		Eventually(p.Status).Should(catching(2, 0))
		Expect(a.BatchRelease(cluster2, 0)()).To(be.Reconciling(v1alpha1.ReasonPaused))
	})
})
