package operate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// The hub passes over an approval that it has no use for, and says nothing. These checks refuse such a one beforehand.

// checkUnderWay refuses to approve or expedite an attempt that has ended.
func (o Operator) checkUnderWay(rollout *v1alpha1.FleetRollout, action v1alpha1.Action) error {
	if err := o.checkNotRestored(rollout, action); err != nil {
		return err
	}
	status := rollout.Status
	switch status.Outcome {
	case v1alpha1.OutcomeCompleted:
		// A cluster that comes late to a completed attempt still goes through its approvals and soaks.
		if condition.Current(status.Conditions).Type != v1alpha1.ConditionReconciling {
			return refuse(v1alpha1.RefusedAlreadyComplete, "attempt %s is complete, so there is nothing to %s", status.Attempt.ID, action)
		}
	case v1alpha1.OutcomeHalted:
		return refuse(v1alpha1.RefusedAttemptOver, "attempt %s has halted; %s it once it goes on, or the one that a retry starts; see: %s",
			status.Attempt.ID, action, o.statusCommand(rollout))
	case v1alpha1.OutcomeRolledBack:
		return refuse(v1alpha1.RefusedAttemptOver, "attempt %s was a rollback, and has ended; see: %s",
			status.Attempt.ID, o.statusCommand(rollout))
	}
	switch {
	case action != v1alpha1.ActionApprove:
		return nil
	case status.RollbackCause != "":
		return notPossible("attempt %s is a rollback, which needs no approval", status.Attempt.ID)
	case status.Actions.ExpeditedBy != "":
		return notPossible("%s has expedited attempt %s, so it needs no approval", status.Actions.ExpeditedBy, status.Attempt.ID)
	default:
		return nil
	}
}

// checkApproval refuses one that does not fit its stage.
func (o Operator) checkApproval(ctx context.Context, rollout *v1alpha1.FleetRollout, order Order) error {
	i := slices.IndexFunc(rollout.Spec.PlacementRefs, func(s v1alpha1.Stage) bool { return s.Name == order.Stage })
	if i < 0 {
		return notPossible("spec.placementRefs has no stage %q", order.Stage)
	}
	switch rollout.Spec.PlacementRefs[i].Approval {
	case v1alpha1.ApprovePerGroup:
		if order.Group == nil {
			return notPossible("no group of that stage waits; to approve one ahead of its turn, give --group")
		}
		if asksFor(rollout.Status, order) {
			return nil
		}
		return o.checkGroup(ctx, rollout, i, *order.Group)
	case v1alpha1.ApproveOnce:
		if order.Group != nil {
			return notPossible("that stage is approved once, with no --group")
		}
		return nil
	default:
		return notPossible("stage %s needs no approval", order.Stage)
	}
}

// checkGroup refuses a decision group in which a stage has no cluster.
func (o Operator) checkGroup(ctx context.Context, rollout *v1alpha1.FleetRollout, stage int, group int32) error {
	members, err := view.Members(ctx, o.Client, rollout)
	if err != nil {
		return fmt.Errorf("checking that there is a group %d: %w", group, err)
	}
	var indexes []string
	for _, key := range members[stage].GetOrderedGroupKeys() {
		if len(members[stage][key]) == 0 {
			continue
		}
		if key.GroupIndex == group {
			return nil
		}
		indexes = append(indexes, strconv.Itoa(int(key.GroupIndex)))
	}
	name := rollout.Spec.PlacementRefs[stage].Name
	if len(indexes) == 0 {
		return notPossible("stage %s has no cluster, and so no group %d; check its Placement", name, group)
	}
	return notPossible("stage %s has no group %d; its groups are %s", name, group, strings.Join(indexes, ", "))
}
