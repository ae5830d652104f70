package fleet_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

// behindService counts the Ready pods that the workload's Service selects, by image.
func behindService(s site.Site) pods {
	var list corev1.PodList
	selector := client.MatchingLabels(s.Service().Now().Spec.Selector)
	Expect(s.Client().List(ctx, &list, client.InNamespace(s.Namespace), selector)).To(Succeed())
	found := pods{}
	for _, pod := range list.Items {
		if site.IsReady(pod) && pod.DeletionTimestamp == nil {
			found[pod.Spec.Containers[0].Image]++
		}
	}
	return found
}

func haveSelectorOf(service *corev1.Service) OmegaMatcher {
	return HaveField("Spec.Selector", Equal(service.Spec.Selector))
}

// The promise watcher holds each Service to its floor at every moment in between.
var _ = Describe("A Service", func() {
	var (
		a       *app.App
		web     site.Site
		service *corev1.Service
	)
	setTier := func(tier string) {
		a.Web.Spec.Template.Labels["tier"] = tier
		service.Spec.Selector = map[string]string{"tier": tier}
	}
	BeforeEach(func() {
		a = app.New(cluster1)
		web = a.On(cluster1)
		service = sample.Service(a.Name, "web")
		a.Web.Spec.Replicas = new(int32(4))
		a.Add(service)
	})

	It("keeps its pods while its selector changes with their label, through a revert, an abort and a success", func() {
		setTier("old")
		a.Install()
		stable := service.DeepCopy()

		setTier("new")
		sample.FailSoon(a.Release())
		a.Submit(broken)
		Eventually(a.Rollout).Should(be.Progressing("its Services keep the pods that serve now"))
		Expect(behindService(web)).To(Equal(pods{v1: 4}))
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "reverted"))
		Eventually(web.Service()).Should(haveSelectorOf(stable))

		a.Release().RolloutPlan.ProgressDeadline = nil
		sample.HoldAt(a.Release(), 2)
		a.Submit(v2)
		Eventually(behindService).WithArguments(web).Should(Equal(pods{v1: 1, v2: 3}))
		a.Order(v1alpha1.AbortAnnotation, "")
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		Expect(web.Service()()).To(haveSelectorOf(stable))

		sample.HoldAt(a.Release(), 0)
		a.Submit(v3)
		Eventually(a.Rollout).Should(be.Ready("revision 4"))
		Expect(web.Service()()).To(haveSelectorOf(service))
		Expect(behindService(web)).To(Equal(pods{v3: 4}))

		By("refusing a revision that forgets the Service")
		a.Web.Spec.Template.Labels["tier"] = "newer"
		a.Apply()
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonInvalidSpec, "would select none", v1alpha1.KeepServingAnnotation))
	})

	It("stays with an autoscaled workload until the one that is a rename of it is as large, and ready", func() {
		a.Web.Spec.Replicas = new(int32(2))
		autoscaler := web.Autoscaler(2)
		a.Add(autoscaler)
		a.Install()
		web.Scale(4)
		Eventually(behindService).WithArguments(web).Should(Equal(pods{v1: 4}))

		a.Drop(a.Web)
		a.Web = sample.Deployment(a.Name, "front", 2)
		a.Add(a.Web)
		a.Spec.Releases = []v1alpha1.Release{sample.Release(a.Web)}
		service.Spec.Selector = map[string]string{"app": "front"}
		autoscaler.Spec.ScaleTargetRef.Name = "front"
		Expect(a.Plan(0)).To(be.Saying("front replaces Deployment", "starts at the size of", "keeps the pods that serve now"))
		sample.FailSoon(a.Release())
		a.Submit(broken)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted))
		Consistently(behindService).WithArguments(web).Should(Equal(pods{v1: 4}))

		a.Release().RolloutPlan.ProgressDeadline = nil
		a.Release().RolloutPlan.RolloutBatches[0].Pause = &metav1.Duration{Duration: time.Second}
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Ready("revision 3"))
		Expect(behindService(web)).To(Equal(pods{v2: 4}))
		delivered := handle.Of[autoscalingv2.HorizontalPodAutoscaler](web.Client(), a.Name, autoscaler.Name)
		Expect(delivered()).To(HaveField("Spec.ScaleTargetRef.Name", "front"))
		Eventually(web.Running).Should(BeEmpty())
		Consistently(behindService).WithArguments(web).Should(Equal(pods{v2: 4}))
	})
})
