package agent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("A release that fails", func() {
	It("keeps its pods under Hold, and reverts once that is changed to Revert", func() {
		s := solo.New().Install()
		stable := s.Web.DeepCopy()

		s.Release.OnFailure = v1alpha1.FailureHold
		sample.FailSoon(&s.Release)
		s.Submit(broken)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "batch 1 of 3", "held as they are"))
		Consistently(s.Running).Should(Equal(pods{v1: 10, broken: 1}))

		s.Release.OnFailure = v1alpha1.FailureRevert
		s.Apply()
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "reverted"))
		s.ExpectPlain(stable)
		Expect(s.ReplicaSets()).To(HaveLen(1))
		Expect(s.History().Created(v1)).To(Equal(10))
	})

	It("reverts from a later batch when its pods stop being Ready", func() {
		s := solo.New().Install()
		stable := s.Web.DeepCopy()
		s.SubmitUpTo(v2, 2, pods{v1: 5, v2: 5})

		sample.FailSoon(&s.Release)
		s.Apply()
		updated := s.PodsOf(v2)
		s.SetReady(&updated[0], corev1.ConditionFalse)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "batch 2 of 3", updated[0].Name, "reverted"))
		s.ExpectPlain(stable)
		Expect(s.History().Since(v2).FewestReady()).To(Equal(9))
	})

	It("moves no pod for a manifest that the API server refuses", func() {
		s := solo.New().Install()
		stable := s.Web.DeepCopy()

		s.Web.Spec.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 70000}}
		s.Submit(v2)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonInvalidSpec, "spec.template.spec.containers[0].ports[0].containerPort"))
		s.ExpectPlain(stable)
		Expect(s.History().Created(v2)).To(BeZero())
	})

	It("leaves a first install in place, and replaces it with the fix", func() {
		s := solo.New()
		sample.FailSoon(&s.Release)
		sample.SetImage(s.Web, broken)
		bed.Create(s.Client(), s.BatchRelease(s.Name))
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "no earlier revision"))
		Expect(s.Running()).To(Equal(pods{broken: 10}))

		s.Release.RolloutPlan.ProgressDeadline = nil
		s.Submit(v1)
		s.Finish()
	})
})
