package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var _ = Describe("Who writes the workload", func() {
	It("is the agent alone, however often OCM applies the work again (J1)", func() {
		a := newApp(cluster1).install()
		web, release := a.on(cluster1), a.batchRelease(cluster1, 0)
		holdAt(a.release(), 2)
		a.submit(v2)

		applies := 0
		Eventually(func() (*v1alpha1.FleetRollout, error) {
			applies++
			a.resync()
			// The release cannot end before that many, however fast it is.
			if applies == 10 {
				holdAt(a.release(), 0)
				a.apply()
			}
			return a.rollout()
		}).WithPolling(0).Should(beReady("revision 2"))

		Expect(applies).To(BeNumerically(">", 10))
		web.expectPlain(a.web)
		Expect(web.history().Created(v1)).To(Equal(5))
		Expect(web.history().Created(v2)).To(Equal(5))
		Expect(release.now().Status.Drift).To(BeNil())
		Expect(release.now().Finalizers).To(BeEmpty())
	})

	It("passes to the agent before any pod changes, when a plan and an image come together and no agent runs (D3)", func() {
		a := newApp(cluster1)
		plan := a.spec.Releases
		a.spec.Releases = nil
		web := a.install().on(cluster1)
		start := stop("cluster1-agent")

		a.spec.Releases = plan
		holdAt(a.release(), 1)
		a.submit(v2)
		Eventually(a.rollout).Should(beProgressing("waiting for fleetwave-agent"))
		Consistently(web.running).Should(Equal(pods{v1: 5}))

		start()
		Eventually(web.running).Should(Equal(pods{v1: 4, v2: 1}))
		Consistently(web.running).Should(Equal(pods{v1: 4, v2: 1}))
	})

	It("passes back to OCM when the release is withdrawn, with no restart", func() {
		a := newApp(cluster1).install()
		web := a.on(cluster1)
		a.submit(v2)
		Eventually(a.rollout).Should(beReady("revision 2"))

		a.spec.Releases = nil
		a.apply()
		Eventually(a.rollout).Should(beReady("revision 3"))
		Expect(web.releases()).To(BeEmpty())
		Expect(web.history().Created(v2)).To(Equal(5))

		a.submit(v3)
		Eventually(a.rollout).Should(beReady("revision 4"))
		web.expectPlain(a.web)
	})

	It("puts drift right, and reports a writer that keeps at it", func() {
		s := newSolo().install()
		drift := func() {
			s.deployment().edit(s.client(), func(d *appsv1.Deployment) { d.Spec.RevisionHistoryLimit = ptr.To[int32](1) })
		}
		for range 3 {
			drift()
			s.expectPlain(s.web)
		}
		drift()
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonConflict, "something else keeps changing"))
		Consistently(s.deployment()).Should(HaveField("Spec.RevisionHistoryLimit", HaveValue(BeEquivalentTo(1))))
	})

	It("lets `kubectl rollout restart` restart each pod once", func() {
		s := newSolo()
		s.web.Spec.Strategy = rolling(3, 0)
		s.install()

		Expect(s.kubectl("rollout", "restart", "deployment/web")).To(ContainSubstring("restarted"))
		Expect(s.kubectl("rollout", "status", "deployment/web")).To(ContainSubstring("successfully rolled out"))
		Consistently(s.status).Should(beReady())
		Expect(s.history().Created(v1)).To(Equal(20))
	})

	It("proves a workload again that was deleted, which OCM brings back on the baseline", func() {
		a := newApp(cluster1).install()
		web := a.on(cluster1)
		a.submit(v2)
		Eventually(a.rollout).Should(beReady("revision 2"))
		Eventually(a.work(cluster1)).Should(HaveField("Spec.Workload.Manifests", HaveEach(HaveField("Raw", Not(ContainSubstring(`"image":"v1"`))))))
		Eventually(a.work(cluster1)).Should(haveCondition("Applied", HaveField("ObservedGeneration", a.work(cluster1).now().Generation)))

		gone := web.deployment().now()
		Expect(web.client().Delete(ctx, gone)).To(Succeed())
		Eventually(a.report(cluster1)).Should(HaveField("Status.Phase", v1alpha1.ReportProgressing))
		a.resync()
		Eventually(a.batchRelease(cluster1, 0)).Should(And(beReady(), HaveField("Status.WorkloadUID", Not(Equal(gone.UID)))))
		web.expectPlain(a.web)
		Expect(web.history().Created(v1)).To(Equal(5))
	})
})
