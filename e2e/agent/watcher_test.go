package agent_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/island"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

// Each spec does by hand what a faulty hub or agent would.
var _ = Describe("The promise watcher catches", func() {
	It("more new pods than the batch allows", Serial, func() {
		s := solo.New().Install()
		s.Submit(broken)
		Eventually(s.Running).Should(Equal(pods{v1: 10, broken: 1}))
		bed.Stop("cluster1-agent")

		var set appsv1.ReplicaSet
		Expect(s.ReplicaSets()).To(ContainElement(HaveField("Labels", HaveKey(v1alpha1.HeldByLabel)), &set))
		handle.Of[appsv1.ReplicaSet](s.Client(), s.Namespace, set.Name).Edit(s.Client(),
			func(rs *appsv1.ReplicaSet) { rs.Spec.Replicas = ptr.To[int32](2) })
		Eventually(s.Running).Should(HaveKeyWithValue(broken, 2))
		Expect(bed.Breaches()).To(ConsistOf(ContainSubstring("2 pods of broken, where batch 1 allows 1")))
	})

	It("a Ready pod that is removed below the floor", func() {
		s := solo.New().Install()
		Expect(s.Client().Delete(ctx, &s.LivePods()[0])).To(Succeed())
		Expect(bed.Breaches()).To(ConsistOf(ContainSubstring("left 9 Ready pods, below the floor of 10")))
	})

	It("a Service whose selector or target port leaves its pods behind, but not a port that is added", func() {
		s := solo.New()
		s.Web.Spec.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "http", ContainerPort: island.PodPort}}
		s.Install()
		bed.Create(s.Client(), sample.Service(s.Namespace, s.Name))
		service := handle.Of[corev1.Service](s.Client(), s.Namespace, s.Name)
		serving := service.Now().Spec
		breachesOf := func(change func(*corev1.ServiceSpec)) ([]string, error) {
			service.Edit(s.Client(), func(live *corev1.Service) { change(&live.Spec) })
			service.Edit(s.Client(), func(live *corev1.Service) { live.Spec = *serving.DeepCopy() })
			return bed.Breaches()
		}
		emptied := ConsistOf(HaveSuffix("a change to it left 0 ready endpoints on port 80, below the floor of 10"))
		Expect(breachesOf(func(spec *corev1.ServiceSpec) { spec.Selector["tier"] = "front" })).To(emptied)
		Expect(breachesOf(func(spec *corev1.ServiceSpec) { spec.Ports[0].TargetPort = intstr.FromInt32(9090) })).To(emptied)
		Expect(breachesOf(func(spec *corev1.ServiceSpec) { spec.Ports[0].TargetPort = intstr.FromString("web") })).To(emptied)
		Expect(breachesOf(func(spec *corev1.ServiceSpec) { spec.Ports[0].TargetPort = intstr.FromString("http") })).To(BeEmpty())
		Expect(breachesOf(func(spec *corev1.ServiceSpec) {
			spec.Ports = append(spec.Ports, corev1.ServicePort{Name: "admin", Port: 81})
		})).To(BeEmpty())
	})

	It("nothing in pods that are evicted", func() {
		s := solo.New()
		sample.SetImage(s.Web, "v1-evict")
		sample.SetFailAfter(s.Web, time.Hour)
		s.Install()
		bed.Create(s.Client(), sample.Service(s.Namespace, s.Name))
		pods := s.LivePods()
		s.SetOff(&pods[0])
		Expect(s.Client().SubResource("eviction").Create(ctx, &pods[1], &policyv1.Eviction{})).To(Succeed())
		Eventually(s.History).Should(Satisfy(func(h promise.History) bool { return h.Created("v1-evict") == 12 }))
		Expect(bed.Breaches()).To(BeEmpty())
	})

	It("a pod that is added after an abort", func() {
		s := solo.New().Install()
		s.SubmitUpTo(v2, 1, pods{v1: 9, v2: 1})
		s.Aborting(v2)
		s.Finish()
		Expect(bed.Breaches()).To(And(HaveLen(9), HaveEach(HaveSuffix("a pod of v2 was added after its abort"))))
	})
})
