package controller

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// A pass costs time in proportion to the fleet, and so do the events that ask for one. So a larger fleet waits longer
// from one pass to the next, and from one write of mere progress to the next. After a quiet spell neither waits.
const (
	passGapPerCluster   = 60 * time.Microsecond
	statusGapPerCluster = 10 * time.Millisecond
	maxStatusGap        = time.Second
)

// writesPerPass is roughly when a pass ends, so that other rollouts get a turn and news of a failure is read.
const writesPerPass = 500

type pace struct {
	nextPass, nextStatus time.Time
	// finished is the finishedDispatches of the last plan, for a rollout whose stored status was at heldAt.
	finished string
	heldAt   stored
	// resumeAt is the cluster to begin with, so that those whose writes fail cannot keep the rest from their turn.
	resumeAt int
}

type stored struct {
	uid      types.UID
	finished string
}

func (p *pace) beginPass(clusters int32, now time.Time) {
	p.nextPass = now.Add(time.Duration(clusters) * passGapPerCluster)
}

func (p *pace) turn() work.Turn { return work.Turn{From: p.resumeAt, Limit: writesPerPass} }

// resumeAfter makes the next pass begin after the clusters of one that failed.
func (p *pace) resumeAfter(taken int, err error) {
	if err == nil {
		p.resumeAt = 0
		return
	}
	p.resumeAt += taken
}

// inTurn returns the clusters that a turn gets to.
func inTurn(clusters []work.ClusterPlan, turn work.Turn) []work.ClusterPlan {
	from := turn.From % max(1, len(clusters))
	return slices.Concat(clusters[from:], clusters[:from])[:min(len(clusters), turn.Limit)]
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
	p.finished = status.FinishedDispatches
	p.heldAt = stored{rollout.UID, rollout.Status.FinishedDispatches}
	switch {
	case equality.Semantic.DeepEqual(rollout.Status, status):
	case now.Before(p.nextStatus) && fleet.OnlyProgress(rollout.Status, status):
		return p.nextStatus.Sub(now)
	default:
		p.nextStatus = now.Add(min(time.Duration(status.Summary.Total)*statusGapPerCluster, maxStatusGap))
	}
	return 0
}
