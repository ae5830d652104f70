package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/action"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

var errComplete = errors.New("the attempt is already complete, so there is nothing to abort; see fleetwave undo")

// submission is an operator's action on its way to the hub.
type submission struct {
	*App
	v1alpha1.OperatorAction
	rollout *v1alpha1.FleetRollout
	args    []string
}

// effect reports whether a status shows that the hub has acted.
type effect func(v1alpha1.FleetRolloutStatus) bool

func (a *App) actionCommands() []*cobra.Command {
	return []*cobra.Command{
		a.approveCommand(),
		a.actionCommand("pause NAME", "Start no more clusters, and pause the releases in flight", 1, 1, (*submission).pause),
		a.actionCommand("resume NAME", "End a pause", 1, 1, (*submission).resume),
		a.actionCommand("abort NAME", "Roll an unfinished attempt back", 1, 1, (*submission).abort),
		a.actionCommand("retry NAME", "Start the same revision again", 1, 1, (*submission).retry),
		a.actionCommand("skip NAME CLUSTER...", "Leave clusters out of this attempt", 2, 1001, (*submission).skip),
		a.actionCommand("undo NAME [REVISION]", "Release a stored revision; by default, the last other one that the fleet completed", 1, 2, (*submission).undo),
		a.actionCommand("expedite NAME", "Drop this attempt's soaks, pauses and approvals", 1, 1, (*submission).expedite),
		a.actionCommand("confirm-removal NAME [COUNT]", "Let a mass removal of clusters go on", 1, 2, (*submission).confirmRemoval),
	}
}

// actionCommand returns only once the hub has acted, so that a `wait` after it does not see the state from before.
func (a *App) actionCommand(use, short string, least, most int, give func(*submission, context.Context) (effect, error)) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: between(least, most)}
	meant := command.Flags().String("attempt", "", "Do nothing unless this is still the attempt's `ID`")
	timeout := command.Flags().Duration("timeout", 30*time.Second, "How long to wait for the hub to act")
	return a.onRollout(command, func(ctx context.Context, name client.ObjectKey, args []string) error {
		o := &submission{App: a, OperatorAction: v1alpha1.OperatorAction{Name: command.Name()}, rollout: &v1alpha1.FleetRollout{}, args: args}
		if err := a.Hub.Get(ctx, name, o.rollout); err != nil {
			return err
		}
		// A restored hub suggests another ID than its own.
		if o.AttemptID = o.rollout.Status.Attempt.ID; len(o.suggested()) > 0 {
			o.AttemptID = o.suggested()[0].AttemptID
		}
		last := view.HeadlineOf(o.rollout)
		if o.AttemptID == "" {
			return fmt.Errorf("%s has no attempt yet: %s", name.Name, last.Message)
		} else if *meant != "" && *meant != o.AttemptID {
			return fmt.Errorf("attempt %s is over, and %s is at attempt %s; see: fleetwave status %[2]s -n %[4]s", *meant, name.Name, o.AttemptID, name.Namespace)
		}
		acted, err := give(o, ctx)
		if err != nil {
			return err
		}
		var missed error
		err = a.follow(ctx, name, *timeout, func(now *v1alpha1.FleetRollout) bool {
			last = view.HeadlineOf(now)
			if acted(now.Status) {
				return true
			}
			missed = o.missed(now.Status)
			return missed != nil
		})
		if err != nil {
			return fmt.Errorf("%s is on record, but the hub has not acted on it: %w\n%s", o.Name, err, last.Message)
		} else if missed != nil {
			return fmt.Errorf("%w\n%s", missed, last.Message)
		}
		return screen.New(a.Out).Print(outcomeLines(last)...)
	})
}

func (o *submission) suggested() []v1alpha1.OperatorAction {
	return slices.DeleteFunc(slices.Clone(o.rollout.Status.SuggestedActions), func(a v1alpha1.OperatorAction) bool { return a.Name != o.Name })
}

func (o *submission) annotate(ctx context.Context) error {
	changed := o.rollout.DeepCopy()
	key, value := action.Annotation(o.OperatorAction)
	metav1.SetMetaDataAnnotation(&changed.ObjectMeta, key, value)
	return o.Hub.Patch(ctx, changed, client.MergeFrom(o.rollout))
}

func (o *submission) superseded(s v1alpha1.FleetRolloutStatus) bool {
	return s.Attempt != o.rollout.Status.Attempt
}

