package fleet_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

const ready, reconciling, stalled = v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled

// rollingBack is an installed world with onFailure Rollback.
func rollingBack(t *testing.T, strategy string, groups ...string) *world {
	w := installed(t, strategy, groups...)
	w.Rollout.Spec.OnFailure = v1alpha1.FailureRollback
	return w
}

// act gives an order for the current attempt, and returns the clusters that started.
func (w *world) act(annotation string, argument ...string) []string {
	w.annotate(annotation, argument...)
	return w.settle()
}

// finish lets every cluster that starts succeed, and returns them in order.
func (w *world) finish(started []string) []string {
	if len(started) == 0 {
		return nil
	}
	return append(started, w.finish(w.report(healthy, started...))...)
}

// sent returns each cluster's revision and inputs.
func (w *world) sent() map[string]string {
	sent := map[string]string{}
	for name, c := range w.Clusters {
		if c.Record != nil {
			sent[name] = c.Record.Revision + c.Record.Inputs
		}
	}
	return sent
}

func TestRollbackReturnsEachTouchedClusterToItsOwnBaseline(t *testing.T) {
	w := rollingBack(t, byGroup, "a old", "b c", "d")
	w.setReachable("old", false)
	w.finish(w.release("v2"))
	w.Rollout.Spec.Paused = true
	w.setReachable("old", true)
	w.release("v3")
	untouched := w.Clusters["d"].Record

	w.Expect(w.report(healthy, w.setPaused(false)...)).To(ConsistOf("b", "c"))
	w.Expect(w.report(broken, "b")).To(ConsistOf("b", "c"), "those that are failing or half released go first")
	w.expectState(reconciling, v1alpha1.ReasonRollingBack, "rolling back revision 3: 0 of 4")
	w.Expect(w.finish([]string{"b", "c"})).To(Equal([]string{"b", "c", "a", "old"}))
	w.expectState(stalled, v1alpha1.ReasonRolledBack,
		"4 of 4 touched clusters are back on their baselines. Cause: stage prod: 1 failed in group 1")
	w.Expect(w.sent()).To(Equal(map[string]string{"a": "v2", "old": "v1", "b": "v2", "c": "v2", "d": "v2"}))
	w.Expect(w.Clusters["d"].Record).To(BeIdenticalTo(untouched))
	w.Expect(w.Rollout.Status.Summary).To(Equal(v1alpha1.ClusterCounts{Total: 5, RolledBack: 4, Untouched: 1}))

	w.Expect(w.after(time.Hour)).To(BeEmpty())
	w.Expect(w.act(v1alpha1.RetryAnnotation)).To(ConsistOf("a", "old"))
	w.Expect(w.sent()).To(HaveKeyWithValue("a", "v3"))
}

func TestAClusterThatWasOfflineNeverRunsTheWithdrawnRevision(t *testing.T) {
	w := rollingBack(t, `{type: Progressive, progressive: {maxConcurrency: 1, maxFailures: 10%, progressDeadline: 1m}}`, "a b c d off")
	w.setReachable("off", false)
	w.report(healthy, w.release("v2")...)
	w.expectDetail("off", v1alpha1.ClusterUnreachable, "catches up")
	w.Expect(w.report(broken, "b")).To(ConsistOf("c"), "10% of 5 rounds up to 1")

	w.setReachable("c", false)
	w.expectState(reconciling, v1alpha1.ReasonBlocked, "c: unreachable")
	w.Expect(w.after(time.Minute)).To(ConsistOf("b", "c"), "c may not have applied v2 yet, so its work is rewritten at once")
	w.finish([]string{"b"})
	w.expectState(stalled, v1alpha1.ReasonRolledBack, "2 of 3 touched clusters are back on their baselines, and 1 unreachable")
	w.Expect(w.setReachable("off", true)).To(BeEmpty())
	w.Expect(w.sent()).To(HaveEach("v1"))
}

func TestARollbackThatIsStuckSaysWhereAndGoesOnElsewhere(t *testing.T) {
	w := rollingBack(t, oneByOne, "a b")
	w.report(broken, w.report(healthy, w.release("v2")...)...)
	w.expectState(reconciling, v1alpha1.ReasonRollingBack, "b: 1 of 3 pods")
	w.Expect(w.Rollout.Status.SuggestedActions).To(BeEmpty(), "a skip would leave a cluster that is going back on the bad revision")
	w.finish(w.report(broken, "b"))
	w.expectState(stalled, v1alpha1.ReasonRollbackStuck, "1 of 2 touched clusters are back on their baselines. b: web: CrashLoopBackOff")

	w.Expect(w.act(v1alpha1.AbortAnnotation)).To(ConsistOf("b"))
	w.report(broken, "b")
	w.report(healthy, "b")
	w.expectState(stalled, v1alpha1.ReasonRolledBack, "Cause: stage prod: 1 failed")
}

func TestRollbackNeedsNeitherAValidSpecNorTheDecisions(t *testing.T) {
	w := rollingBack(t, oneByOne, "a b")
	w.report(healthy, w.release("v2")...)
	w.InvalidSpec, w.Wanted, w.Stages[0].Uncertain = "spec.releases[0]: wrong", "", "a page is missing"
	w.Expect(w.finish(w.report(broken, "b"))).To(Equal([]string{"b", "a"}))
	w.Expect(w.sent()).To(HaveEach("v1"))
}

func TestNothingRollsBackWithNoBaselineOrForALatecomer(t *testing.T) {
	w := newWorld(t, oneByOne, "a b")
	w.Rollout.Spec.OnFailure = v1alpha1.FailureRollback
	w.Expect(w.report(broken, w.release("v1")...)).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonHalted, "revision 1 halted")

	w.setReachable("b", false)
	w.finish(w.release("v2"))
	w.Expect(w.report(broken, w.setReachable("b", true)...)).To(BeEmpty())
	w.Expect(w.Rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeCompleted))
}

func TestTheBaselineInTheSpecIsARollback(t *testing.T) {
	w := installed(t, `{type: Progressive, progressive: {maxConcurrency: 1, minSuccessTime: 1h}}`, "a b")
	w.Rollout.Spec.OnNewRevision = v1alpha1.NewRevisionQueue
	w.report(healthy, w.release("v2")...)
	w.Expect(w.finish(w.release("v1"))).To(Equal([]string{"a"}))
	w.expectState(ready, v1alpha1.ReasonSucceeded, "rolled back the fleet to revision 1: 1 of 1")
	w.Expect(w.order("a").Record.KeepsSecrets).To(BeFalse(), "the spec has its own")
}

func TestAChangedRenderingGoesInWavesAndRollsBackToWhatWasSent(t *testing.T) {
	w := rollingBack(t, oneByOne, "a b c")
	relabel := func(value string, names ...string) []string {
		for _, name := range names {
			w.edit(name, func(c *fleet.Cluster) { c.Inputs = value })
		}
		return w.settle()
	}
	w.Expect(w.finish(relabel("/eu", "a", "b", "c"))).To(Equal([]string{"a", "b", "c"}))
	w.finish(w.report(broken, w.report(healthy, relabel("/us", "a", "b", "c")...)...))
	w.Expect(w.sent()).To(HaveEach("v1/eu"))
	w.Expect(relabel("/ap", "c")).To(BeEmpty(), "what has failed waits for a retry")
}
