package fleet_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/source"
)

// rotate has a changed Secret give the spec another revision.
func (w *world) rotate() {
	w.Wanted, w.OnlyConfig, w.Source = "rotated", true, &v1alpha1.SourceStatus{State: v1alpha1.SourceQueued}
	w.settle()
}

// leaveUnresolved changes the spec, or only what it reads. With no cause, that is still being resolved.
func (w *world) leaveUnresolved(onlyConfig bool, cause source.Cause) {
	w.OnlyConfig, w.Source = onlyConfig, &v1alpha1.SourceStatus{State: v1alpha1.SourceResolving, Message: "the chart"}
	if cause != "" {
		w.Source.State, w.Source.Cause = v1alpha1.SourceFailed, string(cause)
	}
}

func (w *world) give(spec requestSpec) string {
	name := w.ask(spec)
	w.settle()
	return name
}

func TestAChangedSecretOverrulesNothing(t *testing.T) {
	halt := func(w *world) { w.report(broken, w.release("v2")...) }
	for name, c := range map[string]struct {
		before func(*world)
		// reason and remark are "" if the change starts at once.
		reason, remark string
		retryTakesIt   bool
	}{
		"at rest": {before: func(*world) {}},
		"back on the baseline by the spec": {before: func(w *world) {
			halt(w)
			w.finish(w.release("v1"))
		}},
		"running": {func(w *world) { w.release("v2") }, v1alpha1.ReasonProgressing, "waits for this attempt", true},
		"halted":  {halt, v1alpha1.ReasonHalted, "waits for a retry", true},
		"halted by a joiner": {func(w *world) { w.report(broken, w.place("a b joiner")...) },
			v1alpha1.ReasonHalted, "waits for a retry", true},
		"rolled back": {func(w *world) {
			halt(w)
			w.give(requestSpec{Action: v1alpha1.ActionAbort})
			w.report(healthy, "a")
		}, v1alpha1.ReasonRolledBack, "waits for a retry", true},
		"stuck on the way back": {func(w *world) {
			halt(w)
			w.report(broken, w.release("v1")...)
		}, v1alpha1.ReasonRollbackStuck, "waits for a retry", true},
		"undone": {func(w *world) {
			w.finish(w.release("v2"))
			w.give(requestSpec{Action: v1alpha1.ActionUndo, Revision: 1})
			w.finish([]string{"a"})
		}, v1alpha1.ReasonSucceeded, "waits until the undo ends", false},
		"held": {func(w *world) { w.give(requestSpec{Action: v1alpha1.ActionPause, Hold: true}) },
			v1alpha1.ReasonPaused, "holds later revisions", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := installed(t, oneByOne, "a b")
			c.before(w)
			attempt := w.Rollout.Status.Attempt
			w.rotate()
			if c.reason == "" {
				w.Expect(w.Rollout.Status.RevisionName).To(Equal("rotated"))
				return
			}
			w.Expect(w.Rollout.Status.Attempt).To(Equal(attempt))
			w.Expect(w.Rollout.Status.Conditions).To(ContainElement(And(
				HaveField("Reason", c.reason), HaveField("Message", ContainSubstring(c.remark)))))
			w.expectApplied(w.give(requestSpec{Action: v1alpha1.ActionRetry}), "")
			taken := w.Rollout.Status.RevisionName == "rotated"
			w.Expect(taken).To(Equal(c.retryTakesIt))
		})
	}
}

func TestARetryDoesNotReleaseWhatAnUnresolvedSpecHasReplaced(t *testing.T) {
	for cause, reason := range map[source.Cause]string{
		"": v1alpha1.ReasonResolving, source.Unavailable: v1alpha1.ReasonSourceRetrying, source.NotFound: v1alpha1.ReasonSourceFailed,
	} {
		w := rollingBack(t, oneByOne, "a b")
		w.finish(w.report(broken, w.release("v2")...))
		attempt := w.Rollout.Status.Attempt
		w.leaveUnresolved(false, cause)
		w.expectRefused(w.give(requestSpec{Action: v1alpha1.ActionRetry}), v1alpha1.RefusedNotPossible, "the chart")
		w.annotate(v1alpha1.RetryAnnotation)
		w.settle()
		w.Expect(w.Rollout.Status.Attempt).To(Equal(attempt))
		w.Expect(w.Rollout.Status.Conditions).To(ContainElement(HaveField("Reason", reason)))
		w.Expect(w.Rollout.Status.SuggestedActions).To(BeEmpty())
	}
}

func TestARestoredHubDoesNotReleaseItsBackupWhileTheSpecIsUnresolved(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.Leads = []fleet.Lead{{Cluster: "b", Attempt: v1alpha1.Attempt{Number: 3, ID: "later"}}}
	w.leaveUnresolved(false, source.LoginRefused)
	w.expectRefused(w.give(requestSpec{Action: v1alpha1.ActionRetry, AttemptID: "later"}), v1alpha1.RefusedNotPossible, "the chart")
	w.expectState(stalled, v1alpha1.ReasonHubRestored, "")
	w.Expect(w.Rollout.Status.Source).To(Equal(w.Source))
}

func TestARetryWaitsForAChangedSecretButKeepsNoPauseWaiting(t *testing.T) {
	w := midRelease(t)
	w.leaveUnresolved(true, "")
	retry := w.give(requestSpec{Action: v1alpha1.ActionRetry})
	w.Expect(w.requestNamed(retry).Status.Result).To(BeEmpty())
	w.rotate()
	w.expectApplied(retry, "releases revision 3")

	w.leaveUnresolved(true, "")
	retry = w.give(requestSpec{Action: v1alpha1.ActionRetry})
	w.expectApplied(w.give(requestSpec{Action: v1alpha1.ActionPause}), "is paused")
	w.expectRefused(retry, v1alpha1.RefusedNotPossible, "the chart")

	w.leaveUnresolved(true, source.Missing)
	w.expectApplied(w.give(requestSpec{Action: v1alpha1.ActionRetry}), "releases revision 3")
}
