package strategy

import (
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Resize scales a workload whose pods stay as they are, batch by batch. Each batch's total is a size on the way.
type Resize struct {
	Plan     v1alpha1.RolloutPlan
	Workload *workload.Facts
	// From is the size at which the release began.
	From int32
}

// Batches implements Strategy.
func (s Resize) Batches() []batch.Batch { return batch.Resize(s.Plan, s.From, s.Workload.Desired.Size) }

// Covers implements Strategy.
func (s Resize) Covers(index int32) []v1alpha1.RolloutBatch { return entry(s.Plan, index) }

// Toward implements Strategy.
func (s Resize) Toward(b batch.Batch) workload.Action {
	if s.Asked(b) {
		return workload.Action{}
	}
	return workload.Action{Verb: workload.VerbScale, Size: b.Total}
}

// Asked implements Strategy.
func (s Resize) Asked(b batch.Batch) bool { return s.Workload.Size == b.Total }

// Done implements Strategy.
func (s Resize) Done(b batch.Batch) bool { return s.Asked(b) && s.Workload.Settled }
