package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

var _ = Describe("Deleting", func() {
	Describe("a FleetRollout mid-release", func() {
		var (
			a      *app.App
			web    site.Site
			config handle.To[*corev1.ConfigMap]
		)
		removeWith := func(command, flag string) {
			GinkgoHelper()
			bed.CLI(0, "hub", "", command, a.Name, flag)
			Expect(a.Rollout.Exists()).To(BeFalse())
			Expect(a.Work(cluster1).Exists()).To(BeFalse())
			Eventually(web.Releases).Should(BeEmpty())
			Eventually(a.Report(cluster1).Exists).Should(BeFalse())
		}

		BeforeEach(func() {
			a = app.New(cluster1)
			kept := &corev1.Secret{ObjectMeta: a.Within("kept")}
			kept.Annotations = map[string]string{"helm.sh/resource-policy": "keep"}
			a.Add(&corev1.ConfigMap{ObjectMeta: a.Within("config")}, kept)
			a.Spec.CascadeDeletionPolicy = v1alpha1.DeleteForeground
			web = a.Install().On(cluster1)
			config = handle.Of[corev1.ConfigMap](web.Client(), a.Name, "config")
			sample.HoldAt(a.Release(), 2)
			a.Submit(v2)
			Eventually(web.Running).Should(Equal(pods{v1: 2, v2: 3}))
		})

		It("with detach leaves the workload and its config, and no BatchRelease", func() {
			a.Spec.DeletionProtection = true
			a.Apply()
			removeWith("detach", "--force")
			DeferCleanup(web.Client().Delete, ctx, a.Web)

			sample.SetImage(a.Web, v1)
			web.ExpectPlain(a.Web)
			Consistently(config).Should(HaveField("OwnerReferences", BeEmpty()))
			Expect(web.History().Since(v2).FewestReady()).To(Equal(5))
		})

		It("with --cascade=orphan leaves all as it is, also with the hub controller down, and a new one restarts nothing", Serial, func() {
			uids := web.UIDs()
			start := bed.Stop("hub-controller")
			bed.Kubectl("hub", "delete", "fleetrollout", a.Name, "--cascade=orphan", "--wait=false")
			Eventually(a.Rollout).Should(HaveField("Finalizers", ConsistOf(v1alpha1.RolloutFinalizer)))
			start()
			Eventually(a.Rollout.Exists).Should(BeFalse())
			Expect(a.Work(cluster1).Now().DeletionTimestamp).To(BeNil())

			bed.Create(bed.Fleet.Hub, &v1alpha1.FleetRollout{ObjectMeta: a.Meta(), Spec: a.FullSpec()})
			Eventually(a.Rollout).Should(be.Progressing("revision 2", "batch 2", "pausing"))
			Expect(web.UIDs()).To(ConsistOf(uids))

			By("deleting the application with the rollout that has adopted it")
			removeWith("delete", "--yes")
			Eventually(web.Running).Should(BeEmpty())
		})

		It("removes all but what holds data", func() {
			removeWith("delete", "--yes")
			Eventually(web.Running).Should(BeEmpty())
			Eventually(web.ReplicaSets).Should(BeEmpty())
			Expect(config.Exists()).To(BeFalse())
			Consistently(handle.Of[corev1.Namespace](web.Client(), "", a.Name)).Should(HaveField("DeletionTimestamp", BeNil()))
			Expect(handle.Of[corev1.Secret](web.Client(), a.Name, "kept").Exists()).To(BeTrue())
		})
	})
})
