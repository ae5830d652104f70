package strategy

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// InBatches holds the workload, and replaces its pods batch by batch.
type InBatches struct {
	Plan     v1alpha1.RolloutPlan
	Workload *workload.Facts
	// Current is the index of the batch that the release is in, and Listed the pods that it names.
	Current int32
	Listed  []workload.Pod
	// Skipped are the names in a podList that no longer count.
	Skipped []string
	// Split is true while the route gives each revision a share. The older ones need a pod for as long as they have traffic.
	Split bool
	// ReservesOldPod is true if that pod takes one of the workload's places. One that surges keeps it as an extra, if it can.
	ReservesOldPod bool
}

// Batches implements Strategy.
func (s InBatches) Batches() []batch.Batch {
	batches := batch.Sizes(s.Plan, s.Workload.Size, s.Skipped...)
	if !s.ReservesOldPod {
		return batches
	}
	most := s.Workload.Size
	for i := range slices.Backward(batches) {
		if LeavesTraffic(s.Plan, int32(i)) {
			most = s.Workload.Size - 1
		}
		batches[i].Total = min(batches[i].Total, most)
	}
	return batches
}

// LeavesTraffic reports whether a batch's trafficPercent leaves some to the older revisions.
func LeavesTraffic(plan v1alpha1.RolloutPlan, index int32) bool {
	return ptr.Deref(batch.Spec(plan, index).TrafficPercent, 100) < 100
}

// Covers implements Strategy.
func (s InBatches) Covers(index int32) []v1alpha1.RolloutBatch { return entry(s.Plan, index) }

// Toward implements Strategy.
func (s InBatches) Toward(b batch.Batch) workload.Action {
	if !s.Workload.Secured {
		return workload.Action{Verb: workload.VerbHold, Size: s.Workload.Size}
	}
	return workload.Action{Verb: workload.VerbMove, Move: pods.Forward(s.Workload, b, s.Listed)}
}

// Asked implements Strategy.
func (s InBatches) Asked(b batch.Batch) bool { return pods.Updated(s.Workload).Size >= b.Total }

// Done implements Strategy.
func (s InBatches) Done(b batch.Batch) bool {
	rest := s.Workload.Size - b.Total
	if s.Split && traffic.BatchCap(s.Plan, s.Batches(), s.Current, s.Workload.Size) < 100 {
		rest = max(1, rest)
	}
	sizes := s.Workload.Sizes()
	return sizes.Updated >= b.Total && sizes.Stable+sizes.Superseded <= rest
}
