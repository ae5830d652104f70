package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("A restart of the hub and the agent", func() {
	restart := func() {
		GinkgoHelper()
		startHub, startAgent := stop("hub-controller"), stop("cluster1-agent")
		startHub()
		startAgent()
	}

	It("writes nothing at rest (I1)", func() {
		a := newApp(cluster1).install()
		versions := func() (versions []string) {
			for _, object := range []client.Object{a.rollout.now(), a.report(cluster1).now(), a.batchRelease(cluster1, 0).now()} {
				versions = append(versions, object.GetResourceVersion())
			}
			return versions
		}
		before, expectUntouched := versions(), a.untouched(cluster1)
		generation := a.on(cluster1).deployment().now().Generation

		restart()
		// Another rollout that runs to its end shows that both are at work again.
		newApp(cluster1).install()
		expectUntouched()
		Expect(versions()).To(Equal(before))
		Expect(a.on(cluster1).deployment()()).To(HaveField("Generation", generation))
	})

	It("resumes a release from what is in the API", func() {
		a := newApp(cluster1, cluster2).install()
		a.submit(v2)
		Eventually(a.on(cluster1).running).WithPolling(0).Should(HaveKey(v2))

		restart()
		Eventually(a.rollout).Should(beReady("revision 2: 2 of 2"))
		Expect(a.rollout.now().Status.Attempt.Number).To(BeEquivalentTo(2))
		for _, cluster := range []string{cluster1, cluster2} {
			a.on(cluster).expectPlain(a.web)
			Expect(a.on(cluster).history().Created(v2)).To(Equal(5))
		}
	})

	It("is not needed to bring back a report that was deleted", func() {
		a := newApp(cluster1).install()
		report := a.report(cluster1).now()
		Expect(fleet.Hub.Delete(ctx, report)).To(Succeed())
		Eventually(a.report(cluster1)).Should(And(HaveField("UID", Not(Equal(report.UID))), HaveField("Status", report.Status)))
		Expect(a.rollout()).To(beReady())
	})
})
