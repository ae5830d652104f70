package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

var _ = Describe("Who writes the workload", func() {
	It("is the agent alone, however often OCM applies the work again", func() {
		a := app.New(cluster1).Install()
		web := a.On(cluster1)
		release := a.BatchRelease(cluster1, 0)
		sample.HoldAt(a.Release(), 2)
		a.Submit(v2)

		applies := 0
		Eventually(func() (*v1alpha1.FleetRollout, error) {
			applies++
			a.Resync()
			// The release cannot end before that many, however fast it is.
			if applies == 10 {
				sample.HoldAt(a.Release(), 0)
				a.Apply()
			}
			return a.Rollout()
		}).WithPolling(0).Should(be.Ready("revision 2"))

		Expect(applies).To(BeNumerically(">", 10))
		web.ExpectPlain(a.Web)
		Expect(web.History().Created(v1)).To(Equal(5))
		Expect(web.History().Created(v2)).To(Equal(5))
		Expect(release.Now().Status.Drift).To(BeNil())
		Expect(release.Now().Finalizers).To(BeEmpty())
	})

	It("passes to the agent before any pod changes, when a plan and an image come together and no agent runs", Serial, func() {
		a := app.New(cluster1)
		plan := a.Spec.Releases
		a.Spec.Releases = nil
		web := a.Install().On(cluster1)
		start := bed.Stop("cluster1-agent")

		a.Spec.Releases = plan
		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Progressing("waiting for fleetwave-agent"))
		Consistently(web.Running).Should(Equal(pods{v1: 5}))

		start()
		Eventually(web.Running).Should(Equal(pods{v1: 4, v2: 1}))
		Consistently(web.Running).Should(Equal(pods{v1: 4, v2: 1}))
	})

	It("passes back to OCM when the release is withdrawn, with no restart", func() {
		a := app.New(cluster1).Install()
		web := a.On(cluster1)
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Ready("revision 2"))

		a.Spec.Releases = nil
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 3"))
		Expect(web.Releases()).To(BeEmpty())
		Expect(web.History().Created(v2)).To(Equal(5))

		a.Submit(v3)
		Eventually(a.Rollout).Should(be.Ready("revision 4"))
		web.ExpectPlain(a.Web)
	})

	It("proves a workload again that was deleted, which OCM brings back on the baseline", func() {
		a := app.New(cluster1).Install()
		web := a.On(cluster1)
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		Eventually(a.Work(cluster1)).Should(
			HaveField("Spec.Workload.Manifests", HaveEach(HaveField("Raw", Not(ContainSubstring(`"image":"v1"`))))))
		Eventually(a.Work(cluster1)).Should(be.WithCondition("Applied", HaveField("ObservedGeneration", a.Work(cluster1).Now().Generation)))

		gone := web.Deployment().Now()
		Expect(web.Client().Delete(ctx, gone)).To(Succeed())
		Eventually(a.Report(cluster1)).Should(HaveField("Status.Phase", v1alpha1.ReportProgressing))
		a.Resync()
		Eventually(a.BatchRelease(cluster1, 0)).Should(And(be.Ready(), HaveField("Status.WorkloadUID", Not(Equal(gone.UID)))))
		web.ExpectPlain(a.Web)
		Expect(web.History().Created(v1)).To(Equal(5))
	})
})
