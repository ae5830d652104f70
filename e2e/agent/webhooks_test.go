package agent_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
	"github.com/fleetwave/fleetwave/e2e/internal/webhook"
)

var _ = Describe("Webhooks", func() {
	It("that refuse or never answer fail their releases at the deadline, and slow no other", func() {
		r := webhook.NewReceiver()
		var stuck []*solo.Solo
		for _, path := range []string{"forbidden", "silent", "silent", "silent", "silent"} {
			s := solo.New()
			s.Web.Spec.Replicas = new(int32(2))
			s.Install()
			hook := r.Hook(v1alpha1.PostBatchRolloutHook, path)
			hook.Timeout = &metav1.Duration{Duration: 10 * time.Minute}
			s.Release.RolloutPlan.RolloutWebhooks = []v1alpha1.RolloutWebhook{hook, r.Hook(v1alpha1.FinalizeRolloutHook, "silent")}
			s.Submit(v2)
			stuck = append(stuck, s)
		}
		for _, s := range stuck {
			Eventually(s.Status).Should(be.Progressing("post-batch-rollout hook"))
		}
		free := solo.New().Install()
		free.Submit(v2)
		free.Finish()

		for i, cause := range []string{"unexpected status 403", "no answer yet"} {
			sample.FailSoon(&stuck[i].Release)
			stuck[i].Apply()
			Eventually(stuck[i].Status).Should(be.Stalled(v1alpha1.ReasonGateFailed, "batch 1 of 3", cause, "reverted"))
			stuck[i].ExpectOn(v1)
		}
		Expect(free.Client().Delete(ctx, stuck[2].Status.Now())).To(Succeed())
		Eventually(stuck[2].Status.Exists).Should(BeFalse())
		Eventually(r.Phases).Should(ContainElements("rolloutFailing 0", "RolloutDeletingState 0"))
	})
})
