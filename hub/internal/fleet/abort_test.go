package fleet_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

func TestACompletionIsStoredFirstAndIsNotReadyYet(t *testing.T) {
	w := installed(t, allAtOnce, "a")
	w.release("v2")
	w.Expect(w.last.Completion).To(BeNil())
	w.edit("a", func(c *fleet.Cluster) { c.Verdict = healthy })
	w.plan()
	w.storeStatus(*w.last.Completion)
	w.expectState(reconciling, v1alpha1.ReasonProgressing, "making it their baseline")

	// The hub dies here.
	w.Expect(w.act(v1alpha1.AbortAnnotation)).To(BeEmpty())
	w.expectState(ready, v1alpha1.ReasonSucceeded, "it was already complete when it was aborted")
	w.Expect(w.Rollout.Status.LastAborted).To(BeZero())
}

func TestAnAbortIsCarriedOutBeforeANewerSpec(t *testing.T) {
	w := installed(t, oneByOne, "a b c")
	w.report(healthy, w.release("v2")...)
	aborted := w.Rollout.Status.Attempt
	w.annotate(v1alpha1.AbortAnnotation)
	w.Expect(w.release("v3")).To(ConsistOf("b"))
	w.expectState(reconciling, v1alpha1.ReasonRollingBack, "a newer revision is queued")
	w.Expect(w.report(healthy, "b")).To(ConsistOf("a"))
	w.Expect(w.sent()).To(HaveEach("v1"))

	w.Expect(w.finish(w.report(healthy, "a"))).To(Equal([]string{"a", "b", "c"}))
	w.expectState(ready, v1alpha1.ReasonSucceeded, "revision 3")
	w.Expect(w.Rollout.Status.LastAborted).To(Equal(aborted))
}

func TestANewerSpecStillSupersedesARollbackThatNobodyOrdered(t *testing.T) {
	w := rollingBack(t, oneByOne, "a b")
	w.report(broken, w.release("v2")...)
	w.Expect(w.release("v3")).To(ConsistOf("a"))
	w.Expect(w.sent()).To(HaveKeyWithValue("a", "v3"))
}

func TestAnAbortWithNoBaselinePausesTheReleasesUntilTheirNextTurn(t *testing.T) {
	w := newWorld(t, byGroup, "a", "b")
	w.workloads = web
	w.report(healthy, w.release("v1")...)
	w.act(v1alpha1.AbortAnnotation)
	w.expectState(stalled, v1alpha1.ReasonHalted, "aborted")
	w.expectDetail("b", v1alpha1.ClusterSkipped, "has no baseline, so its releases are paused")
	w.Expect(w.order("a").Paused).To(BeFalse(), "it has finished")

	w.Expect(w.release("v2")).To(ConsistOf("a"), "a paused cluster holds no slot")
	w.Expect(w.order("b")).To(And(HaveField("Paused", true), HaveField("Refresh", true)))
	w.Expect(w.report(healthy, "a")).To(ConsistOf("b"))
	w.Expect(w.order("b").Paused).To(BeFalse())
}

func TestAClusterThatWaitsForItsRollbackAddsNoPod(t *testing.T) {
	for name, c := range map[string]struct{ hinder, mend func(*world) }{
		"it timed out, and has no slot": {
			func(w *world) { w.after(time.Minute) },
			func(w *world) { w.report(healthy, "a") },
		},
		"its agent is away": {
			func(w *world) { w.edit("b", func(c *fleet.Cluster) { c.NoAgent = "its agent is not available" }) },
			func(w *world) { w.edit("b", func(c *fleet.Cluster) { c.NoAgent = "" }); w.report(healthy, "a") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, `{all: {progressDeadline: 1m}}`, "a b")
			w.workloads = web
			w.finish(w.release("v1"))
			w.release("v2")
			c.hinder(w)
			w.Stages[0].Strategy = w.parse(oneByOne)
			w.act(v1alpha1.PauseAnnotation)
			w.Expect(w.act(v1alpha1.AbortAnnotation)).To(ConsistOf("a"))
			w.Expect(w.order("b")).To(And(HaveField("Paused", true), HaveField("Refresh", true), HaveField("Record.Revision", "v2")))

			c.mend(w)
			w.Expect(w.order("b")).To(And(HaveField("Paused", false), HaveField("Record.Revision", "v1")))
		})
	}
}

func TestASecondRollbackPrunesTheClustersThatTheFirstSentBack(t *testing.T) {
	w := installed(t, oneByOne, "a b c")
	w.report(healthy, w.release("v2")...)
	back := w.act(v1alpha1.AbortAnnotation)
	w.report(healthy, back...)
	w.finish(w.act(v1alpha1.AbortAnnotation))
	w.Expect(w.order(back[0])).To(And(HaveField("Prune", true), HaveField("Refresh", true)))
}
