package fleet_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/webhook"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

var _ = Describe("Webhooks", func() {
	It("are called in each phase, with the fleet's facts and a Secret's headers, and not again after a restart", Serial, func() {
		r := webhook.NewReceiver()
		a := app.New(cluster1)
		a.Add(&corev1.Secret{ObjectMeta: a.Within("token"), StringData: map[string]string{"Authorization": "Bearer hunter2"}})
		a.Install()

		plan := &a.Release().RolloutPlan
		plan.RolloutBatches = plan.RolloutBatches[1:]
		for _, hookType := range []v1alpha1.HookType{v1alpha1.InitializeRolloutHook, v1alpha1.PreBatchRolloutHook, v1alpha1.FinalizeRolloutHook} {
			hook := r.Hook(hookType, "ok")
			hook.HeadersFrom = &v1alpha1.LocalReference{Name: "token"}
			plan.RolloutWebhooks = append(plan.RolloutWebhooks, hook)
		}
		plan.RolloutBatches[0].BatchRolloutWebhooks = []v1alpha1.RolloutWebhook{
			r.Hook(v1alpha1.PostBatchRolloutHook, "ok"), r.Hook(v1alpha1.PostBatchRolloutHook, "silent"),
		}
		a.Submit(v2)
		Eventually(r.Received).Should(HaveLen(4))
		bed.Stop("cluster1-agent")()
		Eventually(r.Received).Should(HaveLen(5))
		Expect(r.Received()[4].ID).To(Equal(r.Received()[3].ID), "only the call that was cut short is repeated")

		plan.RolloutBatches[0].BatchRolloutWebhooks = plan.RolloutBatches[0].BatchRolloutWebhooks[:1]
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		Expect(slices.Compact(r.Phases())).To(
			Equal([]string{"initializing 0", "batchInitializing 1", "batchFinalizing 1", "batchInitializing 2", "finalising 0"}))
		status := a.Rollout.Now().Status
		Expect(r.Received()[0]).To(Equal(webhook.Call{Token: "Bearer hunter2", At: r.Received()[0].At, Payload: gate.Payload{
			Name: "web", Namespace: a.Name, Phase: "initializing", ID: r.Received()[0].ID,
			RolloutID: status.Attempt.ID, Cluster: cluster1, RevisionName: status.RevisionName, AttemptNumber: 2,
		}}))
	})
})
