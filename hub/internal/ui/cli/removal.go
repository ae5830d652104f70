package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/operate"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

func removalTimeout(command *cobra.Command) *time.Duration {
	return command.Flags().Duration("timeout", 5*time.Minute, "How long to wait for the rollout to go; the deletion goes on after that")
}

func (a *App) detachCommand() *cobra.Command {
	command := &cobra.Command{Use: "detach NAME", Short: "Delete a rollout, and leave its application running", Args: between(1, 1)}
	timeout := removalTimeout(command)
	force := command.Flags().Bool("force", false, "Detach even if an attempt is unfinished, which can leave clusters on different revisions")
	return a.onRollout(command, func(ctx context.Context, name client.ObjectKey, _ []string) error {
		rollout := &v1alpha1.FleetRollout{}
		if err := a.Hub.Get(ctx, name, rollout); err != nil {
			return err
		}
		status := &rollout.Status
		unfinished := status.Attempt.ID != "" && (status.Outcome == "" || status.Outcome == v1alpha1.OutcomeHalted)
		if unfinished && rollout.DeletionTimestamp == nil && !*force {
			return fmt.Errorf("attempt %d is unfinished, so clusters could be left on different revisions; finish it, abort it, or add --force",
				status.Attempt.Number)
		}
		heirs, err := a.viewer().Heirs(ctx, rollout)
		if err != nil {
			return err
		}
		operator := a.operator(*timeout)
		if err := operator.Detach(ctx, rollout); err != nil {
			return err
		}
		if err := a.awaitGone(ctx, operator, rollout); err != nil {
			return err
		}
		return a.say("%s is detached: its application goes on running, %s", name, afterDetaching(heirs))
	})
}

// afterDetaching says nothing of Fleetwave as a whole, since an heir can be in a namespace that the person may not list.
func afterDetaching(heirs view.Heirs) string {
	switch {
	case len(heirs.ByObject) > 0:
		known := slices.Collect(maps.Values(heirs.ByObject))
		return fmt.Sprintf("but %s can change or delete the objects that they had in common", rolloutNames(append(known, heirs.Possible...)))
	case len(heirs.Possible) > 0:
		return fmt.Sprintf("but %s can change or delete any objects that they had in common", rolloutNames(heirs.Possible))
	default:
		return "and this rollout no longer changes it"
	}
}

func rolloutNames(rollouts []v1alpha1.RolloutReference) string {
	names := sets.New[string]()
	for _, rollout := range rollouts {
		names.Insert("FleetRollout " + rollout.Namespace + "/" + rollout.Name)
	}
	return strings.Join(sets.List(names), " and ")
}

func (a *App) deleteCommand() *cobra.Command {
	command := &cobra.Command{Use: "delete NAME", Short: "Delete a rollout, and its application from every cluster", Args: between(1, 1)}
	timeout := removalTimeout(command)
	yes := command.Flags().BoolP("yes", "y", false, "Do not ask")
	dryRun := command.Flags().Bool("dry-run", false, "Only list what would go and what would stay")
	return a.onRollout(command, func(ctx context.Context, name client.ObjectKey, _ []string) error {
		rollout := &v1alpha1.FleetRollout{}
		if err := a.Hub.Get(ctx, name, rollout); err != nil {
			return err
		}
		removal, err := a.viewer().Removal(ctx, rollout)
		if err != nil {
			return err
		}
		if err := screen.New(a.Out).Print(fatePage(rollout, removal)...); err != nil || *dryRun {
			return err
		}
		if rollout.Spec.DeletionProtection && !operate.Orphans(rollout) {
			return fmt.Errorf("spec.deletionProtection is true; if you mean this, set it to false first. "+
				"To keep the application: fleetwave detach %s -n %s%s", name.Name, name.Namespace, a.hubFlags())
		}
		if !*yes {
			if err := a.confirm(ctx, name.Name); err != nil {
				return err
			}
		}
		operator := a.operator(*timeout)
		if err := operator.Delete(ctx, rollout); err != nil {
			return err
		}
		if err := a.awaitGone(ctx, operator, rollout); err != nil {
			return err
		}
		return a.say("%s is deleted; each cluster follows as soon as it hears of it", name)
	})
}

