package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/example"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

var _ = Describe("Stages", func() {
	It("of stages.yaml wait for a missing value and an approval, and release a changed label in waves", func() {
		bed.Own("ledger")
		rollout := handle.Of[v1alpha1.FleetRollout](bed.Fleet.Hub, metav1.NamespaceDefault, "ledger")
		staging := site.InDefault(cluster3, "ledger")
		production := site.InDefault(cluster4, "ledger")
		bed.LabelCluster(cluster3, "env=staging", "region=eu")
		bed.LabelCluster(cluster4, "env=production", "size=small")
		example.Apply("hub", "stages.yaml")
		Eventually(rollout).Should(be.Stalled(v1alpha1.ReasonInvalidSpec, "cluster4: spec.overrides[0].patch[0].value", "cluster.labels.region"))
		Expect(staging.LivePods()).To(BeEmpty())

		bed.LabelCluster(cluster4, "region=us")
		app.Approve(rollout, "stage production")
		Eventually(rollout).Should(be.Ready("2 of 2"))
		Expect(staging.Reading("SITE")()).To(Equal(pods{"cluster3.eu": 3}))
		Expect(production.Reading("SITE")()).To(Equal(pods{"cluster4.us": 2}))

		bed.LabelCluster(cluster3, "region=ap")
		bed.LabelCluster(cluster4, "region=ap")
		Eventually(staging.Reading("SITE")).Should(Equal(pods{"cluster3.ap": 3}))
		Eventually(rollout).Should(be.Reconciling(v1alpha1.ReasonAwaitingApproval))
		Expect(production.Reading("SITE")()).To(Equal(pods{"cluster4.us": 2}))
		bed.Kubectl("hub", "annotate", "fleetrollout", "ledger", v1alpha1.AbortAnnotation+"="+rollout.Now().Status.Attempt.ID)
		Eventually(rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		Eventually(staging.Reading("SITE")).Should(Equal(pods{"cluster3.eu": 3}))
	})
})
