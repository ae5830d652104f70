package phase

import (
	"github.com/fleetwave/fleetwave/agent/internal/release/gates"
	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/release/routing"
	"github.com/fleetwave/fleetwave/agent/internal/release/strategy"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

const maxSkippedNodes = 20

// Count copies the numbers that users watch into the status.
func Count(status *v1alpha1.BatchReleaseStatus, f *workload.Facts, committed bool) {
	status.Autoscaled = status.Autoscaled || f.Autoscaled
	if status.RollingState == v1alpha1.RolloutSucceed {
		// A finished release is not rewritten, and reported again, each time that a pod comes or goes.
		return
	}
	// Once it is handed back, a DaemonSet replaces the pods that were skipped, and for a moment their nodes have none.
	if !committed {
		status.SkippedNodes = f.SkippedNodes[:min(len(f.SkippedNodes), maxSkippedNodes)]
	}
	switch {
	case status.RolloutStrategy == v1alpha1.Resize:
		status.RolloutTargetSize = f.Desired.Size
	case status.RollingState == v1alpha1.Finalising && !status.GatesPassed:
		// If it goes back to its last batch, that has to see a scale as one.
	default:
		status.RolloutTargetSize = f.Size
	}
	updated := pods.Updated(f)
	status.UpgradedReplicas = updated.Live
	status.UpgradedReadyReplicas = updated.Available
}

// Recount works out what the pods are held to, for today's plan and size.
type Recount struct {
	Status   *v1alpha1.BatchReleaseStatus
	Plan     v1alpha1.RolloutPlan
	Workload *workload.Facts
	// Scaled is true if the workload's size has changed since the last step.
	Scaled   bool
	Board    *gates.Board
	Deadline *timer.Deadline
}

// NoteNoRoom gives up a batch's last pod, if the stable pod that is kept for its traffic has the only place for it. That
// holds for the rest of the attempt, since the lack of room stops showing once the pod is no longer asked for.
func (p Recount) NoteNoRoom(course routing.Course) {
	f, status := p.Workload, p.Status
	lacksOne := f.Size > 1 && status.AllowedReplicas == f.Size && f.Pods.Updated.Available == f.Size-1
	keepsStable := course.CanSplit && strategy.LeavesTraffic(p.Plan, status.CurrentBatch)
	onlyThatOne := f.Pods.Stable.Live+f.Pods.Superseded.Live == 1
	if lacksOne && keepsStable && onlyThatOne && pods.Yield(f.Desired.Pace, f.Pods.Updated) > 0 {
		status.NoRoomForExtraPod = true
		status.AllowedReplicas = f.Size - 1
	}
}

// Current returns the batch that the pods are held to. For one that is not open yet, that is the one before.
func (p Recount) Current(batches []batch.Batch) batch.Batch {
	status := p.Status
	status.TotalBatches = int32(len(batches))
	status.CurrentBatch = min(status.CurrentBatch, status.TotalBatches-1)
	var current batch.Batch
	switch {
	case status.BatchRollingState != v1alpha1.BatchInitializing:
		current = batches[status.CurrentBatch]
	case status.CurrentBatch > 0:
		current = batches[status.CurrentBatch-1]
	}
	if status.RolloutStrategy != v1alpha1.Resize {
		current.Total = p.allow(current.Total)
	}
	return current
}

// allow returns how many updated pods there may be. At one size that never falls, so that editing the plan takes no pod back.
func (p Recount) allow(total int32) int32 {
	status, f := p.Status, p.Workload
	before := status.AllowedReplicas
	if p.Scaled {
		p.Deadline.LowerPeak(pods.Updated(f).Available)
		// An autoscaler must not keep a release alive that is getting nowhere.
		if p.Deadline.Stopped() {
			p.Deadline.Progressed()
		}
	} else {
		total = max(total, before)
	}
	total = min(total, f.Size)

	gatesBegan := status.BatchRollingState != v1alpha1.BatchInitializing && status.BatchRollingState != v1alpha1.BatchInRolling
	if gatesBegan && total > before && (before == 0 || !p.Scaled) {
		// Its gates have passed without these pods. An ordinary scale keeps them, or an autoscaler would let none finish.
		status.BatchRollingState = v1alpha1.BatchInRolling
		status.BatchReadyTime = nil
		status.Reopenings++
		p.Board.Reopen()
		p.Deadline.Progressed()
	}
	if p.Plan.Paused && strategy.Holds(status.RolloutStrategy) {
		// What a scale-up adds goes to the stable revision.
		total = min(total, before, f.Pods.Updated.Size)
	}
	status.AllowedReplicas = total
	return total
}
