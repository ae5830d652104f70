package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

var _ = Describe("An operator", func() {
	It("who aborts in one cluster halts the fleet, though OCM applies the work again", func() {
		a := app.New(cluster1, cluster2).Install()
		expectUntouched := a.Untouched(cluster2)
		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Progressing("pausing"))

		release := a.BatchRelease(cluster1, 0).Now()
		Expect(a.On(cluster1).Kubectl("annotate", "batchrelease", release.Name,
			v1alpha1.AbortAnnotation+"="+a.Rollout.Now().Status.Attempt.ID)).Error().To(Succeed())
		a.Resync()
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "cluster1: web: aborted", "reverted"))
		expectUntouched()
	})
})
