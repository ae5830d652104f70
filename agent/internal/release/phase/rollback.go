package phase

import (
	"github.com/fleetwave/fleetwave/agent/internal/podlabel"
	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/release/strategy"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// rollback takes a held workload back to its stable revision in the plan's batches, for rollbackInBatches.
type rollback struct {
	status   *v1alpha1.BatchReleaseStatus
	plan     v1alpha1.RolloutPlan
	workload *workload.Facts
	deadline *timer.Deadline
	clock    *timer.Clock
}

// step runs the current batch, and reports whether the last is done.
func (r rollback) step() (Outcome, bool) {
	f, id := r.workload, r.status.RolloutID+"-back"
	state, stable := r.status.Rollback, pods.Of(f, workload.Stable)
	if state == nil {
		r.status.Rollback = &v1alpha1.RollbackStatus{UntouchedReplicas: min(stable.Live, f.Size)}
		r.clock.WakeAfter(timer.AtOnce)
		return Outcome{Labels: podlabel.MarkUntouched(stable.Objects(), id)}, false
	}
	way := strategy.Revert{Plan: r.plan, Workload: f, Untouched: &state.UntouchedReplicas}
	batches := way.Batches()
	if int(state.CurrentBatch) >= len(batches) {
		return Outcome{}, true
	}
	current, whole := batches[state.CurrentBatch], batch.Sizes(r.plan, f.Size)
	labels := podlabel.Plan(stable.Objects(), podlabel.Progress{
		ID: id, Batches: whole, Current: min(state.CurrentBatch, int32(len(whole))-1),
		Replaced: current.Total - min(state.UntouchedReplicas, f.Size),
	})
	r.advance(way, current)
	return Outcome{Wanted: way.Toward(current), Labels: labels}, false
}

// advance goes on to the next batch once the current one is ready and has had its pause.
func (r rollback) advance(way strategy.Strategy, current batch.Batch) {
	state, stable := r.status.Rollback, r.workload.Pods.Stable
	if !current.Passes(stable.Live, stable.Available) || !way.Asked(current) {
		state.BatchReadyTime = nil
		return
	}
	if state.BatchReadyTime == nil {
		state.BatchReadyTime = r.clock.Stamp()
	}
	// With every pod back, there is nothing left to pause for.
	pause := longestPause(way.Covers(state.CurrentBatch))
	if pause > 0 && current.Total < r.workload.Size && !r.clock.Reached(state.BatchReadyTime.Add(pause)) {
		r.deadline.Stop()
		return
	}
	state.CurrentBatch++
	state.BatchReadyTime = nil
	r.clock.WakeAfter(timer.AtOnce)
	r.deadline.Progressed()
}
