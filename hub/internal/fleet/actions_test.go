package fleet_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// reapply is what Flux does: it removes the annotations that kubectl added.
func (w *world) reapply() []string {
	w.Rollout.Annotations = nil
	return w.settle()
}

func TestPauseOutlastsItsAnnotationButNotItsAttempt(t *testing.T) {
	w := installed(t, oneByOne, "a b c")
	w.release("v2")
	for _, name := range []string{"a", "b"} {
		w.act(v1alpha1.PauseAnnotation)
		w.Expect(w.order(name).Paused).To(BeTrue())
		w.Expect(append(w.report(healthy, name), w.reapply()...)).To(BeEmpty())
		w.expectState(reconciling, v1alpha1.ReasonPaused, "fleetwave resume web -n apps --attempt id2")
		w.Expect(w.act(v1alpha1.ResumeAnnotation)).To(HaveLen(1))
	}
	w.act(v1alpha1.PauseAnnotation)
	w.Expect(w.release("v3")).To(ConsistOf("c"))
}

func TestNoActionCountsForAnotherAttempt(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	for _, annotation := range []string{v1alpha1.PauseAnnotation, v1alpha1.AbortAnnotation, v1alpha1.RetryAnnotation} {
		w.annotate(annotation)
	}
	w.annotate(v1alpha1.SkipAnnotation, "a")
	w.annotate(v1alpha1.UndoAnnotation, "1")
	w.Approvals = []v1alpha1.RolloutApproval{{Spec: v1alpha1.RolloutApprovalSpec{AttemptID: "id1", Expedite: true, ApprovedBy: "lead"}}}
	w.Expect(w.finish(w.release("v2"))).To(Equal([]string{"a", "b"}))
	w.Expect(w.Rollout.Status).To(And(HaveField("Attempt.ID", "id2"), HaveField("Actions", BeZero())))
}

func TestAbortRollsBackUnderHaltTooAndWithNoBaselineHalts(t *testing.T) {
	w := installed(t, oneByOne, "a b c")
	w.report(healthy, w.release("v2")...)
	w.act(v1alpha1.PauseAnnotation)
	w.Expect(w.finish(w.act(v1alpha1.AbortAnnotation))).To(Equal([]string{"b", "a"}))
	w.Expect(w.reapply()).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonRolledBack, "Cause: aborted")

	w = newWorld(t, oneByOne, "a b")
	w.release("v1")
	w.act(v1alpha1.AbortAnnotation)
	w.Expect(append(w.reapply(), w.report(healthy, "a")...)).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonHalted, "aborted")
}

func TestSkipFreesASlotAndForgivesAFailure(t *testing.T) {
	w := installed(t, oneByOne, "a b c")
	w.report(broken, w.release("v2")...)
	w.Expect(w.act(v1alpha1.SkipAnnotation, "a,typo")).To(ConsistOf("b"))
	w.expectState(reconciling, v1alpha1.ReasonProgressing, `names "typo", which is no cluster`)
	w.Expect(w.act(v1alpha1.SkipAnnotation, "b")).To(ConsistOf("c"))
	w.reapply()
	w.report(healthy, "c")
	w.expectState(ready, v1alpha1.ReasonSucceeded, "1 of 3 clusters succeeded, 2 skipped")
}

func TestUndoHoldsUntilTheSpecChanges(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.finish(w.release("v2"))
	w.Expect(w.act(v1alpha1.UndoAnnotation, "7")).To(BeEmpty())
	w.expectState(ready, v1alpha1.ReasonSucceeded, "needs the number of a stored revision")

	w.Expect(w.finish(w.act(v1alpha1.UndoAnnotation, "1"))).To(Equal([]string{"a", "b"}))
	w.Expect(w.reapply()).To(BeEmpty())
	w.expectState(ready, v1alpha1.ReasonSucceeded, "revision 1: 2 of 2 clusters succeeded; the spec's revision 2 is undone")
	w.Expect(w.order("a").Record).To(And(HaveField("KeepsSecrets", true), HaveField("Previous.Revision", "v2")))
	w.Expect(w.release("v3")).To(ConsistOf("a"))
}

