package long_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/fault"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

// hindrance is a finalizer that keeps a re-creation from going on.
const hindrance = "example.com/wait"

// selectTier puts a label on the pods, and into their selector.
func selectTier(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, tier string) {
	selector.MatchLabels["tier"] = tier
	template.Labels["tier"] = tier
}

// expectNoTrace checks that all which a workload owns has its controller, and none of a re-creation's marks.
func expectNoTrace(s site.Site) {
	GinkgoHelper()
	for _, kind := range []string{"PodList", "ReplicaSetList", "ControllerRevisionList"} {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: kind}}
		if kind == "PodList" {
			list.APIVersion = "v1"
		}
		Expect(s.Client().List(ctx, list, client.InNamespace(s.Namespace))).To(Succeed())
		for _, item := range list.Items {
			Expect(item.OwnerReferences).To(ConsistOf(HaveField("APIVersion", "apps/v1")), item.Name)
			Expect(item.Labels).NotTo(HaveKey(v1alpha1.RecreatedByLabel), item.Name)
		}
	}
	Expect(s.LivePods()).To(HaveEach(HaveField("Annotations", Not(HaveKey(v1alpha1.RelabelledAnnotation)))))
}

// releaseInstead makes a workload of another kind the app's only one.
func releaseInstead(a *app.App, workload client.Object) {
	a.Drop(a.Web)
	a.Add(workload)
	a.Spec.Releases[0] = sample.Release(workload)
	a.Release().OnImmutableChange = v1alpha1.ImmutableChangeRecreate
}

func claimTemplate(name, size string) corev1.PersistentVolumeClaim {
	return corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, StorageClassName: new(""),
		Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}},
	}}
}

// provideVolumes stands in for a provisioner, for the claims of some pods of web.
func provideVolumes(s site.Site, size int, templates ...string) {
	GinkgoHelper()
	for i := range size * len(templates) {
		claim := fmt.Sprint(templates[i/size], "-web-", i%size)
		bed.Create(s.Client(), &corev1.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{Name: s.Namespace + "-" + claim},
			Spec: corev1.PersistentVolumeSpec{
				AccessModes:            []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Capacity:               corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("9Gi")},
				ClaimRef:               &corev1.ObjectReference{Namespace: s.Namespace, Name: claim},
				PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/" + claim}},
			},
		})
	}
}

// liveClaims leaves out those that are being deleted.
func liveClaims(s site.Site) (uids []types.UID) {
	GinkgoHelper()
	var list corev1.PersistentVolumeClaimList
	Expect(s.Client().List(ctx, &list, client.InNamespace(s.Namespace))).To(Succeed())
	for _, claim := range list.Items {
		if claim.DeletionTimestamp == nil {
			uids = append(uids, claim.UID)
		}
	}
	return uids
}

