package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
)

// loseNodeOf makes a pod and its node not Ready, until the spec ends.
func (s site) loseNodeOf(pod *corev1.Pod) {
	GinkgoHelper()
	setNodeReady := func(status corev1.ConditionStatus) {
		node := handleOf[corev1.Node](s.client(), "", pod.Spec.NodeName).now()
		node.Status.Conditions[0].Status = status
		Expect(s.client().Status().Update(ctx, node)).To(Succeed())
	}
	setNodeReady(corev1.ConditionFalse)
	DeferCleanup(setNodeReady, corev1.ConditionTrue)
	s.setReady(pod, corev1.ConditionFalse)
}

var _ = Describe("A DaemonSet", func() {
	It("skips and reports a node that is not Ready, and takes down 10% at a time (N2)", func() {
		s := newSoloOf(daemonSetsWith(appsv1.RollingUpdateDaemonSet{MaxUnavailable: percent(10)}))
		s.resize(30)
		s.release.RolloutPlan.RolloutBatches = []v1alpha1.RolloutBatch{{Replicas: ptr.To(intstr.FromInt32(1))}, {}}
		s.install()

		lost := s.livePods()[0]
		watcher.Discount(promise.Workload(s.site), 1)
		s.loseNodeOf(&lost)

		holdAt(&s.release, 2)
		s.submit(v2)
		Eventually(s.status).Should(beProgressing("batch 2 of 2", "pausing"))
		Expect(s.running()).To(Equal(pods{v2: 29, "unready": 1}))
		Expect(s.history().Since(v2).FewestReady()).To(Equal(26))

		holdAt(&s.release, 0)
		s.apply()
		Eventually(s.status).Should(And(beReady("skipped nodes", lost.Spec.NodeName), HaveField("Status.SkippedNodes", ConsistOf(lost.Spec.NodeName))))
	})

	It("whose new pod takes its node down goes to no other", func() {
		s := newSoloOf(daemonSets).install()
		s.submitUpTo(v2, 1, pods{v1: 9, v2: 1})
		canary := s.podsOf(v2)[0]
		s.loseNodeOf(&canary)

		failSoon(&s.release)
		s.apply()
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "node "+canary.Spec.NodeName+" is not Ready", "reverted"))
		Expect(s.history().Created(v2)).To(Equal(1))
	})

	DescribeTable("goes by its own update where a hold would do harm", func(k kind, change func(*corev1.PodSpec), fewest int) {
		s := newSoloOf(k)
		s.release.RolloutPlan.RolloutBatches = nil
		s.install()
		change(&s.web.Spec.Template.Spec)
		s.submit(v2)
		s.finish()
		Expect(s.status()).To(And(beReady("by the DaemonSet's own update"), HaveField("Status.RolloutStrategy", v1alpha1.Native)))
		Expect(s.history().Since(v2).FewestReady()).To(BeNumerically(">=", fewest))
	},
		Entry("if it surges", daemonSetsWith(appsv1.RollingUpdateDaemonSet{MaxSurge: percent(50), MaxUnavailable: percent(0)}), func(*corev1.PodSpec) {}, 10),
		Entry("if its nodes may change", daemonSets, func(pod *corev1.PodSpec) { pod.Tolerations = []corev1.Toleration{{Key: "gpu"}} }, 8),
	)
})
