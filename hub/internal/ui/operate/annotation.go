package operate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// lockBackoff is patient, since every write of a busy status takes the lock too.
var lockBackoff = wait.Backoff{Duration: 10 * time.Millisecond, Factor: 1.3, Jitter: 1, Steps: 15}

func annotationOf(action v1alpha1.Action) string {
	return v1alpha1.GroupVersion.Group + "/" + string(action)
}

// setAnnotation fails with a conflict if the rollout has changed since it was read.
func (o Operator) setAnnotation(ctx context.Context, rollout *v1alpha1.FleetRollout, order Order) error {
	changed := rollout.DeepCopy()
	metav1.SetMetaDataAnnotation(&changed.ObjectMeta, annotationOf(order.Action), annotationValue(rollout, order))
	return o.Client.Patch(ctx, changed, client.MergeFromWithOptions(rollout, client.MergeFromWithOptimisticLock{}))
}

// annotate gives an order in the way that every hub reads. After a conflict it reads and checks again, so that it
// overwrites no other order.
func (o Operator) annotate(ctx context.Context, rollout *v1alpha1.FleetRollout, order Order) (Result, error) {
	first := rollout.Status.Attempt
	backoff := lockBackoff
	for {
		if err := o.checkAnnotation(ctx, rollout, order); err != nil {
			return Result{}, err
		}
		err := o.setAnnotation(ctx, rollout, order)
		if err == nil {
			done := fmt.Sprintf("the hub has acted on the annotation %s", annotationOf(order.Action))
			return o.await(ctx, rollout, order.Action, annotationEffect(rollout.Status, order), done), nil
		}
		if !apierrors.IsConflict(err) || backoff.Steps == 0 {
			return failedWrite(order.Action, rollout, err)
		}
		time.Sleep(backoff.Step())
		name := client.ObjectKeyFromObject(rollout)
		rollout = &v1alpha1.FleetRollout{}
		if err := o.Client.Get(ctx, name, rollout); err != nil {
			return Result{}, err
		}
		if rollout.Status.Attempt != first {
			return Result{}, beganFirst(order.Action, rollout.Status)
		}
	}
}

// earlierArgument returns what follows the ID, if the order's annotation is there already for the same attempt.
func earlierArgument(rollout *v1alpha1.FleetRollout, order Order) (string, bool) {
	return strings.CutPrefix(rollout.Annotations[annotationOf(order.Action)], order.AttemptID+"/")
}

func annotationValue(rollout *v1alpha1.FleetRollout, order Order) string {
	switch order.Action {
	case v1alpha1.ActionSkip:
		names := sets.New(order.Clusters...)
		if earlier, found := earlierArgument(rollout, order); found {
			// The hub may not have seen those yet.
			names.Insert(strings.Split(earlier, ",")...)
		}
		return order.AttemptID + "/" + strings.Join(sets.List(names), ",")
	case v1alpha1.ActionUndo:
		return fmt.Sprintf("%s/%d", order.AttemptID, order.Revision)
	case v1alpha1.ActionConfirmRemoval:
		return fmt.Sprintf("%s/%d", order.AttemptID, order.Count)
	default:
		return order.AttemptID
	}
}

// checkAnnotation refuses what the hub would pass over, since an annotation gets no answer.
func (o Operator) checkAnnotation(ctx context.Context, rollout *v1alpha1.FleetRollout, order Order) error {
	if err := o.checkNotRestored(rollout, order.Action); err != nil {
		return err
	}
	switch order.Action {
	case v1alpha1.ActionPause:
		if order.Hold {
			return notPossible("--hold needs a RolloutRequest, which you may not create, or this hub controller is too old to read")
		}
		if why := fleet.NothingToPause(&rollout.Status); why != "" {
			return notPossible("%s", why)
		}
	case v1alpha1.ActionResume:
		if rollout.Spec.Paused {
			return notPossible("spec.paused is true; set it to false, wherever the spec comes from")
		}
	case v1alpha1.ActionAbort:
		return checkUnfinished(rollout.Status)
	case v1alpha1.ActionSkip:
		return o.checkClusters(ctx, rollout, order.Clusters)
	case v1alpha1.ActionUndo:
		return o.checkUndo(ctx, rollout, order)
	case v1alpha1.ActionConfirmRemoval:
		waiting, err := awaitingRemoval(rollout)
		if err != nil {
			return err
		}
		if waiting != order.Count {
			return notPossible("%d clusters wait for removal, not %d", waiting, order.Count)
		}
	}
	return nil
}

