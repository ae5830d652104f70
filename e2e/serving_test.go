package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (s site) service() handle[*corev1.Service] {
	return handleOf[corev1.Service](s.client(), s.Namespace, s.Name)
}

// behindService counts the Ready pods that the workload's Service selects, by image.
func (s site) behindService() pods {
	var list corev1.PodList
	selector := client.MatchingLabels(s.service().now().Spec.Selector)
	Expect(s.client().List(ctx, &list, client.InNamespace(s.Namespace), selector)).To(Succeed())
	found := pods{}
	for _, pod := range list.Items {
		if isReady(pod) && pod.DeletionTimestamp == nil {
			found[pod.Spec.Containers[0].Image]++
		}
	}
	return found
}

func haveSelectorOf(service *corev1.Service) types.GomegaMatcher {
	return HaveField("Spec.Selector", Equal(service.Spec.Selector))
}

// plan returns what the CLI says of the spec as it stands.
func (a *app) plan(code int) string {
	GinkgoHelper()
	file, err := yaml.Marshal(embed(&v1alpha1.FleetRollout{ObjectMeta: a.meta(), Spec: a.fullSpec()}))
	Expect(err).NotTo(HaveOccurred())
	return cli(code, "hub", string(file), "plan", "--filename", "-")
}

// The promise watcher holds each Service to its floor at every moment in between.
var _ = Describe("A Service", func() {
	var (
		a       *app
		web     site
		service *corev1.Service
	)
	setTier := func(tier string) {
		a.web.Spec.Template.Labels["tier"], service.Spec.Selector = tier, map[string]string{"tier": tier}
	}
	BeforeEach(func() {
		a = newApp(cluster1)
		web, service = a.on(cluster1), newService(a.name, "web")
		a.web.Spec.Replicas = new(int32(4))
		a.add(service)
	})

	It("keeps its pods while its selector changes with their label, through a revert, an abort and a success", func() {
		setTier("old")
		a.install()
		stable := service.DeepCopy()

		setTier("new")
		failSoon(a.release())
		a.submit(broken)
		Eventually(a.rollout).Should(beProgressing("its Services keep the pods that serve now"))
		Expect(web.behindService()).To(Equal(pods{v1: 4}))
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "reverted"))
		Eventually(web.service()).Should(haveSelectorOf(stable))

		a.release().RolloutPlan.ProgressDeadline = nil
		holdAt(a.release(), 2)
		a.submit(v2)
		Eventually(web.behindService).Should(Equal(pods{v1: 1, v2: 3}))
		a.order(v1alpha1.AbortAnnotation, "")
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonRolledBack))
		Expect(web.service()()).To(haveSelectorOf(stable))

		holdAt(a.release(), 0)
		a.submit(v3)
		Eventually(a.rollout).Should(beReady("revision 4"))
		Expect(web.service()()).To(haveSelectorOf(service))
		Expect(web.behindService()).To(Equal(pods{v3: 4}))

		By("refusing a revision that forgets the Service")
		a.web.Spec.Template.Labels["tier"] = "newer"
		a.apply()
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonInvalidSpec, "would select none", v1alpha1.KeepServingAnnotation))
	})

	It("stays with an autoscaled workload until the one that is a rename of it is as large, and ready", func() {
		a.web.Spec.Replicas = new(int32(2))
		autoscaler := web.autoscaler(2)
		a.add(autoscaler)
		a.install()
		web.scale(4)
		Eventually(web.behindService).Should(Equal(pods{v1: 4}))

		a.drop(a.web)
		a.web = newDeployment(a.name, "front", 2)
		a.add(a.web)
		a.spec.Releases = []v1alpha1.Release{newRelease(a.web)}
		service.Spec.Selector, autoscaler.Spec.ScaleTargetRef.Name = map[string]string{"app": "front"}, "front"
		Expect(a.plan(0)).To(say("front replaces Deployment", "starts at the size of", "keeps the pods that serve now"))
		failSoon(a.release())
		a.submit(broken)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted))
		Consistently(web.behindService).Should(Equal(pods{v1: 4}))

		a.release().RolloutPlan.ProgressDeadline = nil
		a.release().RolloutPlan.RolloutBatches[0].Pause = &metav1.Duration{Duration: time.Second}
		a.submit(v2)
		Eventually(a.rollout).Should(beReady("revision 3"))
		Expect(web.behindService()).To(Equal(pods{v2: 4}))
		delivered := handleOf[autoscalingv2.HorizontalPodAutoscaler](web.client(), a.name, autoscaler.Name)
		Expect(delivered()).To(HaveField("Spec.ScaleTargetRef.Name", "front"))
		Eventually(web.running).Should(BeEmpty())
		Consistently(web.behindService).Should(Equal(pods{v2: 4}))
	})
})
