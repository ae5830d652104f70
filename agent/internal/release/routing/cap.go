package routing

import (
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Cap is how much traffic the open batch lets the updated revision have. With the zero value no batch is open, as before the
// batches and under Hold, and the revision keeps what it has.
type Cap struct {
	open bool
	// allowed is the most, and backed the part of that which its pods back.
	allowed, backed int32
}

// CapOf returns that of a release, given its batches.
func CapOf(plan v1alpha1.RolloutPlan, batches []batch.Batch, at v1alpha1.ReleaseProgress, f *workload.Facts) Cap {
	last := min(at.CurrentBatch, int32(len(batches))-1)
	if at.BatchRollingState == v1alpha1.BatchInitializing {
		last--
	}
	if last < 0 {
		return Cap{}
	}
	ready := f.Pods.Updated.Available
	var backed int32
	for i, b := range batches[:last+1] {
		if ready > 0 && b.Total > 0 {
			whole := int64(traffic.BatchCap(plan, batches, int32(i), f.Size))
			backed = max(backed, int32(whole*int64(min(b.Total, ready+b.MaxUnavailable))/int64(b.Total)))
		}
	}
	allowed := traffic.BatchCap(plan, batches, last, f.Size)
	return Cap{open: true, allowed: allowed, backed: min(allowed, backed)}
}

// given returns the limits for a revision that has a share now.
func (c Cap) given(share int32) (allowed, backed int32) {
	if !c.open {
		return share, share
	}
	return c.allowed, c.backed
}
