package long_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/fault"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/team"
)

var everyCluster = []string{cluster1, cluster2, cluster3, cluster4}

// crowd returns three rollouts that each want every cluster at once.
func crowd(t *team.Team) (apps []*app.App) {
	GinkgoHelper()
	for range 3 {
		a := allAtOnce(t.App(everyCluster...))
		sample.SetPodStart(a.Web, 500*time.Millisecond)
		apps = append(apps, a)
	}
	return apps
}

// labelRegions puts the first three clusters in one region and the last in another, under a label with the team's name.
func labelRegions(t *team.Team) (east []string) {
	GinkgoHelper()
	east = everyCluster[:3]
	for _, cluster := range east {
		bed.LabelCluster(cluster, t.Name+"=east")
	}
	bed.LabelCluster(cluster4, t.Name+"=west")
	return east
}

// heldBy matches the status of a policy with just one slot taken, on the first cluster.
func heldBy(a *app.App, state v1alpha1.SlotState) OmegaMatcher {
	return HaveField("Holders", ConsistOf(And(HaveField("Rollout", a.Reference()), HaveField("Cluster", cluster1), HaveField("State", state))))
}

// queueing matches the status of a policy for which just those rollouts wait, in that order.
func queueing(apps ...*app.App) OmegaMatcher {
	var waiters []OmegaMatcher
	for _, a := range apps {
		waiters = append(waiters, HaveField("Rollout", a.Reference()))
	}
	return HaveField("Waiters", HaveExactElements(waiters))
}

// takeTheSlot makes a policy with one slot, and a rollout that stays in flight on the first cluster.
func takeTheSlot(t *team.Team) (*team.Policy, *app.App) {
	GinkgoHelper()
	holder := t.App(cluster1).Install()
	p := t.Policy(oneSlot)
	submitHeld(holder)
	expectRunning(holder, halfway, cluster1)
	Eventually(p.Status).Should(heldBy(holder, v1alpha1.SlotMoving))
	return p, holder
}

var _ = Describe("Rollouts that start at once", changeControl, func() {
	It("keep to a share of the fleet", func() {
		t := team.New()
		t.Policy("budgets: [{maxClusters: 50%%}]")
		installAll(crowd(t)...)
		Expect(t.Flights()).To(HaveLen(12))
		Expect(t.Flights().MostClusters(everyCluster...)).To(Equal(2))
	})

	It("keep to a budget for each value of a label", func() {
		t := team.New()
		east := labelRegions(t)
		t.Policy("budgets: [{maxClusters: 1, perLabel: %s}]", t.Name)
		installAll(crowd(t)...)
		flights := t.Flights()
		Expect(flights.MostClusters(east...)).To(Equal(1))
		Expect(flights.MostClusters(everyCluster...)).To(Equal(2))
	})

	It("take turns on each cluster", func() {
		t := team.New()
		t.Policy("maxRolloutsPerCluster: 1")
		installAll(crowd(t)...)
		flights := t.Flights()
		for _, cluster := range everyCluster {
			Expect(flights.MostRollouts(cluster)).To(Equal(1), cluster)
		}
		Expect(flights.MostClusters(everyCluster...)).To(BeNumerically(">", 1))
	})

	It("keep to two policies and their places in the queue, through a restart and a change of leader", Serial, func() {
		t := team.New()
		east := labelRegions(t)
		apps := crowd(t)
		installAll(apps...)
		leader := rigHub(&fault.Trap{}, "hub-first")
		p := t.Policy("maxRolloutsPerCluster: 1, budgets: [{maxClusters: 2}]")
		t.Policy("budgets: [{maxClusters: 1, perLabel: %s}]", t.Name)
		for i, a := range apps {
			submitHeld(a)
			Eventually(p.Status).Should(And(queueing(apps[:i+1]...), HaveField("Holders", HaveLen(2))))
		}
		before := p.Status()
		const held = `fleetwave_rollout_clusters_held{kind="Budget",policy=%q,rollout=%q,rollout_namespace=%q}`
		Eventually(leader.series).Should(HaveKeyWithValue(fmt.Sprintf(held, p.Name, apps[2].Name, t.Name), 4.0))

		By("killing the hub while both slots are taken")
		killed, err := leader.holder()
		Expect(err).NotTo(HaveOccurred())
		leader.Kill()
		Eventually(leader.holder).ShouldNot(BeElementOf(killed, ""))
		p.Set("maxRolloutsPerCluster: 1, budgets: [{maxClusters: 2}], reason: Few hands")
		for _, a := range apps {
			Eventually(a.Rollout).Should(HaveField("Status.Holds", ContainElement(HaveField("Cause", ContainSubstring("Few hands")))))
		}
		Expect(p.Status()).To(And(HaveField("Holders", before.Holders), HaveField("Waiters", before.Waiters)))

		By("ending it for good while the slots change hands")
		rigHub(&fault.Trap{}, "hub-second")
		for _, a := range apps {
			letGo(a)
		}
		Eventually(apps[1].Rollout).Should(HaveField("Status.Summary.Progressing", Not(BeZero())))
		leader.stop()
		expectReady(apps...)

		flights := t.Flights()[12:]
		Expect(flights).To(HaveLen(12))
		Expect(flights.MostClusters(everyCluster...)).To(Equal(2))
		Expect(flights.MostClusters(east...)).To(Equal(1))
		for _, cluster := range everyCluster {
			Expect(flights.MostRollouts(cluster)).To(Equal(1), cluster)
		}
	})
})