// missed says why an action that has had no effect never will, or returns nil.
func (o *submission) missed(s v1alpha1.FleetRolloutStatus) error {
	switch {
	case o.superseded(s):
		return fmt.Errorf("%s had no effect, since attempt %s began first", o.Name, s.Attempt.ID)
	case o.Name == "abort" && s.Outcome == v1alpha1.OutcomeCompleted:
		return errComplete
	default:
		return nil
	}
}

func (o *submission) pause(ctx context.Context) (effect, error) {
	return func(s v1alpha1.FleetRolloutStatus) bool { return s.Actions.Paused }, o.annotate(ctx)
}

func (o *submission) resume(ctx context.Context) (effect, error) {
	if o.rollout.Spec.Paused {
		return nil, errors.New("spec.paused is true; set it to false, wherever the spec comes from")
	}
	return func(s v1alpha1.FleetRolloutStatus) bool { return !s.Actions.Paused }, o.annotate(ctx)
}

func (o *submission) abort(ctx context.Context) (effect, error) {
	if o.rollout.Status.Outcome == v1alpha1.OutcomeCompleted {
		return nil, errComplete
	}
	return func(s v1alpha1.FleetRolloutStatus) bool {
		// A failure may have begun the rollback a moment earlier, and an older hub keeps no lastAborted.
		rollsBack := o.superseded(s) && s.RollbackCause != ""
		return s.LastAborted.ID == o.AttemptID || rollsBack || !o.superseded(s) && s.Actions.Aborted
	}, o.annotate(ctx)
}

func (o *submission) retry(ctx context.Context) (effect, error) {
	return func(s v1alpha1.FleetRolloutStatus) bool { return o.superseded(s) && s.LastAborted.ID != o.AttemptID }, o.annotate(ctx)
}

func (o *submission) skip(ctx context.Context) (effect, error) {
	names := strings.Split(strings.Join(o.args, ","), ",")
	for _, name := range names {
		// Whoever may not read clusters hears it from the hub.
		if err := o.Hub.Get(ctx, client.ObjectKey{Name: name}, &clusterv1.ManagedCluster{}); apierrors.IsNotFound(err) || name == "" {
			return nil, fmt.Errorf("there is no cluster %q", name)
		}
	}
	o.Argument = strings.Join(names, ",")
	if earlier, found := strings.CutPrefix(o.rollout.Annotations[v1alpha1.SkipAnnotation], o.AttemptID+"/"); found {
		// The hub may not have seen those yet.
		o.Argument = strings.Join(slices.Compact(slices.Sorted(strings.SplitSeq(earlier+","+o.Argument, ","))), ",")
	}
	return func(s v1alpha1.FleetRolloutStatus) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(s.Actions.SkippedClusters, name) })
	}, o.annotate(ctx)
}

func (o *submission) undo(ctx context.Context) (effect, error) {
	revisions, err := o.revisions(ctx, o.rollout)
	if err != nil {
		return nil, err
	}
	var newest int64
	for _, r := range revisions {
		if r.Name != o.rollout.Status.RevisionName && r.Status.CompletedAttempt > newest {
			newest, o.Argument = r.Status.CompletedAttempt, strconv.FormatInt(r.Spec.Revision, 10)
		}
	}
	if o.Argument = cmp.Or(strings.Join(o.args, ""), o.Argument); o.Argument == "" {
		return nil, errors.New("the fleet has completed no other revision; name one from fleetwave history")
	} else if _, err := numbered(revisions, o.Argument); err != nil {
		return nil, err
	}
	return func(s v1alpha1.FleetRolloutStatus) bool {
		return o.superseded(s) && strconv.FormatInt(s.Revision, 10) == o.Argument
	}, o.annotate(ctx)
}

func (o *submission) confirmRemoval(ctx context.Context) (effect, error) {
	suggested := o.suggested()
	if len(suggested) == 0 {
		return nil, errors.New("no removal waits for confirmation")
	} else if o.Argument = suggested[0].Argument; len(o.args) > 0 && o.args[0] != o.Argument {
		return nil, fmt.Errorf("%s clusters wait for removal, not %s", o.Argument, o.args[0])
	}
	return func(s v1alpha1.FleetRolloutStatus) bool {
		return !s.RemovalConfirmedTime.Equal(o.rollout.Status.RemovalConfirmedTime)
	}, o.annotate(ctx)
}
