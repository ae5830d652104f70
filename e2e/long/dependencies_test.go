package long_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/team"
)

// unusable is an image with which a release fails at once.
const unusable = "Invalid:name"

func dependOn(dependent, dependency *app.App) {
	dependent.Spec.DependsOn = []v1alpha1.Dependency{{Namespace: dependency.Namespace, Name: dependency.Name}}
}

func awaiting(cluster string, phrases ...string) OmegaMatcher {
	return And(be.Reconciling(v1alpha1.ReasonAwaitingDependency), be.Holding(v1alpha1.HoldDependency, cluster, phrases...))
}

var _ = Describe("A rollout that depends on another", changeControl, func() {
	It("follows it cluster by cluster, though it is applied first and they share a budget", func() {
		t := team.New()
		base, shop := t.App(cluster1, cluster2), allAtOnce(t.App(cluster1, cluster2))
		dependOn(shop, base)
		installAll(shop, base)
		p := t.Policy("maxRolloutsPerCluster: 1, " + oneSlot)

		shop.Spec.DependsOn[0].MatchLabels = map[string]string{"version": v2}
		shop.Submit(v2)
		Eventually(shop.Rollout).Should(awaiting(cluster1, base.Name, "does not have the label version=v2"))
		Eventually(p.Status).Should(And(HaveField("Holders", BeEmpty()), HaveField("Waiters", BeEmpty())))

		freeze := t.Policy("%s, %s", only(cluster2), frozen)
		sample.SetImage(base.Web, v2)
		applyWith(base, func(meta *metav1.ObjectMeta) { metav1.SetMetaDataLabel(meta, "version", v2) })
		expectRunning(shop, allV2, cluster1)
		Expect(base.On(cluster2).Running()).To(Equal(allV1))

		freeze.Delete()
		expectReady(base, shop)
		flights := t.Flights()
		for attempt := range int64(2) {
			Expect(flights.Of(base.Name, attempt+1)).To(HaveLen(2))
			for _, first := range flights.Of(base.Name, attempt+1) {
				Expect(flights.Of(shop.Name, attempt+1)).To(
					ContainElement(And(HaveField("Cluster", first.Cluster), HaveField("From", BeNumerically(">", first.Until)))))
			}
		}
		Expect(flights[4:].MostClusters(cluster1, cluster2)).To(Equal(1))
	})

	It("says that it is missing, does not select a cluster, or was skipped there", func() {
		t := team.New()
		base, f := newFlags(t, cluster1, cluster2), newFlags(t, cluster1, cluster2, cluster3)
		dependOn(f.App, base.App)
		f.Create()
		Eventually(f.Rollout).Should(awaiting(cluster1, base.Name, "does not exist"))

		base.Progressive().MinSuccessTime.Duration = time.Hour
		base.Create()
		Eventually(base.Rollout).Should(soaking(1))
		Eventually(f.Rollout).Should(awaiting(cluster1, "has yet to succeed here"))
		f.expectToStay(modes{})
		t.Author.Runs("skip", base.Name, cluster2)
		base.Progressive().MinSuccessTime.Duration = 0
		base.Apply()
		Eventually(f.Rollout).Should(awaiting(cluster2, "was skipped here"))
		f.expectToStay(modes{cluster1: v1})
		Expect(t.Author.Runs("status", f.Name, cluster3)).To(be.Saying(base.Name, "does not select this cluster"))
	})

	It("is told only that one in another namespace has halted or rolled back, and rolls back only by itself", func() {
		platform, t := team.New(), team.New()
		base, f := platform.App(cluster1, cluster2), newFlags(t, cluster1, cluster2)
		dependOn(f.App, base)
		installAll(base, f.App)
		f.Progressive().MinSuccessTime.Duration = time.Hour
		f.submit(v2)
		Eventually(f.Rollout).Should(soaking(1))

		base.Submit(unusable)
		Eventually(base.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "InvalidImageName"))
		name := platform.Name + "/" + base.Name
		Eventually(f.Rollout).Should(be.Holding(v1alpha1.HoldDependency, cluster2, name+", which has halted"))
		Expect(t.Author.Runs("status", f.Name, "--output=yaml")).To(And(ContainSubstring(name), Not(ContainSubstring("InvalidImageName"))))

		platform.Author.Runs("abort", base.Name)
		Eventually(f.Rollout).Should(be.Holding(v1alpha1.HoldDependency, cluster2, name+", which has been rolled back"))
		f.expectToStay(modes{cluster1: v2, cluster2: v1})

		t.Author.Runs("abort", f.Name)
		Eventually(f.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		Expect(f.modes()).To(Equal(modes{cluster1: v1, cluster2: v1}))
	})

	It("names a cycle, and goes on once that is broken", func() {
		t := team.New()
		a, b := newFlags(t, cluster1), newFlags(t, cluster1)
		dependOn(a.App, b.App)
		dependOn(b.App, a.App)
		a.Create()
		b.Create()
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonDependencyCycle, a.Name+" -> "+b.Name+" -> "+a.Name))
		Eventually(b.Rollout).Should(be.Stalled(v1alpha1.ReasonDependencyCycle, b.Name+" -> "+a.Name+" -> "+b.Name))
		Expect(a.modes()).To(BeEmpty())

		b.Spec.DependsOn = nil
		b.Apply()
		expectReady(b.App, a.App)
	})
})
