package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

const maxScheduleDays = 92

func (a *App) scheduleCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "schedule [CLUSTER...]", Short: "Show the coming week: what is open when, what is in flight, and who waits",
		Long: "Show when RolloutPolicies let clusters start, what is in flight, and who waits for what. It is for the whole fleet and every " +
			"namespace, unless you name clusters, a namespace with -n, or a rollout.",
	}
	var query view.ScheduleQuery
	command.Flags().StringVar(&query.Rollout, "rollout", "", "Show only what bears on the FleetRollout of this `name`")
	command.Flags().IntVar(&query.Days, "days", 7, fmt.Sprint("How many days to show, up to ", maxScheduleDays))
	all := command.Flags().BoolP("all-namespaces", "A", false, "Show the rollouts of every namespace, even with -n")
	command.MarkFlagsMutuallyExclusive("rollout", "all-namespaces")
	zone := withTimeZone(command, "each cluster's own")
	a.onHub(command, func(ctx context.Context, clusters []string) error {
		if query.Days < 1 || query.Days > maxScheduleDays {
			return fmt.Errorf("--days must be from 1 to %d", maxScheduleDays)
		}
		query.From = time.Now().Truncate(time.Second)
		query.Clusters = clusters
		query.OwnNamespace = a.namespace()
		if query.Rollout != "" || *a.flags.Namespace != "" && !*all {
			query.Namespace = a.namespace()
		}
		schedule, err := a.viewer().Schedule(ctx, query)
		if err != nil {
			return err
		}
		if err := a.viewer().CheckController(ctx); err != nil {
			a.warn(err)
		}
		return show(a, schedule, func(screen.Screen) []screen.Line { return schedulePage(schedule, query, zone()) })
	})
	cobra.CheckErr(command.RegisterFlagCompletionFunc("rollout",
		func(command *cobra.Command, _ []string, begun string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return a.completeRollout(command, nil, begun)
		}))
	return a.withOutput(command)
}
