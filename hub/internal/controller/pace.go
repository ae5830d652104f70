package controller

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// A pass costs time in proportion to the fleet, and so do the events that ask for one. So a larger fleet waits longer
// from one pass to the next, and from one write of mere progress to the next. After a quiet spell neither waits.
const (
	passGapPerCluster   = 60 * time.Microsecond
	statusGapPerCluster = 10 * time.Millisecond
	maxStatusGap        = time.Second
)

type pace struct {
	nextPass, nextStatus time.Time
	// finished is the finishedDispatches of the last plan, for a rollout whose stored status was at heldAt.
	finished string
	heldAt   stored
}

type stored struct {
	uid      types.UID
	finished string
}

func (p *pace) beginPass(clusters int32, now time.Time) {
	p.nextPass = now.Add(time.Duration(clusters) * passGapPerCluster)
}

// withHeld returns the rollout to plan with, in which clusters that have finished stay so. Where that is forgotten, they
// only prove themselves again.
func (p *pace) withHeld(rollout *v1alpha1.FleetRollout) *v1alpha1.FleetRollout {
	if p.heldAt != (stored{rollout.UID, rollout.Status.FinishedDispatches}) {
		return rollout
	}
	known := *rollout
	known.Status.FinishedDispatches = p.finished
	return &known
}

// holdBack returns how long a status should wait, or 0.
func (p *pace) holdBack(rollout *v1alpha1.FleetRollout, status v1alpha1.FleetRolloutStatus, now time.Time) time.Duration {
	p.finished, p.heldAt = status.FinishedDispatches, stored{rollout.UID, rollout.Status.FinishedDispatches}
	switch {
	case equality.Semantic.DeepEqual(rollout.Status, status):
	case now.Before(p.nextStatus) && fleet.OnlyProgress(rollout.Status, status):
		return p.nextStatus.Sub(now)
	default:
		p.nextStatus = now.Add(min(time.Duration(status.Summary.Total)*statusGapPerCluster, maxStatusGap))
	}
	return 0
}
