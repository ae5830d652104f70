package fleet_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var pauseAndHold = requestSpec{Action: v1alpha1.ActionPause, Hold: true}

func TestAPauseWithNothingToPauseIsRefused(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	pause := w.askFor(v1alpha1.ActionPause)
	w.settle()
	w.expectRefused(pause, v1alpha1.RefusedNotPossible, "nothing to pause; to keep later revisions from starting, add --hold")

	w.Expect(w.place("a b c")).To(ConsistOf("c"))
	pause = w.askFor(v1alpha1.ActionPause)
	w.settle()
	w.expectApplied(pause, "is paused")
}

func TestAHoldKeepsLaterRevisionsBackUntilAResume(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	hold := w.ask(pauseAndHold)
	w.settle()
	w.expectApplied(hold, "later revisions are held")
	w.expectState(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "holds later revisions; to let them start: fleetwave resume")

	w.Expect(w.release("v2")).To(BeEmpty())
	w.Expect(w.release("v3")).To(BeEmpty())
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, "a newer revision is queued")
	w.Expect(w.Rollout.Status.SuggestedActions).To(ConsistOf(HaveField("Name", "resume")))

	w.askFor(v1alpha1.ActionResume)
	w.Expect(w.settle()).To(ConsistOf("a", "b"))
	w.Expect(w.sent()).To(HaveEach("v3"))
	w.Expect(w.Rollout.Status.Actions).To(BeZero())
}

func TestAHoldBeatsARevisionThatTheHubSeesAtTheSameTime(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	hold := w.ask(pauseAndHold)
	w.Expect(w.release("v2")).To(BeEmpty())
	w.expectApplied(hold, "later revisions are held")
}

func TestAHoldOutlastsAnAbortAndAnUndoAndStopsNeither(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	w.finish(w.release("v2"))
	w.release("v3")
	w.ask(pauseAndHold)
	w.settle()
	w.Expect(w.order("a").Paused).To(BeTrue())
	w.Expect(w.release("v4")).To(BeEmpty())

	abort := w.askFor(v1alpha1.ActionAbort)
	w.finish(w.settle())
	w.expectApplied(abort, "later revisions are still held")
	w.Expect(w.sent()).To(HaveEach("v2"))

	w.ask(requestSpec{Action: v1alpha1.ActionUndo, Revision: 1})
	w.finish(w.settle())
	w.Expect(w.sent()).To(HaveEach("v1"))
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, "a newer revision is queued")

	w.annotate(v1alpha1.ResumeAnnotation)
	w.settle()
	w.Expect(w.sent()).To(HaveEach("v4"))
}

func TestAHoldLetsTheSpecGoBackToTheBaseline(t *testing.T) {
	w := midRelease(t)
	w.ask(pauseAndHold)
	w.settle()
	w.Expect(w.release("v1")).To(ConsistOf("a"))
	w.Expect(w.Rollout.Status.Actions).To(Equal(v1alpha1.AttemptActions{HoldsRevisions: true}))
}

func TestAPauseOfAFinishedRolloutKeepsAClusterThatHasLeftFromBeingRemoved(t *testing.T) {
	w := installed(t, oneByOne, "a b c d")
	w.place("a b c")
	pause := w.askFor(v1alpha1.ActionPause)
	w.settle()
	w.expectApplied(pause, "is paused")
	w.after(2 * grace)
	w.Expect(w.sent()).To(HaveLen(4))
}

func TestAResumeStartsTheHeldRevisionAndSendsNoMoreOfThePausedOne(t *testing.T) {
	w := midRelease(t)
	w.ask(pauseAndHold)
	w.settle()
	w.Expect(w.report(healthy, "a")).To(BeEmpty())
	w.Expect(w.release("v3")).To(BeEmpty())

	resume := w.askFor(v1alpha1.ActionResume)
	w.Expect(w.settle()).To(HaveLen(1))
	w.expectApplied(resume, "attempt 3 releases revision 3")
	w.Expect(w.sent()).To(ConsistOf("v3", "v1", "v1", "v1"))
	w.Expect(w.Rollout.Status.Actions).To(BeZero())
}
