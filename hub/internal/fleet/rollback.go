package fleet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// urgency moves a group ahead of all that a Placement can have.
const urgency = 1 << 30

func (p *planner) rollsBack() bool { return p.Status.RollbackCause != "" && p.Status.Completed != nil }

// touched reports whether a cluster has been sent something since the fleet last completed, and is not back from it.
func (p *planner) touched(m *member) bool {
	if m.record == nil || p.onAttempt(m) || m.record.Attempt.Number <= p.Status.Completed.Attempt.Number {
		return false
	}
	_, baseline := p.stableAndBaseline(m)
	return !m.finished || !m.record.Same(baseline)
}

// returns reports whether the rollback has yet to send a cluster its baseline.
func (p *planner) returns(m *member) bool {
	if !p.touched(m) || m.skipped {
		return false
	}
	_, baseline := p.stableAndBaseline(m)
	_, exists := p.Revisions[baseline.Revision]
	return exists
}

// inRollback adjusts a cluster's part in the waves. Those that are failing or half released go first.
func (p *planner) inRollback(m *member, c wave.Cluster) (wave.GroupKey, wave.Cluster) {
	group := m.group
	switch {
	case p.onAttempt(m) && m.record.Install:
		c.State = wave.Succeeded
	case p.onAttempt(m):
	case !p.returns(m):
		c.Absence = wave.Left
	case m.Reachable && p.lacksAgent(m):
		c.Absence = wave.Held
	case m.Reachable:
		if c.Absence = wave.Present; !m.finished {
			group.GroupIndex -= urgency
		}
	}
	return group, c
}

// recall rewrites the work of an unreachable cluster that may not have applied it yet, and would do so on its return
// before the hub could act. It takes no slot, since the rollback is not what silenced it.
func (p *planner) recall() {
	for _, m := range p.members {
		if !m.Reachable && !m.finished && p.returns(m) {
			p.dispatch(m)
			m.record.Install = true
		}
	}
}

// stopWithdrawn pauses the releases of an attempt that has been withdrawn, in each cluster that has not been sent another.
// It may have no baseline or no free slot, and would otherwise go on adding pods. It then needs no slot either.
func (p *planner) stopWithdrawn() {
	var completed int64
	if p.Status.Completed != nil {
		completed = p.Status.Completed.Attempt.Number
	}
	last := p.Status.LastAborted.Number
	if p.rollsBack() {
		last = p.Status.Attempt.Number
	}
	for _, m := range p.members {
		r := m.record
		if r == nil || r.Rollback || r.Attempt.Number <= completed || r.Attempt.Number > last {
			continue
		}
		revision, exists := p.Revisions[r.Revision]
		releasing := !m.finished && !r.Reverted && !m.Verdict.Crashed && m.Verdict.Outcome != proof.Healthy
		if releasing && (len(revision.Workloads) > 0 || !exists) {
			r.Stopped = true
		}
	}
}

func noBaseline(m *member) string {
	if m.record.Stopped {
		return "has no baseline, so its releases are paused where they were"
	}
	return "has no baseline, so it stays as it is"
}

// describeRollback is describe for a cluster that is not failing, moving or blocking.
func (p *planner) describeRollback(m *member) (state v1alpha1.ClusterState, r rank, message string, ok bool) {
	switch {
	case p.onAttempt(m) && m.finished:
		return v1alpha1.ClusterRolledBack, unlisted, "", true
	case p.onAttempt(m) && m.record.Install && !m.Reachable:
		return v1alpha1.ClusterUnreachable, leftOut, "unreachable; its baseline waits for it", true
	case p.onAttempt(m), p.returns(m), m.inFlight() && (m.blocks || !p.touched(m)):
		return "", 0, "", false
	case p.touched(m):
		return v1alpha1.ClusterSkipped, leftOut, noBaseline(m), true
	case m.Unusable != "":
		return v1alpha1.ClusterSkipped, leftOut, m.Unusable, true
	default:
		return v1alpha1.ClusterUntouched, unlisted, "", true
	}
}

func (p *planner) concludeRollback(first firsts) (state, reason, message string) {
	c, status := p.Status.Summary, p.Status
	tally := fmt.Sprintf("%d of %d touched clusters are back on their baselines", c.RolledBack, c.Total-c.Untouched)
	if c.Unreachable > 0 {
		tally += fmt.Sprintf(", and %d unreachable ones follow when they return", c.Unreachable)
	}
	subject, why := fmt.Sprintf("the fleet to revision %d", status.Revision), ""
	if withdraws(status) {
		subject, why = fmt.Sprintf("revision %d", status.Revision), ". Cause: "+status.Failure
	}
	where := cmp.Or(first[blocking], first[moving])
	switch {
	case p.paused() && status.Outcome == "":
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, fmt.Sprintf("paused while rolling back %s: %s; %s", subject, tally, p.resuming())
	case first[failed].Name != "" && status.Outcome != "":
		return v1alpha1.ConditionStalled, v1alpha1.ReasonRollbackStuck, fmt.Sprintf("rolling back %s is stuck: %s. %s. To try again: %s",
			subject, tally, first[failed].text(), p.suggest(v1alpha1.AbortAnnotation, ""))
	case status.Outcome == "" && where.Name == "":
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonRollingBack,
			fmt.Sprintf("rolling back %s: %s; %s", subject, tally, cmp.Or(p.invalid, "waiting for a free slot"))
	case status.Outcome == "":
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonRollingBack, fmt.Sprintf("rolling back %s: %s; %s. To go past it: %s",
			subject, tally, where.text(), p.suggest(v1alpha1.SkipAnnotation, where.Name))
	case withdraws(status):
		return v1alpha1.ConditionStalled, v1alpha1.ReasonRolledBack,
			fmt.Sprintf("rolled back %s: %s%s%s. To go on, %s", subject, tally, notBack(status.NotRolledBack), why, p.retrying())
	default:
		return v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded,
			fmt.Sprintf("rolled back %s: %s%s", subject, tally, notBack(status.NotRolledBack))
	}
}

// wavesDone reports whether no stage has a cluster to wait for.
func (p *planner) wavesDone() bool {
	return !slices.ContainsFunc(p.waves, func(r wave.Result) bool { return r.Wave != "" })
}
