package e2e_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
)

var _ = Describe("A release", func() {
	It("surges by at most the Deployment's maxSurge, and shows where it stands", func() {
		s := newSolo()
		s.web.Spec.Strategy = rolling(2, 1)
		s.install()

		s.submitUpTo(v2, 2, pods{v1: 5, v2: 5})
		Eventually(s.status).Should(HaveField("Status.ReleaseProgress", v1alpha1.ReleaseProgress{
			RollingState: v1alpha1.RollingInBatches, BatchRollingState: v1alpha1.BatchReady, RolloutStrategy: v1alpha1.IncreaseFirst,
			CurrentBatch: 1, TotalBatches: 3, RolloutTargetSize: 10, UpgradedReplicas: 5, UpgradedReadyReplicas: 5,
		}))
		s.finish()

		Expect(s.history().Since(v2).MostLive()).To(Equal(12))
		Expect(s.kubectl("rollout", "status", "deployment", s.Name)).To(ContainSubstring("successfully rolled out"))
		Expect(s.status.now().Finalizers).To(BeEmpty())
	})

	It("never has fewer Ready pods while new ones are slow to start (F5)", func() {
		s := newSolo()
		s.web.Spec.Strategy = rolling(5, 5)
		s.install()

		setPodStart(s.web, 1500*time.Millisecond)
		s.submit(v2)
		s.finish()
		Expect(s.history().Since(v2).FewestReady()).To(Equal(10))
	})

	It("goes DecreaseFirst where the Deployment may not surge, forward and back", func() {
		s := newSolo()
		s.web.Spec.Strategy = rolling(0, 2)
		s.install()

		s.submitUpTo(v2, 1, pods{v1: 9, v2: 1})
		Expect(s.status.now().Status.RolloutStrategy).To(Equal(v1alpha1.DecreaseFirst))
		firstMove := len(s.history())
		s.finish()
		history := s.history()
		Expect(history[firstMove:].MostLive()).To(Equal(10))
		Expect(history.Since(v2).FewestReady()).To(Equal(8))
		Expect(history.Created(v2)).To(Equal(10))

		stable := s.web.DeepCopy()
		failSoon(&s.release)
		s.submit(broken)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "reverted"))
		s.expectPlain(stable)
		Expect(s.history().Created(broken)).To(Equal(1))
		Expect(s.history().Since(broken).FewestReady()).To(Equal(9))
	})

	It("passes a batch with as many unready pods as its maxUnavailable, and waits again with more", func() {
		s := newSolo()
		s.release.RolloutPlan.RolloutBatches[1].MaxUnavailable = ptr.To(intstr.FromInt32(1))
		s.install().submitUpTo(v2, 2, pods{v1: 5, v2: 5})
		updated := s.podsOf(v2)

		s.setReady(&updated[0], corev1.ConditionFalse)
		Eventually(s.status).Should(And(beProgressing("pausing"), HaveField("Status.UpgradedReadyReplicas", int32(4))))
		s.setReady(&updated[1], corev1.ConditionFalse)
		Eventually(s.status).Should(beProgressing("batch 2 of 3: 3 of 5 pods ready", "not Ready"))

		s.setReady(&updated[0], corev1.ConditionTrue)
		s.setReady(&updated[1], corev1.ConditionTrue)
		s.finish()
	})

	It("waits for minReadySeconds before it removes an old pod", func() {
		s := newSolo()
		s.web.Spec.Replicas = ptr.To[int32](1)
		s.install()

		s.web.Spec.MinReadySeconds = 3
		s.submit(v2)
		s.finish()
		history := s.history().Since(v2)
		oldGone := history[slices.IndexFunc(history, func(c promise.Census) bool { return c.Live[v1] == 0 })]
		// Kubernetes counts from a time that is rounded down to a second.
		Expect(oldGone.Seen).To(BeTemporally(">", history.FirstWithReady(v2, 1).Seen.Add(1500*time.Millisecond)))
	})

	It("applies a change outside the pod template with no batches, and removes what the manifest drops", func() {
		s := newSolo()
		s.web.Labels, s.web.Spec.RevisionHistoryLimit = map[string]string{"tier": "front"}, ptr.To[int32](3)
		s.install()
		s.deployment().edit(s.client(), func(d *appsv1.Deployment) { d.Labels["added-by"] = "someone-else" })

		holdAt(&s.release, 1)
		s.web.Labels, s.web.Spec.RevisionHistoryLimit, s.web.Spec.Replicas = map[string]string{"team": "shop"}, nil, ptr.To[int32](12)
		s.apply()
		Eventually(s.status).Should(beReady("no pod has to be replaced"))
		s.expectPlain(s.web)
		Expect(s.deployment().now().Labels).To(Equal(map[string]string{"team": "shop", "added-by": "someone-else"}))
		Expect(s.history().Created(v1)).To(Equal(12))
	})

	It("goes straight back when the stable manifest is submitted again", func() {
		s := newSolo().install()
		s.submitUpTo(v2, 2, pods{v1: 5, v2: 5})

		s.submit(v1)
		Eventually(s.status).Should(beReady())
		s.expectPlain(s.web)
		Expect(s.history().Created(v1)).To(Equal(15))
	})

	It("stalls behind an earlier release of the same workload, naming it, and takes over once that is gone", func() {
		s := newSolo().install()
		setImage(s.web, v2)
		create(s.client(), s.batchRelease("second"))
		second := handleOf[v1alpha1.BatchRelease](s.client(), s.Namespace, "second")
		Eventually(second).Should(beStalled(v1alpha1.ReasonConflict, "already released by BatchRelease web", "nothing was changed"))
		Expect(s.history().Created(v2)).To(BeZero())

		Expect(s.client().Delete(ctx, s.status.now())).To(Succeed())
		Eventually(second).Should(beReady())
		s.expectPlain(s.web)
	})
})

func (s site) setReady(pod *corev1.Pod, status corev1.ConditionStatus) {
	GinkgoHelper()
	for i, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			pod.Status.Conditions[i].Status, pod.Status.Conditions[i].LastTransitionTime = status, metav1.Now()
		}
	}
	Expect(s.client().Status().Update(ctx, pod)).To(Succeed())
}
