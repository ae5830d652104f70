package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

var _ = Describe("A Deployment's size", func() {
	It("can change mid-release, to zero and back too, and the batch follows it", func() {
		s := newSolo()
		s.web.Spec.Replicas = nil
		s.install().scale(10)
		Eventually(s.running).Should(Equal(pods{v1: 10}))
		s.submitUpTo(v2, 2, pods{v1: 5, v2: 5})

		for _, step := range []struct {
			size int
			want pods
		}{{20, pods{v1: 11, v2: 9}}, {5, pods{v1: 2, v2: 3}}, {0, pods{}}, {10, pods{v1: 5, v2: 5}}} {
			s.scale(step.size)
			Eventually(s.running).Should(Equal(step.want))
		}
		holdAt(&s.release, 0)
		s.apply()
		Eventually(s.status).Should(beReady())
		s.web.Spec.Replicas = ptr.To[int32](10)
		s.expectPlain(s.web)
	})

	It("is left to an autoscaler, whatever the manifest says", func() {
		s := newSolo().install()
		autoscaler := &autoscalingv2.HorizontalPodAutoscaler{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name},
			Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
				ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: s.Name},
				MinReplicas:    ptr.To[int32](12), MaxReplicas: 20,
			},
		}
		create(s.client(), autoscaler)
		Eventually(s.running).Should(Equal(pods{v1: 12}))

		s.submit(v2)
		Eventually(s.status).Should(beReady("3 batches"))
		Eventually(s.running).Should(Equal(pods{v2: 12}))
		Expect(s.history().Since(v2).FewestReady()).To(Equal(12))

		Expect(s.client().Delete(ctx, autoscaler)).To(Succeed())
		Consistently(s.running).Should(Equal(pods{v2: 12}))
	})

	It("shrinks only once a release that also changes the pods has succeeded", func() {
		s := newSolo().install()
		s.web.Spec.Replicas = ptr.To[int32](4)
		s.submitUpTo(v2, 1, pods{v1: 9, v2: 1})
		s.finish()
	})
})
