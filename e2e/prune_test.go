package e2e_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var _ = Describe("The objects beside a workload", func() {
	It("stay for as long as a pod may need them, and go once the fleet has moved on (M2)", func() {
		a := newApp(cluster1, cluster2).install()
		canary := a.on(cluster1)
		account := &corev1.ServiceAccount{ObjectMeta: a.within("web")}
		onCanary := handleOf[corev1.ServiceAccount](canary.client(), a.name, account.Name)

		By("finishing v2, which adds a ServiceAccount, on the canary alone")
		start := stop("cluster2-agent")
		a.add(account)
		a.web.Spec.Template.Spec.ServiceAccountName = account.Name
		a.submit(v2)
		Eventually(a.rollout).Should(beProgressing("1 of 2 clusters succeeded", "cluster2: waiting for fleetwave-agent"))
		second, uid := a.web.DeepCopy(), onCanary.now().UID

		By("failing a revision that drops it")
		a.progressive().MaxConcurrency = intstr.FromInt32(2)
		a.drop(account)
		a.web.Spec.Template.Spec.ServiceAccountName = ""
		failSoon(a.release())
		a.submit(broken)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "cluster1", "reverted"))
		canary.expectPlain(second)
		Expect(onCanary()).To(HaveField("UID", uid))

		By("completing one that drops it")
		a.release().RolloutPlan.ProgressDeadline = nil
		a.submit(v3)
		Eventually(a.rollout).Should(beProgressing("revision 4: 1 of 2 clusters succeeded"))
		Consistently(onCanary).Should(HaveField("UID", uid))
		start()
		Eventually(a.rollout).Should(beReady("revision 4"))
		Eventually(onCanary.exists).Should(BeFalse())
	})

	It("include a ServiceAccount's pull secrets, which come and go", func() {
		a := newApp(cluster1)
		account := &corev1.ServiceAccount{ObjectMeta: a.within("web")}
		a.add(account)
		a.install()
		delivered := handleOf[corev1.ServiceAccount](fleet.Clusters[cluster1], a.name, account.Name)
		for _, secrets := range [][]corev1.LocalObjectReference{{{Name: "key"}}, nil} {
			account.ImagePullSecrets = secrets
			a.apply()
			Eventually(a.rollout).Should(beReady())
			Expect(delivered()).To(HaveField("ImagePullSecrets", Equal(secrets)))
		}
	})

	It("come back in a revert although two revisions of them would not fit one work", func() {
		a := newApp(cluster1)
		bulk := map[string]string{"k": strings.Repeat("x", 300_000)}
		first, second := &corev1.ConfigMap{ObjectMeta: a.within("first"), Data: bulk}, &corev1.ConfigMap{ObjectMeta: a.within("second")}
		a.add(first)
		a.install()
		on := func(name string) handle[*corev1.ConfigMap] {
			return handleOf[corev1.ConfigMap](fleet.Clusters[cluster1], a.name, name)
		}

		first.Data, second.Data = nil, bulk
		a.add(second)
		failSoon(a.release())
		a.submit(broken)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "reverted"))
		Eventually(func() int { return len(on("first").now().Data) }).Should(Equal(1))
		Expect(on("second").now().Data["k"]).To(HaveLen(300_000))
		a.order(v1alpha1.AbortAnnotation, "")
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonRolledBack))
		Eventually(on("second").exists).Should(BeFalse())
	})

	It("stay after the rollout is deleted if SelectivelyOrphan names them, or if they hold data", func() {
		a := newApp(cluster1)
		named, other := &corev1.ConfigMap{ObjectMeta: a.within("named")}, &corev1.ConfigMap{ObjectMeta: a.within("other")}
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: a.within("data"), Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		}}
		a.add(named, other, claim)
		a.spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{
			PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
			SelectivelyOrphan: &workv1.SelectivelyOrphan{
				OrphaningRules: []workv1.OrphaningRule{{Resource: "configmaps", Namespace: a.name, Name: named.Name}},
			},
		}
		spoke := a.install().on(cluster1).client()
		Expect(fleet.Hub.Delete(ctx, a.rollout.now())).To(Succeed())
		Eventually(a.work(cluster1).exists).Should(BeFalse())

		stays := HaveField("DeletionTimestamp", BeNil())
		Expect(handleOf[corev1.ConfigMap](spoke, a.name, other.Name).exists()).To(BeFalse())
		Consistently(handleOf[corev1.Namespace](spoke, "", a.name)).Should(stays)
		Expect(handleOf[corev1.ConfigMap](spoke, a.name, named.Name)()).To(stays)
		Expect(handleOf[corev1.PersistentVolumeClaim](spoke, a.name, claim.Name)()).To(stays)
	})

	It("return with the pods when a cluster reverts (M3)", func() {
		a := newApp(cluster1)
		service := &corev1.Service{ObjectMeta: a.within("web"), Spec: corev1.ServiceSpec{
			Selector: a.web.Spec.Selector.MatchLabels, Ports: []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(8080)}},
		}}
		a.add(service)
		a.install()
		delivered := handleOf[corev1.Service](fleet.Clusters[cluster1], a.name, service.Name)

		service.Spec.SessionAffinity = corev1.ServiceAffinityClientIP
		a.submit(broken)
		Eventually(delivered).Should(HaveField("Spec.SessionAffinity", corev1.ServiceAffinityClientIP))

		failSoon(a.release())
		a.apply()
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "reverted"))
		Eventually(delivered).Should(HaveField("Spec.SessionAffinity", corev1.ServiceAffinityNone))
		Expect(a.on(cluster1).running()).To(Equal(pods{v1: 5}))
	})
})
