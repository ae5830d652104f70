package phase

import (
	"fmt"

	"github.com/fleetwave/fleetwave/agent/internal/release/gates"
	"github.com/fleetwave/fleetwave/agent/internal/release/strategy"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Verify claims the workload. What it runs at that moment is its first stable revision.
type Verify struct {
	Status   *v1alpha1.BatchReleaseStatus
	Plan     v1alpha1.RolloutPlan
	Workload *workload.Facts
	// Rival is another release that has claimed it.
	Rival    *v1alpha1.BatchRelease
	Gates    gates.Gates
	Deadline *timer.Deadline
}

// Step chooses the strategy too.
func (p Verify) Step() Outcome {
	status, f := p.Status, p.Workload
	if p.Rival != nil && status.WorkloadUID == "" {
		return yieldTo(p.Rival)
	}
	// The gates have no say in going back to the stable revision. After a pause, the first batch checks them.
	if goesBack := f.Held && !f.ChangesPods; !goesBack && !p.Plan.Paused {
		if verdict := p.Gates.Preflight(); !verdict.Passed {
			return heedPreflight(verdict)
		}
	}
	status.WorkloadUID = f.UID
	status.RolloutOriginalSize = f.Size
	status.TargetGeneration = f.Desired.Template
	status.RolloutStrategy = strategy.Choose(p.Plan, f)
	if status.Stable == nil {
		status.Stable = &v1alpha1.StableWorkload{Workload: f.Stable.Raw}
	}
	return enter(status, p.Deadline, v1alpha1.Initializing, "taking over the workload")
}

func yieldTo(rival *v1alpha1.BatchRelease) Outcome {
	if rival.DeletionTimestamp != nil {
		return progressing("waiting for BatchRelease " + rival.Name + " to hand the workload back")
	}
	message := fmt.Sprintf("%s is already released by BatchRelease %s", rival.Spec.WorkloadRef, rival.Name)
	if fleet := rival.Spec.Fleet; fleet != nil {
		message += fmt.Sprintf(" of FleetRollout %s/%s", fleet.Rollout.Namespace, fleet.Rollout.Name)
	}
	return failure(v1alpha1.ReasonConflict, message)
}

// heedPreflight is for one that has not passed.
func heedPreflight(verdict gates.Verdict) Outcome {
	switch {
	case verdict.Failed:
		return failure(v1alpha1.ReasonInvalidSpec, verdict.Message)
	case verdict.Doubtful:
		return stalled(v1alpha1.ReasonInvalidSpec, verdict.Message)
	default:
		return progressing(verdict.Message)
	}
}
