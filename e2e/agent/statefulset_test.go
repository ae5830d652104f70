package agent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("A StatefulSet", func() {
	It("of one pod under a disruption budget starts, fails and reverts", func() {
		s := solo.NewOf(kinds.StatefulSets)
		s.Web.Spec.Replicas = ptr.To[int32](1)
		bed.Create(s.Client(), &policyv1.PodDisruptionBudget{
			ObjectMeta: s.Web.ObjectMeta,
			Spec:       policyv1.PodDisruptionBudgetSpec{MinAvailable: ptr.To(intstr.FromInt32(1)), Selector: sample.Selecting(s.Name)},
		})
		s.Install()

		sample.FailSoon(&s.Release)
		s.Submit(broken)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "web-0 not Ready", "reverted"))
		s.ExpectOn(v1)
		Expect(s.History().Created(broken)).To(Equal(1))
	})

	It("gives a lost pod the revision that it had, with the agent stopped", Serial, func() {
		s := solo.NewOf(kinds.StatefulSets).Install()
		s.SubmitUpTo(v2, 2, pods{v1: 5, v2: 5})
		Expect(s.PodsOf(v2)[0].Name).To(Equal("web-5"))
		bed.Stop("cluster1-agent")

		s.Excuse()
		for _, image := range []string{v1, v2} {
			Expect(s.Client().Delete(ctx, &s.PodsOf(image)[0])).To(Succeed())
			Eventually(s.Running).Should(Equal(pods{v1: 5, v2: 5}))
		}
	})

	It("whose pods have all stopped being Ready takes the fix from its lowest ordinal up", func() {
		s := solo.NewOf(kinds.StatefulSets)
		s.Web.Spec.Replicas = ptr.To[int32](4)
		for _, pod := range s.Install().LivePods() {
			s.SetReady(&pod, corev1.ConditionFalse)
		}
		s.SubmitUpTo(v2, 1, pods{"unready": 3, v2: 1})
		Expect(s.PodsOf(v2)[0].Name).To(Equal("web-0"))
		s.Finish()
	})

	It("whose first install is stuck on a broken pod takes the fix", func() {
		s := solo.NewOf(kinds.StatefulSets)
		s.Web.Spec.Replicas = ptr.To[int32](4)
		s.Release.RolloutPlan.RolloutBatches = nil
		sample.SetImage(s.Web, broken)
		bed.Create(s.Client(), s.BatchRelease(s.Name))
		Eventually(s.Status).Should(be.Progressing("0 of 4 pods ready; web-0 not Ready"))

		s.Submit(v1)
		s.Finish()
	})
})
