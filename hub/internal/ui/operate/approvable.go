package operate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// The hub passes over an approval that it has no use for, and says nothing. These checks refuse such a one beforehand.

// approvable returns the order with its stage and group.
func (o Operator) approvable(ctx context.Context, rollout *v1alpha1.FleetRollout, order Order) (Order, error) {
	order, unnamed := withWaitingStage(rollout, order)
	// A joiner's install is outside the waves, so it can wait in a rollback, and after the attempt has ended.
	if installs := view.InstallApprovals(&rollout.Status); len(installs) > 0 && !isRestored(rollout.Status) {
		if unnamed != nil || slices.ContainsFunc(installs, order.approves) {
			return order, unnamed
		}
	}
	if err := cmp.Or(o.checkUnderWay(rollout, order.Action), checkNoRollback(&rollout.Status), unnamed); err != nil {
		return order, err
	}
	return order, o.checkApproval(ctx, rollout, order)
}

// checkUnderWay refuses to approve, expedite or exempt an attempt that has ended.
func (o Operator) checkUnderWay(rollout *v1alpha1.FleetRollout, action v1alpha1.Action) error {
	if err := o.checkNotRestored(rollout, action); err != nil {
		return err
	}
	status := rollout.Status
	verb := string(action)
	if action == ActionBreakGlass {
		verb = "exempt"
	}
	switch status.Outcome {
	case v1alpha1.OutcomeCompleted:
		// A cluster that comes late to a completed attempt still goes through its approvals and soaks.
		if condition.Current(status.Conditions).Type != v1alpha1.ConditionReconciling {
			return refuse(v1alpha1.RefusedAlreadyComplete, "attempt %s is complete, so there is nothing to %s", status.Attempt.ID, verb)
		}
	case v1alpha1.OutcomeHalted:
		return refuse(v1alpha1.RefusedAttemptOver, "attempt %s has halted; %s it once it goes on, or the one that a retry starts; see: %s",
			status.Attempt.ID, verb, o.statusCommand(rollout))
	case v1alpha1.OutcomeRolledBack:
		return refuse(v1alpha1.RefusedAttemptOver, "attempt %s was a rollback, and has ended; see: %s",
			status.Attempt.ID, o.statusCommand(rollout))
	}
	return nil
}

func checkNoRollback(status *v1alpha1.FleetRolloutStatus) error {
	if status.RollbackCause != "" {
		return notPossible("attempt %s is a rollback, which needs no approval", status.Attempt.ID)
	}
	return nil
}

// floorsOf returns nil for a stage that has none.
func floorsOf(status *v1alpha1.FleetRolloutStatus, name string) *v1alpha1.StageFloors {
	for _, stage := range status.Stages {
		if stage.Name == name {
			return stage.Floors
		}
	}
	return nil
}

// checkApprover refuses a person whose approval of a stage would not count.
func (o Operator) checkApprover(rollout *v1alpha1.FleetRollout, stage, user string) error {
	floors := floorsOf(&rollout.Status, stage)
	if floors == nil || !floors.ApproverNotAuthor {
		return nil
	}
	rule := fmt.Sprintf("under %s, the author may not approve stage %s", view.PolicyNames(floors.Policies), stage)
	status := &rollout.Status
	switch authors := fleet.Authors(rollout, status.SpecPending); {
	case user == status.Author:
		return notPossible("%s, and you, %s, are the author of this attempt; ask another approver", rule, user)
	case slices.Contains(authors, user):
		return notPossible("%s, and the annotation %s names you, %s; ask another approver", rule, v1alpha1.AuthorAnnotation, user)
	case authors == nil && status.RevisionName != status.SpecRevisionName:
		return notPossible("%s, and an undo by annotation has no author; give it again with fleetwave undo", rule)
	case authors == nil:
		return notPossible("%s, and the rollout names no author; whoever wrote it must first run: %s", rule, view.AuthorCommand(rollout)+o.Flags)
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
	status := &rollout.Status
	needed := rollout.Spec.PlacementRefs[i].Approval
	if status.Actions.ExpeditedBy != "" {
		needed = v1alpha1.ApproveNone
	}
	if floors := floorsOf(status, order.Stage); floors != nil {
		needed = policy.Stricter(needed, floors.Approval)
	}
	switch needed {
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
		if by := status.Actions.ExpeditedBy; by != "" {
			return notPossible("%s has expedited attempt %s, so stage %s needs no approval", by, status.Attempt.ID, order.Stage)
		}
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
