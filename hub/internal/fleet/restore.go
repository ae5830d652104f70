package fleet

import (
	"fmt"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// restored reports whether clusters have been sent more than the hub knows of. Works or reports may be left from a
// FleetRollout of the same name. So with no status, it takes a report that is ahead of every work, or a work which shows
// that the spec's revision was taken back.
func (f Facts) restored() bool {
	if own := f.Rollout.Status.Attempt; own.Number > 0 {
		return f.furthest() != own || f.Interrupted
	}
	for _, c := range f.Clusters {
		if c.Record != nil && c.Record.Attempt == f.Sent && c.Record.KeepsSecrets {
			return true
		}
	}
	return f.Sent.Number > 0 && f.Reported.Number > f.Sent.Number
}

// furthest returns the latest attempt that the hub or a cluster knows of.
func (f Facts) furthest() v1alpha1.Attempt {
	furthest := f.Rollout.Status.Attempt
	for _, attempt := range []v1alpha1.Attempt{f.Sent, f.Reported} {
		if attempt.Number > furthest.Number {
			furthest = attempt
		}
	}
	return furthest
}

// stallRestored writes to no cluster, and keeps the status as it was but for saying so.
func stallRestored(facts Facts, now time.Time) Decision {
	furthest := facts.furthest()
	sign := "clusters have seen attempt %d, which this hub has not, so it"
	if furthest == facts.Rollout.Status.Attempt {
		sign = "a cluster was on attempt %d when its work went back to an older one, so this hub"
	}
	restored := v1alpha1.Hold{
		Kind:  v1alpha1.HoldHubRestored,
		Cause: fmt.Sprintf(sign, furthest.Number) + " may have been restored from a backup",
		Lift:  suggestion(v1alpha1.ActionRetry, furthest.ID, ""),
	}

	status := *facts.Rollout.Status.DeepCopy()
	status.ObservedGeneration = facts.Rollout.Generation
	status.Holds = []v1alpha1.Hold{restored}
	status.SuggestedActions = []v1alpha1.OperatorAction{*restored.Lift}
	standing := wording.Standing{Reason: v1alpha1.ReasonHubRestored, Hold: &restored, Next: restored.Lift}
	setState(&status, v1alpha1.ConditionStalled, standing.Reason, wording.Rollout(facts.Rollout.Reference(), &status, standing))
	w := wishesOf(facts)
	status.Requests = logAfter(status.Requests, w.request, w.answer, now)

	d := Decision{Status: status, Events: append(answerEvents(w.request, status), stateEvents(facts.Rollout.Status, status)...)}
	if w.request != nil {
		d.RecheckAfter = time.Millisecond
	}
	return d
}
