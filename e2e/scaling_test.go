package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (s site) autoscaler(least int32) *autoscalingv2.HorizontalPodAutoscaler {
	return &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name},
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: s.Name},
			MinReplicas:    &least, MaxReplicas: 20,
		},
	}
}

var _ = Describe("A Deployment's size", func() {
	It("is left to an autoscaler, whatever the manifest says", func() {
		s := newSolo().install()
		autoscaler := s.autoscaler(12)
		create(s.client(), autoscaler)
		Eventually(s.running).Should(Equal(pods{v1: 12}))

		s.submit(v2)
		Eventually(s.status).Should(beReady("3 batches"))
		Eventually(s.running).Should(Equal(pods{v2: 12}))
		Expect(s.history().Since(v2).FewestReady()).To(Equal(12))

		Expect(s.client().Delete(ctx, autoscaler)).To(Succeed())
		Consistently(s.running).Should(Equal(pods{v2: 12}))
	})

	It("follows targetSize in batches, up and down, unless an autoscaler owns it", func() {
		s := newSolo().install()
		for _, step := range []struct{ target, first int32 }{{20, 15}, {4, 12}} {
			s.release.RolloutPlan.TargetSize = &step.target
			s.submitUpTo(v1, 2, pods{v1: int(step.first)})
			holdAt(&s.release, 0)
			s.apply()
			Eventually(s.status).Should(beReady("3 batches"))
			Eventually(s.running).Should(Equal(pods{v1: int(step.target)}))
		}
		Expect(s.history().Created(v1)).To(Equal(20))

		create(s.client(), s.autoscaler(4))
		s.submit(v2)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonInvalidSpec, "spec.rolloutPlan.targetSize: a HorizontalPodAutoscaler"))
	})

	It("shrinks only once the release has succeeded", func() {
		s := newSolo().install()
		s.web.Spec.Replicas = ptr.To[int32](4)
		s.submitUpTo(v2, 1, pods{v1: 9, v2: 1})
		s.finish()

		s.web.Spec.Replicas = ptr.To[int32](1)
		s.release.RolloutPlan.RolloutWebhooks = []v1alpha1.RolloutWebhook{newReceiver().hook(v1alpha1.PostBatchRolloutHook, "forbidden")}
		s.apply()
		Eventually(s.status).Should(beProgressing("403"))
		Expect(s.running()).To(Equal(pods{v2: 4}))
		s.release.RolloutPlan.RolloutWebhooks = nil
		s.finish()
	})
})
