package fleet_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
)

func TestStagesRunSideBySideAndAClusterBelongsToTheFirst(t *testing.T) {
	w := newWorld(t, oneByOne, "a b")
	w.addStage("edge", allAtOnce, "b c d")
	w.Expect(w.release("v1")).To(ConsistOf("a", "c", "d"))
	w.Expect(w.Rollout.Status.Stages).To(Equal([]v1alpha1.StageStatus{
		{
			Name: "prod", Wave: "1 at a time", Summary: v1alpha1.ClusterCounts{Total: 2, Progressing: 1, Waiting: 1},
			ClusterStates: "PW", ClustersDigest: clusterstates.Digest([]string{"a", "b"}),
		},
		{
			Name: "edge", Wave: "all at once", Summary: v1alpha1.ClusterCounts{Total: 2, Progressing: 2},
			ClusterStates: "P2", ClustersDigest: clusterstates.Digest([]string{"c", "d"}),
		},
	}))
}

func TestDoubtAboutOneStageStopsThemAll(t *testing.T) {
	w := newWorld(t, allAtOnce, "a")
	w.addStage("edge", `{type: Progressive, progressive: {mandatoryDecisionGroups: [{groupName: canry}]}}`, "b")
	w.Expect(w.release("v1")).To(BeEmpty())
	w.expectState(v1alpha1.ConditionStalled, v1alpha1.ReasonInvalidPlacement,
		`rolloutStrategy.progressive.mandatoryDecisionGroups[0]: Invalid value: "canry"`)
}

func TestUnderAllOnlyAnotherStagesBreachStopsAStart(t *testing.T) {
	w := newWorld(t, allAtOnce, "a")
	w.addStage("edge", oneByOne, "x y")
	w.release("v1")
	w.report(broken, "a")
	w.expectState(v1alpha1.ConditionStalled, v1alpha1.ReasonHalted, "stage prod: 1 failed")
	w.Expect(w.place("a b")).To(ConsistOf("b"))

	w.report(broken, "x")
	w.Expect(w.place("a b c")).To(BeEmpty())
}

func TestSupersededClusterReusesItsOwnSlot(t *testing.T) {
	w := installed(t, oneByOne, "a b c")
	w.Expect(w.report(healthy, w.release("v2")...)).To(ConsistOf("b"))
	w.Expect(w.release("v3")).To(ConsistOf("b"))
	w.Expect(w.report(healthy, "b")).To(ConsistOf("a"))
}

func TestSupersededClusterHoldsUpAnEarlierGroup(t *testing.T) {
	w := installed(t, byGroup, "a", "b")
	w.report(healthy, w.release("v2")...)
	w.Expect(w.release("v3")).To(BeEmpty())
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, "b: holds a slot for attempt 2")
	w.Expect(w.report(broken, "b")).To(ConsistOf("a"), "a failure of v2 says nothing about v3")
}
