package controller

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/survey"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// A pass costs time in proportion to the fleet, and so do the events that ask for one. So a larger fleet waits longer
// from one pass to the next, and from one write of mere progress to the next. After a quiet spell neither waits.
const (
	passGapPerCluster   = 60 * time.Microsecond
	statusGapPerCluster = 10 * time.Millisecond
	maxStatusGap        = time.Second
)

const (
	// healthGap is the least time between two writes that tell only how clusters are, or what they run. With an agent's own gap, a
	// change still shows within a minute.
	healthGap = 15 * time.Second
	// promptRewordings is how often the messages of an attempt that has ended may change, as its clusters revert, before they wait
	// like that too. A failed cluster whose pods flap would otherwise rewrite them for ever.
	promptRewordings = 10
)

// writesPerPass is roughly when a pass ends, so that other rollouts get a turn and news of a failure is read.
const writesPerPass = 500

type pace struct {
	nextPass, nextStatus, nextHealth time.Time
	rewordings                       int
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
	if equality.Semantic.DeepEqual(rollout.Status, status) {
		return 0
	}
	before, after := survey.Without(rollout.Status), survey.Without(status)
	onlyProgress := fleet.OnlyProgress(before, after)
	reworded := onlyProgress && atRest(before, after)
	switch onlyHealth := equality.Semantic.DeepEqual(before, after) || reworded && p.rewordings >= promptRewordings; {
	case onlyHealth && now.Before(p.nextHealth):
		return p.nextHealth.Sub(now)
	case onlyHealth:
		p.nextHealth = now.Add(healthGap)
		return 0
	case onlyProgress && now.Before(p.nextStatus):
		return p.nextStatus.Sub(now)
	case reworded:
		p.rewordings++
	default:
		p.rewordings = 0
	}
	p.nextStatus = now.Add(min(time.Duration(status.Summary.Total)*statusGapPerCluster, maxStatusGap))
	return 0
}

// atRest reports whether two statuses have an attempt that has ended, with the same clusters in the same states.
func atRest(before, after v1alpha1.FleetRolloutStatus) bool {
	return after.Outcome != "" && before.FinishedDispatches == after.FinishedDispatches &&
		equality.Semantic.DeepEqual(before.Stages, after.Stages)
}
