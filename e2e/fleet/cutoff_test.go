package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

var _ = Describe("A cluster that is cut off from the hub", Serial, func() {
	// submitAndCut lets the first cluster receive a change, which its agent sees only once the hub is out of reach.
	submitAndCut := func(a *app.App, image string) (heal func()) {
		GinkgoHelper()
		start := bed.Stop("cluster1-agent")
		a.Submit(image)
		for i := range a.Spec.Releases {
			Eventually(a.BatchRelease(cluster1, i)).Should(Satisfy(func(br *v1alpha1.BatchRelease) bool {
				return br.Generation > br.Status.ObservedGeneration
			}))
		}
		heal = bed.Cut(cluster1)
		start()
		return heal
	}

	It("finishes a release alone, holds its slot meanwhile, and reports when healed", func() {
		a := app.New(cluster1, cluster2).Install()
		expectUntouched := a.Untouched(cluster2)
		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Progressing("cluster1: web: batch 1 of 3", "pausing"))

		sample.HoldAt(a.Release(), 0)
		heal := submitAndCut(a, v2)
		Eventually(a.BatchRelease(cluster1, 0)).Should(be.Ready("3 batches"))
		a.On(cluster1).ExpectPlain(a.Web)
		Eventually(a.Rollout).Should(be.Reconciling(v1alpha1.ReasonBlocked, "cluster1: unreachable; it keeps its slot"))
		Expect(a.Report(cluster1).Now().Status.Phase).To(Equal(v1alpha1.ReportProgressing))
		expectUntouched()

		heal()
		Eventually(a.Rollout).Should(be.Ready("revision 2: 2 of 2"))
		Expect(a.Report(cluster1).Now().Status).To(And(HaveField("Phase", v1alpha1.ReportSucceeded), HaveField("Attempt.Number", int64(2))))
	})

	It("fails at the deadline, and no other cluster starts", func() {
		a := app.New(cluster1, cluster2).Install()
		expectUntouched := a.Untouched(cluster2)

		a.Progressive().ProgressDeadline = "5s"
		submitAndCut(a, v2)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "cluster1: not healthy after 5s"))
		expectUntouched()
	})

	It("reverts a release that has finished when its sibling fails", func() {
		a := app.New(cluster1)
		api := sample.Deployment(a.Name, "api", 3)
		a.Add(api)
		a.Spec.Releases = append(a.Spec.Releases, sample.Release(api))
		a.Install()
		web := a.On(cluster1)
		stableWeb := a.Web.DeepCopy()
		stableAPI := api.DeepCopy()

		sample.SetImage(api, broken)
		heal := submitAndCut(a, v2)
		Eventually(a.BatchRelease(cluster1, 0)).Should(be.Progressing("batch 3 of 3: ready; waiting for BatchRelease"))
		Eventually(web.Running).Should(Equal(pods{v2: 5}))

		a.BatchRelease(cluster1, 1).Edit(web.Client(), func(br *v1alpha1.BatchRelease) { sample.FailSoon(&br.Spec.Release) })
		Eventually(a.BatchRelease(cluster1, 0)).Should(be.Stalled(v1alpha1.ReasonSiblingFailed, a.Name+"/api failed", "reverted"))
		web.ExpectPlain(stableWeb)
		site.Site{Cluster: cluster1, Namespace: a.Name, Name: api.Name}.ExpectPlain(stableAPI)

		heal()
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "cluster1: api: batch 1 of 3"))

		sample.SetImage(api, v2)
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 3"))
		web.ExpectPlain(a.Web)
	})
})
