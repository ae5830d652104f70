package operate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

func (o Operator) approve(ctx context.Context, rollout *v1alpha1.FleetRollout, order Order) (Result, error) {
	order, err := o.approvable(ctx, rollout, order)
	if err != nil {
		return Result{}, err
	}
	done := fmt.Sprintf("stage %s is approved", order.Stage)
	if order.Group != nil {
		done = fmt.Sprintf("group %d of stage %s is approved", *order.Group, order.Stage)
	}
	result, err := o.createApproval(ctx, rollout, order, done, func(now v1alpha1.FleetRolloutStatus) bool { return !asksFor(now, order) })
	if result.Outcome == Pending {
		// A rollback's status has no floors, so only the hold tells that an author's approval does not count.
		for _, hold := range result.Rollout.Status.Holds {
			if hold.Kind == v1alpha1.HoldInstallApproval && hold.Stage == order.Stage {
				result.Message += "; " + strings.Join(hold.Clusters, ", ") + ": " + hold.Cause
			}
		}
	}
	return result, err
}

func (o Operator) expedite(ctx context.Context, rollout *v1alpha1.FleetRollout, order Order) (Result, error) {
	if err := o.checkUnderWay(rollout, order.Action); err != nil {
		return Result{}, err
	}
	done := fmt.Sprintf("attempt %s is expedited", order.AttemptID)
	expedited := func(now v1alpha1.FleetRolloutStatus) bool { return now.Actions.ExpeditedBy != "" }
	result, err := o.createApproval(ctx, rollout, order, done, expedited)
	if result.Outcome == Applied {
		result.Message += despiteExpedite(&result.Rollout.Status)
	}
	return result, err
}

// despiteExpedite says what policies still ask of an attempt, to follow a sentence. It is "" if they ask nothing.
func despiteExpedite(status *v1alpha1.FleetRolloutStatus) string {
	if glass := status.Actions.BrokenGlass; status.ChangeControl == nil || status.RollbackCause != "" || glass != nil && !glass.Ended {
		return ""
	}
	text := ", but any windows, freezes, budgets and floors of " + view.PolicyNames(status.ChangeControl.Policies) + " still hold"
	for _, stage := range status.Stages {
		if floors := view.FloorsText(stage.Floors); floors != "" {
			text += fmt.Sprintf("; stage %s needs %s", stage.Name, floors)
		}
	}
	return text
}

// withWaitingStage fills in what the user has left to the hub's suggestions.
func withWaitingStage(rollout *v1alpha1.FleetRollout, order Order) (Order, error) {
	waiting := slices.DeleteFunc(askedApprovals(rollout.Status), func(a v1alpha1.OperatorAction) bool {
		return order.Stage != "" && a.Argument != order.Stage
	})
	// A stage can wait for a group's approval and for a joiner's. The first is taken.
	ofAnother := func(a v1alpha1.OperatorAction) bool { return a.Argument != waiting[0].Argument }
	if len(waiting) > 0 && !slices.ContainsFunc(waiting, ofAnother) {
		order.Stage = waiting[0].Argument
		if order.Group == nil {
			order.Group = waiting[0].Group
		}
	}
	if order.Stage == "" {
		return order, notPossible("%d stages wait for approval; name the one that you mean", len(waiting))
	}
	return order, nil
}

// askedApprovals returns those that the hub suggests, and those that joiners wait for.
func askedApprovals(status v1alpha1.FleetRolloutStatus) []v1alpha1.OperatorAction {
	var asked []v1alpha1.OperatorAction
	for _, action := range slices.Concat(status.SuggestedActions, view.InstallApprovals(&status)) {
		given := Order{Stage: action.Argument, Group: action.Group}
		if action.Name == string(v1alpha1.ActionApprove) && !slices.ContainsFunc(asked, given.approves) {
			asked = append(asked, action)
		}
	}
	return asked
}

func (order Order) approves(asked v1alpha1.OperatorAction) bool {
	return asked.Argument == order.Stage && ptr.Equal(asked.Group, order.Group)
}

// asksFor reports whether a stage waits for just this approval.
func asksFor(status v1alpha1.FleetRolloutStatus, order Order) bool {
	return slices.ContainsFunc(askedApprovals(status), order.approves)
}

// createApproval waits until the status shows that the approval is no longer needed. Approvers may not delete, so one
// that the hub has not seen stays on record.
func (o Operator) createApproval(
	ctx context.Context, rollout *v1alpha1.FleetRollout, order Order, done string, counted func(v1alpha1.FleetRolloutStatus) bool,
) (Result, error) {
	user, err := o.WhoAmI(ctx)
	if err != nil {
		return Result{}, err
	}
	if err := o.checkApprover(rollout, order.Stage, user); err != nil {
		return Result{}, err
	}
	approval := &v1alpha1.RolloutApproval{
		ObjectMeta: metav1.ObjectMeta{Namespace: rollout.Namespace, GenerateName: rollout.Name + "-"},
		Spec: v1alpha1.RolloutApprovalSpec{
			Rollout:    rollout.Name,
			AttemptID:  order.AttemptID,
			Stage:      order.Stage,
			Group:      order.Group,
			Expedite:   order.Action == ActionExpedite,
			ApprovedBy: user,
		},
	}
	if err := o.Client.Create(ctx, approval); err != nil {
		return failedWrite(order.Action, rollout, err)
	}
	shown := func(now v1alpha1.FleetRolloutStatus) (bool, error) {
		// A new attempt stops asking for the approval too.
		if now.Attempt.ID != order.AttemptID {
			return false, refuse(v1alpha1.RefusedAttemptOver, "attempt %s has begun, for which the approval does not count", now.Attempt.ID)
		}
		return counted(now), nil
	}
	return o.await(ctx, rollout, order.Action, shown, done), nil
}
