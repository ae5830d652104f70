package fleet

import (
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// touched reports whether a cluster has been sent something since the fleet last completed, and is not back from it.
func (a *attempt) touched(m *member) bool {
	if m.record == nil || a.sentTo(m) || m.record.Attempt.Number <= a.completed.Attempt.Number {
		return false
	}
	_, baseline := a.stableAndBaseline(m)
	return !m.finished || !m.record.Same(baseline)
}

// owesReturn reports whether the rollback has yet to send a cluster its baseline.
func (a *attempt) owesReturn(m *member) bool {
	if !a.touched(m) || m.skipped {
		return false
	}
	_, baseline := a.stableAndBaseline(m)
	_, exists := a.revisions[baseline.Revision]
	return exists
}

// inRollback adjusts a cluster's part in the waves. Those that are failing or half released go first.
func inRollback(a *attempt, m *member, holds holds, c wave.Cluster) (wave.GroupKey, wave.Cluster) {
	group := m.group
	if m.stopped() {
		// It would keep its slot for as long as the stop switch is thrown.
		c.State = wave.Idle
		c.Superseded = false
	}
	switch {
	case a.sentTo(m) && m.record.Install:
		c.State = wave.Succeeded
	case a.sentTo(m):
	case !a.owesReturn(m):
		c.Absence = wave.Left
	case !m.Reachable:
	case holds.stop(returns):
		c.Absence = wave.Held
	default:
		c.Absence = wave.Present
		if !m.finished {
			group = wave.Urgent(group)
		}
	}
	return group, c
}

// mustStop reports whether a cluster is releasing an attempt that has been withdrawn, and has not been sent another. It may
// have no baseline or no free slot, and would go on adding pods unless its releases were paused. It then needs no slot either.
func mustStop(a *attempt, m *member) bool {
	var completed int64
	if a.completed != nil {
		completed = a.completed.Attempt.Number
	}
	lastWithdrawn := a.lastAborted.Number
	if a.rollsBack() {
		lastWithdrawn = a.Attempt.Number
	}
	record := m.record
	if record == nil || record.Rollback || record.Attempt.Number <= completed || record.Attempt.Number > lastWithdrawn {
		return false
	}
	revision, exists := a.revisions[record.Revision]
	releasing := !m.finished && !record.Reverted && !m.Verdict.Crashed && m.Verdict.Outcome != proof.Healthy
	return releasing && (len(revision.Workloads) > 0 || !exists || m.Verdict.Partial)
}

// endOfRollback ends one once each cluster is back, or is an exception that the status names.
func endOfRollback(a *attempt, waves waves, members members) end {
	goesOn := end{completed: a.completed}
	if !waves.done() {
		return goesOn
	}
	var exceptions v1alpha1.NotRolledBack
	for _, m := range members {
		if isBack(a, m) {
			continue
		}
		reason := exceptionFor(a, m)
		if reason == "" {
			return goesOn
		}
		exceptions.Total++
		if len(exceptions.Clusters) < maxDetails {
			exceptions.Clusters = append(exceptions.Clusters, v1alpha1.RollbackException{Name: m.name, Reason: reason})
		}
	}
	ended := end{outcome: v1alpha1.OutcomeRolledBack, completed: a.completed}
	if exceptions.Total > 0 {
		ended.notRolledBack = &exceptions
	}
	return ended
}

// isBack reports whether a cluster is known to run nothing that the rollback withdraws.
func isBack(a *attempt, m *member) bool {
	if a.sentTo(m) {
		return m.finished
	}
	return m.Unusable == "" && !a.touched(m)
}

// exceptionFor says why a rollback does not wait for a cluster that is not back, or returns "" if it does.
func exceptionFor(a *attempt, m *member) v1alpha1.RollbackExceptionReason {
	switch {
	case m.skipped:
		return v1alpha1.ExceptionSkipped
	case !a.sentTo(m) && !a.owesReturn(m):
		return v1alpha1.ExceptionNoBaseline
	case !m.Reachable && (!a.sentTo(m) || m.record.Install):
		return v1alpha1.ExceptionUnreachable
	case a.failedOn(m):
		return v1alpha1.ExceptionFailed
	default:
		return ""
	}
}
