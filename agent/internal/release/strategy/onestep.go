package strategy

import (
	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// OneStep writes the desired spec, and leaves the pods to the workload's own controller.
type OneStep struct {
	Plan     v1alpha1.RolloutPlan
	Workload *workload.Facts
	// ReplacesPods is false for a revision that changes no pod, to which no batch of the plan applies.
	ReplacesPods bool
}

// Batches implements Strategy. The pods that success will remove need not be ready: a smaller size may be the very fix.
func (s OneStep) Batches() []batch.Batch {
	batches := batch.Sizes(s.Plan, min(s.Workload.Size, s.Workload.Desired.Size))
	return batches[len(batches)-1:]
}

// Covers implements Strategy.
func (s OneStep) Covers(int32) []v1alpha1.RolloutBatch {
	if !s.ReplacesPods {
		return nil
	}
	return s.Plan.RolloutBatches
}

// Toward implements Strategy.
func (s OneStep) Toward(batch.Batch) workload.Action {
	if s.Workload.Desired.Applied {
		return workload.Action{}
	}
	return workload.Action{Verb: workload.VerbApply}
}

// Asked implements Strategy.
func (s OneStep) Asked(b batch.Batch) bool {
	return s.Workload.Desired.Applied && pods.Updated(s.Workload).Size >= b.Total
}

// Done implements Strategy.
func (s OneStep) Done(batch.Batch) bool {
	sizes := s.Workload.Sizes()
	return s.Workload.Desired.Applied && s.Workload.Settled && sizes.Sum() == pods.Updated(s.Workload).Size
}
