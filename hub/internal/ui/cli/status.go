package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

func (a *App) statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "status NAME [CLUSTER...]", Short: "Show what a rollout waits for, and what to type next", Args: between(1, 21),
		Long: "Show a rollout on one screen, with the clusters that need attention first. Name clusters to see all that they report.",
	}
	watch := command.Flags().BoolP("watch", "w", false, "Show each change, until interrupted")
	return a.withOutput(a.onRollout(command, func(ctx context.Context, name client.ObjectKey, clusters []string) error {
		rollout, err := a.viewer().Read(ctx, name, clusters...)
		if err != nil {
			return err
		}
		if *watch {
			return a.watch(ctx, name, clusters)
		}
		return show(a, rollout, func(s screen.Screen) []screen.Line { return statusPage(s, rollout, len(clusters) > 0) })
	}))
}

// watch outlasts a hub that is away for a while.
func (a *App) watch(ctx context.Context, name client.ObjectKey, clusters []string) error {
	var shown *view.Rollout
	var shownOn screen.Screen
	err := wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		rollout, err := a.viewer().Read(ctx, name, clusters...)
		s := screen.New(a.Out)
		switch {
		case ctx.Err() != nil, view.IsFinal(err):
			return false, err
		case err != nil:
			a.warn(err)
			shown = nil
			return false, nil
		case reflect.DeepEqual(rollout, shown) && s.Width == shownOn.Width && s.Height == shownOn.Height:
			return false, nil
		}
		shown = rollout
		shownOn = s
		if a.output == "" {
			return false, s.Replace(statusPage(s, rollout, len(clusters) > 0)...)
		}
		if a.output == "yaml" {
			fmt.Fprintln(a.Out, "---")
		}
		return false, screen.Encode(a.Out, a.output, rollout)
	})
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil
	}
	return err
}
