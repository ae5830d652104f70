package agent_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/example"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

var _ = Describe("The examples", func() {
	It("plan.yaml moves one pod at a time as far as its batchPartition", func() {
		const image = "example.com/search:v1"
		bed.Own("search")
		search := site.InDefault(cluster1, "search")
		release := handle.Of[v1alpha1.BatchRelease](search.Client(), search.Namespace, search.Name)
		DeferCleanup(func() { bed.Kubectl(cluster1, "delete", "deployment", search.Name) })
		example.Apply(cluster1, "plan.yaml")
		Eventually(release).Should(be.Ready())

		example.Apply(cluster1, "plan.yaml", image, v2)
		Eventually(release).Should(be.Reconciling(v1alpha1.ReasonPaused, "batch 1 of 3", "batchPartition is 0"))
		Eventually(search.Running).Should(Equal(pods{image: 6, v2: 3}))
		history := search.History()
		Expect(history.FirstWithReady(v2, 3).Seen).To(BeTemporally(">", history.Since(v2)[0].Seen.Add(1500*time.Millisecond)))

		example.Apply(cluster1, "plan.yaml", image, v2, "batchPartition: 0", "batchPartition: 2")
		Eventually(release).Should(And(be.Ready("3 batches"), HaveField("Status.RolloutStrategy", v1alpha1.DecreaseFirst)))
	})

	It("batchrelease.yaml works on one cluster with no hub", func() {
		bed.Own("api")
		api := site.InDefault(cluster1, "api")
		release := handle.Of[v1alpha1.BatchRelease](api.Client(), api.Namespace, api.Name)
		DeferCleanup(func() { bed.Kubectl(cluster1, "delete", "deployment", api.Name) })
		example.Apply(cluster1, "batchrelease.yaml")
		Eventually(release).Should(be.Ready())

		example.Apply(cluster1, "batchrelease.yaml", "example.com/api:v1", v2)
		Eventually(release).Should(be.Ready("released in 2 batches"))
		Eventually(api.Running).Should(Equal(pods{v2: 4}))
		Expect(bed.Kubectl(cluster1, "explain", "batchrelease.spec.rolloutPlan.rolloutBatches.pause")).To(ContainSubstring("must stay ready"))
	})
})
