package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var _ = Describe("Deleting", func() {
	It("a BatchRelease that waits at 10% returns the Deployment to its stable revision (I4)", func() {
		s := newSolo().install()
		stable := s.web.DeepCopy()
		s.submitUpTo(v2, 1, pods{v1: 9, v2: 1})

		Expect(s.client().Delete(ctx, s.status.now())).To(Succeed())
		Eventually(s.status.exists).Should(BeFalse())
		s.expectPlain(stable)
		Expect(s.history().Created(v2)).To(Equal(1))
		Expect(s.history().Since(v2).FewestReady()).To(Equal(10))
	})

	Describe("a FleetRollout mid-release", func() {
		var (
			a      *app
			web    site
			config handle[*corev1.ConfigMap]
		)
		deleteAndWait := func() {
			GinkgoHelper()
			Expect(fleet.Hub.Delete(ctx, a.rollout.now())).To(Succeed())
			Eventually(a.rollout.exists).Should(BeFalse())
			Expect(a.work(cluster1).exists()).To(BeFalse())
			Eventually(web.releases).Should(BeEmpty())
			Eventually(a.report(cluster1).exists).Should(BeFalse())
		}

		BeforeEach(func() {
			a = newApp(cluster1)
			kept := &corev1.Secret{ObjectMeta: a.within("kept")}
			kept.Annotations = map[string]string{"helm.sh/resource-policy": "keep"}
			a.add(&corev1.ConfigMap{ObjectMeta: a.within("config")}, kept)
			a.spec.CascadeDeletionPolicy = v1alpha1.DeleteForeground
			web = a.install().on(cluster1)
			config = handleOf[corev1.ConfigMap](web.client(), a.name, "config")
			holdAt(a.release(), 2)
			a.submit(v2)
			Eventually(web.running).Should(Equal(pods{v1: 2, v2: 3}))
		})

		It("with Orphan leaves the workload and its config, and no BatchRelease (M6)", func() {
			a.spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
			a.apply()
			deleteAndWait()
			DeferCleanup(web.client().Delete, ctx, a.web)

			setImage(a.web, v1)
			web.expectPlain(a.web)
			Consistently(config).Should(HaveField("OwnerReferences", BeEmpty()))
			Expect(web.history().Since(v2).FewestReady()).To(Equal(5))
		})

		It("with --cascade=orphan leaves all as it is, also with the hub controller down, and a new one restarts nothing", func() {
			uids, start := web.uids(), stop("hub-controller")
			kubectl("hub", "delete", "fleetrollout", a.name, "--cascade=orphan", "--wait=false")
			Eventually(a.rollout).Should(HaveField("Finalizers", ConsistOf(v1alpha1.RolloutFinalizer)))
			start()
			Eventually(a.rollout.exists).Should(BeFalse())
			Expect(a.work(cluster1).now().DeletionTimestamp).To(BeNil())

			create(fleet.Hub, &v1alpha1.FleetRollout{ObjectMeta: a.meta(), Spec: a.fullSpec()})
			Eventually(a.rollout).Should(beProgressing("revision 2", "batch 2", "pausing"))
			Expect(web.uids()).To(ConsistOf(uids))

			By("deleting the application with the rollout that has adopted it")
			deleteAndWait()
			Eventually(web.running).Should(BeEmpty())
		})

		It("removes all but what holds data", func() {
			deleteAndWait()
			Eventually(web.running).Should(BeEmpty())
			Eventually(web.replicaSets).Should(BeEmpty())
			Expect(config.exists()).To(BeFalse())
			Consistently(handleOf[corev1.Namespace](web.client(), "", a.name)).Should(HaveField("DeletionTimestamp", BeNil()))
			Expect(handleOf[corev1.Secret](web.client(), a.name, "kept").exists()).To(BeTrue())
		})
	})
})
