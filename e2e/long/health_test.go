package long_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/webhook"
)

var _ = Describe("What is shown of a fleet", Label("day-two"), func() {
	shown := func(a *app.App, clusters ...string) func() string {
		return func() string { return bed.CLI(0, "hub", "", append([]string{"status", a.Name}, clusters...)...) }
	}
	healthOf := func(health v1alpha1.Health, phrases ...string) OmegaMatcher {
		return WithTransform(func(r *v1alpha1.FleetRollout) *metav1.Condition {
			return meta.FindStatusCondition(r.Status.Conditions, v1alpha1.ConditionHealthy)
		}, And(HaveField("Reason", string(health)), HaveField("Message", be.Saying(phrases...))))
	}

	DescribeTable("A cluster whose pods turn unready after success is degraded, and nothing else happens",
		func(released bool, cause string) {
			a := app.New(cluster1, cluster2)
			a.Spec.OnFailure = v1alpha1.FailureRollback
			if !released {
				a.Spec.Releases = nil
			}
			a.Install()
			Expect(a.Rollout.Now()).To(healthOf(v1alpha1.HealthHealthy, "2 of 2"))
			web := a.On(cluster2)
			for _, pod := range web.LivePods() {
				web.SetReady(&pod, corev1.ConditionFalse)
			}
			Eventually(a.Rollout).Should(healthOf(v1alpha1.HealthDegraded, "1 of 2", "cluster2: Deployment "+a.Name+"/web: ", cause))
			Expect(a.Rollout.Now()).To(And(be.Ready("2 of 2"), HaveField("Status.Attempt.Number", int64(1))))
			Expect(shown(a, cluster2)()).To(be.Saying("cluster2  Degraded", "runs revision 1 ("+v1+")", "last heard"))
			bed.CLI(0, "hub", "", "wait", a.Name)
		},
		Entry("with releases", true, "of 5 pods ready"),
		Entry("with no agent", false, "available of 5 pods"),
	)

	It("has each cluster's own revision after a halt, and the failure after the rollback", func() {
		a, receiver := app.New(cluster1, cluster2), webhook.NewReceiver()
		api := sample.Deployment(a.Name, "api", 1)
		a.Add(api)
		a.Spec.Releases = append(a.Spec.Releases, sample.Release(api))
		a.Install()
		receiver.Refused.Store(cluster2)
		a.Release().RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: 8 * time.Second}
		a.Release().RolloutPlan.RolloutWebhooks = []v1alpha1.RolloutWebhook{receiver.Hook(v1alpha1.PostBatchRolloutHook, "smoke")}
		sample.SetImage(api, v2)
		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "cluster2: web: batch 1 of 3", "reverted"))
		Eventually(shown(a)).Should(be.Saying(
			"Runs: cluster2: revision 1 ("+v1+")\n", "Runs: cluster1: revision 2 ("+v2+")\n", "web: 0/5 pods, batch 1/3"))

		bed.CLI(0, "hub", "", "abort", a.Name)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		Expect(shown(a, cluster2)()).To(be.Saying(
			"Runs: cluster1, cluster2: revision 1 ("+v1+")\n", "cluster2  Failed on revision 2", "web: failed in batch 1/3", "smoke: Error", "403"))
		Expect(bed.CLI(0, "hub", "", "list")).To(MatchRegexp(a.Name + ` +1 +RolledBack`))
	})
})
