package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/island"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
)

// Each spec does by hand what a faulty hub or agent would.
var _ = Describe("The promise watcher catches", func() {
	// startByHand sends a cluster what another was sent, with a record that says so.
	startByHand := func(a *app, cluster string, like *workv1.ManifestWork) {
		GinkgoHelper()
		stop("hub-controller")
		a.work(cluster).edit(fleet.Hub, func(work *workv1.ManifestWork) {
			work.Spec, work.Annotations[promise.RecordAnnotation] = like.Spec, like.Annotations[promise.RecordAnnotation]
		})
	}

	It("more new pods than the batch allows", func() {
		s := newSolo().install()
		s.submit(broken)
		Eventually(s.running).Should(Equal(pods{v1: 10, broken: 1}))
		stop("cluster1-agent")

		var set appsv1.ReplicaSet
		Expect(s.replicaSets()).To(ContainElement(HaveField("Labels", HaveKey(v1alpha1.HeldByLabel)), &set))
		handleOf[appsv1.ReplicaSet](s.client(), s.Namespace, set.Name).edit(s.client(), func(rs *appsv1.ReplicaSet) { rs.Spec.Replicas = ptr.To[int32](2) })
		Eventually(s.running).Should(HaveKeyWithValue(broken, 2))
		Expect(watcher.Breaches(ctx)).To(ConsistOf(ContainSubstring("2 pods of broken, where batch 1 allows 1")))
	})

	It("a Ready pod that is removed below the floor", func() {
		s := newSolo().install()
		Expect(s.client().Delete(ctx, &s.livePods()[0])).To(Succeed())
		Expect(watcher.Breaches(ctx)).To(ConsistOf(ContainSubstring("left 9 Ready pods, below the floor of 10")))
	})

	It("more clusters in flight than the strategy allows", func() {
		a := newApp(cluster1, cluster2).install()
		a.submit(broken)
		Eventually(a.on(cluster1).running).Should(HaveKey(broken))

		startByHand(a, cluster2, a.work(cluster1).now())
		Expect(watcher.Breaches(ctx)).To(ConsistOf("cluster2 made 2 clusters in flight, where the strategy allows 1"))
	})

	It("a start after the budget is exceeded", func() {
		a := newApp(cluster1, cluster2).install()
		failSoon(a.release())
		a.submit(broken)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted))

		startByHand(a, cluster2, a.work(cluster1).now())
		Expect(watcher.Breaches(ctx)).To(ConsistOf("cluster2 started after 1 failed, where the budget is 0"))
	})

	It("a Service whose selector or target port leaves its pods behind, but not a port that is added", func() {
		s := newSolo()
		s.web.Spec.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "http", ContainerPort: island.PodPort}}
		s.install()
		create(s.client(), newService(s.Namespace, s.Name))
		service := handleOf[corev1.Service](s.client(), s.Namespace, s.Name)
		serving := service.now().Spec
		breachesOf := func(change func(*corev1.ServiceSpec)) ([]string, error) {
			service.edit(s.client(), func(live *corev1.Service) { change(&live.Spec) })
			service.edit(s.client(), func(live *corev1.Service) { live.Spec = *serving.DeepCopy() })
			return watcher.Breaches(ctx)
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

	It("a workload that goes before its successor under another name can serve", func() {
		a := newApp(cluster1)
		a.web.Spec.Replicas, a.web.Spec.Strategy, a.spec.Releases = ptr.To[int32](2), rolling(1, 1), nil
		a.add(newService(a.name, a.web.Name))
		a.install()
		stop("hub-controller")

		renamed := newDeployment(a.name, "front", 2)
		setImage(renamed, broken)
		a.drop(a.web)
		a.add(renamed)
		a.work(cluster1).edit(fleet.Hub, func(work *workv1.ManifestWork) { work.Spec.Workload = a.fullSpec().ManifestWorkTemplate.Workload })
		Eventually(a.on(cluster1).livePods).Should(BeEmpty())
		Expect(watcher.Breaches(ctx)).To(ConsistOf(HaveSuffix("left 0 ready endpoints on port 80, below the floor of 1")))
	})

	It("nothing in pods that are evicted", func() {
		s := newSolo()
		setImage(s.web, "v1-evict")
		setFailAfter(s.web, time.Hour)
		s.install()
		create(s.client(), newService(s.Namespace, s.Name))
		pods := s.livePods()
		s.setOff(&pods[0])
		Expect(s.client().SubResource("eviction").Create(ctx, &pods[1], &policyv1.Eviction{})).To(Succeed())
		Eventually(s.history).Should(Satisfy(func(h promise.History) bool { return h.Created("v1-evict") == 12 }))
		Expect(watcher.Breaches(ctx)).To(BeEmpty())
	})

	It("a RolledBack over a cluster that runs the withdrawn revision and is not named", func() {
		a := newApp(cluster1).install()
		holdAt(a.release(), 1)
		a.submit(v2)
		Eventually(a.on(cluster1).running).Should(Equal(pods{v1: 4, v2: 1}))
		stop("hub-controller")
		claim := func(but *v1alpha1.NotRolledBack) ([]string, error) {
			rollout := a.rollout.now()
			rollout.Status.Outcome, rollout.Status.RollbackCause = v1alpha1.OutcomeRolledBack, v1alpha1.RollbackOnAbort
			rollout.Status.NotRolledBack = but
			Expect(fleet.Hub.Status().Update(ctx, rollout)).To(Succeed())
			return watcher.Breaches(ctx)
		}
		skipped := []v1alpha1.RollbackException{{Name: cluster1, Reason: v1alpha1.ExceptionSkipped}}
		Expect(claim(&v1alpha1.NotRolledBack{Total: 1, Clusters: skipped})).To(BeEmpty())
		Expect(claim(nil)).To(ConsistOf(ContainSubstring("1 pods of v2, though the status says RolledBack")))
	})

	It("a pod that is added after an abort", func() {
		s := newSolo().install()
		s.submitUpTo(v2, 1, pods{v1: 9, v2: 1})
		s.aborting(v2)
		s.finish()
		Expect(watcher.Breaches(ctx)).To(And(HaveLen(9), HaveEach(HaveSuffix("a pod of v2 was added after its abort"))))
	})
})
