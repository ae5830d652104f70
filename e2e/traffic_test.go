package e2e_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// served is a workload behind a real Traefik.
type served struct {
	*solo
	traefik
	manifest *gatewayv1.HTTPRoute
}

func newServed(k kind, size int) served {
	GinkgoHelper()
	s := served{solo: newSoloOf(k)}
	s.web.Spec.Replicas = new(int32(size))
	if k.onNodes {
		s.resize(size)
	}
	// This keeps a deleted pod's address from going straight to the next.
	metav1.SetMetaDataAnnotation(&s.web.Spec.Template.ObjectMeta, "sandbox.fleetwave.io/stop-after", "1500ms")
	s.traefik = startTraefik(s.site)
	s.manifest = s.behind(time.Second, toWeb())
	s.release.Traffic.Tags = []v1alpha1.TrafficTag{{Name: "preview"}, {Name: "old", Revision: v1alpha1.RevisionStable}}
	s.install()
	Eventually(func() answers { return s.sample("", 20) }).Should(Equal(answers{v1: 20}))
	return s
}

// expectSplit measures the untagged traffic and the tags.
func (s served) expectSplit(want weights, latest, stable string) {
	GinkgoHelper()
	const requests = 300
	Expect(s.weights()[0]).To(Equal(want))
	// Traefik accepts a route a moment before it serves it. Its turns are not random, so wrong weights never pass.
	Eventually(func(g Gomega) {
		got := s.sample("", requests)
		AddReportEntry("split", fmt.Sprint(want, " measured ", got), ReportEntryVisibilityFailureOrVerbose)
		g.Expect(got).To(HaveLen(len(want)))
		for image, percent := range want {
			g.Expect(100*float64(got[image])/requests).To(BeNumerically("~", percent, 3), image)
		}
	}).WithTimeout(15 * time.Second).Should(Succeed())
	Expect(s.sample("preview", 30)).To(Equal(answers{latest: 30}))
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

var _ = Describe("Traffic through a real Traefik", func() {
	It("loses no request in a release, a superseded release and a revert (F1, H2), and does if pods go before their weight", func() {
		s := newServed(deployments, 10)
		s.web.Spec.Strategy = rolling(5, 0)
		batches := s.release.RolloutPlan.RolloutBatches
		batches[0].TrafficPercent, batches[1].TrafficPercent = new(int32(0)), new(int32(20))
		untagged := s.load("")

		By("releasing")
		s.submitUpTo(v2, 1, pods{v1: 9, v2: 1})
		s.expectSplit(weights{v1: 100}, v2, v1)
		tagged := s.load("preview")
		s.submitUpTo(v2, 2, pods{v1: 5, v2: 5})
		s.expectSplit(weights{v1: 80, v2: 20}, v2, v1)
		s.finish()
		s.expectRoute(s.manifest)
		expectOnly(tagged(), v2)

		By("superseding at 80%, with pods that are slow to start")
		batches[0], batches[1] = v1alpha1.RolloutBatch{Replicas: percent(10)}, v1alpha1.RolloutBatch{Replicas: percent(70)}
		tagged = s.load("preview")
		s.submitUpTo(v3, 2, pods{v2: 2, v3: 8})
		s.expectSplit(weights{v2: 20, v3: 80}, v3, v2)
		setPodStart(s.web, 2*time.Second)
		s.submitUpTo("v4", 1, pods{v2: 2, v3: 7, "v4": 1})
		s.expectSplit(weights{v2: 20, v3: 70, "v4": 10}, "v4", v2)

		By("reverting")
		failSoon(&s.release)
		s.submit(broken)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "reverted"))
		Eventually(s.running).Should(Equal(pods{v2: 10}))
		s.expectRoute(s.manifest)
		expectOnly(untagged(), v1, v2, v3, "v4")
		expectOnly(tagged(), v2, v3, "v4")

		By("breaking the order, with the agent stopped")
		s.release.RolloutPlan.ProgressDeadline = nil
		s.submitUpTo("v5", 1, pods{v2: 9, "v5": 1})
		stop("cluster1-agent")
		s.excuse()
		untagged = s.load("")
		Expect(s.client().Delete(ctx, &s.podsOf("v5")[0])).To(Succeed())
		Eventually(s.running).Should(Equal(pods{v2: 9, "unready": 1}))
		Eventually(s.running).Should(Equal(pods{v2: 9, "v5": 1}))
		lost := untagged()
		AddReportEntry("control", lost, ReportEntryVisibilityFailureOrVerbose)
		Expect(lost).To(HaveKey(HavePrefix("50")))
	})

	DescribeTable("loses no request in an abort and a promotion of", func(k kind, needsKruise bool) {
		if needsKruise {
			needKruise()
		}
		s := newServed(k, 3)
		untagged := s.load("")
		s.submitUpTo(v2, 1, pods{v1: 2, v2: 1})
		s.expectSplit(weights{v1: 67, v2: 33}, v2, v1)
		s.order(v1alpha1.AbortAnnotation)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonAborted, "reverted"))

		s.submitUpTo(v3, 1, pods{v1: 2, v3: 1})
		s.order(v1alpha1.PromoteAnnotation)
		Eventually(s.status).Should(beReady("promotion"))
		s.expectOn(v3)
		s.expectRoute(s.manifest)
		expectOnly(untagged(), v1, v2, v3)
	},
		Entry("a StatefulSet", statefulSets, false),
		Entry("a DaemonSet", daemonSets, false),
		Entry("Kruise's CloneSet", cloneSets, true),
		Entry("Kruise's CloneSet with a surge", surgingCloneSets, true),
		Entry("Kruise's Advanced StatefulSet", advancedSets, true),
	)
})