func TestAMassRemovalIsConfirmedForTheClustersThatWereCounted(t *testing.T) {
	w := installed(t, allAtOnce, "a b c d e f g h i")
	w.place("a b c d e")
	w.after(grace)
	w.expectState(ready, v1alpha1.ReasonSucceeded, "fleetwave confirm-removal web 4 -n apps --attempt id1")
	w.act(v1alpha1.ConfirmRemovalAnnotation, "3")
	w.Expect(w.sent()).To(HaveLen(9))
	w.act(v1alpha1.ConfirmRemovalAnnotation, "4")
	w.Expect(w.sent()).To(HaveLen(5))

	w.after(grace)
	w.place("a")
	w.after(grace)
	w.Expect(w.sent()).To(HaveLen(5), "these left later")
}

func TestQueueLetsTheAttemptEndAndThenStartsTheNewest(t *testing.T) {
	w := rollingBack(t, oneByOne, "a b")
	w.Rollout.Spec.OnNewRevision = v1alpha1.NewRevisionQueue
	w.release("v2")
	w.Expect(append(w.release("v3"), w.release("v4")...)).To(BeEmpty())
	w.expectState(reconciling, v1alpha1.ReasonProgressing, "a newer revision is queued")
	w.report(healthy, w.report(healthy, "a")...)
	w.Expect(w.sent()).To(Equal(map[string]string{"a": "v4", "b": "v2"}))

	w.release("v5")
	w.report(broken, "a")
	w.Expect(w.sent()).To(HaveEach("v2"), "the rollback comes first")
	w.report(healthy, "a")
	w.Expect(w.sent()).To(HaveKeyWithValue("a", "v5"))
}

func TestHistoryIsTrimmedButKeepsEveryBaseline(t *testing.T) {
	w := installed(t, allAtOnce, "a away")
	w.Rollout.Spec.RevisionHistoryLimit = new(int32(2))
	w.setReachable("away", false)
	for i := 2; i <= 9; i++ {
		w.finish(w.release(fmt.Sprint("v", i)))
	}
	w.Expect(slices.Collect(maps.Keys(w.Revisions))).To(ConsistOf("v1", "v7", "v8", "v9"))
}

func TestAClusterThatCannotBeRenderedForStopsAllUntilItIsSkipped(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.edit("b", func(c *fleet.Cluster) { c.Unrenderable = "no value for cluster.labels.region" })
	w.Expect(w.release("v2")).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonInvalidSpec, "b: no value for cluster.labels.region")
	w.Expect(w.act(v1alpha1.SkipAnnotation, "b")).To(ConsistOf("a"))
}

func TestAChangedLabelEndsNoPauseAndNoSkip(t *testing.T) {
	w := installed(t, oneByOne, "a b c")
	w.release("v2")
	w.act(v1alpha1.SkipAnnotation, "c")
	w.act(v1alpha1.PauseAnnotation)
	w.edit("a", func(c *fleet.Cluster) { c.Inputs = "/eu" })
	w.Expect(w.settle()).To(BeEmpty())
	w.finish(w.act(v1alpha1.ResumeAnnotation))
	w.Expect(w.sent()).To(Equal(map[string]string{"a": "v2/eu", "b": "v2", "c": "v1"}))
}

func TestAJoinerAfterAnUndoGetsTheSpecsSecrets(t *testing.T) {
	w := installed(t, allAtOnce, "a")
	w.finish(w.release("v2"))
	w.finish(w.act(v1alpha1.UndoAnnotation, "1"))
	w.Clusters["joiner"] = fleet.Cluster{Reachable: true, SpecInputs: new("")}
	w.place("a joiner")
	w.Expect(w.order("joiner").Record).To(And(
		HaveField("Revision", "v1"), HaveField("KeepsSecrets", true), HaveField("Previous.Revision", "v2")))
}
