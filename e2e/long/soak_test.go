package long_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/fault"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
	"github.com/fleetwave/fleetwave/e2e/internal/webhook"
)

var _ = Describe("In the long run", Label("soak"), func() {
	It("many releases at once, some with slow hooks, all make headway, and the agent keeps its Lease", Serial, func() {
		agent := rigAgent(&fault.Trap{}, cluster1)
		r := webhook.NewReceiver()
		releases := make([]*solo.Solo, bed.Sized(10, 200))
		for i := range releases {
			s := solo.New()
			s.Web.Spec.Replicas = new(int32(2))
			s.Release.RolloutPlan.RolloutBatches = nil
			s.Release.RolloutPlan.NumBatches = new(int32(2))
			bed.Create(s.Client(), s.BatchRelease(s.Name))
			releases[i] = s
		}
		isSlow := func(i int) bool { return i%5 == 0 }
		for i, s := range releases {
			Eventually(s.Status).Should(be.Ready())
			hooks := []v1alpha1.RolloutWebhook{r.Hook(v1alpha1.PreBatchRolloutHook, "ok"), r.Hook(v1alpha1.PostBatchRolloutHook, "ok")}
			if isSlow(i) {
				hooks[1] = r.Hook(v1alpha1.PostBatchRolloutHook, "silent")
				hooks[1].Timeout = &metav1.Duration{Duration: 10 * time.Minute}
			}
			s.Release.RolloutPlan.RolloutWebhooks = hooks
		}
		holder, err := agent.holder()
		Expect(holder, err).NotTo(BeEmpty())

		for _, s := range releases {
			s.Submit(v2)
		}
		var delays []time.Duration
		for i, s := range releases {
			if isSlow(i) {
				Eventually(s.Status).Should(be.Progressing("batch 1 of 2", "post-batch-rollout hook"))
				continue
			}
			Eventually(s.Status).WithTimeout(5 * time.Minute).Should(be.Ready())
			calls := slices.DeleteFunc(r.Received(), func(call webhook.Call) bool { return call.Namespace != s.Namespace })
			Expect(calls).To(HaveLen(4))
			// Between the first batch's last hook and the second's first, only the agent has anything to do.
			delays = append(delays, calls[2].At.Sub(calls[1].At))
		}
		slices.Sort(delays)
		AddReportEntry("From one batch to the next", fmt.Sprint("median ", delays[len(delays)/2], ", most ", delays[len(delays)-1]),
			ReportEntryVisibilityFailureOrVerbose)
		Expect(delays).To(HaveEach(BeNumerically("<", time.Minute)))
		Expect(agent.holder()).To(Equal(holder))
		Expect(agent.Quits()).To(BeZero())
	})

	// Each broken revision follows a healthy one, whose status is what a controller may mistake for the new one's.
	DescribeTable("no broken release gets past a mandatory canary", Label("canary"), func(released bool) {
		apps := make([]*app.App, bed.Sized(1, 5))
		trials := bed.Sized(1, 20)
		for i := range apps {
			a := app.New(cluster1, cluster2)
			a.SetCanary(cluster2)
			a.Web.Spec.Replicas = new(int32(1))
			a.Release().RolloutPlan.RolloutBatches = nil
			a.Progressive().MandatoryDecisionGroups.MandatoryDecisionGroups = []clusterv1alpha1.MandatoryDecisionGroup{{GroupName: "canary"}}
			a.Progressive().MaxConcurrency = *sample.Percent(100)
			a.Progressive().MaxFailures = *sample.Percent(100)
			if !released {
				a.Spec.Releases = nil
			}
			apps[i] = a.Install()
		}
		for trial := range trials {
			image := fmt.Sprint(broken, trial)
			for _, a := range apps {
				a.Progressive().ProgressDeadline = (2 * sample.ShortDeadline).String()
				a.Submit(image)
			}
			for _, a := range apps {
				Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, cluster2))
				Eventually(a.On(cluster2).History).Should(Satisfy(func(h promise.History) bool { return h.Created(image) > 0 }))
				Expect(a.Work(cluster1).Now().Spec.Workload.Manifests).NotTo(ContainElement(HaveField("Raw", ContainSubstring(broken))))
				a.Progressive().ProgressDeadline = "None"
				a.Submit(fmt.Sprint("v1.", trial))
			}
			for _, a := range apps {
				Eventually(a.Rollout).Should(be.Ready("2 of 2"))
				Expect(a.On(cluster1).History().Created(image)).To(BeZero())
			}
		}
		AddReportEntry("Broken releases that stopped at the canary", trials*len(apps), ReportEntryVisibilityFailureOrVerbose)
	}, Entry("with releases", true), Entry("without", false))
})
