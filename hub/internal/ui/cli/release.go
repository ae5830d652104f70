package cli

import (
	"context"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/operate"
)

func (a *App) releaseCommand() *cobra.Command {
	command := &cobra.Command{Use: "release", Short: "Promote, abort or retry one BatchRelease, with its own cluster's kubeconfig"}
	command.AddCommand(
		a.releaseActionCommand(operate.ActionPromote, "Skip the remaining batches, pauses and gates"),
		a.releaseActionCommand(v1alpha1.ActionAbort, "Revert at once"),
		a.releaseActionCommand(v1alpha1.ActionRetry, "Start again, on a cluster with no hub"),
	)
	return command
}

func (a *App) releaseActionCommand(action v1alpha1.Action, short string) *cobra.Command {
	command := &cobra.Command{Use: string(action) + " NAME", Short: short, Args: between(1, 1)}
	timeout := command.Flags().Duration("timeout", actionTimeout, "How long to wait for the agent to act")
	a.onRollout(command, func(ctx context.Context, name client.ObjectKey, _ []string) error {
		result, err := a.operator(*timeout).GiveRelease(ctx, name, action)
		if err != nil {
			return err
		}
		return a.report(ctx, action, result)
	})
	command.ValidArgsFunction = cobra.NoFileCompletions
	return command
}
