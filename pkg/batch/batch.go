// Package batch turns a release plan into numbers of pods. Percentages are of the workload's size, and round up.
package batch

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Batch is one step of a plan, for a workload of a known size.
type Batch struct {
	// Total is how many pods have the new revision once this batch is done.
	Total int32
	// MaxUnavailable is how many of those may be unready when it passes.
	MaxUnavailable int32
}

// Sizes returns at least one batch. Totals never fall or exceed size, and the last equals it.
//
// With 10 pods, the batches {1}, {40%}, {} have the totals 1, 5 and 10.
func Sizes(plan v1alpha1.RolloutPlan, size int32) []Batch {
	batches := make([]Batch, max(1, len(plan.RolloutBatches)))
	var total int32
	for i, b := range plan.RolloutBatches {
		total = min(size, total+pods(b.Replicas, size))
		batches[i] = Batch{Total: total, MaxUnavailable: pods(b.MaxUnavailable, size)}
	}
	batches[len(batches)-1].Total = size
	return batches
}

// Passes reports whether the batch is ready, given how many pods have the new revision and how many of those are ready.
func (b Batch) Passes(updated, ready int32) bool {
	return updated >= b.Total && ready+b.MaxUnavailable >= b.Total && (ready > 0 || b.Total == 0)
}

// pods counts a value that the CRD would have refused as 0, which moves nothing and excuses nothing.
func pods(value *intstr.IntOrString, size int32) int32 {
	if value == nil {
		return 0
	}
	n, err := intstr.GetScaledValueFromIntOrPercent(value, int(size), true)
	if err != nil {
		return 0
	}
	return int32(max(0, min(n, int(size))))
}
