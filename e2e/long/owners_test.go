package long_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

// rival returns another rollout, which has a copy of an app's Deployment and of some of its other objects.
func rival(of *app.App, clusters []string, objects ...client.Object) *app.App {
	b := app.New(clusters...)
	b.Drop(b.Web)
	b.Web = of.Web.DeepCopy()
	b.Spec.Releases = []v1alpha1.Release{sample.Release(b.Web)}
	b.Add(append(objects, b.Web)...)
	return b
}

// configOnly returns a rollout of one ConfigMap in an app's namespace.
func configOnly(namespace, mode string) (*app.App, *corev1.ConfigMap) {
	a := app.New(bed.Cluster1)
	a.Drop(a.Web)
	a.Spec.Releases = nil
	config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "flags"}, Data: map[string]string{"mode": mode}}
	a.Add(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, config)
	return a, config
}

func overlapping(state v1alpha1.OverlapState, other *app.App) OmegaMatcher {
	return HaveField("Status.Overlaps", ContainElement(And(HaveField("State", state), HaveField("Rollout", other.Reference()))))
}

func place(a *app.App, clusters ...string) {
	GinkgoHelper()
	a.Placement.Edit(bed.Fleet.Hub, func(p *clusterv1beta1.Placement) { p.Spec.Predicates = sample.Only(clusters...) })
}

var _ = Describe("Two rollouts with the same objects", Label("day-two"), func() {
	It("leave the first one's alone, and hand them over with no restart when it is deleted", func() {
		a := app.New(bed.Cluster1)
		web := a.On(bed.Cluster1)
		config, secret := a.Configure()
		service, autoscaler := sample.Service(a.Name, "web"), web.Autoscaler(5)
		a.Add(service, autoscaler)
		a.Install()
		config.Data["mode"] = "two"
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		pods, serviceUID := web.UIDs(), web.Service().Now().UID

		otherService, otherAutoscaler := service.DeepCopy(), autoscaler.DeepCopy()
		otherService.Spec.Ports[0].Port = 8080
		otherAutoscaler.Spec.MaxReplicas = 6
		b := rival(a, []string{bed.Cluster1}, config, secret, otherService, otherAutoscaler)
		Eventually(b.Placement).Should(HaveField("Status.NumberOfSelectedClusters", BeEquivalentTo(1)))
		named := "waits for FleetRollout default/" + a.Name + " to let go of Deployment " + a.Name + "/web, HorizontalPodAutoscaler"
		Expect(b.Plan(1)).To(ContainSubstring(named))
		b.Create()
		Eventually(b.Rollout).Should(be.Reconciling(v1alpha1.ReasonBlocked, named))
		Consistently(b.Work(bed.Cluster1).Exists).Should(BeFalse())
		Expect(bed.CLI(0, "hub", "", "status", b.Name)).To(ContainSubstring("Next: fleetwave status " + a.Name))
		Expect(web.Service().Now().Spec.Ports[0].Port).To(BeEquivalentTo(80))

		otherService.Spec = service.Spec
		b.Spec.Paused = true
		b.Apply()
		Expect(bed.CLI(0, "hub", "", "delete", a.Name, "--dry-run")).To(
			ContainSubstring("Service %s/web, except where FleetRollout default/%s takes it over", a.Name, b.Name))
		Expect(bed.Fleet.Hub.Delete(bed.Ctx, a.Rollout.Now())).To(Succeed())
		Eventually(a.Rollout).Should(overlapping(v1alpha1.OverlapHandingOver, b))
		Eventually(web.Releases).Should(BeEmpty())
		Consistently(a.Work(bed.Cluster1)).Should(HaveField("DeletionTimestamp", BeNil()))

		b.Spec.Paused = false
		b.Apply()
		Eventually(b.Rollout).Should(And(be.Ready(), HaveField("Status.Overlaps", BeEmpty())))
		Eventually(a.Rollout.Exists).Should(BeFalse())
		Eventually(a.Work(bed.Cluster1).Exists).Should(BeFalse())
		Expect(web.UIDs()).To(ConsistOf(pods))
		Expect(web.Reading("mode")()).To(Equal(site.Pods{"two": 5}))
		Expect(web.Service().Now().UID).To(Equal(serviceUID))

		Expect(bed.Fleet.Hub.Delete(bed.Ctx, b.Rollout.Now())).To(Succeed())
		Eventually(web.Deployment().Exists).Should(BeFalse())
	})

	It("share one that is the same, and never make it flip", func() {
		namespace := bed.NewName()
		live := handle.Of[corev1.ConfigMap](bed.Fleet.Clusters[bed.Cluster1], namespace, "flags")
		a, first := configOnly(namespace, "one")
		b, second := configOnly(namespace, "other")
		a.Install()
		uid := live.Now().UID
		b.Create()
		Eventually(b.Rollout).Should(overlapping(v1alpha1.OverlapWaiting, a))

		second.Data["mode"] = "one"
		Expect(b.Plan(0)).To(ContainSubstring("shares ConfigMap %s/flags with FleetRollout default/%s", namespace, a.Name))
		b.Apply()
		Eventually(b.Rollout).Should(And(be.Ready(), overlapping(v1alpha1.OverlapShared, a)))

		first.Data["mode"] = "two"
		Expect(a.Plan(0)).NotTo(ContainSubstring(b.Name))
		a.Apply()
		Eventually(b.Rollout).Should(And(be.Ready("has sent other content"), overlapping(v1alpha1.OverlapDiffers, a)))
		Eventually(live).Should(HaveField("Data", first.Data))
		b.Resync()
		Consistently(live).Should(HaveField("Data", first.Data))
		Expect(bed.CLI(0, "hub", "", "wait", b.Name)).To(ContainSubstring("has sent other content"))

		Expect(bed.Fleet.Hub.Delete(bed.Ctx, a.Rollout.Now())).To(Succeed())
		Eventually(a.Work(bed.Cluster1).Exists).Should(BeFalse())
		Eventually(b.Rollout).Should(And(be.Ready(), HaveField("Status.Overlaps", BeEmpty())))
		Expect(live.Now()).To(And(HaveField("UID", uid), HaveField("Data", second.Data)))
	})

	It("let only one of them write when both are created at once", func() {
		namespace := bed.NewName()
		var all []*app.App
		for _, mode := range []string{"one", "two", "three", "four"} {
			a, _ := configOnly(namespace, mode)
			Eventually(a.Placement).Should(HaveField("Status.NumberOfSelectedClusters", BeEquivalentTo(1)))
			all = append(all, a)
		}
		for _, a := range all {
			a.Create()
		}
		var works []*workv1.ManifestWork
		for _, a := range all {
			Eventually(a.Rollout).Should(Or(be.Ready(), be.Reconciling(v1alpha1.ReasonBlocked, "to let go of")))
			if work, err := a.Work(bed.Cluster1)(); err == nil {
				works = append(works, work)
			}
		}
		Expect(works).To(HaveLen(1))
	})

	It("move a cluster from one to the other in batches", func() {
		slow := app.New(bed.Cluster1, bed.Cluster2)
		service := sample.Service(slow.Name, "web")
		slow.Add(service)
		slow.Install()
		fast := rival(slow, []string{bed.Cluster3}, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: slow.Name}}, service)
		sample.SetImage(fast.Web, "v2")
		fast.Install()
		sample.HoldAt(fast.Release(), 1)
		fast.Apply()
		web := slow.On(bed.Cluster2)
		uid := web.Deployment().Now().UID

		place(fast, bed.Cluster2, bed.Cluster3)
		place(slow, bed.Cluster1)
		Eventually(web.Running).Should(Equal(site.Pods{"v1": 4, "v2": 1}))
		Eventually(slow.Rollout).Should(And(be.Ready("to take over"), overlapping(v1alpha1.OverlapHandingOver, fast)))

		sample.HoldAt(fast.Release(), 0)
		fast.Apply()
		Eventually(fast.Rollout).Should(be.Ready("2 of 2"))
		Eventually(slow.Work(bed.Cluster2).Exists).Should(BeFalse())
		Eventually(slow.Rollout).Should(And(be.Ready("1 of 1"), HaveField("Status.Overlaps", BeEmpty())))
		Expect(web.Running()).To(Equal(site.Pods{"v2": 5}))
		Expect(web.Deployment().Now().UID).To(Equal(uid))
		Expect(fast.Rollout.Now().Status.Attempt.Number).To(BeEquivalentTo(1))
	})
})

