package controller

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/work"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// noteTrouble adds to a planned status why some cluster was not written. A fault lasts, so it is always named. A failed
// request is tried again, and is named unless the status tells of something worse.
func noteTrouble(status *v1alpha1.FleetRolloutStatus, generation int64, faults []work.Fault, failed error) {
	planned := condition.Current(status.Conditions)
	stalled := planned.Type == v1alpha1.ConditionStalled
	state := v1alpha1.ConditionReconciling
	reason := v1alpha1.ReasonBlocked
	var message string
	switch {
	case len(faults) > 0 && faults[0].InvalidSpec():
		state = v1alpha1.ConditionStalled
		reason = v1alpha1.ReasonInvalidSpec
		message = faults[0].Error()
	case len(faults) > 0 && stalled:
		state = planned.Type
		reason = planned.Reason
		message = planned.Message + "; " + faults[0].Error()
	case len(faults) > 0:
		message = faults[0].Error()
	case failed != nil && !stalled:
		message = failed.Error()
	default:
		return
	}
	condition.Set(&status.Conditions, generation, state, reason, message)
}

// say is for a pass that makes no plan. It changes the conditions, and withdraws what was suggested under the old ones.
func (r *Reconciler) say(ctx context.Context, rollout *v1alpha1.FleetRollout, reason, message string) error {
	status := *rollout.Status.DeepCopy()
	status.ObservedGeneration = rollout.Generation
	status.SuggestedActions = nil
	condition.Set(&status.Conditions, rollout.Generation, v1alpha1.ConditionReconciling, reason, message)
	return r.writeStatus(ctx, rollout, status)
}

func (r *Reconciler) writeStatus(ctx context.Context, rollout *v1alpha1.FleetRollout, status v1alpha1.FleetRolloutStatus) error {
	if equality.Semantic.DeepEqual(rollout.Status, status) {
		return nil
	}
	before := rollout.Status
	rollout.Status = status
	if err := r.client.Status().Update(ctx, rollout); err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	r.announce(ctx, rollout, before)
	return nil
}
