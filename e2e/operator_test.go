package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// limit puts a quota on the namespace, and waits until it is in force.
func (s *solo) limit(what corev1.ResourceName, to string) *corev1.ResourceQuota {
	GinkgoHelper()
	quota := &corev1.ResourceQuota{ObjectMeta: s.web.ObjectMeta, Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{what: resource.MustParse(to)}}}
	create(s.client(), quota)
	Eventually(handleOf[corev1.ResourceQuota](s.client(), s.Namespace, quota.Name)).Should(HaveField("Status.Used", Not(BeEmpty())))
	return quota
}

var _ = Describe("An operator", func() {
	atNinety := func(s *solo) {
		GinkgoHelper()
		s.release.RolloutPlan.RolloutBatches = []v1alpha1.RolloutBatch{{UpTo: percent(90)}}
		s.web.Spec.Template.Annotations = nil
		s.submitUpTo(v2, 1, pods{v1: 1, v2: 9})
	}

	It("who promotes a revision that is not ready, and then aborts, loses no pod, and can retry it (F4)", func() {
		s := newSolo().install()
		s.submit(broken)
		Eventually(s.running).Should(Equal(pods{v1: 10, broken: 1}))
		s.order(v1alpha1.PromoteAnnotation)
		Eventually(s.running).Should(Equal(pods{v1: 10, broken: 3}))

		s.order(v1alpha1.AbortAnnotation)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonAborted, "reverted"))
		s.expectOn(v1)

		s.order(v1alpha1.RetryAnnotation)
		Eventually(s.running).Should(Equal(pods{v1: 10, broken: 1}))
		Expect(s.history().Created(v1)).To(Equal(10))
	})

	It("who aborts at 90% gets capacity back before any pod is removed, however slow the stable ones are (F2)", func() {
		s := newSolo()
		setPodStart(s.web, 700*time.Millisecond)
		atNinety(s.install())

		s.order(v1alpha1.AbortAnnotation)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonAborted, "reverted"))
		Expect(s.history().Since(v2).FewestReady()).To(Equal(10))
	})

	It("whose revert cannot start a pod keeps the serving ones, and is told that it is stuck (F3)", func() {
		s := newSolo().install()
		atNinety(s)
		quota := s.limit(corev1.ResourcePods, "0")

		failSoon(&s.release)
		s.apply()
		s.order(v1alpha1.AbortAnnotation)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonReverting, "the revert is stuck: 1 of 10 stable pods ready", "exceeded quota"))
		Expect(s.running()).To(Equal(pods{v1: 1, v2: 9}))

		Expect(s.client().Delete(ctx, quota)).To(Succeed())
		s.expectOn(v1)
	})

	It("who aborts in one cluster halts the fleet, though OCM applies the work again", func() {
		a := newApp(cluster1, cluster2).install()
		expectUntouched := a.untouched(cluster2)
		holdAt(a.release(), 1)
		a.submit(v2)
		Eventually(a.rollout).Should(beProgressing("pausing"))

		release := a.batchRelease(cluster1, 0).now()
		Expect(a.on(cluster1).kubectl("annotate", "batchrelease", release.Name, v1alpha1.AbortAnnotation+"="+a.rollout.now().Status.Attempt.ID)).Error().To(Succeed())
		a.resync()
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "cluster1: web: aborted", "reverted"))
		expectUntouched()
	})

	It("who deletes a release at rest needs no agent, and restarts nothing (I3)", func() {
		s := newSolo().install()
		stop("cluster1-agent")
		Expect(s.client().Delete(ctx, s.status.now())).To(Succeed())
		Expect(s.status.exists()).To(BeFalse())
		s.expectOn(v1)
		Expect(s.history().Created(v1)).To(Equal(10))
	})
})
