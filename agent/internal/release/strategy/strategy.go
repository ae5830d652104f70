// Package strategy has the ways in which a release takes a workload's pods to where it wants them: in batches, in one step, by
// a resize, or back to the stable revision.
package strategy

import (
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Strategy is one of those ways, for a workload as it was observed.
type Strategy interface {
	// Batches returns the stops on the way. There is at least one.
	Batches() []batch.Batch
	// Covers returns the plan's entries whose gates and pauses apply to the batch with an index.
	Covers(index int32) []v1alpha1.RolloutBatch
	// Toward returns the next action on the way to a batch, or none.
	Toward(b batch.Batch) workload.Action
	// Asked reports whether the workload has been told of a batch.
	Asked(b batch.Batch) bool
	// Done reports whether what a batch replaces has gone.
	Done(b batch.Batch) bool
}

// Choose names the strategy for a workload that a release is about to claim.
func Choose(plan v1alpha1.RolloutPlan, f *workload.Facts) v1alpha1.RolloutStrategy {
	switch {
	case f.ChangesPods:
		return f.Desired.Pace.Strategy
	case plan.TargetSize != nil && !f.Held && f.Desired.Size != f.Size:
		return v1alpha1.Resize
	default:
		return v1alpha1.NoPodChange
	}
}

// Holds is true of the names for InBatches, which holds the workload and moves its pods itself.
func Holds(name v1alpha1.RolloutStrategy) bool {
	return name == v1alpha1.IncreaseFirst || name == v1alpha1.DecreaseFirst
}

// FollowsBatches is true of the names for InBatches and Resize, which go through the plan's batches one by one.
func FollowsBatches(name v1alpha1.RolloutStrategy) bool {
	return Holds(name) || name == v1alpha1.Resize
}

// ReplacesAtOnce is true of the names for a OneStep that stands for all the batches.
func ReplacesAtOnce(name v1alpha1.RolloutStrategy) bool {
	return name == v1alpha1.Recreate || name == v1alpha1.Native
}

func entry(plan v1alpha1.RolloutPlan, index int32) []v1alpha1.RolloutBatch {
	return []v1alpha1.RolloutBatch{batch.Spec(plan, index)}
}