var _ = Describe("A cluster that loses a label which both an override and the Placement select", Label("day-two"), func() {
	It("just leaves", func() {
		a := app.New()
		chosen := metav1.LabelSelector{MatchLabels: map[string]string{a.Name: "production"}}
		a.Placement.Edit(bed.Fleet.Hub, func(p *clusterv1beta1.Placement) {
			p.Spec.Predicates[0].RequiredClusterSelector.LabelSelector = chosen
		})
		for _, cluster := range []string{bed.Cluster1, bed.Cluster2} {
			bed.LabelCluster(cluster, a.Name+"=production")
		}
		Eventually(a.Placement).Should(HaveField("Status.NumberOfSelectedClusters", BeEquivalentTo(2)))
		a.Spec.Overrides = []v1alpha1.Override{{
			ClusterSelector: &chosen, Target: v1alpha1.OverrideTarget{Kind: "Deployment"},
			Patch: []v1alpha1.PatchOperation{{Op: "replace", Path: "/spec/replicas", Value: &apiextensionsv1.JSON{Raw: []byte("2")}}},
		}}
		a.Install()

		bed.Kubectl("hub", "label", "managedcluster", bed.Cluster2, a.Name+"-")
		Eventually(a.Work(bed.Cluster2).Exists).Should(BeFalse())
		Eventually(a.Rollout).Should(be.Ready("1 of 1"))
		Expect(a.Rollout.Now().Status.Attempt.Number).To(BeEquivalentTo(1))
	})
})
