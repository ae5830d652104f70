package agent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
	"github.com/fleetwave/fleetwave/e2e/internal/webhook"
)

var _ = Describe("A Deployment's size", func() {
	It("is left to an autoscaler, whatever the manifest says", func() {
		s := solo.New().Install()
		autoscaler := s.Autoscaler(12)
		bed.Create(s.Client(), autoscaler)
		Eventually(s.Running).Should(Equal(pods{v1: 12}))

		s.Submit(v2)
		Eventually(s.Status).Should(be.Ready("3 batches"))
		Eventually(s.Running).Should(Equal(pods{v2: 12}))
		Expect(s.History().Since(v2).FewestReady()).To(Equal(12))

		Expect(s.Client().Delete(ctx, autoscaler)).To(Succeed())
		Consistently(s.Running).Should(Equal(pods{v2: 12}))
	})

	It("follows targetSize in batches, up and down, unless an autoscaler owns it", func() {
		s := solo.New().Install()
		for _, step := range []struct{ target, first int32 }{{20, 15}, {4, 12}} {
			s.Release.RolloutPlan.TargetSize = &step.target
			s.SubmitUpTo(v1, 2, pods{v1: int(step.first)})
			sample.HoldAt(&s.Release, 0)
			s.Apply()
			Eventually(s.Status).Should(be.Ready("3 batches"))
			Eventually(s.Running).Should(Equal(pods{v1: int(step.target)}))
		}
		Expect(s.History().Created(v1)).To(Equal(20))

		bed.Create(s.Client(), s.Autoscaler(4))
		s.Submit(v2)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonInvalidSpec, "spec.rolloutPlan.targetSize: a HorizontalPodAutoscaler"))
	})

	It("shrinks only once the release has succeeded", func() {
		s := solo.New().Install()
		s.Web.Spec.Replicas = ptr.To[int32](4)
		s.SubmitUpTo(v2, 1, pods{v1: 9, v2: 1})
		s.Finish()

		s.Web.Spec.Replicas = ptr.To[int32](1)
		s.Release.RolloutPlan.RolloutWebhooks = []v1alpha1.RolloutWebhook{webhook.NewReceiver().Hook(v1alpha1.PostBatchRolloutHook, "forbidden")}
		s.Apply()
		Eventually(s.Status).Should(be.Progressing("403"))
		Expect(s.Running()).To(Equal(pods{v2: 4}))
		s.Release.RolloutPlan.RolloutWebhooks = nil
		s.Finish()
	})
})
