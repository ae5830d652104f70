package strategy

import (
	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Revert takes a workload to its stable manifest and hands it back. A batch's total is of stable pods. It also ends a release
// that has passed, whose manifest has become the stable one.
type Revert struct {
	Plan     v1alpha1.RolloutPlan
	Workload *workload.Facts
	// Untouched is set to go in the plan's batches. It is how many pods never left the stable revision.
	Untouched *int32
	// OriginalSize is set to undo a resize.
	OriginalSize *int32
	// Recreates is true if no stable pod may start beside one of another revision.
	Recreates bool
}

// Batches implements Strategy.
func (s Revert) Batches() []batch.Batch {
	if s.Untouched == nil {
		return []batch.Batch{{Total: s.Workload.Size}}
	}
	return batch.Rollback(s.Plan, s.Workload.Size, *s.Untouched)
}

// Covers implements Strategy.
func (s Revert) Covers(index int32) []v1alpha1.RolloutBatch {
	if s.Untouched == nil {
		return nil
	}
	return entry(s.Plan, index)
}

// Toward implements Strategy. Pods that are not Ready go at once, whatever the batch. In batches, the workload stays held.
func (s Revert) Toward(b batch.Batch) workload.Action {
	switch f := s.Workload; {
	case f.Held && !f.Secured:
		return workload.Action{Verb: workload.VerbHold, Size: f.Size}
	case f.Held && (s.Untouched != nil || !s.onlyStable()):
		return workload.Action{Verb: workload.VerbMove, Move: pods.Backward(f, b.Total)}
	case s.OriginalSize != nil && f.Size != *s.OriginalSize && f.Stable.Applied:
		// The stable manifest leaves the size to others.
		return workload.Action{Verb: workload.VerbScale, Size: *s.OriginalSize}
	case f.Held || !f.Stable.Applied:
		return workload.Action{Verb: workload.VerbHandBack, OneStep: s.Recreates}
	default:
		return workload.Action{}
	}
}

// Asked implements Strategy.
func (s Revert) Asked(b batch.Batch) bool {
	sizes := s.Workload.Sizes()
	return sizes.Updated+sizes.Superseded <= s.Workload.Size-b.Total
}

// Done implements Strategy. It takes the hand-back.
func (s Revert) Done(b batch.Batch) bool {
	return s.Toward(b).Verb == workload.VerbNone && (!s.Recreates || s.onlyStable())
}

func (s Revert) onlyStable() bool {
	return s.Workload.Sizes() == workload.Sizes{Stable: s.Workload.Size}
}
