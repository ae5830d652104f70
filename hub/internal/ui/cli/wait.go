package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

func (a *App) waitCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "wait NAME", Short: "Wait until a rollout is done or has failed", Args: between(1, 1),
		Long: "Wait until a rollout is done or has failed. The exit code is 0 if it is Ready, 2 if it is Stalled or was undone, 3 if it timed out, and 1 for any other error.",
	}
	timeout := command.Flags().Duration("timeout", time.Hour, "How long to wait; 0 looks once")
	return a.withOutput(a.onRollout(command, func(ctx context.Context, name client.ObjectKey, _ []string) error {
		var last view.Headline
		var triedSpec, undone bool
		err := a.follow(ctx, name, *timeout, func(rollout *v1alpha1.FleetRollout) bool {
			h := view.HeadlineOf(rollout)
			if h.Condition == v1alpha1.ConditionReconciling && (h.Reason != last.Reason || h.Summary != last.Summary) {
				a.note(h.Reason, h.Message)
			}
			undone = rollout.Status.RevisionName != rollout.Status.SpecRevisionName
			last, triedSpec = h, triedSpec || !undone
			return h.Condition != v1alpha1.ConditionReconciling
		})
		if last.Name == "" {
			return err
		}
		shown := show(a, last, func(screen.Screen) []screen.Line { return outcomeLines(last) })
		switch {
		case err == nil && last.Condition == v1alpha1.ConditionStalled:
			return exit{fmt.Errorf("%s has failed; see: fleetwave status %[1]s -n %s", name.Name, name.Namespace), exitFailed}
		case err == nil && triedSpec && undone:
			return exit{errors.New("the revision that was waited for has been undone"), exitFailed}
		}
		return cmp.Or(err, shown)
	}))
}

func outcomeLines(h view.Headline) []screen.Line {
	return append([]screen.Line{plain(h.Reason + ": " + h.Message)}, nextLines(h)...)
}

// follow reads a rollout until it passes a test. Once one read has worked, it outlasts a hub that is away for a while.
func (a *App) follow(ctx context.Context, name client.ObjectKey, timeout time.Duration, done func(*v1alpha1.FleetRollout) bool) error {
	deadline, read := time.Now().Add(timeout), false
	backoff := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 1.5, Steps: 20, Cap: time.Second}
	return backoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		rollout := &v1alpha1.FleetRollout{}
		switch err := a.Hub.Get(ctx, name, rollout); {
		case err != nil && (!read || isFinal(err)):
			return false, err
		case err != nil:
			a.note("warning", err.Error())
		case done(rollout):
			return true, nil
		}
		if read = true; time.Now().After(deadline) {
			return false, exit{fmt.Errorf("timed out after %s", timeout), exitTimedOut}
		}
		return false, nil
	})
}
