package fleet_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

// timed has a at the start of v2, and b next.
func timed(t *testing.T) *world {
	w := installed(t, `{type: Progressive, progressive: {maxConcurrency: 1, progressDeadline: 5m, minSuccessTime: 1h}}`, "a b")
	w.Expect(w.release("v2")).To(ConsistOf("a"))
	return w
}

func (w *world) expectTimeoutIn(d time.Duration) {
	w.t.Helper()
	w.Expect(w.last.RecheckAfter).To(Equal(d))
	w.after(d - time.Second)
	w.Expect(w.Rollout.Status.Summary.Failed).To(BeZero())
	w.after(time.Second)
	w.expectDetail("a", v1alpha1.ClusterFailed, "not healthy after 5m0s")
}

func TestSoakStartsAgainAfterABlip(t *testing.T) {
	w := timed(t)
	w.report(healthy, "a")
	w.expectDetail("a", v1alpha1.ClusterSoaking, "soaking until 2030-03-01T13:00:00Z")
	w.after(59 * time.Minute)
	w.report(pending, "a")
	w.report(healthy, "a")
	w.Expect(w.after(59 * time.Minute)).To(BeEmpty())
	w.Expect(w.after(time.Minute)).To(ConsistOf("b"))
}

func TestDeadlineCountsOnlyUnhealthyTime(t *testing.T) {
	for name, before := range map[string]func(*world){
		"since the dispatch": func(*world) {},
		"since resuming":     func(w *world) { w.setPaused(true); w.after(24 * time.Hour); w.setPaused(false) },
	} {
		t.Run(name, func(t *testing.T) {
			w := timed(t)
			before(w)
			w.after(2 * time.Minute)
			w.report(healthy, "a")
			w.after(30 * time.Minute)
			w.report(pending, "a")
			w.expectTimeoutIn(3 * time.Minute)
		})
	}
}

func TestPauseStopsTheDeadlineAndResumingStartsItAfresh(t *testing.T) {
	w := timed(t)
	w.after(4 * time.Minute)
	w.setPaused(true)
	w.after(time.Hour)
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, "set spec.paused to false")
	w.Expect(w.order("a").Paused).To(BeTrue())
	w.Expect(w.order("b").Paused).To(BeFalse(), "b has no release in flight")
	w.setPaused(false)
	w.expectTimeoutIn(5 * time.Minute)
}

func TestPauseStartsNothing(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.release("v2")
	w.setPaused(true)
	w.Expect(w.report(healthy, "a")).To(BeEmpty())
	w.Expect(w.place("a b c")).To(BeEmpty())
	w.Expect(w.setPaused(false)).To(ConsistOf("b", "c"))
}

func TestUnreachableClusterNeverPasses(t *testing.T) {
	w := timed(t)
	w.report(healthy, "a")
	w.setReachable("a", false)
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, "a: unreachable; it keeps its slot")
	w.expectTimeoutIn(5 * time.Minute)
}

func TestFailureAndSuccessAreFinal(t *testing.T) {
	w := installed(t, oneByOne, "a b c")
	w.report(broken, w.report(healthy, w.release("v2")...)...)
	w.report(broken, "a")
	w.Expect(w.report(healthy, "b")).To(BeEmpty())
	w.Expect(w.Rollout.Status.Summary).To(Equal(v1alpha1.ClusterCounts{Total: 3, Succeeded: 1, Failed: 1, Waiting: 1}))
	w.expectDetail("b", v1alpha1.ClusterFailed, "web: CrashLoopBackOff; it has since become healthy")
}

func TestWorkloadsOwnDeadlineCountsOnceTheAttemptHasHadAsLong(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.report(proof.Verdict{Outcome: proof.Pending, Message: "stuck", FailsAfter: time.Minute}, w.release("v2")...)
	w.Expect(w.last.RecheckAfter).To(Equal(time.Minute))
	w.Expect(w.Rollout.Status.Summary.Failed).To(BeZero())
	w.after(time.Minute)
	w.expectDetail("a", v1alpha1.ClusterFailed, "stuck")
}

func TestAnObjectThatAClusterRefusesIsNotProgress(t *testing.T) {
	w := midRelease(t)
	w.report(proof.Verdict{Outcome: proof.Pending, NotApplied: true, Message: "Widget w: forbidden"}, "a")
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, "a: Widget w: forbidden")
	w.Expect(w.Rollout.Status.Clusters).To(ConsistOf(HaveField("Reason", v1alpha1.ClusterNotApplied)))
	w.report(pending, "a")
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing, "a: 1 of 3 pods")
}
