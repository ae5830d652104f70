package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var _ = Describe("A Deployment with no room to surge", func() {
	It("goes by its own maxUnavailable, within the batch, and back again", func() {
		s := newSolo().install()
		s.limit(corev1.ResourcePods, "10")
		s.cramp()
		s.submitUpTo(v2, 1, pods{v1: 9, v2: 1})
		s.submitUpTo(v2, 2, pods{v1: 5, v2: 5})

		s.order(v1alpha1.AbortAnnotation)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonAborted, "reverted"))
		s.expectOn(v1)

		s.submit(v3)
		s.finish()
		Expect(s.history().Since(v2).FewestReady()).To(Equal(8))
	})

	It("loses one pod to a revision that no node can take", func() {
		s := newSolo().install()
		stable := s.web.DeepCopy()
		s.cramp()
		failSoon(&s.release)
		s.web.Spec.Template.Spec.NodeSelector = map[string]string{"absent": "true"}
		s.submit(v2)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "Unschedulable", "no room to surge", "reverted"))
		s.expectPlain(stable)
		Expect(s.history().Since(v2).FewestReady()).To(Equal(9))
	})
})

var _ = It("A Deployment's first new pod has it as its topmost owner, as a VerticalPodAutoscaler needs", func() {
	s := newSolo().install()
	s.submit(broken)
	Eventually(s.running).Should(Equal(pods{v1: 10, broken: 1}))
	owner := metav1.GetControllerOf(&s.podsOf(broken)[0])
	for owner.Kind == "ReplicaSet" {
		owner = metav1.GetControllerOf(handleOf[appsv1.ReplicaSet](s.client(), s.Namespace, owner.Name).now())
	}
	Expect(owner.UID).To(Equal(s.deployment().now().UID))
})
