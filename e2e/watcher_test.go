package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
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
})
