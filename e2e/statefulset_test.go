package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var _ = Describe("A StatefulSet", func() {
	It("of one pod under a disruption budget starts, fails and reverts (N4)", func() {
		s := newSoloOf(statefulSets)
		s.web.Spec.Replicas = ptr.To[int32](1)
		create(s.client(), &policyv1.PodDisruptionBudget{
			ObjectMeta: s.web.ObjectMeta, Spec: policyv1.PodDisruptionBudgetSpec{MinAvailable: ptr.To(intstr.FromInt32(1)), Selector: selecting(s.Name)},
		})
		s.install()

		failSoon(&s.release)
		s.submit(broken)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "web-0 not Ready", "reverted"))
		s.expectOn(v1)
		Expect(s.history().Created(broken)).To(Equal(1))
	})

	It("gives a lost pod the revision that it had, with the agent stopped", func() {
		s := newSoloOf(statefulSets).install()
		s.submitUpTo(v2, 2, pods{v1: 5, v2: 5})
		Expect(s.podsOf(v2)[0].Name).To(Equal("web-5"))
		stop("cluster1-agent")

		s.excuse()
		for _, image := range []string{v1, v2} {
			Expect(s.client().Delete(ctx, &s.podsOf(image)[0])).To(Succeed())
			Eventually(s.running).Should(Equal(pods{v1: 5, v2: 5}))
		}
	})

	It("whose pods have all stopped being Ready takes the fix from its lowest ordinal up", func() {
		s := newSoloOf(statefulSets)
		s.web.Spec.Replicas = ptr.To[int32](4)
		for _, pod := range s.install().livePods() {
			s.setReady(&pod, corev1.ConditionFalse)
		}
		s.submitUpTo(v2, 1, pods{"unready": 3, v2: 1})
		Expect(s.podsOf(v2)[0].Name).To(Equal("web-0"))
		s.finish()
	})

	It("whose first install is stuck on a broken pod takes the fix", func() {
		s := newSoloOf(statefulSets)
		s.web.Spec.Replicas = ptr.To[int32](4)
		s.release.RolloutPlan.RolloutBatches = nil
		setImage(s.web, broken)
		create(s.client(), s.batchRelease(s.Name))
		Eventually(s.status).Should(beProgressing("0 of 4 pods ready; web-0 not Ready"))

		s.submit(v1)
		s.finish()
	})
})
