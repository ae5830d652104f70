package work_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

const garbled, tooLarge = "manifest 0 of the ManifestWork", "and a ManifestWork takes 512000"

// garble leaves a work from which nothing can be rendered, and returns a function that mends it.
func (h *hub) garble(cluster string) (mend func()) {
	first := h.works[cluster].Spec.Workload.Manifests[0]
	h.editWork(cluster, func(w *workv1.ManifestWork) { w.Spec.Workload.Manifests[0] = fixture.Manifests(`{apiVersion: v1}`)[0] })
	return func() { h.editWork(cluster, func(w *workv1.ManifestWork) { w.Spec.Workload.Manifests[0] = first }) }
}

// tooLargeIfLabelled has a release that fits a work only in clusters that lack the label large.
func tooLargeIfLabelled(tag string) *v1alpha1.FleetRollout {
	rollout := fixture.Releasing(fixture.Deployment(tag))
	rollout.Spec.Overrides = []v1alpha1.Override{fixture.Decode[v1alpha1.Override](`{
		clusterSelector: {matchLabels: {large: "yes"}}, target: {kind: Deployment},
		patch: [{op: add, path: /metadata/annotations, value: {note: ` + strings.Repeat("x", 511_600) + `}}]}`)}
	return rollout
}

func faultOf(cluster, cause string) OmegaMatcher {
	return And(HaveField("Cluster", cluster), HaveField("Err", MatchError(ContainSubstring(cause))))
}

func detailOf(cluster string, state v1alpha1.ClusterState, message string) OmegaMatcher {
	return ContainElement(And(HaveField("Name", cluster), HaveField("State", state), HaveField("Message", ContainSubstring(message))))
}

func TestAClusterThatCannotBeStartedWaitsAndTheFleetWaitsForIt(t *testing.T) {
	h := newHub(t, "a", "b", "c")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.settle()
	mend := h.garble("b")
	h.succeed("a")

	plan := h.settle()
	h.Expect(plan.Faults).To(ConsistOf(faultOf("b", garbled)))
	h.Expect(plan.Faults[0].InvalidSpec()).To(BeFalse())
	h.Expect(h.on("v2")).To(ConsistOf("a", "c"))
	h.Expect(plan.Status.Clusters).To(detailOf("b", v1alpha1.ClusterWaiting, garbled))
	h.Expect(plan.Status.Summary.Progressing).To(BeEquivalentTo(1))

	h.succeed("c")
	h.Expect(h.rollout.Status.Outcome).To(BeEmpty())
	mend()
	h.Expect(h.settle().Faults).To(BeEmpty())
	h.succeed("b")
	h.Expect(h.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeCompleted))
}

func TestAJoinerThatCannotBeSentItsInstallIsNamed(t *testing.T) {
	h := newHub(t, "a")
	h.install(tooLargeIfLabelled("v1"))
	h.submit(released("v2"), oneByOne)
	h.settle()
	h.join("large")
	h.join("small")
	h.clusters["large"].Labels["large"] = "yes"
	plan := h.pass()
	h.Expect(writes(plan)).To(Equal([]string{"create small"}))
	h.Expect(plan.Faults).To(ConsistOf(faultOf("large", tooLarge)))
	h.Expect(plan.Faults[0].InvalidSpec()).To(BeTrue())
	h.Expect(plan.Status.Clusters).To(detailOf("large", v1alpha1.ClusterWaiting, tooLarge))
}

func TestAFaultStopsNoOthersRevertAndLosesNoFailure(t *testing.T) {
	h := newHub(t, "a", "b")
	h.install(released("v1"))
	h.submit(released("v2"), allAtOnce)
	h.settle()
	mend := h.garble("a")
	h.fail("a")
	h.fail("b")
	h.Expect(h.settle().Faults).To(ConsistOf(faultOf("a", garbled)))
	h.Expect(h.sent("b", "Service")).To(ContainSubstring(`"v1"`))
	h.Expect(h.record("a")).To(And(HaveField("Failure", "web: not Ready"), HaveField("Reverted", false)))

	mend()
	h.settle()
	h.Expect(h.sent("a", "Service")).To(ContainSubstring(`"v1"`))
}

