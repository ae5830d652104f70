package fleet_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

func TestARestoredHubWritesNothingUntilItIsTold(t *testing.T) {
	for name, forget := range map[string]func(*v1alpha1.FleetRolloutStatus){
		"with its status": func(*v1alpha1.FleetRolloutStatus) {},
		"without":         func(status *v1alpha1.FleetRolloutStatus) { *status = v1alpha1.FleetRolloutStatus{} },
	} {
		w := installed(t, oneByOne, "a b")
		w.annotate(v1alpha1.RetryAnnotation)
		w.Sent = w.Rollout.Status.Attempt
		w.Leads = []fleet.Lead{{Cluster: "b", Attempt: v1alpha1.Attempt{Number: 3, ID: "later"}}}
		forget(&w.Rollout.Status)
		w.Wanted = "v3"
		w.Expect(w.settle()).To(BeEmpty(), name)
		w.Expect(w.last).To(And(HaveField("Orders", BeEmpty()), HaveField("Obsolete", BeEmpty())))
		w.expectState(stalled, v1alpha1.ReasonHubRestored, "fleetwave retry web -n apps --attempt later")

		w.Rollout.Annotations[v1alpha1.RetryAnnotation] = "later"
		w.Expect(w.settle()).To(ConsistOf("a"))
		w.Expect(w.Rollout.Status.Attempt.Number).To(BeEquivalentTo(4))
	}
}

func TestALostStatusDoesNotBringBackWhatWasRolledBack(t *testing.T) {
	w := rollingBack(t, oneByOne, "a b")
	w.finish(w.report(broken, w.release("v2")...))
	w.Sent = w.Rollout.Status.Attempt
	w.Rollout.Status = v1alpha1.FleetRolloutStatus{}
	w.Expect(w.settle()).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonHubRestored, "")
}

func farAhead(cluster string) []fleet.Lead {
	return []fleet.Lead{{Cluster: cluster, Attempt: v1alpha1.Attempt{Number: 1000, ID: "stray"}}}
}

func TestAReportFromAClusterThatIsNotSelectedIsIgnored(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.Leads = farAhead("stranger")
	w.Expect(w.finish(w.release("v2"))).To(Equal([]string{"a", "b"}))
	w.expectState(ready, v1alpha1.ReasonSucceeded, "revision 2")
	w.Expect(w.Rollout.Status.Attempt.Number).To(BeEquivalentTo(2))
}

func TestASelectedClusterThatIsAheadIsNamedAndCanBeSkipped(t *testing.T) {
	for name, skip := range map[string]func(*world){
		"by annotation": func(w *world) { w.annotate(v1alpha1.SkipAnnotation, "b") },
		"by request":    func(w *world) { w.askFor(v1alpha1.ActionSkip, "b") },
	} {
		t.Run(name, func(t *testing.T) {
			w := installed(t, oneByOne, "a b")
			w.Leads = farAhead("b")
			pause := w.askFor(v1alpha1.ActionPause)
			w.settle()
			w.expectState(stalled, v1alpha1.ReasonHubRestored, "b has seen attempt 1000")
			w.expectState(stalled, v1alpha1.ReasonHubRestored, "fleetwave skip web b -n apps --attempt id1")
			w.expectRefused(pause, v1alpha1.RefusedHubRestored, "b has seen attempt 1000")

			skip(w)
			w.Expect(w.settle()).To(BeEmpty())
			w.expectState(ready, v1alpha1.ReasonSucceeded, "2 of 2 clusters succeeded")
			w.Expect(w.Rollout.Status.Attempt.ID).To(Equal("id1"))

			w.Expect(w.finish(w.release("v2"))).To(Equal([]string{"a", "b"}))
			w.Expect(w.Rollout.Status.Attempt.Number).To(BeEquivalentTo(1001), "its agent would ignore a lower one")
		})
	}
}

func TestARestoredHubTakesARequestToRetryTheFurthestAttempt(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.Leads = farAhead("b")
	old := w.askFor(v1alpha1.ActionRetry)
	meant := w.ask(requestSpec{Action: v1alpha1.ActionRetry, AttemptID: "stray"})
	w.Expect(w.settle()).To(ConsistOf("a"))
	w.expectRefused(old, v1alpha1.RefusedHubRestored, "")
	w.expectApplied(meant, "attempt 1001")
}
