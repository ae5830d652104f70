package agent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("Who writes the workload", func() {
	It("puts drift right, and reports a writer that keeps at it", func() {
		s := solo.New().Install()
		drift := func() {
			s.Deployment().Edit(s.Client(), func(d *appsv1.Deployment) { d.Spec.RevisionHistoryLimit = ptr.To[int32](1) })
		}
		for range 3 {
			drift()
			s.ExpectPlain(s.Web)
		}
		drift()
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonConflict, "something else keeps changing"))
		Consistently(s.Deployment()).Should(HaveField("Spec.RevisionHistoryLimit", HaveValue(BeEquivalentTo(1))))
	})

	It("lets `kubectl rollout restart` restart each pod once", func() {
		s := solo.New()
		s.Web.Spec.Strategy = sample.Rolling(3, 0)
		s.Install()

		Expect(s.Kubectl("rollout", "restart", "deployment/web")).To(ContainSubstring("restarted"))
		Expect(s.Kubectl("rollout", "status", "deployment/web")).To(ContainSubstring("successfully rolled out"))
		Consistently(s.Status).Should(be.Ready())
		Expect(s.History().Created(v1)).To(Equal(20))
	})
})
