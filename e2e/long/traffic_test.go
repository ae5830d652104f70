package long_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/kruise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

// drainDelay outlasts the seconds for which Traefik, on a busy machine, has accepted a route and does not serve it yet.
const drainDelay = 3 * time.Second

// served is a workload behind a real Traefik.
type served struct {
	*solo.Solo
	traefik
	manifest *gatewayv1.HTTPRoute
}

func newServed(k kinds.Kind, size int) served {
	GinkgoHelper()
	s := served{Solo: solo.NewOf(k)}
	s.Web.Spec.Replicas = new(int32(size))
	if k.OnNodes {
		s.Resize(size)
	}
	// This keeps a deleted pod's address from going straight to the next.
	sample.SetPodStop(s.Web, 1500*time.Millisecond)
	s.traefik = startTraefik(s.Site)
	s.manifest = s.Behind(drainDelay, sample.ToWeb())
	s.Release.Traffic.Tags = []v1alpha1.TrafficTag{{Name: "preview"}, {Name: "old", Revision: v1alpha1.RevisionStable}}
	s.Install()
	Eventually(func() answers { return s.sample("", 20) }).Should(Equal(answers{v1: 20}))
	return s
}

// expectSplit measures the untagged traffic and the tags.
func (s served) expectSplit(want site.Weights, updated, stable string) {
	GinkgoHelper()
	const requests = 300
	Expect(s.Weights()[0]).To(Equal(want))
	// Traefik accepts a route a moment before it serves it. Its turns are not random, so wrong weights never pass.
	Eventually(func(g Gomega) {
		got := s.sample("", requests)
		AddReportEntry("split", fmt.Sprint(want, " measured ", got), ReportEntryVisibilityFailureOrVerbose)
		g.Expect(got).To(HaveLen(len(want)))
		for image, percent := range want {
			g.Expect(100*float64(got[image])/requests).To(BeNumerically("~", percent, 3), image)
		}
	}).WithTimeout(15 * time.Second).Should(Succeed())
	Expect(s.sample("preview", 30)).To(Equal(answers{updated: 30}))
	Expect(s.sample("old", 30)).To(Equal(answers{stable: 30}))
}

func expectOnly(got answers, images ...string) {
	GinkgoHelper()
	AddReportEntry("answers", got, ReportEntryVisibilityFailureOrVerbose)
	Expect(got).To(HaveLen(len(images)), "%v", got)
	for _, image := range images {
		Expect(got).To(HaveKey(image))
	}
}

// These run alone, because a Traefik that is short of CPU falls behind by more than any drain delay.
var _ = Describe("Traffic through a real Traefik", Serial, func() {
	It("loses no request in a release, a superseded release and a revert, and does if pods go before their weight", func() {
		s := newServed(kinds.Deployments, 10)
		s.Web.Spec.Strategy = sample.Rolling(5, 0)
		batches := s.Release.RolloutPlan.RolloutBatches
		batches[0].TrafficPercent = new(int32(0))
		batches[1].TrafficPercent = new(int32(20))
		untagged := s.load("")

		By("releasing")
		s.SubmitUpTo(v2, 1, pods{v1: 9, v2: 1})
		s.expectSplit(site.Weights{v1: 100}, v2, v1)
		tagged := s.load("preview")
		s.SubmitUpTo(v2, 2, pods{v1: 5, v2: 5})
		s.expectSplit(site.Weights{v1: 80, v2: 20}, v2, v1)
		s.Finish()
		s.ExpectRoute(s.manifest)
		expectOnly(tagged(), v2)

		By("superseding at 80%, with pods that are slow to start")
		batches[0] = v1alpha1.RolloutBatch{Replicas: sample.Percent(10)}
		batches[1] = v1alpha1.RolloutBatch{Replicas: sample.Percent(70)}
		tagged = s.load("preview")
		s.SubmitUpTo(v3, 2, pods{v2: 2, v3: 8})
		s.expectSplit(site.Weights{v2: 20, v3: 80}, v3, v2)
		sample.SetPodStart(s.Web, 2*time.Second)
		s.SubmitUpTo("v4", 1, pods{v2: 2, v3: 7, "v4": 1})
		s.expectSplit(site.Weights{v2: 20, v3: 70, "v4": 10}, "v4", v2)

		By("reverting")
		sample.FailSoon(&s.Release)
		s.Submit(broken)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "reverted"))
		Eventually(s.Running).Should(Equal(pods{v2: 10}))
		s.ExpectRoute(s.manifest)
		expectOnly(untagged(), v1, v2, v3, "v4")
		expectOnly(tagged(), v2, v3, "v4")

		By("breaking the order, with the agent stopped")
		s.Release.RolloutPlan.ProgressDeadline = nil
		s.SubmitUpTo("v5", 1, pods{v2: 9, "v5": 1})
		bed.Stop("cluster1-agent")
		s.Excuse()
		untagged = s.load("")
		Expect(s.Client().Delete(ctx, &s.PodsOf("v5")[0])).To(Succeed())
		Eventually(s.Running).Should(Equal(pods{v2: 9, "unready": 1}))
		Eventually(s.Running).Should(Equal(pods{v2: 9, "v5": 1}))
		lost := untagged()
		AddReportEntry("control", lost, ReportEntryVisibilityFailureOrVerbose)
		Expect(lost).To(HaveKey(HavePrefix("50")))
	})

	DescribeTable("loses no request in an abort and a promotion of", func(k kinds.Kind, needsKruise bool) {
		if needsKruise {
			kruise.Need()
		}
		s := newServed(k, 3)
		untagged := s.load("")
		s.SubmitUpTo(v2, 1, pods{v1: 2, v2: 1})
		s.expectSplit(site.Weights{v1: 67, v2: 33}, v2, v1)
		s.Order(v1alpha1.AbortAnnotation)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonAborted, "reverted"))

		s.SubmitUpTo(v3, 1, pods{v1: 2, v3: 1})
		s.Order(v1alpha1.PromoteAnnotation)
		Eventually(s.Status).Should(be.Ready("promotion"))
		s.ExpectOn(v3)
		s.ExpectRoute(s.manifest)
		expectOnly(untagged(), v1, v2, v3)
	},
		Entry("a StatefulSet", kinds.StatefulSets, false),
		Entry("a DaemonSet", kinds.DaemonSets, false),
		Entry("Kruise's CloneSet", kinds.CloneSets, true),
		Entry("Kruise's CloneSet with a surge", kinds.SurgingCloneSets, true),
		Entry("Kruise's Advanced StatefulSet", kinds.AdvancedSets, true),
	)
})
