package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/action"
)

func (a *App) approveCommand() *cobra.Command {
	var command *cobra.Command
	var group int32
	command = a.actionCommand("approve NAME [STAGE]", "Let a stage or a group start; by default, the one that waits", 1, 2, func(o *submission, ctx context.Context) (effect, error) {
		if command.Flags().Changed("group") {
			o.Group = &group
		}
		if err := o.chooseStage(); err != nil {
			return nil, err
		}
		return func(s v1alpha1.FleetRolloutStatus) bool {
			return !slices.ContainsFunc(s.SuggestedActions, func(a v1alpha1.OperatorAction) bool { return reflect.DeepEqual(a, o.OperatorAction) })
		}, o.approve(ctx, false)
	})
	command.Flags().Int32Var(&group, "group", 0, "The `index` of a decision group, for a stage with approval PerGroup")
	return command
}

// chooseStage fills in what the user has left to the hub's suggestions.
func (o *submission) chooseStage() error {
	o.Argument = strings.Join(o.args, "")
	waiting := slices.DeleteFunc(o.suggested(), func(a v1alpha1.OperatorAction) bool { return o.Argument != "" && a.Argument != o.Argument })
	if len(waiting) == 1 {
		if o.Argument = waiting[0].Argument; o.Group == nil {
			o.Group = waiting[0].Group
		}
	}
	stages := o.rollout.Spec.PlacementRefs
	switch i := slices.IndexFunc(stages, func(s v1alpha1.Stage) bool { return s.Name == o.Argument }); {
	case o.Argument == "":
		return fmt.Errorf("%d stages wait for approval; name the one that you mean", len(waiting))
	case i < 0:
		return fmt.Errorf("spec.placementRefs has no stage %q", o.Argument)
	case stages[i].Approval == v1alpha1.ApprovePerGroup && o.Group == nil:
		return errors.New("no group of that stage waits; to approve one ahead of its turn, give --group")
	case stages[i].Approval == v1alpha1.ApproveOnce && o.Group != nil:
		return errors.New("that stage is approved once, with no --group")
	case stages[i].Approval != v1alpha1.ApproveOnce && stages[i].Approval != v1alpha1.ApprovePerGroup:
		return fmt.Errorf("stage %s needs no approval", o.Argument)
	}
	return nil
}

func (o *submission) expedite(ctx context.Context) (effect, error) {
	return func(s v1alpha1.FleetRolloutStatus) bool { return s.Actions.ExpeditedBy != "" }, o.approve(ctx, true)
}

func (o *submission) approve(ctx context.Context, expedite bool) error {
	var self authenticationv1.SelfSubjectReview
	if err := o.Hub.Create(ctx, &self); err != nil {
		return fmt.Errorf("asking for your user name: %w", err)
	}
	approval := action.Approval(o.rollout.Name, o.OperatorAction, self.Status.UserInfo.Username)
	approval.Namespace, approval.Spec.Expedite = o.rollout.Namespace, expedite
	return o.Hub.Create(ctx, approval)
}
