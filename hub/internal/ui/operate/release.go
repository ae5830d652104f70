package operate

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// GiveRelease promotes, aborts or retries a BatchRelease, and returns once its agent has acted. The client must be of
// the release's own cluster. An error means that nothing was written.
func (o Operator) GiveRelease(ctx context.Context, name client.ObjectKey, action v1alpha1.Action) (Result, error) {
	result, err := o.giveRelease(ctx, name, action)
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.result(nil), nil
	}
	return result, err
}

// giveRelease needs no lock: each action has an annotation of its own, whose value names the release that was checked.
func (o Operator) giveRelease(ctx context.Context, name client.ObjectKey, action v1alpha1.Action) (Result, error) {
	before := &v1alpha1.BatchRelease{}
	if err := o.Client.Get(ctx, name, before); err != nil {
		return Result{}, err
	}
	if err := checkRelease(before, action); err != nil {
		return Result{}, err
	}
	changed := before.DeepCopy()
	metav1.SetMetaDataAnnotation(&changed.ObjectMeta, annotationOf(action), before.Status.RolloutID)
	if err := o.Client.Patch(ctx, changed, client.MergeFrom(before)); err != nil {
		return failedWrite(action, nil, err)
	}

	var missed error
	err := view.Poll(ctx, o.Timeout, o.Warn, func(ctx context.Context) (bool, error) {
		now := &v1alpha1.BatchRelease{}
		if err := o.Client.Get(ctx, name, now); err != nil {
			return false, err
		}
		var acted bool
		acted, missed = releaseEffect(before, now, action)
		return acted || missed != nil, nil
	})
	if err != nil {
		message := fmt.Sprintf("%s is on record, but the agent has not acted on it", action)
		return Result{Outcome: Pending, Message: message, Cause: err}, nil //nolint:nilerr // The result carries it.
	}
	if missed != nil {
		return Result{}, missed
	}
	message := fmt.Sprintf("the agent has begun to %s release %s of %s", action, before.Status.RolloutID, before.Spec.WorkloadRef)
	return Result{Outcome: Applied, Message: message}, nil
}

func checkRelease(release *v1alpha1.BatchRelease, action v1alpha1.Action) error {
	status := release.Status
	switch {
	case status.RolloutID == "":
		return notPossible("no agent has started this release")
	case action == v1alpha1.ActionRetry && release.Spec.Fleet != nil:
		rollout := release.Spec.Fleet.Rollout
		return notPossible("this release is a fleet's; on the hub, run: fleetwave retry %s -n %s", rollout.Name, rollout.Namespace)
	case action != v1alpha1.ActionRetry && status.RollingState == v1alpha1.RolloutSucceed:
		return refuse(v1alpha1.RefusedAlreadyComplete, "this release has succeeded already")
	case action == ActionPromote && status.Failure != nil:
		return notPossible("this release has failed, so there is nothing to promote: %s", status.Failure.Message)
	default:
		return nil
	}
}

// releaseEffect reports whether the agent has acted. Its error is a refusal, if the agent never will.
func releaseEffect(before, now *v1alpha1.BatchRelease, action v1alpha1.Action) (bool, error) {
	status := now.Status
	superseded := status.RolloutID != before.Status.RolloutID
	switch {
	case action == v1alpha1.ActionRetry:
		return superseded, nil
	case superseded:
		return false, refuse(v1alpha1.RefusedAttemptOver, "%s had no effect, since release %s began first", action, status.RolloutID)
	case action == v1alpha1.ActionAbort && status.Failure != nil && status.Failure.Action == v1alpha1.FailureRevert:
		return true, nil
	case action == ActionPromote && status.Failure == nil && movedToEnd(before.Status, status):
		return true, nil
	default:
		return false, checkRelease(now, action)
	}
}

// movedToEnd is the sign of a promotion: the release has gone to its last batch, or past it.
func movedToEnd(before, now v1alpha1.BatchReleaseStatus) bool {
	if now.RollingState == v1alpha1.Finalising || now.RollingState == v1alpha1.RolloutSucceed {
		return true
	}
	return now.CurrentBatch > before.CurrentBatch && now.CurrentBatch == now.TotalBatches-1
}
