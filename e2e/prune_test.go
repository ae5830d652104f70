package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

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

	It("return with the pods when a cluster reverts (M3)", func() {
		a := newApp(cluster1)
		service := &corev1.Service{ObjectMeta: a.within("web"), Spec: corev1.ServiceSpec{
			Selector: a.web.Spec.Selector.MatchLabels, Ports: []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(8080)}},
		}}
		a.add(service)
		a.install()
		delivered := handleOf[corev1.Service](fleet.Clusters[cluster1], a.name, service.Name)
		haveTargetPort := func(port int32) OmegaMatcher {
			return HaveField("Spec.Ports", ConsistOf(HaveField("TargetPort", intstr.FromInt32(port))))
		}

		service.Spec.Ports[0].TargetPort = intstr.FromInt32(9090)
		a.submit(broken)
		Eventually(delivered).Should(haveTargetPort(9090))

		failSoon(a.release())
		a.apply()
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "reverted"))
		Eventually(delivered).Should(haveTargetPort(8080))
		Expect(a.on(cluster1).running()).To(Equal(pods{v1: 5}))
	})
})
