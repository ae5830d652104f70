package long_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/team"
)

// Zones whose clocks never change, and are twelve and a half hours apart.
const (
	kolkata = "Asia/Kolkata"
	phoenix = "America/Phoenix"
)

func nowIn(name string) time.Time {
	GinkgoHelper()
	zone, err := time.LoadLocation(name)
	Expect(err).NotTo(HaveOccurred())
	return time.Now().In(zone)
}

func closedUntil(p *team.Policy, opens time.Time) string {
	return fmt.Sprintf("closed by policy %s until %s %s", p.Name, opens.Format("Mon 15:04"), opens.Location())
}

func claimZone(cluster, key, zone string) {
	GinkgoHelper()
	bed.Create(bed.Fleet.Clusters[cluster], &clusterv1alpha1.ClusterClaim{
		ObjectMeta: metav1.ObjectMeta{Name: key}, Spec: clusterv1alpha1.ClusterClaimSpec{Value: zone},
	})
}

func annotateZone(cluster, key, zone string) {
	GinkgoHelper()
	bed.Kubectl("hub", "annotate", "managedcluster", cluster, key+"="+zone)
	DeferCleanup(func() { bed.Kubectl("hub", "annotate", "managedcluster", cluster, key+"-") })
}

var _ = Describe("A window", changeControl, func() {
	It("opens by the clock, and lets the cluster in flight finish after it has closed", SpecPriority(1), func() {
		const lasts = 5 * time.Second
		t := team.New()
		a := t.App(cluster1, cluster2).Install()
		opens := nowIn(kolkata).Add(time.Minute + 8*time.Second).Truncate(time.Minute)
		p := t.Policy("timeZone: {name: %s}, reason: Quiet hours, %s", kolkata, daily(opens, lasts))
		submitHeld(a)
		Eventually(a.Rollout).Should(be.Reconciling(v1alpha1.ReasonClosed, closedUntil(p, opens), "Quiet hours"))
		Expect(a.Rollout.Now().Status.Holds).To(ConsistOf(And(HaveField("Policy", p.Name), HaveField("Until.Time", BeTemporally("==", opens)))))

		Eventually(a.On(cluster1).Running).WithTimeout(2 * time.Minute).Should(Equal(halfway))
		Expect(t.Flights().Of(a.Name, 2)).To(ConsistOf(HaveField("Seen", And(BeTemporally(">=", opens), BeTemporally("<", opens.Add(lasts))))))

		tomorrow := closedUntil(p, opens.AddDate(0, 0, 1))
		Eventually(a.Rollout).Should(be.Holding(v1alpha1.HoldClosed, cluster2, tomorrow))
		letGo(a)
		Eventually(a.Rollout).Should(And(be.Reconciling(v1alpha1.ReasonClosed, "cluster2: "+tomorrow),
			HaveField("Status.Summary", v1alpha1.ClusterCounts{Total: 2, Succeeded: 1, Waiting: 1})))
		Expect(a.On(cluster1).Running()).To(Equal(allV2))
		Consistently(a.On(cluster2).Running).Should(Equal(allV1))
	})

	DescribeTable("is in each cluster's own zone, and closed where that is unknown", func(field string, give func(cluster, key, zone string)) {
		t := team.New()
		key := t.Name + ".example.com"
		give(cluster1, key, phoenix)
		give(cluster2, key, kolkata)
		opened := nowIn(kolkata).Add(-time.Hour)
		window := daily(opened, 3*time.Hour)
		p := t.Policy("timeZone: {%s: %s}, %s", field, key, window)
		Eventually(p.Status).Should(And(notReady(v1alpha1.ReasonUnknownZone, cluster3), HaveField("UnknownZone", sampling(cluster3, cluster4))))

		f := newFlags(t, cluster1, cluster2, cluster3, cluster4)
		f.Create()
		Eventually(f.Rollout).Should(And(
			be.Holding(v1alpha1.HoldClosed, cluster1, closedUntil(p, opened.Add(12*time.Hour+30*time.Minute).In(nowIn(phoenix).Location()))),
			be.Holding(v1alpha1.HoldUnknownZone, cluster3, p.Name, "time zone is unknown", key),
			be.Holding(v1alpha1.HoldUnknownZone, cluster4)))
		f.expectToStay(modes{cluster2: v1})

		By("taking the policy's zone for a cluster that names none, but not for one that names a wrong one")
		give(cluster4, key, "Mars/Olympus")
		Eventually(handle.Of[clusterv1.ManagedCluster](bed.Fleet.Hub, "", cluster4)).Should(Or(
			HaveField("Annotations", HaveKey(key)), HaveField("Status.ClusterClaims", ContainElement(HaveField("Name", key)))))
		p.Set("timeZone: {%s: %s, name: %s}, %s", field, key, kolkata, window)
		Eventually(f.Rollout).Should(be.Holding(v1alpha1.HoldUnknownZone, cluster4, "Mars/Olympus"))
		f.expectToStay(modes{cluster2: v1, cluster3: v1})
	}, Entry("from a claim", "fromClaim", claimZone), Entry("from an annotation", "fromAnnotation", annotateZone))

	It("shows in status, plan and schedule, and keeps wait waiting", func() {
		t := team.New()
		f, other := installFlags(t, cluster1), installFlags(t, cluster2)
		opens := nowIn(kolkata).Add(5 * time.Hour).Truncate(time.Hour)
		p := t.Policy("%s, timeZone: {name: %s}, reason: Quiet hours, %s, %s", only(cluster1), kolkata, daily(opens, time.Hour), oneSlot)
		other.Progressive().MinSuccessTime.Duration = time.Hour
		other.submit(v2)

		f.config.Data["mode"] = v2
		t.Author.GiveEverywhere("fleetwave-cluster-viewer")
		earliest := opens.Format("Mon 2 Jan 15:04")
		Expect(team.Printed(t.Author.Start(f.File(), "plan", "--filename=-", "--time-zone", kolkata), 0)).To(
			And(MatchRegexp("wave 1 +%s.*%s", earliest, p.Name), MatchRegexp("finish +%s", earliest)))
		f.Apply()
		wait := t.Author.Start("", "wait", f.Name)
		closed := "cluster1: " + closedUntil(p, opens) + " (Quiet hours)"
		Eventually(f.Rollout).Should(be.Reconciling(v1alpha1.ReasonClosed, closed))
		// The approver may not read policies.
		Expect(t.Approver.Runs("status", f.Name)).To(ContainSubstring(closed))
		Expect(t.Owner.Runs("schedule", "--time-zone", kolkata)).To(be.Saying(p.Name, opens.Format("15:04"), f.Name, other.Name))
		Eventually(func() string { return string(wait.Out.Contents()) + string(wait.Err.Contents()) }).Should(ContainSubstring(closed))
		Consistently(wait).ShouldNot(gexec.Exit())

		p.Delete()
		Eventually(wait).Should(gexec.Exit(0))
		Expect(f.modes()).To(Equal(modes{cluster1: v2}))
		Expect(f.Rollout.Now().Status.ChangeControl).To(BeNil())
	})
})

