package agent_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

// loseNodeOf makes a pod and its node not Ready, until the spec ends.
func loseNodeOf(s site.Site, pod *corev1.Pod) {
	GinkgoHelper()
	setNodeReady := func(status corev1.ConditionStatus) {
		node := handle.Of[corev1.Node](s.Client(), "", pod.Spec.NodeName).Now()
		node.Status.Conditions[0].Status = status
		Expect(s.Client().Status().Update(ctx, node)).To(Succeed())
	}
	setNodeReady(corev1.ConditionFalse)
	DeferCleanup(setNodeReady, corev1.ConditionTrue)
	s.SetReady(pod, corev1.ConditionFalse)
}

var _ = Describe("A DaemonSet", func() {
	It("skips and reports a node that is not Ready, and takes down 10% at a time", func() {
		s := solo.NewOf(kinds.DaemonSetsWith(appsv1.RollingUpdateDaemonSet{MaxUnavailable: sample.Percent(10)}))
		s.Resize(30)
		s.Release.RolloutPlan.RolloutBatches = []v1alpha1.RolloutBatch{{Replicas: ptr.To(intstr.FromInt32(1))}, {}}
		s.Install()

		lost := s.LivePods()[0]
		Expect(bed.Watcher.Discount(promise.Workload(s.Site), 1)).To(Succeed())
		loseNodeOf(s.Site, &lost)

		sample.HoldAt(&s.Release, 2)
		s.Submit(v2)
		Eventually(s.Status).Should(be.Progressing("batch 2 of 2", "pausing"))
		Expect(s.Running()).To(Equal(pods{v2: 29, "unready": 1}))
		Expect(s.History().Since(v2).FewestReady()).To(Equal(26))

		sample.HoldAt(&s.Release, 0)
		s.Apply()
		Eventually(s.Status).Should(
			And(be.Ready("skipped nodes", lost.Spec.NodeName), HaveField("Status.SkippedNodes", ConsistOf(lost.Spec.NodeName))))
	})

	It("whose new pod takes its node down goes to no other", func() {
		s := solo.NewOf(kinds.DaemonSets).Install()
		s.SubmitUpTo(v2, 1, pods{v1: 9, v2: 1})
		canary := s.PodsOf(v2)[0]
		loseNodeOf(s.Site, &canary)

		sample.FailSoon(&s.Release)
		s.Apply()
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "node "+canary.Spec.NodeName+" is not Ready", "reverted"))
		Expect(s.History().Created(v2)).To(Equal(1))
	})

	DescribeTable("goes by its own update where a hold would do harm", func(k kinds.Kind, change func(*corev1.PodSpec), fewest int) {
		s := solo.NewOf(k)
		s.Release.RolloutPlan.RolloutBatches = nil
		// With pods that start and stop in no time, Kubernetes itself takes down more than maxUnavailable.
		sample.SetPodStart(s.Web, 400*time.Millisecond)
		sample.SetPodStop(s.Web, 400*time.Millisecond)
		s.Install()
		change(&s.Web.Spec.Template.Spec)
		s.Submit(v2)
		s.Finish()
		Expect(s.Status()).To(And(be.Ready("by the DaemonSet's own update"), HaveField("Status.RolloutStrategy", v1alpha1.Native)))
		Expect(s.History().Since(v2).FewestReady()).To(BeNumerically(">=", fewest))
	},
		Entry("if it surges", kinds.DaemonSetsWith(appsv1.RollingUpdateDaemonSet{
			MaxSurge: sample.Percent(50), MaxUnavailable: sample.Percent(0),
		}), func(*corev1.PodSpec) {}, 10),
		Entry("if its nodes may change", kinds.DaemonSets, func(pod *corev1.PodSpec) { pod.Tolerations = []corev1.Toleration{{Key: "gpu"}} }, 8),
	)
})
