// Package batch turns a release plan into numbers of pods. Percentages are of the workload's size, and round up.
package batch

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Batch is one step of a plan, for a workload of a known size.
type Batch struct {
	// Total is how many pods have the new revision once this batch is done.
	Total int32
	// MaxUnavailable is how many of those may be unready when it passes.
	MaxUnavailable int32
}

// Sizes returns at least one batch. Totals never fall or exceed size, and the last equals it. A skipped pod does not
// count in its podList.
//
// With 10 pods, the batches {replicas: 1}, {replicas: 40%}, {} have the totals 1, 5 and 10.
func Sizes(plan v1alpha1.RolloutPlan, size int32, skipped ...string) []Batch {
	count := max(1, int32(len(plan.RolloutBatches)), ptr.Deref(plan.NumBatches, 0))
	even := !slices.ContainsFunc(plan.RolloutBatches, sized)
	batches := make([]Batch, count, count+1)
	var total int64
	for i := range count {
		b := Spec(plan, i)
		switch {
		case even:
			total += (int64(size) + int64(i)) / int64(count)
		case b.UpTo != nil:
			total = max(total, int64(Pods(b.UpTo, size)))
		default:
			total += int64(Pods(b.Replicas, size)) + int64(len(Listed(b, skipped)))
		}
		batches[i] = Batch{Total: int32(min(total, int64(size))), MaxUnavailable: Pods(b.MaxUnavailable, size)}
	}
	last := Spec(plan, count-1)
	if last.UpTo == nil {
		batches[count-1].Total = size
	}
	if batches[count-1].Total < size || ptr.Deref(last.TrafficPercent, 100) < 100 {
		batches = append(batches, Batch{Total: size})
	}
	return batches
}

// Resize returns the batches that take a workload from one size to another. Each Total is a size on the way.
func Resize(plan v1alpha1.RolloutPlan, from, to int32) []Batch {
	direction := int32(1)
	if to < from {
		direction = -1
	}
	batches := Sizes(plan, direction*(to-from))
	for i := range batches {
		batches[i].Total = from + direction*batches[i].Total
	}
	return batches
}

// Rollback returns the batches that take a workload back to a revision which some of its pods never left. The plan is
// counted over the others, and each Total includes the untouched.
func Rollback(plan v1alpha1.RolloutPlan, size, untouched int32) []Batch {
	untouched = min(untouched, size)
	batches := Resize(plan, untouched, size)
	for len(batches) < len(Sizes(plan, size)) {
		batches = append(batches, Batch{Total: size})
	}
	return batches
}

// Spec returns what a plan says about a batch, which is nothing for one that it does not list.
func Spec(plan v1alpha1.RolloutPlan, index int32) v1alpha1.RolloutBatch {
	if int(index) >= len(plan.RolloutBatches) {
		return v1alpha1.RolloutBatch{}
	}
	return plan.RolloutBatches[index]
}

// Listed returns a batch's podList without the skipped pods.
func Listed(b v1alpha1.RolloutBatch, skipped []string) []string {
	return slices.DeleteFunc(slices.Clone(b.PodList), func(name string) bool { return slices.Contains(skipped, name) })
}

func sized(b v1alpha1.RolloutBatch) bool {
	return b.Replicas != nil || b.UpTo != nil || b.PodList != nil
}

// Passes reports whether the batch is ready, given how many pods have the new revision and how many of those are ready.
func (b Batch) Passes(updated, ready int32) bool {
	return updated >= b.Total && ready+b.MaxUnavailable >= b.Total && (ready > 0 || b.Total == 0)
}

// Pods returns a number or a percentage as pods, from 0 to size. One that is absent or malformed is 0, which moves
// nothing and excuses nothing.
func Pods(value *intstr.IntOrString, size int32) int32 {
	n, err := intstr.GetScaledValueFromIntOrPercent(value, int(size), true)
	if err != nil {
		return 0
	}
	return int32(max(0, min(n, int(size))))
}
