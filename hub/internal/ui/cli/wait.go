package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

func (a *App) waitCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "wait NAME", Short: "Wait until a rollout is done or has failed", Args: between(1, 1),
		Long: "Wait until a rollout is done or has failed. " +
			"The exit code is 0 if it is Ready, 2 if it is Stalled or was undone, 3 if it timed out, and 1 for any other error.",
	}
	timeout := command.Flags().Duration("timeout", time.Hour, "How long to wait; 0 looks once")
	return a.withOutput(a.onRollout(command, func(ctx context.Context, name client.ObjectKey, _ []string) error {
		return a.wait(ctx, name, *timeout)
	}))
}

// progress is what a wait has seen of its rollout.
type progress struct {
	last view.Headline
	// undone is true while another revision than the spec's is current, and triedSpec once the spec's has been.
	undone, triedSpec bool
}

// see takes in one read, and reports whether it shows another step.
func (p *progress) see(rollout *v1alpha1.FleetRollout) (moved bool) {
	now := view.HeadlineOf(rollout)
	moved = now.Reason != p.last.Reason || now.Summary != p.last.Summary
	p.last = now
	p.undone = rollout.Status.RevisionName != rollout.Status.SpecRevisionName
	if !p.undone {
		p.triedSpec = true
	}
	return moved
}

func (a *App) wait(ctx context.Context, name client.ObjectKey, timeout time.Duration) error {
	var seen progress
	look := func(ctx context.Context) (bool, error) {
		rollout := &v1alpha1.FleetRollout{}
		if err := a.Hub.Get(ctx, name, rollout); err != nil {
			return false, err
		}
		moved := seen.see(rollout)
		ended := seen.last.Condition != v1alpha1.ConditionReconciling
		if moved && !ended {
			a.note(seen.last.Reason, seen.last.Message)
		}
		return ended, nil
	}
	// Only a hub that has answered once is waited for.
	ended, err := look(ctx)
	if err != nil {
		return err
	}
	if !ended {
		err = view.Poll(ctx, timeout, a.warn, look)
	}

	showErr := show(a, seen.last, func(screen.Screen) []screen.Line { return outcomeLines(seen.last) })
	switch {
	case err != nil:
		return err
	case seen.last.Condition == v1alpha1.ConditionStalled:
		return rolloutFailed{fmt.Errorf("%s has failed; see: fleetwave status %[1]s -n %s", name.Name, name.Namespace)}
	case seen.triedSpec && seen.undone:
		return rolloutFailed{errors.New("the revision that was waited for has been undone")}
	default:
		return showErr
	}
}

func outcomeLines(h view.Headline) []screen.Line {
	return append([]screen.Line{plain(h.Reason + ": " + h.Message)}, nextLines(h)...)
}