var _ = Describe("A change to an immutable field", Label("day-two"), func() {
	It("is refused with the way on, and goes through on a retry once the Deployment has been deleted by hand", func() {
		a := app.New(cluster1).Install()
		web := a.On(cluster1)
		uids := web.UIDs()
		selectTier(a.Web.Spec.Selector, &a.Web.Spec.Template, "front")
		Expect(a.Plan(0)).To(be.Saying("spec.selector", "would refuse", "onImmutableChange: Recreate"))
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "spec.selector", "onImmutableChange: Recreate"))
		Expect(web.UIDs()).To(ConsistOf(uids))
		Expect(bed.CLI(0, "hub", "", "status", a.Name)).To(ContainSubstring("/spec/releases/0/onImmutableChange"))

		Expect(web.Kubectl("delete", "deployment", "web")).To(ContainSubstring("deleted"))
		Eventually(web.Running).Should(BeEmpty())
		a.Order(v1alpha1.RetryAnnotation, "")
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		web.ExpectPlain(a.Web)
		expectNoTrace(web)
	})

	It("of a Deployment goes in waves and batches behind its Service, is rolled back, and is deleted with its rollout", func() {
		a := app.New(cluster1, cluster2)
		a.Spec.OnFailure = v1alpha1.FailureRollback
		selectTier(a.Web.Spec.Selector, &a.Web.Spec.Template, "front")
		service := sample.Service(a.Name, "web")
		service.Spec.Selector["tier"] = "front"
		a.Add(service)
		stable := a.Install().Web.DeepCopy()
		uids := a.On(cluster2).UIDs()

		By("stopping at the first pod of the second cluster")
		selectTier(a.Web.Spec.Selector, &a.Web.Spec.Template, "edge")
		service.Spec.Selector["tier"] = "edge"
		a.Release().OnImmutableChange = v1alpha1.ImmutableChangeRecreate
		a.BreakOn(cluster2)
		a.Submit(v2)
		Eventually(a.On(cluster2).Running).Should(Equal(pods{v1: 5, broken: 1}))
		a.On(cluster1).ExpectPlain(a.Web)

		By("going back with no opt-in")
		a.Release().OnImmutableChange = ""
		a.Apply()
		a.Order(v1alpha1.AbortAnnotation, "")
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack, "2 of 2"))
		for _, cluster := range []string{cluster1, cluster2} {
			a.On(cluster).ExpectPlain(stable)
			expectNoTrace(a.On(cluster))
			Expect(a.On(cluster).History().Created(broken)).To(BeNumerically("<=", 1))
		}
		Expect(a.On(cluster1).History().Since(v2).FewestReady()).To(Equal(5))
		Expect(a.On(cluster2).UIDs()).To(ConsistOf(uids))

		Expect(bed.Fleet.Hub.Delete(ctx, a.Rollout.Now())).To(Succeed())
		for _, cluster := range []string{cluster1, cluster2} {
			Eventually(a.On(cluster).ReplicaSets).Should(BeEmpty())
			Eventually(a.On(cluster).Running).Should(BeEmpty())
		}
	})

	It("of a Deployment adds no pod of the revision that it supersedes, though that has been released before", func() {
		a := app.New(cluster2).Install()
		web := a.On(cluster2)
		for _, image := range []string{v2, v1} {
			a.Submit(image)
			Eventually(web.Running).Should(Equal(pods{image: 5}))
			Eventually(a.Rollout).Should(be.Ready())
		}
		sample.HoldAt(a.Release(), 1)
		a.Submit(v2)
		Eventually(web.Running).Should(Equal(pods{v1: 4, v2: 1}))

		sample.HoldAt(a.Release(), 0)
		selectTier(a.Web.Spec.Selector, &a.Web.Spec.Template, "front")
		a.Release().OnImmutableChange = v1alpha1.ImmutableChangeRecreate
		a.Submit(v3)
		Eventually(a.Rollout).Should(be.Ready())
		web.ExpectPlain(a.Web)
		Expect(web.History().Created(v2)).To(Equal(6))
		expectNoTrace(web)
	})

	It("keeps a Deployment's pods and a reloader's mark, though the agent is killed again and again", Serial, func() {
		a := app.New(cluster3)
		a.Release().OnImmutableChange = v1alpha1.ImmutableChangeRecreate
		a.Web.Spec.Template.Labels["tier"] = "front"
		// The watcher holds the reloader's restart to the release's floor, and by the default strategy Kubernetes would take a pod down first.
		a.Web.Spec.Strategy = sample.Rolling(3, 0)
		web := a.Install().On(cluster3)
		const mark = `{"spec":{"template":{"metadata":{"annotations":{"example.com/reloaded":"now"}}}}}`
		Expect(web.Kubectl("patch", "deployment", "web", "--field-manager=reloader", "--patch", mark)).To(ContainSubstring("patched"))
		Expect(web.Kubectl("rollout", "status", "deployment", "web")).To(ContainSubstring("successfully"))
		Eventually(web.Running).Should(Equal(pods{v1: 5}))
		uids, trap, kills := web.UIDs(), &fault.Trap{}, 0
		rigAgent(trap, cluster3)

		// An agent's first write only notes that it is back.
		trap.Set(fault.KillAfter, 1)
		selectTier(a.Web.Spec.Selector, &a.Web.Spec.Template, "front")
		a.Apply()
		Eventually(func() (*v1alpha1.FleetRollout, error) {
			if trap.Caught() != "" {
				kills++
				trap.Set(fault.KillAfter, 1)
			}
			return a.Rollout()
		}).WithPolling(20 * time.Millisecond).Should(be.Ready("revision 2"))
		trap.Set("", 0)
		AddReportEntry("kills", kills)
		Expect(kills).To(BeNumerically(">=", 3))
		Expect(web.Deployment()()).To(And(
			HaveField("Spec.Selector", a.Web.Spec.Selector), HaveField("Spec.Paused", BeFalse()),
			HaveField("Spec.Template.Annotations", HaveKey("example.com/reloaded"))))
		Expect(web.UIDs()).To(ConsistOf(uids))
		expectNoTrace(web)
	})

	It("leaves the application running if the rollout is detached while the Deployment is being re-created", func() {
		a := app.New(cluster4)
		a.Release().OnImmutableChange = v1alpha1.ImmutableChangeRecreate
		web := a.Install().On(cluster4)
		stable, uids := a.Web.DeepCopy(), web.UIDs()
		web.Deployment().Edit(web.Client(), func(d *appsv1.Deployment) { d.Finalizers = []string{hindrance} })
		selectTier(a.Web.Spec.Selector, &a.Web.Spec.Template, "front")
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Progressing("re-creating", "other finalizers"))

		bed.CLI(0, "hub", "", "detach", a.Name, "--force")
		Eventually(a.BatchRelease(cluster4, 0)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		web.Deployment().Edit(web.Client(), func(d *appsv1.Deployment) { controllerutil.RemoveFinalizer(d, hindrance) })
		Eventually(a.Work(cluster4).Exists).Should(BeFalse())
		DeferCleanup(web.Client().Delete, ctx, stable)
		web.ExpectPlain(stable)
		Expect(web.Deployment()()).To(HaveField("OwnerReferences", BeEmpty()))
		Consistently(web.UIDs).Should(ConsistOf(uids))
		expectNoTrace(web)
	})

	It("of a DaemonSet starts no second pod on a node, and is reverted", func() {
		a := app.New(cluster2)
		set := &appsv1.DaemonSet{
			ObjectMeta: a.Within("web"), Spec: appsv1.DaemonSetSpec{Selector: sample.Selecting("web"), Template: sample.PodTemplate("web")},
		}
		releaseInstead(a, set)
		selectTier(set.Spec.Selector, &set.Spec.Template, "front")
		web, stable := a.Install().On(cluster2), set.DeepCopy()

		selectTier(set.Spec.Selector, &set.Spec.Template, "edge")
		set.Spec.Template.Spec.Containers[0].Image = "Invalid"
		a.Apply()
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "InvalidImageName"))
		Eventually(a.BatchRelease(cluster2, 0)).Should(be.Stalled(v1alpha1.ReasonPodCannotStart, "reverted"))
		web.ExpectAsWritten(stable, pods{v1: 3})
		expectNoTrace(web)
		Expect(web.History().Created(v1)).To(Equal(4))

		set.Spec.Template.Spec.Containers[0].Image = v2
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 3"))
		web.ExpectAsWritten(set, pods{v2: 3})
		Expect(web.History().MostLive()).To(Equal(3))
		Expect(web.History().Created(v2)).To(Equal(3))
	})

	Context("of a StatefulSet that deletes its claims", func() {
		var (
			a      *app.App
			set    *appsv1.StatefulSet
			web    site.Site
			live   handle.To[*appsv1.StatefulSet]
			claims []types.UID
		)
		BeforeEach(func() {
			a = app.New(cluster1)
			web = a.On(cluster1)
			live = handle.Of[appsv1.StatefulSet](web.Client(), a.Name, "web")
			const remove = appsv1.DeletePersistentVolumeClaimRetentionPolicyType
			set = &appsv1.StatefulSet{ObjectMeta: a.Within("web"), Spec: appsv1.StatefulSetSpec{
				Selector: sample.Selecting("web"), Template: sample.PodTemplate("web"), ServiceName: "web",
				VolumeClaimTemplates:                 []corev1.PersistentVolumeClaim{claimTemplate("data", "1Gi")},
				PersistentVolumeClaimRetentionPolicy: &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{WhenDeleted: remove, WhenScaled: remove},
			}}
			releaseInstead(a, set)
			provideVolumes(web, 3, "data", "logs")
			a.Install()
			// The manifest has no size, so a StatefulSet that OCM creates from it has one pod.
			Expect(web.Kubectl("scale", "statefulset", "web", "--replicas=3")).To(ContainSubstring("scaled"))
			Eventually(web.Running).Should(Equal(pods{v1: 3}))
			claims = liveClaims(web)
		})

		It("replaces each pod once for a new Service and a new claim, and again to go back", func() {
			set.Spec.ServiceName = "peers"
			set.Spec.VolumeClaimTemplates = append(set.Spec.VolumeClaimTemplates, claimTemplate("logs", "1Gi"))
			Expect(a.Plan(0)).To(be.Saying("spec.serviceName, spec.volumeClaimTemplates", "every pod is replaced", "empty claim logs"))
			sample.HoldAt(a.Release(), 1)
			a.Apply()
			Eventually(a.Rollout).Should(be.Progressing("batch 1 of 3", "pausing"))
			Expect(web.LivePods()).To(HaveExactElements(
				HaveField("Spec.Subdomain", "peers"), HaveField("Spec.Subdomain", "web"), HaveField("Spec.Subdomain", "web")))
			sample.HoldAt(a.Release(), 0)
			a.Apply()
			Eventually(a.Rollout).Should(be.Ready("revision 2"))
			Expect(web.LivePods()).To(HaveEach(HaveField("Spec.Subdomain", "peers")))
			Expect(web.History().Created(v1)).To(Equal(6))

			a.Order(v1alpha1.UndoAnnotation, "/1")
			Eventually(a.Rollout).Should(be.Ready("revision 1"))
			Expect(web.LivePods()).To(HaveEach(HaveField("Spec.Subdomain", "web")))
			Expect(web.History().Created(v1)).To(Equal(9))
			Expect(liveClaims(web)).To(And(HaveLen(6), ContainElements(claims)))
			expectNoTrace(web)
		})

		It("keeps every pod and claim, though the agent dies halfway and OCM creates the old StatefulSet again", Serial, func() {
			uids := web.UIDs()
			live.Edit(web.Client(), func(s *appsv1.StatefulSet) { s.Finalizers = []string{hindrance} })
			old := live.Now()
			set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
			set.Spec.VolumeClaimTemplates[0] = claimTemplate("data", "2Gi")
			a.Apply()
			Eventually(web.LivePods).Should(HaveEach(HaveField("Labels", HaveKey(v1alpha1.RecreatedByLabel))))
			Eventually(live).Should(HaveField("Finalizers", ConsistOf(hindrance, v1alpha1.RecreateFinalizer)))

			By("taking the one step that the agent would take before it died")
			start := bed.Stop(cluster1 + "-agent")
			live.Edit(web.Client(), func(s *appsv1.StatefulSet) { s.Finalizers = nil })
			Eventually(live.Exists).Should(BeFalse())
			a.Resync()
			Eventually(live).Should(And(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(1))), HaveField("Status.ObservedGeneration", int64(1))))
			Consistently(web.UIDs).Should(ConsistOf(uids))

			start()
			Eventually(a.Rollout).Should(be.Ready("revision 2"))
			Expect(live()).To(And(
				HaveField("Spec.PodManagementPolicy", appsv1.ParallelPodManagement), HaveField("Spec.Replicas", old.Spec.Replicas),
				HaveField("Spec.PersistentVolumeClaimRetentionPolicy", old.Spec.PersistentVolumeClaimRetentionPolicy),
				HaveField("OwnerReferences", old.OwnerReferences), HaveField("Finalizers", BeEmpty()),
			))
			Expect(web.UIDs()).To(ConsistOf(uids))
			Expect(liveClaims(web)).To(ConsistOf(claims))
			expectNoTrace(web)
		})
	})
})
