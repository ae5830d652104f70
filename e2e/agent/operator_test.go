package agent_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("An operator", func() {
	atNinety := func(s *solo.Solo) {
		GinkgoHelper()
		s.Release.RolloutPlan.RolloutBatches = []v1alpha1.RolloutBatch{{UpTo: sample.Percent(90)}}
		s.Web.Spec.Template.Annotations = nil
		s.SubmitUpTo(v2, 1, pods{v1: 1, v2: 9})
	}

	It("who promotes a revision that is not ready, and then aborts, loses no pod, and can retry it", func() {
		s := solo.New().Install()
		s.Submit(broken)
		Eventually(s.Running).Should(Equal(pods{v1: 10, broken: 1}))
		s.Order(v1alpha1.PromoteAnnotation)
		Eventually(s.Running).Should(Equal(pods{v1: 10, broken: 3}))

		s.Order(v1alpha1.AbortAnnotation)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonAborted, "reverted"))
		s.ExpectOn(v1)

		s.Order(v1alpha1.RetryAnnotation)
		Eventually(s.Running).Should(Equal(pods{v1: 10, broken: 1}))
		Expect(s.History().Created(v1)).To(Equal(10))
	})

	It("who aborts at 90% gets capacity back before any pod is removed, however slow the stable ones are", func() {
		s := solo.New()
		sample.SetPodStart(s.Web, 700*time.Millisecond)
		atNinety(s.Install())

		s.Order(v1alpha1.AbortAnnotation)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonAborted, "reverted"))
		Expect(s.History().Since(v2).FewestReady()).To(Equal(10))
	})

	It("whose revert cannot start a pod keeps the serving ones, and is told that it is stuck", func() {
		s := solo.New().Install()
		atNinety(s)
		quota := s.Limit(corev1.ResourcePods, "0")

		sample.FailSoon(&s.Release)
		s.Apply()
		s.Order(v1alpha1.AbortAnnotation)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonReverting, "the revert is stuck: 1 of 10 stable pods ready", "exceeded quota"))
		Expect(s.Running()).To(Equal(pods{v1: 1, v2: 9}))

		Expect(s.Client().Delete(ctx, quota)).To(Succeed())
		s.ExpectOn(v1)
	})

	It("who deletes a release at rest needs no agent, and restarts nothing", Serial, func() {
		s := solo.New().Install()
		bed.Stop("cluster1-agent")
		Expect(s.Client().Delete(ctx, s.Status.Now())).To(Succeed())
		Expect(s.Status.Exists()).To(BeFalse())
		s.ExpectOn(v1)
		Expect(s.History().Created(v1)).To(Equal(10))
	})
})
