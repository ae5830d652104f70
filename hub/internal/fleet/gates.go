package fleet

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
	"github.com/fleetwave/fleetwave/pkg/condition"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

const defaultGateDeadline = 10 * time.Minute

// gates is where the gates between groups stand.
type gates struct {
	stages []stageGates
	calls  []gate.Call
	wakeAt []time.Time
}

type stageGates struct {
	// These three are stored in the stage's status.
	results []v1alpha1.GateStatus
	passed  string
	failure string
	// hold is nil if the stage need not wait for a gate.
	hold *hold
}

func awaitsGates(s situation) holds {
	var found holds
	for _, stage := range s.gates.stages {
		if stage.hold != nil {
			found = append(found, *stage.hold)
		}
	}
	return found
}

// judgeGates moves each stage's gates on. While anything holds the whole rollout, they only stand still.
func judgeGates(s situation) gates {
	s.gates = gates{stages: make([]stageGates, len(s.attempt.stages))}
	for i, stage := range s.attempt.stages {
		stored := s.facts.storedStage(stage.Name)
		s.gates.stages[i] = stageGates{results: stored.Gates, passed: stored.PassedDispatches, failure: stored.GateFailure}
	}
	runs := len(holdsBy(rolloutRules, s)) == 0
	judged := s.gates

	// A mistake in the last stage's gates must show before the first cluster is touched. A completed attempt does not go
	// back to that for an edit.
	checked := true
	for i, stage := range s.attempt.stages {
		if stage.Gates != nil && runs && s.attempt.outcome != v1alpha1.OutcomeCompleted {
			passed := judged.preflight(s, i)
			checked = checked && passed
		}
	}
	for i, stage := range s.attempt.stages {
		switch {
		case checked && stage.Gates != nil:
			judged.judgeGroup(s, i, runs)
		case !checked && judged.stages[i].hold == nil:
			judged.stages[i].hold = stageHold(v1alpha1.HoldPreflight, stage.Name, "", "the gates of another stage to be checked")
		}
	}
	return judged
}

// preflight reports whether a stage's gates can be run.
func (g *gates) preflight(s situation, stage int) bool {
	board := g.board(s, stage)
	verdict := board.PreflightStage(scopeOf(s, stage), s.attempt.stages[stage].Gates)
	g.note(s, stage, board, verdict, fmt.Sprintf("spec.placementRefs[%d].gates", stage))
	if verdict.Doubtful && !verdict.Passed {
		g.stages[stage].hold.Kind = v1alpha1.HoldInvalidGates
		g.stages[stage].hold.reason = v1alpha1.ReasonInvalidSpec
	}
	return verdict.Passed
}

// judgeGroup judges the clusters that have succeeded and have not passed the gates yet, once their group is done.
func (g *gates) judgeGroup(s situation, stage int, runs bool) {
	own := &g.stages[stage]
	scope, dispatches := dueForGates(s, stage, dispatchset.Parse(own.passed))
	if len(scope.GroupClusters) == 0 {
		return
	}
	board := g.board(s, stage)
	all := gate.OfStage(s.attempt.stages[stage].Gates)
	verdict := gate.Verdict{Message: "not run yet"}
	if runs {
		own.results = slices.DeleteFunc(own.results, func(r v1alpha1.GateStatus) bool { return r.PassedAfterGroup != nil })
		// The metrics go on while the hooks run, since a hook can take long.
		verdict = board.Sample(scope, all)
		if verdict.Passed {
			verdict = board.InTurn(scope, all)
		}
	} else {
		board.Suspend()
	}
	g.note(s, stage, board, verdict, fmt.Sprint("the gates after group ", scope.Group))
	if verdict.Passed {
		own.passed = dispatchset.Of(dispatches).String()
		retire(own.results, scope.Group)
	}
}

// retire keeps what gates have shown, for people to see. Their keys go, so that no result counts for other clusters.
func retire(results []v1alpha1.GateStatus, group int32) {
	for i, r := range results {
		if r.Type != v1alpha1.PreflightGate {
			results[i] = v1alpha1.GateStatus{GateResult: r.GateResult, PassedAfterGroup: &group}
		}
	}
}

// dueForGates returns the clusters to judge, and the dispatches that will have passed once they have. A cluster that has
// dropped out of the decisions waits for no group, since its own may have become another's.
func dueForGates(s situation, stage int, passed dispatchset.Set) (scope gate.Scope, dispatches []int) {
	scope = scopeOf(s, stage)
	for _, m := range s.members {
		if m.record == nil {
			continue
		}
		hasPassed := passed.Contains(m.record.Dispatch)
		if hasPassed {
			dispatches = append(dispatches, m.record.Dispatch)
		}
		if !s.attempt.passedOn(m) || m.skipped {
			continue
		}
		scope.UpdatedClusters = append(scope.UpdatedClusters, m.name)
		if m.stage == stage && !hasPassed && (!m.staged || slices.Contains(s.waves.stages[stage].Done, m.group)) {
			dispatches = append(dispatches, m.record.Dispatch)
			scope.GroupClusters = append(scope.GroupClusters, m.name)
			scope.Group = max(scope.Group, m.group.GroupIndex)
			scope.Round += m.record.Dispatch
		}
	}
	return scope, dispatches
}

func scopeOf(s situation, stage int) gate.Scope {
	return gate.Scope{
		ID:            s.attempt.Attempt.ID,
		AttemptNumber: s.attempt.Attempt.Number,
		RevisionName:  s.attempt.RevisionName,
		Namespace:     s.facts.Rollout.Namespace,
		Name:          s.facts.Rollout.Name,
		Workload:      s.facts.Rollout.Name,
		Stage:         s.attempt.stages[stage].Name,
		Phase:         string(v1alpha1.PostGroupHook),
	}
}

func (g *gates) board(s situation, stage int) *gate.Board {
	board := &gate.Board{Results: &g.stages[stage].results, Replies: s.facts.Replies, Now: s.attempt.now, Deadline: defaultGateDeadline}
	if deadline := s.attempt.stages[stage].Gates.ProgressDeadline; deadline != nil {
		board.Deadline = deadline.Duration
	}
	return board
}

// note keeps what a board has found.
func (g *gates) note(s situation, stage int, board *gate.Board, verdict gate.Verdict, where string) {
	own := &g.stages[stage]
	cause := where + ": " + verdict.Message
	if !verdict.Passed {
		own.hold = stageHold(v1alpha1.HoldGates, s.attempt.stages[stage].Name, v1alpha1.ReasonProgressing, cause)
	}
	if verdict.Failed {
		own.failure = condition.Shorten(cause, maxDetail)
		return
	}
	if own.hold != nil {
		own.hold.Until = nextDeadline(board)
	}
	g.calls = append(g.calls, board.Calls...)
	g.wakeAt = append(g.wakeAt, board.WakeAt)
}

// nextDeadline returns when the first gate that is being called fails for want of an answer that counts, or nil.
func nextDeadline(board *gate.Board) *metav1.Time {
	var next *metav1.Time
	for _, result := range *board.Results {
		called := slices.ContainsFunc(board.Calls, func(call gate.Call) bool { return call.Key == result.Key })
		if !called || result.WaitingSince == nil {
			continue
		}
		if deadline := result.WaitingSince.Add(board.Deadline); next == nil || deadline.Before(next.Time) {
			next = &metav1.Time{Time: deadline}
		}
	}
	return next
}
