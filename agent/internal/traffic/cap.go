package traffic

import (
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// BatchCap returns the most that a batch lets the updated revision have: its trafficPercent, or else its share of the pods.
func BatchCap(plan v1alpha1.RolloutPlan, batches []batch.Batch, index, size int32) int32 {
	ofPods := int32(100 * int64(batches[index].Total) / int64(max(1, size)))
	return ptr.Deref(batch.Spec(plan, index).TrafficPercent, ofPods)
}
