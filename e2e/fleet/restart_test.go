package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
)

var _ = Describe("A restart of the hub and the agent", func() {
	restart := func() {
		GinkgoHelper()
		startHub := bed.Stop("hub-controller")
		startAgent := bed.Stop("cluster1-agent")
		startHub()
		startAgent()
	}

	It("writes nothing at rest", Serial, func() {
		a := app.New(cluster1).Install()
		versions := func() (versions []string) {
			for _, object := range []client.Object{a.Rollout.Now(), a.Report(cluster1).Now(), a.BatchRelease(cluster1, 0).Now()} {
				versions = append(versions, object.GetResourceVersion())
			}
			return versions
		}
		before := versions()
		expectUntouched := a.Untouched(cluster1)
		generation := a.On(cluster1).Deployment().Now().Generation

		restart()
		// Another rollout that runs to its end shows that both are at work again.
		app.New(cluster1).Install()
		expectUntouched()
		Expect(versions()).To(Equal(before))
		Expect(a.On(cluster1).Deployment()()).To(HaveField("Generation", generation))
	})

	It("resumes a release from what is in the API", Serial, func() {
		a := app.New(cluster1, cluster2).Install()
		a.Submit(v2)
		Eventually(a.On(cluster1).Running).WithPolling(0).Should(HaveKey(v2))

		restart()
		Eventually(a.Rollout).Should(be.Ready("revision 2: 2 of 2"))
		Expect(a.Rollout.Now().Status.Attempt.Number).To(BeEquivalentTo(2))
		for _, cluster := range []string{cluster1, cluster2} {
			a.On(cluster).ExpectPlain(a.Web)
			Expect(a.On(cluster).History().Created(v2)).To(Equal(5))
		}
	})

	It("is not needed to bring back a report that was deleted", func() {
		a := app.New(cluster1).Install()
		report := a.Report(cluster1).Now()
		Expect(bed.Fleet.Hub.Delete(ctx, report)).To(Succeed())
		Eventually(a.Report(cluster1)).Should(And(HaveField("UID", Not(Equal(report.UID))), HaveField("Status", report.Status)))
		Expect(a.Rollout()).To(be.Ready())
	})
})
