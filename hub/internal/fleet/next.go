package fleet

import (
	"cmp"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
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
	// liftsHold is true if a resume has let it start. The old attempt then stays paused, and sends no more of its revision.
	liftsHold bool
	// request is the one that has asked for it, or nil.
	request *v1alpha1.RolloutRequest
}

// Requested reports whether a RolloutRequest has asked for it, and so is to be refused if it cannot start.
func (s Start) Requested() bool { return s.request != nil && !s.liftsHold }

// Next returns the attempt to start before planning, or nil to go on with the current one.
func Next(facts Facts) *Start {
	status := &facts.Rollout.Status
	w := wishesOf(facts)
	valid := facts.Wanted != ""
	switch {
	case facts.restored() && w.retry && valid:
		return &Start{Revision: facts.Wanted, SpecRevision: facts.Wanted, request: w.requestFor(v1alpha1.ActionRetry)}
	case facts.restored():
		return nil
	case w.abort && !status.Actions.Aborted && status.Outcome != v1alpha1.OutcomeCompleted:
		// Any other start would leave the abort with no attempt to act on. With no baseline, it is for Plan to take.
		return facts.rollbackDue(w)
	case !valid:
		return facts.rollbackDue(w)
	case facts.specChanged() && status.Actions.HoldsRevisions && w.resume && !w.pause && !facts.waitsForAttempt(w):
		start := facts.goTo(facts.Wanted, facts.Wanted)
		start.liftsHold = true
		start.request = w.requestFor(v1alpha1.ActionResume)
		return start
	case facts.specChanged() && (facts.isBaseline(facts.Wanted) || !facts.queues(w)):
		return facts.goTo(facts.Wanted, facts.Wanted)
	case w.undoTo != "":
		start := facts.goTo(w.undoTo, status.SpecRevisionName)
		start.request = w.requestFor(v1alpha1.ActionUndo)
		return start
	}
	if rollback := facts.rollbackDue(w); rollback != nil {
		return rollback
	}
	if start := facts.configDue(w); start != nil {
		return start
	}
	if w.retry || !facts.queues(w) && facts.renderingChanged(w) {
		request := w.requestFor(v1alpha1.ActionRetry)
		return &Start{Revision: status.RevisionName, SpecRevision: status.SpecRevisionName, Unasked: !w.retry, request: request}
	}
	return nil
}

// RollbackDue returns the rollback that a failure or an abort calls for, or nil. It needs no valid spec.
func RollbackDue(facts Facts) *Start { return facts.rollbackDue(wishesOf(facts)) }

func (f Facts) rollbackDue(w wishes) *Start {
	status := &f.Rollout.Status
	start := &Start{Revision: status.RevisionName, SpecRevision: status.SpecRevisionName}
	switch {
	case !f.canGoBack() || f.restored():
		return nil
	case w.abort:
		// In a rollback, this tries again where it was stuck.
		start.Rollback = cmp.Or(status.RollbackCause, v1alpha1.RollbackOnAbort)
		start.Aborts = true
		start.request = w.requestFor(v1alpha1.ActionAbort)
	case f.rollsBackByItself(status.Outcome, status.Actions):
		start.Rollback = v1alpha1.RollbackOnFailure
	default:
		return nil
	}
	return start
}