var _ = Describe("A slot", changeControl, func() {
	It("has its holder named, and goes to the oldest waiter that can use it", func() {
		t := team.New()
		p, holder := takeTheSlot(t)
		// Neither their names nor their clusters are in the order of their turns.
		last, first, closed := t.App(cluster2), t.App(cluster3), t.App(cluster4)
		queue := []*app.App{closed, first, last}
		for i, a := range queue {
			a.Create()
			Eventually(p.Status).Should(queueing(queue[:i+1]...))
		}
		named := fmt.Sprintf("held by %s/%s on cluster1", t.Name, holder.Name)
		Eventually(last.Rollout).Should(be.Reconciling(v1alpha1.ReasonAwaitingSlot, "cluster2: waits for a slot of policy "+p.Name, named))
		Expect(t.Approver.Runs("status", last.Name)).To(ContainSubstring(named))
		Expect(p.Status().Budgets).To(Equal([]v1alpha1.BudgetStatus{{Limit: 1, InFlight: 1}}))

		t.Policy("%s, %s", only(cluster4), frozen)
		Eventually(p.Status).Should(queueing(first, last))
		letGo(holder)
		expectReady(holder, first, last)
		flights := t.Flights()
		Expect(flights[2:]).To(HaveExactElements(HaveField("Rollout", first.Name), HaveField("Rollout", last.Name)))
		Expect(flights.MostClusters(everyCluster...)).To(Equal(1))
	})

	It("can be freed by the policy's owner alone, and only while it is paused", func() {
		t := team.New()
		p, holder := takeTheSlot(t)
		waiter := newFlags(t, cluster2)
		waiter.Create()
		Eventually(p.Status).Should(queueing(waiter.App))
		Expect(t.Owner.Fails("free", p.Name, cluster1)).To(ContainSubstring("paused"))

		t.Author.Runs("pause", holder.Name)
		Eventually(waiter.Rollout).Should(be.Holding(v1alpha1.HoldBudget, cluster2, holder.Name+" on cluster1 (paused)"))
		Eventually(p.Status).Should(heldBy(holder, v1alpha1.SlotPaused))
		Expect(t.Author.Fails("free", p.Name, cluster1)).To(ContainSubstring("rolloutpolicies"))
		Expect(waiter.modes()).To(BeEmpty())
		t.Owner.Runs("free", p.Name, cluster1)
		expectReady(waiter.App)

		By("counting again once it moves")
		t.Author.Runs("resume", holder.Name)
		Eventually(p.Status).Should(heldBy(holder, v1alpha1.SlotMoving))
		waiter.submit(v2)
		Eventually(waiter.Rollout).Should(be.Reconciling(v1alpha1.ReasonAwaitingSlot, holder.Name))
	})

	It("stays with a cluster that is silent, until the owner frees it", Serial, func() {
		t := team.New()
		p, holder := takeTheSlot(t)
		bed.Cut(cluster1)
		waiter := newFlags(t, cluster2)
		waiter.Create()
		Eventually(waiter.Rollout).Should(be.Reconciling(v1alpha1.ReasonAwaitingSlot, holder.Name+" on cluster1 (silent)"))
		Eventually(p.Status).Should(heldBy(holder, v1alpha1.SlotSilent))
		Expect(waiter.modes()).To(BeEmpty())

		t.Owner.Runs("free", p.Name, cluster1)
		expectReady(waiter.App)
		Eventually(p.Status).Should(HaveField("Holders", ConsistOf(HaveField("Freed", true))))
	})

	It("is not needed for a rollback", func() {
		t := team.New()
		f := installFlags(t, cluster2, cluster3)
		f.Progressive().MinSuccessTime.Duration = time.Hour
		f.submit(v2)
		Eventually(f.Rollout).Should(HaveField("Status.Summary.Soaking", int32(1)))
		holder := t.App(cluster1).Install()
		submitHeld(holder)
		expectRunning(holder, halfway, cluster1)
		p := t.Policy(oneSlot)
		Eventually(p.Status).Should(HaveField("Holders", HaveLen(2)))

		t.Author.Runs("abort", f.Name)
		Eventually(f.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		Expect(f.modes()).To(Equal(modes{cluster2: v1, cluster3: v1}))
		Eventually(p.Status).Should(heldBy(holder, v1alpha1.SlotMoving))
	})
})

var _ = Describe("A rollout that is renamed while the only slot is taken", changeControl, func() {
	// heirOf returns a rollout of the same objects under another name. It is not created yet.
	heirOf := func(t *team.Team, old flags) *app.App {
		heir := t.App(cluster2)
		heir.TakeManifests()
		heir.Add(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: old.Name}}, old.config)
		heir.Spec.Releases = old.Spec.Releases
		if len(heir.Spec.Releases) > 0 {
			heir.Add(old.Web)
		}
		return heir
	}
	rename := func(old flags, heir *app.App) {
		GinkgoHelper()
		heir.Create()
		Eventually(heir.Rollout).Should(HaveField("Status.Overlaps", Not(BeEmpty())))
		Expect(old.Author.Delete(ctx, old.Rollout.Now())).To(Succeed())
	}
	install := func(t *team.Team, released bool) flags {
		old := newFlags(t, cluster2)
		if released {
			old.Add(old.Web)
			old.Spec.Releases = []v1alpha1.Release{sample.Release(old.Web)}
		}
		old.Install()
		return old
	}

	DescribeTable("needs none if the content is the same", func(released bool) {
		t := team.New()
		old := install(t, released)
		uids := old.On(cluster2).UIDs()
		p, holder := takeTheSlot(t)
		heir := heirOf(t, old)
		rename(old, heir)
		Eventually(heir.Rollout).Should(And(be.Ready(), HaveField("Status.Overlaps", BeEmpty())))
		Eventually(old.Work(cluster2).Exists).Should(BeFalse())
		Expect(old.modes()).To(Equal(modes{cluster2: v1}))
		Expect(old.On(cluster2).UIDs()).To(ConsistOf(uids))
		Eventually(p.Status).Should(heldBy(holder, v1alpha1.SlotMoving))
	}, Entry("with a released workload", true), Entry("without", false))

	It("waits for it if the content differs, and nothing is deleted meanwhile", func() {
		t := team.New()
		old := install(t, true)
		_, holder := takeTheSlot(t)
		sample.SetImage(old.Web, v2)
		heir := heirOf(t, old)
		rename(old, heir)
		Eventually(heir.Rollout).Should(be.Reconciling(v1alpha1.ReasonAwaitingSlot, holder.Name))
		Consistently(old.On(cluster2).Running).Should(Equal(allV1))

		letGo(holder)
		expectReady(heir)
		expectRunning(old.App, allV2, cluster2)
	})
})