func fatePage(rollout *v1alpha1.FleetRollout, removal view.Removal) []screen.Line {
	var goes, stays []screen.Line
	for _, fate := range removal.Fates {
		switch {
		case fate.Stays:
			stays = append(stays, plain("  "+fate.Object))
		case fate.Heir != "":
			goes = append(goes, screen.Text(screen.Yellow, "  %s, except where FleetRollout %s takes it over", fate.Object, fate.Heir))
		case fate.Takes != "":
			goes = append(goes, screen.Text(screen.Red, "  %s, with %s", fate.Object, fate.Takes))
		default:
			goes = append(goes, plain("  "+fate.Object))
		}
	}
	switch {
	case len(removal.Unlisted) == 0:
	case operate.Orphans(rollout):
		stays = append(stays, unlistedLine(screen.Plain, removal))
	default:
		goes = append(goes, unlistedLine(screen.Red, removal),
			plain("  Of those, Namespaces, volume claims, CRDs and objects marked to be kept stay, unless the delete option says otherwise."))
	}
	if len(goes) > 0 && len(removal.PossibleHeirs) > 0 {
		goes = append(goes, screen.Text(screen.Yellow,
			"  Any that %s may want is taken over instead; which those are cannot be read.", rolloutNames(removal.PossibleHeirs)))
	}
	if bound := rollout.Status.ChangeControl; bound != nil && len(goes) > 0 {
		goes = append(goes, screen.Text(screen.Yellow,
			"  Under %s, a closed cluster keeps these until it opens, and the deletion waits for that.", view.PolicyNames(bound.Policies)))
	}
	clusters := wording.Counted(rollout.Status.Summary.Total, "cluster")
	if !view.AllSucceeded(&rollout.Status) {
		clusters = "up to " + clusters
	}
	page := []screen.Line{screen.Text(screen.Bold, "Deleted from the hub:")}
	page = append(page, screen.Text(screen.Plain, "  FleetRollout %s/%s, with its history", rollout.Namespace, rollout.Name))
	if len(goes) > 0 {
		page = append(append(page, screen.Text(screen.Bold, "Deleted from %s:", clusters)), goes...)
	}
	if len(stays) > 0 {
		page = append(append(page, screen.Text(screen.Bold, "Left on %s:", clusters)), stays...)
	}
	return page
}

func unlistedLine(style screen.Style, removal view.Removal) screen.Line {
	revisions := wording.Running(v1alpha1.RunningSet{Revisions: removal.Unlisted})
	return screen.Text(style, "  The objects of %s, which cannot be listed: %s", revisions, removal.Unreadable)
}

// confirm asks for the rollout's name, which a hurried person does not type by habit.
func (a *App) confirm(ctx context.Context, name string) error {
	fmt.Fprintf(a.ErrOut, "Type %s to delete it: ", name)
	typed := make(chan string, 1)
	// A read of the terminal does not end on an interrupt.
	go func() {
		line, _ := bufio.NewReader(a.In).ReadString('\n')
		typed <- strings.TrimSpace(line)
	}()
	select {
	case <-ctx.Done():
		return errors.New("interrupted, so nothing is deleted")
	case line := <-typed:
		if line != name {
			return errors.New("that is not its name, so nothing is deleted; in a script, add --yes")
		}
		return nil
	}
}

func (a *App) awaitGone(ctx context.Context, operator operate.Operator, rollout *v1alpha1.FleetRollout) error {
	last, err := operator.AwaitGone(ctx, rollout)
	if err == nil || errors.Is(err, operate.ErrCreatedAgain) {
		return err
	}
	return fmt.Errorf("%w; the deletion goes on: %s", err, a.viewer().LiveHeadlineOf(ctx, last).Message)
}
