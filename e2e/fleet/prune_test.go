package fleet_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

var _ = Describe("The objects beside a workload", func() {
	It("stay for as long as a pod may need them, and go once the fleet has moved on", Serial, func() {
		a := app.New(cluster1, cluster2).Install()
		canary := a.On(cluster1)
		account := &corev1.ServiceAccount{ObjectMeta: a.Within("web")}
		onCanary := handle.Of[corev1.ServiceAccount](canary.Client(), a.Name, account.Name)

		By("finishing v2, which adds a ServiceAccount, on the canary alone")
		start := bed.Stop("cluster2-agent")
		a.Add(account)
		a.Web.Spec.Template.Spec.ServiceAccountName = account.Name
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Progressing("1 of 2 clusters succeeded", "cluster2: waiting for fleetwave-agent"))
		second := a.Web.DeepCopy()
		uid := onCanary.Now().UID

		By("failing a revision that drops it")
		a.Progressive().MaxConcurrency = intstr.FromInt32(2)
		a.Drop(account)
		a.Web.Spec.Template.Spec.ServiceAccountName = ""
		sample.FailSoon(a.Release())
		a.Submit(broken)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "cluster1", "reverted"))
		canary.ExpectPlain(second)
		Expect(onCanary()).To(HaveField("UID", uid))

		By("completing one that drops it")
		a.Release().RolloutPlan.ProgressDeadline = nil
		a.Submit(v3)
		Eventually(a.Rollout).Should(be.Progressing("revision 4: 1 of 2 clusters succeeded"))
		Consistently(onCanary).Should(HaveField("UID", uid))
		start()
		Eventually(a.Rollout).Should(be.Ready("revision 4"))
		Eventually(onCanary.Exists).Should(BeFalse())
	})

	It("include a ServiceAccount's pull secrets, which come and go", func() {
		a := app.New(cluster1)
		account := &corev1.ServiceAccount{ObjectMeta: a.Within("web")}
		a.Add(account)
		a.Install()
		delivered := handle.Of[corev1.ServiceAccount](bed.Fleet.Clusters[cluster1], a.Name, account.Name)
		for _, secrets := range [][]corev1.LocalObjectReference{{{Name: "key"}}, nil} {
			account.ImagePullSecrets = secrets
			a.Apply()
			Eventually(a.Rollout).Should(be.Ready())
			Expect(delivered()).To(HaveField("ImagePullSecrets", Equal(secrets)))
		}
	})

	It("come back in a revert although two revisions of them would not fit one work", func() {
		a := app.New(cluster1)
		bulk := map[string]string{"k": strings.Repeat("x", 300_000)}
		first := &corev1.ConfigMap{ObjectMeta: a.Within("first"), Data: bulk}
		second := &corev1.ConfigMap{ObjectMeta: a.Within("second")}
		a.Add(first)
		a.Install()
		on := func(name string) handle.To[*corev1.ConfigMap] {
			return handle.Of[corev1.ConfigMap](bed.Fleet.Clusters[cluster1], a.Name, name)
		}

		first.Data = nil
		second.Data = bulk
		a.Add(second)
		sample.FailSoon(a.Release())
		a.Submit(broken)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "reverted"))
		Eventually(func() int { return len(on("first").Now().Data) }).Should(Equal(1))
		Expect(on("second").Now().Data["k"]).To(HaveLen(300_000))
		a.Order(v1alpha1.AbortAnnotation, "")
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		Eventually(on("second").Exists).Should(BeFalse())
	})

	It("stay after the rollout is deleted if SelectivelyOrphan names them, or if they hold data", func() {
		a := app.New(cluster1)
		named := &corev1.ConfigMap{ObjectMeta: a.Within("named")}
		other := &corev1.ConfigMap{ObjectMeta: a.Within("other")}
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: a.Within("data"), Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		}}
		a.Add(named, other, claim)
		a.Spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{
			PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
			SelectivelyOrphan: &workv1.SelectivelyOrphan{
				OrphaningRules: []workv1.OrphaningRule{{Resource: "configmaps", Namespace: a.Name, Name: named.Name}},
			},
		}
		spoke := a.Install().On(cluster1).Client()
		Expect(bed.Fleet.Hub.Delete(ctx, a.Rollout.Now())).To(Succeed())
		Eventually(a.Work(cluster1).Exists).Should(BeFalse())

		stays := HaveField("DeletionTimestamp", BeNil())
		Expect(handle.Of[corev1.ConfigMap](spoke, a.Name, other.Name).Exists()).To(BeFalse())
		Consistently(handle.Of[corev1.Namespace](spoke, "", a.Name)).Should(stays)
		Expect(handle.Of[corev1.ConfigMap](spoke, a.Name, named.Name)()).To(stays)
		Expect(handle.Of[corev1.PersistentVolumeClaim](spoke, a.Name, claim.Name)()).To(stays)
	})

	It("return with the pods when a cluster reverts", func() {
		a := app.New(cluster1)
		service := &corev1.Service{ObjectMeta: a.Within("web"), Spec: corev1.ServiceSpec{
			Selector: a.Web.Spec.Selector.MatchLabels, Ports: []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(8080)}},
		}}
		a.Add(service)
		a.Install()
		delivered := handle.Of[corev1.Service](bed.Fleet.Clusters[cluster1], a.Name, service.Name)

		service.Spec.SessionAffinity = corev1.ServiceAffinityClientIP
		a.Submit(broken)
		Eventually(delivered).Should(HaveField("Spec.SessionAffinity", corev1.ServiceAffinityClientIP))

		sample.FailSoon(a.Release())
		a.Apply()
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "reverted"))
		Eventually(delivered).Should(HaveField("Spec.SessionAffinity", corev1.ServiceAffinityNone))
		Expect(a.On(cluster1).Running()).To(Equal(pods{v1: 5}))
	})
})
