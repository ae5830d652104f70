package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// Start is an attempt that is due.
type Start struct {
	// Revision and SpecRevision are names.
	Revision, SpecRevision string
	Rollback               v1alpha1.RollbackCause
	// Unasked is true if nobody has ordered it, so that what was skipped stays so.
	Unasked bool
	// Aborts is true if an abort has ordered it.
	Aborts bool
}

// Next returns the attempt to start before planning, or nil to go on with the current one.
func Next(facts Facts) *Start {
	status := facts.Rollout.Status
	if facts.restored() {
		if _, ordered := facts.action(v1alpha1.RetryAnnotation); !ordered || facts.Wanted == "" {
			return nil
		}
		return &Start{Revision: facts.Wanted, SpecRevision: facts.Wanted}
	}
	if facts.abortWaits() {
		// Any other start would leave the abort with no attempt to act on. With no baseline, it is for Plan to take.
		return RollbackDue(facts)
	}
	changed := facts.Wanted != "" && facts.Wanted != status.SpecRevisionName
	if changed && (!facts.queues() || facts.isBaseline(facts.Wanted)) {
		return facts.goTo(facts.Wanted, facts.Wanted)
	}
	if undo := facts.undoTarget(); undo != "" && facts.Wanted != "" {
		return facts.goTo(undo, status.SpecRevisionName)
	}
	if rollback := RollbackDue(facts); rollback != nil || facts.Wanted == "" {
		return rollback
	}
	if _, retry := facts.action(v1alpha1.RetryAnnotation); retry || !facts.queues() && facts.renderingChanged() {
		return &Start{Revision: status.RevisionName, SpecRevision: status.SpecRevisionName, Unasked: !retry}
	}
	return nil
}

// RollbackDue returns the rollback that a failure or an abort calls for, or nil. It needs no valid spec.
func RollbackDue(facts Facts) *Start {
	status := facts.Rollout.Status
	start := &Start{Revision: status.RevisionName, SpecRevision: status.SpecRevisionName}
	switch _, aborted := facts.action(v1alpha1.AbortAnnotation); {
	case !facts.canGoBack() || facts.restored():
		return nil
	case aborted:
		// In a rollback, this tries again where it was stuck.
		start.Rollback, start.Aborts = cmp.Or(status.RollbackCause, v1alpha1.RollbackOnAbort), true
	case facts.rollsBackByItself(status):
		start.Rollback = v1alpha1.RollbackOnFailure
	default:
		return nil
	}
	return start
}

// Status returns the one to store before any cluster hears of the attempt. The number is the revision's.
func (s Start) Status(facts Facts, id string, number int64) v1alpha1.FleetRolloutStatus {
	old := facts.Rollout.Status.DeepCopy()
	// Agents ignore an attempt below one that they have seen.
	attempt := v1alpha1.Attempt{Number: max(old.Attempt.Number, facts.Sent.Number, facts.Reported.Number) + 1, ID: id}
	status := v1alpha1.FleetRolloutStatus{
		ObservedGeneration: facts.Rollout.Generation, Conditions: old.Conditions,
		RevisionAttempt:  v1alpha1.RevisionAttempt{Revision: number, RevisionName: s.Revision, Attempt: attempt},
		SpecRevisionName: s.SpecRevision, RollbackCause: s.Rollback, LastAborted: old.LastAborted,
		Completed: old.Completed, FinishedDispatches: old.FinishedDispatches, RemovalConfirmedTime: old.RemovalConfirmedTime,
	}
	reason, message := v1alpha1.ReasonProgressing, fmt.Sprintf("revision %d: starting attempt %d", number, attempt.Number)
	if s.Rollback != "" {
		reason, message = v1alpha1.ReasonRollingBack, message+", a rollback"
	}
	if s.Aborts {
		status.LastAborted = old.Attempt
	}
	if s.Unasked {
		status.Actions.SkippedClusters = old.Actions.SkippedClusters
	}
	if withdraws(status) {
		status.Failure = cmp.Or(old.Failure, abortedMessage)
	}
	condition.Set(&status.Conditions, facts.Rollout.Generation, v1alpha1.ConditionReconciling, reason, message)
	return status
}

