package fleet_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

func TestJoinerInstallsTheCompletedRevisionAndThenTakesItsTurn(t *testing.T) {
	w := installed(t, oneByOne, "b c")
	w.Expect(w.release("v2")).To(ConsistOf("b"))

	w.Expect(w.place("a b c")).To(ConsistOf("a"), "an install needs no slot")
	w.Expect(w.order("a").Record.Revision).To(Equal("v1"))
	w.expectDetail("a", v1alpha1.ClusterWaiting, "installing the last completed revision first")

	w.Expect(w.report(healthy, "a")).To(BeEmpty(), "b still has the slot")
	w.Expect(w.report(healthy, "b")).To(ConsistOf("a"))
	w.Expect(w.order("a").Record).To(And(
		HaveField("Revision", "v2"), HaveField("Stable.Revision", "v1"), HaveField("Baseline.Revision", "v1")))
}

func TestJoinerOfAHaltedRolloutNeverGetsTheBadRevision(t *testing.T) {
	w := installed(t, oneByOne, "b")
	w.report(broken, w.release("v2")...)
	w.Expect(w.place("a b")).To(ConsistOf("a"))
	w.Expect(w.report(healthy, "a")).To(BeEmpty())
	w.Expect(w.order("a").Record.Revision).To(Equal("v1"))
}

func TestJoinerWhoseInstallHangsGoesOnToTheNewRevision(t *testing.T) {
	w := installed(t, byGroup, "b")
	w.release("v2")
	w.place("a b")
	w.report(healthy, "b")
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing, "a: installing")
	w.Expect(w.after(w.last.RecheckAfter)).To(ConsistOf("a"))
	w.Expect(w.order("a").Record.Revision).To(Equal("v2"))
	w.Expect(w.Rollout.Status.Summary.Failed).To(BeZero())
}

func TestLeaverIsRemovedAfterAnUnbrokenGracePeriod(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	w.place("a")
	w.expectDetail("b", v1alpha1.ClusterSucceeded, "its work is removed 10m0s after 2030-03-01T12:00:00Z")
	w.after(grace - time.Second)
	w.place("a b")
	w.place("a")
	w.Expect(w.last.RecheckAfter).To(Equal(grace))
	w.after(grace - time.Second)
	w.Expect(w.withWorks()).To(ConsistOf("a", "b"))
	w.after(time.Second)
	w.Expect(w.withWorks()).To(ConsistOf("a"))
}

func TestRemoval(t *testing.T) {
	const twelve = "a b c d e f g h i j k l"
	for name, c := range map[string]struct {
		fleet string
		event func(*world)
		works int
		says  string
	}{
		"three of four":      {"a b c d", func(w *world) { w.place("a") }, 1, "1 of 1 clusters"},
		"a third exactly":    {twelve, func(w *world) { w.place("a b c d e f g h") }, 8, "8 of 8 clusters"},
		"more than a third":  {twelve, func(w *world) { w.place("a b c d e f g") }, 12, "5 of 12 clusters left at once, so none is removed"},
		"an empty Placement": {"a b", func(w *world) { w.place("") }, 2, "Placement prod selects no cluster"},
		"a missing Placement": {"a b", func(w *world) { w.Stages[0].Invalid = "it is gone"; w.place() }, 2,
			"it is gone; no cluster starts or is removed"},
		"a gap":               {"a b", func(w *world) { w.Stages[0].Uncertain = "a page is late"; w.place("a") }, 2, "membership is uncertain"},
		"paused":              {"a b", func(w *world) { w.setPaused(true); w.place("a") }, 2, "2 of 2 clusters"},
		"unreachable":         {"a b", func(w *world) { w.setReachable("b", false); w.place("a") }, 2, "2 of 2 clusters"},
		"in flight":           {"a b", func(w *world) { w.release("v2"); w.place("a") }, 2, "2 progressing"},
		"the cause of a halt": {"a b", func(w *world) { w.release("v2"); w.report(broken, "b"); w.place("a") }, 2, "halted"},
		"replaced by a Placement that selects nothing": {"a b", func(w *world) {
			w.Stages[0].Name = "mistyped"
			w.place("")
		}, 2, "Placement mistyped selects no cluster"},
		"moved to a stage that then selects nothing": {"a b", func(w *world) {
			w.addStage("edge", allAtOnce, "b")
			w.place("a")
			w.decide(1, "")
			w.settle()
		}, 2, "Placement edge selects no cluster"},
	} {
		t.Run(name, func(t *testing.T) {
			w := installed(t, allAtOnce, c.fleet)
			c.event(w)
			w.after(10 * grace)
			w.Expect(w.withWorks()).To(HaveLen(c.works))
			w.Expect(w.Rollout.Status.Conditions).To(ContainElement(HaveField("Message", ContainSubstring(c.says))))
		})
	}
}

func TestMassRemovalBlocksNothingElse(t *testing.T) {
	w := installed(t, oneByOne, "a b c d e f")
	w.place("e f")
	w.Expect(w.release("v2")).To(ConsistOf("e"))
	w.report(healthy, w.report(healthy, "e")...)
	w.expectState(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "2 of 6 clusters succeeded, 4 skipped; 4 of 6 clusters left at once")
}

func TestClusterInFlightKeepsItsSlotWhenItLeaves(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.release("v2")
	w.Expect(w.place("b")).To(BeEmpty())
	w.Expect(w.report(healthy, "a")).To(ConsistOf("b"))
}

func TestUnreachableClusterCatchesUpAfterTheFleetCompletes(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.setReachable("a", false)
	w.Expect(w.release("v2")).To(ConsistOf("b"))
	w.report(healthy, "b")
	w.expectState(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "1 of 2 clusters succeeded, 1 unreachable")
	w.Expect(w.order("a").Prune).To(BeFalse())
	w.Expect(w.setReachable("a", true)).To(ConsistOf("a"))
}

func TestUnreachableClusterBlocksItsMandatoryGroup(t *testing.T) {
	w := installed(t, `{type: ProgressivePerGroup, progressivePerGroup: {mandatoryDecisionGroups: [{groupIndex: 0}]}}`, "a", "b")
	w.setReachable("a", false)
	w.place("", "b")
	w.Expect(w.release("v2")).To(BeEmpty())
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, "a: unreachable, and in a mandatory group")
}

func TestClusterWithAnUnusableWorkIsWaitedFor(t *testing.T) {
	w := installed(t, byGroup, "a", "b")
	w.Clusters["a"] = fleet.Cluster{Reachable: true, Unusable: "its work is being deleted"}
	w.Expect(w.release("v2")).To(BeEmpty())
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, "a: its work is being deleted")
}
