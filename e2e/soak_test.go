package e2e_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/fault"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
)

var _ = Describe("In the long run", Label("soak"), func() {
	It("heap, goroutines, metric series and stored history level off (K1)", func() {
		const history = 2
		programs := []*rig{rigHub(&fault.Trap{}, "hub-rigged"), rigAgent(&fault.Trap{}, cluster1)}
		apps := make([]*app, sized(1, 25))
		for i := range apps {
			a := newApp(cluster1)
			a.web.Spec.Replicas, a.release().RolloutPlan.RolloutBatches = new(int32(1)), nil
			a.web.Spec.RevisionHistoryLimit, a.spec.RevisionHistoryLimit = new(int32(history)), new(int32(history))
			apps[i] = a.install()
		}
		type level struct {
			HeapMB, Goroutines  float64
			Series, StoredBytes int
		}
		rounds, revision := sized(8, 200), 1
		levelsAfter := func(rounds int) (levels []level) {
			for ; revision <= rounds; revision++ {
				for _, a := range apps {
					a.submit(fmt.Sprint("v1.", revision))
				}
				for _, a := range apps {
					Eventually(a.rollout).Should(beReady())
				}
				Expect(watcher.Breaches(ctx)).To(BeEmpty())
			}
			for i, kinds := range [][2]string{{"hub", "fleetrevisions,manifestworks,clusterrolloutstatuses"}, {cluster1, "batchreleases,replicasets"}} {
				series := programs[i].series()
				levels = append(levels, level{series["go_memstats_heap_alloc_bytes"] / (1 << 20), series["go_goroutines"], len(series), storedBytes(kinds[0], kinds[1], apps)})
			}
			return levels
		}
		before, after := levelsAfter(rounds/2), levelsAfter(rounds)
		AddReportEntry(fmt.Sprintf("Hub and agent after %d and %d revisions", rounds/2*len(apps), rounds*len(apps)),
			fmt.Sprintf("%+v\n%+v", before, after), ReportEntryVisibilityFailureOrVerbose)
		for i, was := range before {
			Expect(programs[i].Quits()).To(BeZero())
			Expect(after[i].HeapMB).To(BeNumerically("~", was.HeapMB, 1+was.HeapMB/4))
			// Idle connections come and go, and so does a series for a status code.
			Expect(after[i].Goroutines).To(BeNumerically("<=", was.Goroutines+30))
			Expect(after[i].Series).To(BeNumerically("<=", was.Series+10))
			Expect(after[i].StoredBytes).To(BeNumerically("<=", was.StoredBytes*5/4))
		}
	})

	It("many releases at once, some with slow hooks, all make headway, and the agent keeps its Lease (K2)", func() {
		agent, r := rigAgent(&fault.Trap{}, cluster1), newReceiver()
		releases := make([]*solo, sized(10, 200))
		for i := range releases {
			s := newSolo()
			s.web.Spec.Replicas, s.release.RolloutPlan.RolloutBatches = new(int32(2)), nil
			s.release.RolloutPlan.NumBatches = new(int32(2))
			create(s.client(), s.batchRelease(s.Name))
			releases[i] = s
		}
		isSlow := func(i int) bool { return i%5 == 0 }
		for i, s := range releases {
			Eventually(s.status).Should(beReady())
			hooks := []v1alpha1.RolloutWebhook{r.hook(v1alpha1.PreBatchRolloutHook, "ok"), r.hook(v1alpha1.PostBatchRolloutHook, "ok")}
			if isSlow(i) {
				hooks[1] = r.hook(v1alpha1.PostBatchRolloutHook, "silent")
				hooks[1].Timeout = &metav1.Duration{Duration: 10 * time.Minute}
			}
			s.release.RolloutPlan.RolloutWebhooks = hooks
		}
		holder, err := agent.holder()
		Expect(holder, err).NotTo(BeEmpty())

		for _, s := range releases {
			s.submit(v2)
		}
		var delays []time.Duration
		for i, s := range releases {
			if isSlow(i) {
				Eventually(s.status).Should(beProgressing("batch 1 of 2", "post-batch-rollout hook"))
				continue
			}
			Eventually(s.status).WithTimeout(5 * time.Minute).Should(beReady())
			calls := slices.DeleteFunc(r.received(), func(call received) bool { return call.Namespace != s.Namespace })
			Expect(calls).To(HaveLen(4))
			// Between the first batch's last hook and the second's first, only the agent has anything to do.
			delays = append(delays, calls[2].at.Sub(calls[1].at))
		}
		slices.Sort(delays)
		AddReportEntry("From one batch to the next", fmt.Sprint("median ", delays[len(delays)/2], ", most ", delays[len(delays)-1]), ReportEntryVisibilityFailureOrVerbose)
		Expect(delays).To(HaveEach(BeNumerically("<", time.Minute)))
		Expect(agent.holder()).To(Equal(holder))
		Expect(agent.Quits()).To(BeZero())
	})

	// Each broken revision follows a healthy one, whose status is what a controller may mistake for the new one's.
	DescribeTable("no broken release gets past a mandatory canary", Label("canary"), func(released bool) {
		apps, trials := make([]*app, sized(1, 5)), sized(1, 20)
		for i := range apps {
			a := newApp(cluster1, cluster2)
			a.setCanary(cluster2)
			a.web.Spec.Replicas, a.release().RolloutPlan.RolloutBatches = new(int32(1)), nil
			a.progressive().MandatoryDecisionGroups.MandatoryDecisionGroups = []clusterv1alpha1.MandatoryDecisionGroup{{GroupName: "canary"}}
			a.progressive().MaxConcurrency, a.progressive().MaxFailures = *percent(100), *percent(100)
			if !released {
				a.spec.Releases = nil
			}
			apps[i] = a.install()
		}
		for trial := range trials {
			image := fmt.Sprint(broken, trial)
			for _, a := range apps {
				a.progressive().ProgressDeadline = (2 * shortDeadline).String()
				a.submit(image)
			}
			for _, a := range apps {
				Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, cluster2))
				Eventually(a.on(cluster2).history).Should(Satisfy(func(h promise.History) bool { return h.Created(image) > 0 }))
				Expect(a.work(cluster1).now().Spec.Workload.Manifests).NotTo(ContainElement(HaveField("Raw", ContainSubstring(broken))))
				a.progressive().ProgressDeadline = "None"
				a.submit(fmt.Sprint("v1.", trial))
			}
			for _, a := range apps {
				Eventually(a.rollout).Should(beReady("2 of 2"))
				Expect(a.on(cluster1).history().Created(image)).To(BeZero())
			}
		}
		AddReportEntry("Broken releases that stopped at the canary", trials*len(apps), ReportEntryVisibilityFailureOrVerbose)
	}, Entry("with releases", true), Entry("without", false))
})

// storedBytes is the size of the apps' objects of some kinds.
func storedBytes(cluster, kinds string, apps []*app) (size int) {
	GinkgoHelper()
	for _, a := range apps {
		selection := []string{"--namespace", a.name}
		if cluster == "hub" {
			size += len(kubectl(cluster, "get", "fleetrollout", a.name, "--output=json"))
			selection = []string{"--all-namespaces", "--selector", v1alpha1.RolloutLabel + "=" + a.name}
		}
		size += len(kubectl(cluster, append([]string{"get", kinds, "--output=json"}, selection...)...))
	}
	return size
}