var _ = Describe("A freeze", changeControl, func() {
	It("lets open clusters go past a closed one, which holds no slot, runs no deadline, and starts when it ends", func() {
		const deadline = 5 * time.Second
		t := team.New()
		f := installFlags(t, cluster1, cluster2, cluster3)
		p := t.Policy("%s, %s", only(cluster1), frozen)
		budget := t.Policy(oneSlot)
		f.submit(v2)
		Eventually(f.Rollout).Should(And(be.Reconciling(v1alpha1.ReasonClosed, "cluster1: closed by policy "+p.Name, "freeze peak: Peak season"),
			HaveField("Status.Summary", v1alpha1.ClusterCounts{Total: 3, Succeeded: 2, Waiting: 1})))
		Expect(f.modes()).To(Equal(modes{cluster1: v1, cluster2: v2, cluster3: v2}))
		Eventually(budget.Status).Should(And(HaveField("Holders", BeEmpty()), HaveField("Waiters", BeEmpty())))

		f.Progressive().ProgressDeadline = deadline.String()
		f.Apply()
		ends := time.Now().Add(deadline + 2*time.Second).Truncate(time.Second)
		p.Set(`%s, freezes: [{name: peak, from: "2000-01-01T00:00:00Z", until: %q}]`, only(cluster1), ends.Format(time.RFC3339))
		Eventually(f.modes).Should(HaveKeyWithValue(cluster1, v2))
		Expect(time.Now()).To(BeTemporally(">=", ends))
		Eventually(f.Rollout).Should(be.Ready("3 of 3"))
	})

	It("of a mandatory group holds the open clusters too", func() {
		t := team.New()
		f := newFlags(t, cluster1, cluster2)
		f.SetCanary(cluster2)
		f.Progressive().MandatoryDecisionGroups.MandatoryDecisionGroups = []clusterv1alpha1.MandatoryDecisionGroup{{GroupName: "canary"}}
		f.Install()
		p := t.Policy("%s, %s", only(cluster2), frozen)
		f.submit(v2)
		Eventually(f.Rollout).Should(be.Reconciling(v1alpha1.ReasonClosed, "cluster2: closed by policy "+p.Name))
		f.expectToStay(modes{cluster1: v1, cluster2: v1})

		p.Delete()
		Eventually(f.Rollout).Should(be.Ready("revision 2: 2 of 2"))
	})

	It("delays neither the revert of a cluster that fails nor the rollback of the fleet", func() {
		t := team.New()
		a := t.App(cluster1, cluster2)
		a.Spec.OnFailure = v1alpha1.FailureRollback
		a.Install()
		a.BreakOn(cluster2)
		a.Submit(v2)
		Eventually(a.On(cluster2).Running).Should(HaveKey(broken))
		Expect(a.On(cluster1).Running()).To(Equal(allV2))

		t.Policy(frozen)
		Eventually(a.Rollout).Should(HaveField("Status.ChangeControl", Not(BeNil())))
		sample.FailSoon(a.Release())
		a.Apply()
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack, "2 of 2 touched clusters"))
		expectRunning(a, allV1, cluster1, cluster2)
	})

	It("holds a joiner and a removal", func() {
		t := team.New()
		f := installFlags(t, cluster1, cluster2)
		p := t.Policy(frozen)
		place(f.App, cluster1, cluster3)
		Eventually(f.Rollout).Should(be.Holding(v1alpha1.HoldClosed, cluster3, p.Name))
		Consistently(f.modes).WithTimeout(2 * bed.RemovalGrace).Should(Equal(modes{cluster1: v1, cluster2: v1}))
		Expect(t.Author.Runs("status", f.Name)).To(MatchRegexp("cluster2.*" + p.Name))

		p.Delete()
		Eventually(f.modes).Should(Equal(modes{cluster1: v1, cluster3: v1}))
		Eventually(f.Rollout).Should(be.Ready("2 of 2"))
	})

	It("holds what a changed label would bring", func() {
		t := team.New()
		f := newFlags(t, cluster1)
		f.Spec.Overrides = []v1alpha1.Override{{
			ClusterSelector: &metav1.LabelSelector{MatchLabels: map[string]string{t.Name: "large"}},
			Target:          v1alpha1.OverrideTarget{Kind: "ConfigMap"},
			Patch:           []v1alpha1.PatchOperation{{Op: "replace", Path: "/data/mode", Value: &apiextensionsv1.JSON{Raw: []byte(`"large"`)}}},
		}}
		f.Install()
		p := t.Policy(frozen)
		bed.LabelCluster(cluster1, t.Name+"=large")
		Eventually(f.Rollout).Should(be.Reconciling(v1alpha1.ReasonClosed, "cluster1: closed by policy "+p.Name))
		f.expectToStay(modes{cluster1: v1})

		p.Delete()
		Eventually(f.modes).Should(Equal(modes{cluster1: "large"}))
	})

	It("keeps an object that a revision drops, holds a deletion, and lets a detach go", func() {
		t := team.New()
		f, detached := newFlags(t, cluster1, cluster2), newFlags(t, cluster1)
		extra := &corev1.ConfigMap{ObjectMeta: f.Within("extra")}
		extraOn := func(cluster string) func() (bool, error) {
			return handle.Of[corev1.ConfigMap](bed.Fleet.Clusters[cluster], extra.Namespace, extra.Name).Exists
		}
		f.Add(extra)
		installAll(f.App, detached.App)
		p := t.Policy("%s, %s", only(cluster1), frozen)
		f.Drop(extra)
		f.submit(v2)
		Eventually(f.Rollout).Should(And(be.Holding(v1alpha1.HoldClosed, cluster1), HaveField("Status.Summary.Succeeded", int32(1))))

		Expect(t.Author.Delete(ctx, f.Rollout.Now())).To(Succeed())
		f.expectToStay(modes{cluster1: v1})
		Expect(extraOn(cluster1)()).To(BeTrue())
		Eventually(f.Rollout).Should(HaveField("Status.Conditions", ContainElement(HaveField("Message", be.Saying(cluster1, p.Name)))))
		t.Author.Runs("detach", detached.Name)
		Expect(detached.modes()).To(Equal(modes{cluster1: v1}))

		p.Delete()
		Eventually(f.modes).Should(BeEmpty())
		Eventually(extraOn(cluster1)).Should(BeFalse())
		Eventually(f.Rollout.Exists).Should(BeFalse())
	})

	It("holds a cluster that returns", Serial, func() {
		t := team.New()
		f := installFlags(t, cluster1, cluster2)
		heal := bed.Cut(cluster2)
		Eventually(f.Placement).Should(HaveField("Status.NumberOfSelectedClusters", int32(1)))
		f.submit(v2)
		Eventually(f.Rollout).Should(HaveField("Status", And(HaveField("Outcome", v1alpha1.OutcomeCompleted), HaveField("Revision", int64(2)))))

		p := t.Policy(frozen)
		heal()
		Eventually(f.Rollout).Should(be.Holding(v1alpha1.HoldClosed, cluster2, p.Name))
		f.expectToStay(modes{cluster1: v2, cluster2: v1})

		p.Delete()
		Eventually(f.modes).Should(Equal(modes{cluster1: v2, cluster2: v2}))
	})
})