// Status returns the one to store before any cluster hears of the attempt. The number is the revision's.
func (s Start) Status(facts Facts, id string, number int64, now time.Time) v1alpha1.FleetRolloutStatus {
	old := facts.Rollout.Status.DeepCopy()
	attempt := v1alpha1.Attempt{Number: facts.nextAttemptNumber(), ID: id}
	status := v1alpha1.FleetRolloutStatus{
		ObservedGeneration:   facts.Rollout.Generation,
		Conditions:           old.Conditions,
		RevisionAttempt:      v1alpha1.RevisionAttempt{Revision: number, RevisionName: s.Revision, Attempt: attempt},
		SpecRevisionName:     s.SpecRevision,
		RollbackCause:        s.Rollback,
		LastAborted:          old.LastAborted,
		Actions:              v1alpha1.AttemptActions{HoldsRevisions: old.Actions.HoldsRevisions && !s.liftsHold},
		Completed:            old.Completed,
		Overlaps:             old.Overlaps,
		FinishedDispatches:   old.FinishedDispatches,
		RemovalConfirmedTime: old.RemovalConfirmedTime,
	}
	status.ChangeControl = old.ChangeControl
	status.SpecPending = facts.specPending(&status)
	status.Author = s.authorAtStart(facts, &status)
	if s.Aborts {
		status.LastAborted = old.Attempt
	}
	if s.Unasked {
		status.Actions.SkippedClusters = old.Actions.SkippedClusters
	}
	if Withdraws(s.Rollback) {
		status.Failure = cmp.Or(old.Failure, wording.Aborted)
	}
	var answer v1alpha1.Answer
	if s.request != nil {
		answer = answerOfStart(old, &status, s.request.Spec.Action)
	}
	status.Requests = logAfter(old.Requests, s.request, answer, now)
	reason := v1alpha1.ReasonProgressing
	if s.Rollback != "" {
		reason = v1alpha1.ReasonRollingBack
	}
	setState(&status, v1alpha1.ConditionReconciling, reason, wording.Starting(status))
	return status
}

// canGoBack is false once the fleet has completed the attempt: a latecomer's failure rolls nothing back.
func (f Facts) canGoBack() bool {
	status := &f.Rollout.Status
	return status.Completed != nil && status.Completed.Attempt != status.Attempt
}

func (f Facts) rollsBackByItself(outcome v1alpha1.AttemptOutcome, actions v1alpha1.AttemptActions) bool {
	paused := f.Rollout.Spec.Paused || actions.Paused
	return outcome == v1alpha1.OutcomeHalted && f.Rollout.Spec.OnFailure == v1alpha1.FailureRollback && f.canGoBack() && !paused
}

// RollsBackTo reports whether a rollout's change to a revision would be a rollback.
func RollsBackTo(rollout *v1alpha1.FleetRollout, revision string) bool {
	return Facts{Rollout: rollout}.isBaseline(revision)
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

// queues reports whether a change has to wait.
func (f Facts) queues(w wishes) bool {
	return f.Rollout.Status.Actions.HoldsRevisions || w.hold || f.waitsForAttempt(w)
}

// waitsForAttempt reports whether a change has to wait for the attempt, or for its rollback. One that has touched no cluster,
// or cannot go on, holds up nothing.
func (f Facts) waitsForAttempt(w wishes) bool {
	status := &f.Rollout.Status
	switch {
	case status.RollbackCause != "" && status.Outcome == "" && status.Attempt.Number == status.LastAborted.Number+1:
		// The new revision may wait for days, as for an approval, while clusters go on running the aborted one.
		return true
	case f.Rollout.Spec.OnNewRevision != v1alpha1.NewRevisionQueue:
		return false
	case status.Outcome != "":
		return f.rollsBackByItself(status.Outcome, status.Actions)
	case status.RollbackCause != "":
		return true
	case f.InvalidSpec != "" || f.unrenderable(w) != "":
		return false
	}
	for _, c := range f.Clusters {
		if c.Record != nil && c.Record.Attempt == status.Attempt {
			return true
		}
	}
	return false
}

// renderingChanged reports whether a cluster that has had its turn would now be sent something else. That does not
// bring back an attempt that has failed, or end a pause.
func (f Facts) renderingChanged(w wishes) bool {
	status := &f.Rollout.Status
	settledBack := status.RollbackCause == v1alpha1.RollbackOnRequest && status.Outcome != ""
	failed := status.Outcome == v1alpha1.OutcomeHalted || status.RollbackCause != "" && !settledBack
	if failed || w.pause || status.Actions.Paused {
		return false
	}
	for name, c := range f.Clusters {
		if c.Record == nil || !c.Selected || c.Leaving || c.Unrenderable != "" || c.Rendering {
			continue
		}
		hadItsTurn := c.Record.Attempt == status.Attempt || settledBack && c.Reachable
		differs := c.Record.Revision != status.RevisionName || c.Record.Inputs != c.Inputs || c.TakesOver
		if hadItsTurn && differs && !w.skips(status.Actions, name) {
			return true
		}
	}
	return false
}
