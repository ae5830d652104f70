package operate

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// effect reports whether a status shows that the hub has acted on something that gets no answer. Its error is a refusal,
// if the hub never will.
type effect func(v1alpha1.FleetRolloutStatus) (bool, error)

// await follows a rollout until an action that is on record has had its effect, which done words.
func (o Operator) await(ctx context.Context, rollout *v1alpha1.FleetRollout, action v1alpha1.Action, shown effect, done string) Result {
	var missed error
	err := view.Poll(ctx, o.Timeout, o.Warn, func(ctx context.Context) (bool, error) {
		now := &v1alpha1.FleetRollout{}
		if err := o.Client.Get(ctx, client.ObjectKeyFromObject(rollout), now); err != nil {
			return false, err
		}
		rollout = now
		var acted bool
		acted, missed = shown(now.Status)
		return acted || missed != nil, nil
	})
	if err != nil {
		message := fmt.Sprintf("%s is on record, but the hub has not acted on it", action)
		return Result{Outcome: Pending, Message: message, Cause: err, Rollout: rollout}
	}
	if refused, ok := errors.AsType[refusal](missed); ok {
		return refused.result(rollout)
	}
	return Result{Outcome: Applied, Message: done, Rollout: rollout}
}

func isRestored(status v1alpha1.FleetRolloutStatus) bool {
	return condition.Current(status.Conditions).Reason == v1alpha1.ReasonHubRestored
}

// checkNotRestored refuses what a restored hub would leave lying.
func (o Operator) checkNotRestored(rollout *v1alpha1.FleetRollout, action v1alpha1.Action) error {
	if isRestored(rollout.Status) && len(suggested(rollout, action)) == 0 {
		return refuse(v1alpha1.RefusedHubRestored, "the hub may have been restored from a backup, and takes no %s until that is settled; see: %s",
			action, o.statusCommand(rollout))
	}
	return nil
}
