package fleet

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
	"github.com/fleetwave/fleetwave/pkg/condition"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

const defaultGateDeadline = 10 * time.Minute

// weighGates lets judge use a stage's gates, and acts on its verdict. Unless the rollout runs, they only stand still.
func (p *planner) weighGates(i int, runs bool, where string, judge func(*gate.Board, gate.Scope) gate.Verdict) gate.Verdict {
	status := &p.Status.Stages[i]
	board := &gate.Board{Results: &status.Gates, Replies: p.Replies, Now: p.now, Deadline: defaultGateDeadline}
	if deadline := p.Stages[i].Gates.ProgressDeadline; deadline != nil {
		board.Deadline = deadline.Duration
	}
	verdict := gate.Verdict{Message: "not run yet"}
	if runs {
		verdict = judge(board, gate.Scope{
			ID: p.Status.Attempt.ID, AttemptNumber: p.Status.Attempt.Number, RevisionName: p.Status.RevisionName,
			Namespace: p.Rollout.Namespace, Name: p.Rollout.Name, Workload: p.Rollout.Name, Stage: status.Name, Phase: string(v1alpha1.PostGroupHook),
		})
	} else {
		board.Suspend()
	}
	if verdict.Failed {
		status.GateFailure = condition.Shorten(where+": "+verdict.Message, maxDetail)
	} else if p.Calls = append(p.Calls, board.Calls...); !board.WakeAt.IsZero() {
		p.reached(board.WakeAt)
	}
	if !verdict.Passed {
		p.holds[i] = hold{reason: v1alpha1.ReasonProgressing, message: where + ": " + verdict.Message}
	}
	return verdict
}

// preflight reports whether a stage's gates can be run, so that a mistake in the last shows before the first cluster is
// touched. A completed attempt does not go back to that for an edit.
func (p *planner) preflight(i int, runs bool) bool {
	gates := p.Stages[i].Gates
	if gates == nil || p.Status.Outcome == v1alpha1.OutcomeCompleted || !runs {
		return true
	}
	verdict := p.weighGates(i, runs, fmt.Sprintf("spec.placementRefs[%d].gates", i), func(board *gate.Board, scope gate.Scope) gate.Verdict {
		return board.Preflight(scope, gates.RolloutWebhooks, gates.CanaryMetric)
	})
	if verdict.Doubtful && !verdict.Passed {
		p.holds[i].reason = v1alpha1.ReasonInvalidSpec
	}
	return verdict.Passed
}

// runGates judges the clusters that have succeeded and have not passed them yet, once their group is done. One that has
// dropped out of the decisions waits for no group, since its own may have become another's.
func (p *planner) runGates(i int, runs bool) {
	gates, status := p.Stages[i].Gates, &p.Status.Stages[i]
	if gates == nil {
		return
	}
	passed := dispatchset.Parse(status.PassedDispatches)
	var updated, judged []string
	var dispatches []int
	var group int32
	round := 0
	for _, m := range p.members {
		if m.record != nil && passed.Contains(m.record.Dispatch) {
			dispatches = append(dispatches, m.record.Dispatch)
		}
		if !p.onAttempt(m) || !m.finished || m.skipped {
			continue
		}
		if updated = append(updated, m.name); m.stage == i && !passed.Contains(m.record.Dispatch) && (!m.staged || slices.Contains(p.waves[i].Done, m.group)) {
			judged, dispatches = append(judged, m.name), append(dispatches, m.record.Dispatch)
			group, round = max(group, m.group.GroupIndex), round+m.record.Dispatch
		}
	}
	if len(judged) == 0 {
		return
	}
	verdict := p.weighGates(i, runs, fmt.Sprint("the gates after group ", group), func(board *gate.Board, scope gate.Scope) gate.Verdict {
		scope.Group, scope.Round, scope.UpdatedClusters, scope.GroupClusters = group, round, updated, judged
		// The metrics go on while the hooks run, since a hook can take long.
		verdict := board.Metrics(scope, gates.CanaryMetric)
		if verdict.Passed {
			verdict = board.Hooks(scope, gates.RolloutWebhooks)
		}
		return verdict
	})
	if verdict.Passed {
		// The results go, so that none counts for other clusters.
		status.PassedDispatches = dispatchset.Of(dispatches).String()
		status.Gates = slices.DeleteFunc(status.Gates, func(g v1alpha1.GateStatus) bool { return g.Type != v1alpha1.PreflightGate })
	}
}

// gateFailure names the stage whose gate has failed, or returns "".
func (p *planner) gateFailure() string {
	if i := slices.IndexFunc(p.Status.Stages, func(s v1alpha1.StageStatus) bool { return s.GateFailure != "" }); i >= 0 {
		return fmt.Sprintf("stage %s: %s", p.Stages[i].Name, p.Status.Stages[i].GateFailure)
	}
	return ""
}
