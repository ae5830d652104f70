package operate

import (
	"context"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// undo stands even if its attempt then cannot be expedited, since a slow way back is better than none.
func (o Operator) undo(ctx context.Context, rollout *v1alpha1.FleetRollout, order Order) (result Result, err error) {
	if order.Revision == 0 {
		order.Revision, err = o.lastOtherCompleted(ctx, rollout)
		if err != nil {
			return Result{}, err
		}
	}
	result, err = o.ask(ctx, rollout, order)
	if err != nil || result.Outcome != Applied || !order.Expedite {
		return result, err
	}
	hurried, err := o.expediteUndo(ctx, result.Rollout, order)
	switch {
	case err != nil:
		result.Outcome = PartlyApplied
		result.Message += ", but it is not expedited: " + err.Error()
	case hurried.Outcome != Applied:
		result.Outcome = PartlyApplied
		result.Message += ", but it is not seen to be expedited: " + hurried.Message
	default:
		result.Message += "; " + hurried.Message
		result.Rollout = hurried.Rollout
	}
	return result, nil
}

// expediteUndo takes the rollout as it was read after the undo, or nil.
func (o Operator) expediteUndo(ctx context.Context, rollout *v1alpha1.FleetRollout, undo Order) (Result, error) {
	switch {
	case rollout == nil:
		return Result{}, notPossible("the rollout could not be read")
	case rollout.Status.Revision != undo.Revision || fleet.Withdraws(rollout.Status.RollbackCause):
		return Result{}, notPossible("attempt %s has begun since", rollout.Status.Attempt.ID)
	case rollout.Status.RollbackCause != "":
		return Result{Outcome: Applied, Message: "a rollback has no soaks or approvals to drop", Rollout: rollout}, nil
	}
	result, err := o.expedite(ctx, rollout, Order{Action: ActionExpedite, AttemptID: rollout.Status.Attempt.ID})
	return result, withRole(err, "fleetwave-on-call or fleetwave-approver")
}
