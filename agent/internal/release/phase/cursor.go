package phase

import (
	"fmt"
	"time"

	"github.com/fleetwave/fleetwave/agent/internal/release/gates"
	"github.com/fleetwave/fleetwave/agent/internal/release/restarts"
	"github.com/fleetwave/fleetwave/agent/internal/release/strategy"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Cursor is a release's place in its batches. It moves that, and words it.
type Cursor struct {
	Status   *v1alpha1.BatchReleaseStatus
	Plan     v1alpha1.RolloutPlan
	Promoted bool
	// Replaces is true of a workload that takes over from others.
	Replaces bool
	Deadline *timer.Deadline
}

// isProved is true of the states of a batch whose pods and samples have passed.
func isProved(state v1alpha1.BatchRollingState) bool {
	return state == v1alpha1.BatchFinalizing || state == v1alpha1.BatchReady
}

// where names the current batch, for a message.
func (c Cursor) where() string {
	switch name := c.Status.RolloutStrategy; {
	case name == v1alpha1.Recreate:
		return "one step, since the strategy is Recreate"
	case name == v1alpha1.Native:
		return "one step, by the DaemonSet's own update, since it surges or changes its nodes"
	case name == v1alpha1.NoPodChange && c.Replaces:
		return "one step, beside the workload that it replaces"
	case name == v1alpha1.NoPodChange:
		return "one step, since no pod has to be replaced"
	default:
		return fmt.Sprintf("batch %d of %d", c.Status.CurrentBatch+1, c.Status.TotalBatches)
	}
}

// in begins a message with the current batch.
func (c Cursor) in(message string) string { return c.where() + ": " + message }

func (c Cursor) enter(state v1alpha1.BatchRollingState, message string) Outcome {
	c.Status.BatchRollingState = state
	return progressing(c.in(message)).Then(Outcome{Advanced: true})
}

func (c Cursor) verifyAgain() Outcome {
	c.Status.BatchReadyTime = nil
	c.Status.RefillTime = nil
	c.Status.AwaitedReplicas = 0
	if !c.Plan.Paused {
		c.Deadline.Resume()
	}
	return c.enter(v1alpha1.BatchVerifying, "verifying again")
}

// SkipIfPromoted opens the last batch of a release that is promoted.
func (c Cursor) SkipIfPromoted(s strategy.Strategy) {
	if !c.Promoted {
		return
	}
	status, last := c.Status, int32(len(s.Batches()))-1
	if status.CurrentBatch < last || status.BatchRollingState == v1alpha1.BatchInitializing {
		status.CurrentBatch = last
		status.BatchRollingState = v1alpha1.BatchInRolling
		status.BatchReadyTime = nil
		status.Gates = nil
		c.Deadline.Progressed()
	}
}

// heldBack reports whether batchPartition keeps the current batch of a workload of some size from opening, and says so.
func (c Cursor) heldBack(size int32) (Outcome, bool) {
	if strategy.ReplacesAtOnce(c.Status.RolloutStrategy) {
		return c.atPartition(int32(len(batch.Sizes(c.Plan, size)))-2, "not begun, as it goes in "+c.where())
	}
	return c.atPartition(c.Status.CurrentBatch-1, c.in("not begun"))
}

// atPartition reports whether batchPartition lets nothing run past a batch, and says so.
func (c Cursor) atPartition(index int32, where string) (Outcome, bool) {
	partition := c.Plan.BatchPartition
	if partition == nil || *partition > index || c.Promoted {
		return Outcome{}, false
	}
	message := fmt.Sprintf("%s; batchPartition is %d, so raise or remove it to go on", where, *partition)
	return reconciling(v1alpha1.ReasonPaused, message), true
}

// heed returns what follows from the verdict of some gates, which is nothing for a pass.
func (c Cursor) heed(verdict gates.Verdict) Outcome {
	message := verdict.Message
	if c.Status.RollingState == v1alpha1.RollingInBatches {
		message = c.in(message)
	}
	switch {
	case verdict.Failed:
		return failure(v1alpha1.ReasonGateFailed, message)
	case verdict.Passed:
		return Outcome{}
	default:
		return progressing(message)
	}
}

// Pause returns how long the current batch stays once it is ready.
func (c Cursor) Pause(s strategy.Strategy, watch restarts.Watch) (longest time.Duration) {
	if c.Promoted {
		return 0
	}
	status := c.Status
	covered := s.Covers(status.CurrentBatch)
	keepsPods := status.RolloutStrategy == v1alpha1.NoPodChange
	if keepsPods && status.CrashedTemplate == status.TargetGeneration {
		// They crashed in an earlier attempt, and this one has no batches.
		longest = watch.Probation()
	}
	if keepsPods && c.Replaces {
		// Its pods are new, and are about to be given a Service.
		covered = []v1alpha1.RolloutBatch{batch.Spec(c.Plan, 0)}
	}
	return max(longest, longestPause(covered))
}

func longestPause(entries []v1alpha1.RolloutBatch) (longest time.Duration) {
	for _, entry := range entries {
		if entry.Pause != nil {
			longest = max(longest, entry.Pause.Duration)
		}
	}
	return longest
}