func TestAFaultTakesNoSlotFromAnothersRollback(t *testing.T) {
	h := newHub(t, "a", "b", "untouched")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.settle()
	h.succeed("a")
	h.fail("b")
	h.settle()
	mend := h.garble("b")
	h.abort()
	h.Expect(h.settle().Faults).To(ConsistOf(faultOf("b", garbled)))
	h.Expect(h.on("v2")).To(ConsistOf("b"))
	h.succeed("a")
	h.Expect(h.rollout.Status.Outcome).To(BeEmpty(), "b is not back")

	mend()
	h.settle()
	h.succeed("b")
	h.Expect(h.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeRolledBack))
}

func TestAClusterDoesNotPassWithoutALiveChangeThatCannotBeRendered(t *testing.T) {
	h := newHub(t, "a", "b")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.settle()
	h.edit(func(spec *v1alpha1.FleetRolloutSpec) {
		spec.Releases[0].RolloutPlan.RolloutBatches = []v1alpha1.RolloutBatch{{PodList: []string{strings.Repeat("x", 512_000)}}}
	})
	h.succeed("a")
	plan := h.settle()
	h.Expect(plan.Faults).To(ContainElement(faultOf("a", tooLarge)))
	h.Expect(plan.Status.Clusters).To(detailOf("a", v1alpha1.ClusterProgressing, tooLarge))
	h.Expect(h.on("v2")).To(ConsistOf("a"))
}

func TestFaultsInClusterAfterClusterTakeSeveralPassesAndStopNoOther(t *testing.T) {
	h := newHub(t, "a", "z")
	for i := range 12 {
		h.join(fmt.Sprint("b", i))
	}
	h.submit(tooLargeIfLabelled("v1"), oneByOne)
	h.settle()
	for i := range 12 {
		h.clusters[fmt.Sprint("b", i)].Labels["large"] = "yes"
	}
	h.apply("a")
	h.report("a", v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded})
	plan := h.pass()
	h.Expect(len(plan.Faults)).To(BeNumerically("<", 12))
	h.Expect(plan.Status.Summary.Progressing).To(BeZero())
	h.Expect(plan.RecheckAfter).To(BeNumerically(">", 0))

	h.Expect(h.settle().Faults).To(HaveLen(12))
	h.Expect(h.on("v1")).To(ConsistOf("a", "z"))
}

func TestARefusedStartIsNamedUntilItIsMendedOrNoLongerDue(t *testing.T) {
	for name, end := range map[string]func(*hub){
		"its inputs change": func(h *hub) { delete(h.clusters["b"].Labels, "large") },
		"the spec changes":  func(h *hub) { h.submit(released("v2"), oneByOne) },
		"it leaves":         func(h *hub) { h.selected.Delete("b") },
		"it is skipped":     func(h *hub) { h.rollout.Status.Actions.SkippedClusters = []string{"b"} },
		"the release halts": func(h *hub) { h.fail("c") },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, "a", "b", "c")
			h.submit(tooLargeIfLabelled("v1"), oneByOne)
			h.settle()
			h.clusters["b"].Labels["large"] = "yes"
			h.succeed("a")
			h.Expect(h.settle().Faults).To(ConsistOf(faultOf("b", tooLarge)))
			end(h)
			h.Expect(h.settle().Faults).To(BeEmpty())
		})
	}
}

func TestARevisionThatOneClusterCannotBeSentStartsNoAttemptAndStopsNoRevert(t *testing.T) {
	h := newHub(t, "a", "b")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.settle()
	h.garble("b")
	h.submit(released("v3"), oneByOne)
	h.fail("a")
	plan := h.settle()
	h.Expect(condition.Current(plan.Status.Conditions)).To(And(
		HaveField("Reason", v1alpha1.ReasonInvalidSpec), HaveField("Message", ContainSubstring("b: "+garbled))))
	h.Expect(h.on("v3")).To(BeEmpty())
	h.Expect(h.sent("a", "Service")).To(ContainSubstring(`"v1"`))
}
