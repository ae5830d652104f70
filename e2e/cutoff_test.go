package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var _ = Describe("A cluster that is cut off from the hub", func() {
	// submitAndCut lets the first cluster receive a change, which its agent sees only once the hub is out of reach.
	submitAndCut := func(a *app, image string) (heal func()) {
		GinkgoHelper()
		start := stop("cluster1-agent")
		a.submit(image)
		for i := range a.spec.Releases {
			Eventually(a.batchRelease(cluster1, i)).Should(Satisfy(func(br *v1alpha1.BatchRelease) bool { return br.Generation > br.Status.ObservedGeneration }))
		}
		heal = cut(cluster1)
		start()
		return heal
	}

	It("finishes a release alone, holds its slot meanwhile, and reports when healed", func() {
		a := newApp(cluster1, cluster2).install()
		expectUntouched := a.untouched(cluster2)
		holdAt(a.release(), 1)
		a.submit(v2)
		Eventually(a.rollout).Should(beProgressing("cluster1: web: batch 1 of 3", "pausing"))

		holdAt(a.release(), 0)
		heal := submitAndCut(a, v2)
		Eventually(a.batchRelease(cluster1, 0)).Should(beReady("3 batches"))
		a.on(cluster1).expectPlain(a.web)
		Eventually(a.rollout).Should(be(v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, "cluster1: unreachable; it keeps its slot"))
		Expect(a.report(cluster1).now().Status.Phase).To(Equal(v1alpha1.ReportProgressing))
		expectUntouched()

		heal()
		Eventually(a.rollout).Should(beReady("revision 2: 2 of 2"))
		Expect(a.report(cluster1).now().Status).To(And(HaveField("Phase", v1alpha1.ReportSucceeded), HaveField("Attempt.Number", int64(2))))
	})

	It("fails at the deadline, and no other cluster starts (M1)", func() {
		a := newApp(cluster1, cluster2).install()
		expectUntouched := a.untouched(cluster2)

		a.progressive().ProgressDeadline = "5s"
		submitAndCut(a, v2)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "cluster1: not healthy after 5s"))
		expectUntouched()
	})

	It("reverts a release that has finished when its sibling fails (M4)", func() {
		a := newApp(cluster1)
		api := newDeployment(a.name, "api", 3)
		a.add(api)
		a.spec.Releases = append(a.spec.Releases, newRelease(api))
		a.install()
		web, stableWeb, stableAPI := a.on(cluster1), a.web.DeepCopy(), api.DeepCopy()

		setImage(api, broken)
		heal := submitAndCut(a, v2)
		Eventually(a.batchRelease(cluster1, 0)).Should(beProgressing("batch 3 of 3: ready; waiting for BatchRelease"))
		Eventually(web.running).Should(Equal(pods{v2: 5}))

		a.batchRelease(cluster1, 1).edit(web.client(), func(br *v1alpha1.BatchRelease) { failSoon(&br.Spec.Release) })
		Eventually(a.batchRelease(cluster1, 0)).Should(beStalled(v1alpha1.ReasonSiblingFailed, a.name+"/api failed", "reverted"))
		web.expectPlain(stableWeb)
		site{Cluster: cluster1, Namespace: a.name, Name: api.Name}.expectPlain(stableAPI)

		heal()
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "cluster1: api: batch 1 of 3"))

		setImage(api, v2)
		a.apply()
		Eventually(a.rollout).Should(beReady("revision 3"))
		web.expectPlain(a.web)
	})
})