// withdraws reports whether the status names a revision that is being taken back, or has been.
func withdraws(status v1alpha1.FleetRolloutStatus) bool {
	return status.RollbackCause != "" && status.RollbackCause != v1alpha1.RollbackOnRequest
}

// canGoBack is false once the fleet has completed the attempt: a latecomer's failure rolls nothing back.
func (f Facts) canGoBack() bool {
	status := f.Rollout.Status
	return status.Completed != nil && status.Completed.Attempt != status.Attempt
}

// abortWaits reports whether an abort has yet to take effect, and still can.
func (f Facts) abortWaits() bool {
	_, ordered := f.action(v1alpha1.AbortAnnotation)
	return ordered && !f.Rollout.Status.Actions.Aborted && f.Rollout.Status.Outcome != v1alpha1.OutcomeCompleted
}

func (f Facts) rollsBackByItself(status v1alpha1.FleetRolloutStatus) bool {
	return status.Outcome == v1alpha1.OutcomeHalted && f.Rollout.Spec.OnFailure == v1alpha1.FailureRollback && f.canGoBack() &&
		!f.Rollout.Spec.Paused && !status.Actions.Paused
}

func (f Facts) isBaseline(revision string) bool {
	return f.canGoBack() && f.Rollout.Status.Completed.RevisionName == revision
}

func (f Facts) goTo(revision, specRevision string) *Start {
	start := &Start{Revision: revision, SpecRevision: specRevision}
	if f.isBaseline(revision) {
		start.Rollback = v1alpha1.RollbackOnRequest
	}
	return start
}

// queues reports whether a change has to wait for the attempt, or for its rollback. One that has touched no cluster, or
// cannot go on, holds up nothing.
func (f Facts) queues() bool {
	switch status := f.Rollout.Status; {
	case status.RollbackCause != "" && status.Outcome == "" && status.Attempt.Number == status.LastAborted.Number+1:
		// The new revision may wait for days, as for an approval, while clusters go on running the aborted one.
		return true
	case f.Rollout.Spec.OnNewRevision != v1alpha1.NewRevisionQueue:
		return false
	case status.Outcome != "":
		return f.rollsBackByItself(status)
	default:
		return status.RollbackCause != "" || f.InvalidSpec+f.unrenderable() == "" && slices.ContainsFunc(slices.Collect(maps.Values(f.Clusters)), func(c Cluster) bool {
			return c.Record != nil && c.Record.Attempt == status.Attempt
		})
	}
}

// undoTarget returns the revision that an undo asks for, or "".
func (f Facts) undoTarget() string {
	if number, ordered := f.action(v1alpha1.UndoAnnotation); ordered {
		for name, revision := range f.Revisions {
			if strconv.FormatInt(revision.Number, 10) == number {
				return name
			}
		}
	}
	return ""
}

// renderingChanged reports whether a cluster that has had its turn would now be sent something else. That does not
// bring back an attempt that has failed, or end a pause.
func (f Facts) renderingChanged() bool {
	status := f.Rollout.Status
	settledBack := status.RollbackCause == v1alpha1.RollbackOnRequest && status.Outcome != ""
	if _, pauses := f.action(v1alpha1.PauseAnnotation); pauses || status.Actions.Paused || status.Outcome == v1alpha1.OutcomeHalted || status.RollbackCause != "" && !settledBack {
		return false
	}
	for name, c := range f.Clusters {
		if r := c.Record; r != nil && c.Selected && c.Unrenderable == "" && !f.skips(name) && (r.Attempt == status.Attempt || settledBack && c.Reachable) &&
			(r.Revision != status.RevisionName || r.Inputs != c.Inputs) {
			return true
		}
	}
	return false
}