func checkUnfinished(status v1alpha1.FleetRolloutStatus) error {
	if status.Outcome == v1alpha1.OutcomeCompleted {
		return refuse(v1alpha1.RefusedAlreadyComplete, "the attempt is already complete, so there is nothing to abort; see fleetwave undo")
	}
	return nil
}

func (o Operator) checkClusters(ctx context.Context, rollout *v1alpha1.FleetRollout, names []string) error {
	for _, name := range names {
		// A halt outlasts the clusters that caused it, and skipping them ends it.
		if halt := rollout.Status.Halt; halt != nil && slices.Contains(halt.Clusters, name) {
			continue
		}
		// Whoever may not read clusters hears it from the hub.
		if err := o.Client.Get(ctx, client.ObjectKey{Name: name}, &clusterv1.ManagedCluster{}); apierrors.IsNotFound(err) {
			return notPossible("there is no cluster %q", name)
		}
	}
	return nil
}

func (o Operator) checkUndo(ctx context.Context, rollout *v1alpha1.FleetRollout, order Order) error {
	revisions, err := view.Revisions(ctx, o.Client, rollout)
	if err != nil {
		return err
	}
	number := strconv.FormatInt(order.Revision, 10)
	if _, err := view.Numbered(revisions, number); err != nil {
		return notPossible("%v", err)
	}
	earlier, found := earlierArgument(rollout, order)
	if !found || earlier == number {
		return nil
	}
	// One that names no stored revision never takes effect, and may be replaced.
	if _, err := view.Numbered(revisions, earlier); err == nil {
		return refuse(v1alpha1.RefusedOvertaken,
			"an undo to revision %s is on record already; to drop it: kubectl annotate fleetrollout %s -n %s %s-",
			earlier, rollout.Name, rollout.Namespace, v1alpha1.UndoAnnotation)
	}
	return nil
}

func beganFirst(action v1alpha1.Action, status v1alpha1.FleetRolloutStatus) error {
	return refuse(v1alpha1.RefusedAttemptOver, "%s had no effect, since attempt %s began first", action, status.Attempt.ID)
}

func annotationEffect(before v1alpha1.FleetRolloutStatus, order Order) effect {
	return func(now v1alpha1.FleetRolloutStatus) (bool, error) {
		switch {
		case hasActed(before, now, order):
			return true, nil
		case now.Attempt != before.Attempt:
			return false, beganFirst(order.Action, now)
		case order.Action == v1alpha1.ActionAbort:
			return false, checkUnfinished(now)
		default:
			return false, nil
		}
	}
}

func hasActed(before, now v1alpha1.FleetRolloutStatus, order Order) bool {
	superseded := now.Attempt != before.Attempt
	aborted := now.LastAborted.ID == order.AttemptID
	switch order.Action {
	case v1alpha1.ActionPause:
		return now.Actions.Paused
	case v1alpha1.ActionResume:
		return !now.Actions.Paused && !now.Actions.HoldsRevisions
	case v1alpha1.ActionAbort:
		// A failure may have begun the rollback a moment earlier, and an older hub keeps no lastAborted.
		rollsBack := superseded && now.RollbackCause != ""
		halts := !superseded && now.Actions.Aborted
		return aborted || rollsBack || halts
	case v1alpha1.ActionRetry:
		// A restored hub releases the spec's revision, whichever its status had.
		rightRevision := now.RevisionName == before.RevisionName || isRestored(before)
		return superseded && rightRevision && now.RollbackCause == ""
	case v1alpha1.ActionSkip:
		return sets.New(now.Actions.SkippedClusters...).HasAll(order.Clusters...)
	case v1alpha1.ActionUndo:
		return superseded && now.Revision == order.Revision && !fleet.Withdraws(now.RollbackCause)
	case v1alpha1.ActionConfirmRemoval:
		return !now.RemovalConfirmedTime.Equal(before.RemovalConfirmedTime)
	default:
		return false
	}
}
