package agent_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("A release", func() {
	It("surges by at most the Deployment's maxSurge, and shows where it stands", func() {
		s := solo.New()
		s.Web.Spec.Strategy = sample.Rolling(2, 1)
		s.Install()

		s.SubmitUpTo(v2, 2, pods{v1: 5, v2: 5})
		Eventually(s.Status).Should(HaveField("Status.ReleaseProgress", v1alpha1.ReleaseProgress{
			RollingState: v1alpha1.RollingInBatches, BatchRollingState: v1alpha1.BatchReady, RolloutStrategy: v1alpha1.IncreaseFirst,
			CurrentBatch: 1, TotalBatches: 3, RolloutTargetSize: 10, UpgradedReplicas: 5, UpgradedReadyReplicas: 5,
		}))
		s.Finish()

		Expect(s.History().Since(v2).MostLive()).To(Equal(12))
		Expect(s.Kubectl("rollout", "status", "deployment", s.Name)).To(ContainSubstring("successfully rolled out"))
		Expect(s.Status.Now().Finalizers).To(BeEmpty())
	})

	It("never has fewer Ready pods while new ones are slow to start", func() {
		s := solo.New()
		s.Web.Spec.Strategy = sample.Rolling(5, 5)
		s.Install()

		sample.SetPodStart(s.Web, 1500*time.Millisecond)
		s.Submit(v2)
		s.Finish()
		Expect(s.History().Since(v2).FewestReady()).To(Equal(10))
	})

	It("goes DecreaseFirst where the Deployment may not surge, forward and back", func() {
		s := solo.New()
		s.Web.Spec.Strategy = sample.Rolling(0, 2)
		s.Install()

		s.SubmitUpTo(v2, 1, pods{v1: 9, v2: 1})
		Expect(s.Status.Now().Status.RolloutStrategy).To(Equal(v1alpha1.DecreaseFirst))
		firstMove := len(s.History())
		s.Finish()
		history := s.History()
		Expect(history[firstMove:].MostLive()).To(Equal(10))
		Expect(history.Since(v2).FewestReady()).To(Equal(8))
		Expect(history.Created(v2)).To(Equal(10))

		stable := s.Web.DeepCopy()
		sample.FailSoon(&s.Release)
		s.Submit(broken)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "reverted"))
		s.ExpectPlain(stable)
		Expect(s.History().Created(broken)).To(Equal(1))
		Expect(s.History().Since(broken).FewestReady()).To(Equal(9))
	})

	It("passes a batch with as many unready pods as its maxUnavailable, and waits again with more", func() {
		s := solo.New()
		s.Release.RolloutPlan.RolloutBatches[1].MaxUnavailable = ptr.To(intstr.FromInt32(1))
		s.Install().SubmitUpTo(v2, 2, pods{v1: 5, v2: 5})
		updated := s.PodsOf(v2)

		s.SetReady(&updated[0], corev1.ConditionFalse)
		Eventually(s.Status).Should(And(be.Progressing("pausing"), HaveField("Status.UpgradedReadyReplicas", int32(4))))
		s.SetReady(&updated[1], corev1.ConditionFalse)
		Eventually(s.Status).Should(be.Progressing("batch 2 of 3: 3 of 5 pods ready", "not Ready"))

		s.SetReady(&updated[0], corev1.ConditionTrue)
		s.SetReady(&updated[1], corev1.ConditionTrue)
		s.Finish()
	})

	It("waits for minReadySeconds before it removes an old pod", func() {
		s := solo.New()
		s.Web.Spec.Replicas = ptr.To[int32](1)
		s.Install()

		s.Web.Spec.MinReadySeconds = 3
		s.Submit(v2)
		s.Finish()
		history := s.History().Since(v2)
		oldGone := history[slices.IndexFunc(history, func(c promise.Census) bool { return c.Live[v1] == 0 })]
		// Kubernetes counts from a time that is rounded down to a second.
		Expect(oldGone.Seen).To(BeTemporally(">", history.FirstWithReady(v2, 1).Seen.Add(1500*time.Millisecond)))
	})

	It("applies a change outside the pod template with no batches, and removes what the manifest drops", func() {
		s := solo.New()
		s.Web.Labels = map[string]string{"tier": "front"}
		s.Web.Spec.RevisionHistoryLimit = ptr.To[int32](3)
		s.Install()
		s.Deployment().Edit(s.Client(), func(d *appsv1.Deployment) { d.Labels["added-by"] = "someone-else" })

		sample.HoldAt(&s.Release, 1)
		s.Web.Labels = map[string]string{"team": "shop"}
		s.Web.Spec.RevisionHistoryLimit = nil
		s.Web.Spec.Replicas = ptr.To[int32](12)
		s.Apply()
		Eventually(s.Status).Should(be.Ready("no pod has to be replaced"))
		s.ExpectPlain(s.Web)
		Expect(s.Deployment().Now().Labels).To(Equal(map[string]string{"team": "shop", "added-by": "someone-else"}))
		Expect(s.History().Created(v1)).To(Equal(12))
	})

	It("goes straight back when the stable manifest is submitted again", func() {
		s := solo.New().Install()
		s.SubmitUpTo(v2, 2, pods{v1: 5, v2: 5})

		s.Submit(v1)
		Eventually(s.Status).Should(be.Ready())
		s.ExpectPlain(s.Web)
		Expect(s.History().Created(v1)).To(Equal(15))
	})

	It("stalls behind an earlier release of the same workload, naming it, and takes over once that is gone", func() {
		s := solo.New().Install()
		sample.SetImage(s.Web, v2)
		bed.Create(s.Client(), s.BatchRelease("second"))
		second := handle.Of[v1alpha1.BatchRelease](s.Client(), s.Namespace, "second")
		Eventually(second).Should(be.Stalled(v1alpha1.ReasonConflict, "already released by BatchRelease web", "nothing was changed"))
		Expect(s.History().Created(v2)).To(BeZero())

		Expect(s.Client().Delete(ctx, s.Status.Now())).To(Succeed())
		Eventually(second).Should(be.Ready())
		s.ExpectPlain(s.Web)
	})
})
