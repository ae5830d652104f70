package controller_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/fixture/workagent"
)

func secret(size int) string {
	return fixture.Object("Secret", "key", "stringData: {k: "+strings.Repeat("x", size)+"}")
}

func TestARevertAndARollbackFitThoughBothRevisionsTogetherWouldNot(t *testing.T) {
	h := newHub(t, "a")
	h.install(fixture.Releasing(fixture.Deployment("v1"), filler("one", 300_000)))
	h.submit(fixture.Releasing(fixture.Deployment("v2"), filler("one", 1), filler("two", 300_000)), allAtOnce)
	h.fail("v2", "a", v1alpha1.FailureRevert)
	h.expectState(stalled, v1alpha1.ReasonHalted, "revision 2")
	h.Eventually(func() int { return len(h.work("a").Spec.Workload.Manifests[1].Raw) }).Should(BeNumerically(">", 300_000))

	h.annotate(v1alpha1.AbortAnnotation, h.rollout().Status.Attempt.ID)
	h.pass("v1", "a")
	h.expectState(stalled, v1alpha1.ReasonRolledBack, "1 of 1")
}

// applyUntil plays OCM's work agent for all of the rollout's works, until a revision is complete.
func (h *hub) applyUntil(agent *workagent.Agent, revision int64) (works workv1.ManifestWorkList) {
	h.t.Helper()
	h.Eventually(func(g Gomega) {
		status := h.rollout().Status
		g.Expect(admin.List(h.ctx, &works, client.MatchingLabels(h.Labels()))).To(Succeed())
		for _, work := range works.Items {
			if seen := work.Status.Conditions; len(seen) == 0 || seen[0].ObservedGeneration != work.Generation {
				work.Status = agent.Apply(&work)
				g.Expect(admin.Status().Update(h.ctx, &work)).To(Succeed())
			}
		}
		g.Expect(status).To(And(HaveField("Revision", revision), HaveField("Outcome", v1alpha1.OutcomeCompleted)))
	}).WithPolling(100 * time.Millisecond).Should(Succeed())
	return works
}

// The API server adds defaults to a spec, so a part is never read back as it was written.
func TestPartsAreWrittenOnceAndAnObjectMovesBetweenThem(t *testing.T) {
	h, agent := newHub(t, "a"), workagent.New()
	application := func(tag string, size int) *v1alpha1.FleetRollout {
		rollout := fixture.Rollout(fixture.Deployment(tag), filler("one", 260_000), filler("two", 260_000), secret(size))
		rollout.Spec.ManifestWorkTemplate.ManifestConfigs = fixture.Decode[[]workv1.ManifestConfigOption](`[{
			resourceIdentifier: {resource: configmaps, namespace: shop, name: "*"}, updateStrategy: {type: ServerSideApply, serverSideApply: {}}}]`)
		return rollout
	}
	h.submit(application("v1", 1), allAtOnce)
	h.Expect(h.applyUntil(agent, 1).Items).To(HaveLen(3))
	h.submit(application("v2", 300_000), allAtOnce)
	works := h.applyUntil(agent, 2).Items
	h.Expect(works).To(HaveLen(4))
	h.Expect(works[2]).To(And(HaveField("Name", h.PartName(3)), HaveField("Generation", int64(1))))
	h.Expect(agent.Deleted).To(BeEmpty())
	h.restart()
	h.expectNoWrites(time.Second)
}
