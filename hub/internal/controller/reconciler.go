package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/pkg/condition"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// Reconciler drives every FleetRollout of a hub.
type Reconciler struct {
	// client reads its own writes. Otherwise a cluster that was just dispatched would seem to leave a slot free.
	client       client.Client
	live         client.Reader
	gates        *gate.Runner
	recorder     events.EventRecorder
	clock        clock.PassiveClock
	memories     memories
	removalGrace time.Duration
}

// invalidSpec is a mistake that only the FleetRollout's author can mend. Its message names the field.
type invalidSpec struct{ error }

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	memory, now := r.memories.of(request.NamespacedName), r.clock.Now()
	if now.Before(memory.nextPass) {
		return ctrl.Result{RequeueAfter: memory.nextPass.Sub(now)}, nil
	}
	rollout := &v1alpha1.FleetRollout{}
	if err := r.client.Get(ctx, request.NamespacedName, rollout); apierrors.IsNotFound(err) {
		r.gates.Sync(ctx, request.NamespacedName, nil)
		r.memories.forget(request.NamespacedName)
		if err := r.releaseRevisions(ctx, v1alpha1.RolloutReference(request.NamespacedName)); !apierrors.IsConflict(err) {
			return ctrl.Result{}, err
		}
		// The revision has changed, and that asks for another pass.
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	memory.beginPass(rollout.Status.Summary.Total, now)

	var recheckAfter time.Duration
	var err error
	if rollout.DeletionTimestamp != nil {
		err = r.finalize(ctx, rollout, memory)
	} else {
		recheckAfter, err = r.reconcile(ctx, rollout, memory)
	}
	if invalid, ok := errors.AsType[invalidSpec](err); ok {
		err = r.say(ctx, rollout, v1alpha1.ConditionStalled, v1alpha1.ReasonInvalidSpec, invalid.Error())
	}
	if apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: 100 * time.Millisecond}, nil
	} else if err != nil {
		// Putting the next pass off would count as a success, and end the backoff.
		memory.nextPass = time.Time{}
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: recheckAfter}, nil
}

func (r *Reconciler) reconcile(ctx context.Context, rollout *v1alpha1.FleetRollout, memory *memory) (time.Duration, error) {
	if err := r.setFinalizer(ctx, rollout, controllerutil.AddFinalizer); err != nil {
		return 0, err
	}
	seen, err := r.observe(ctx, rollout, memory)
	if err != nil {
		return 0, err
	}
	if err := r.claimRevisions(ctx, rollout, seen); err != nil {
		return 0, err
	}
	// The hub may have died between storing a completion and marking its revision.
	if err := r.markCompleted(ctx, rollout.Status.Completed, seen); err != nil {
		return 0, err
	}
	facts, err := r.ensureAttempt(ctx, rollout, seen)
	if err != nil {
		return 0, err
	}
	memory.small.Store(len(facts.Clusters) <= smallFleet)
	next := fleet.Plan(facts, r.clock.Now())
	if err := r.complete(ctx, rollout, next.Completion, seen); err != nil {
		return 0, err
	}
	done, err := r.carryOut(ctx, rollout, seen, next.Orders)
	if _, invalid := errors.AsType[invalidSpec](err); invalid {
		return 0, err
	} else if err != nil {
		noteWriteError(&next.Status, rollout.Generation, err)
	}
	if wait := memory.holdBack(rollout, next.Status, r.clock.Now()); wait > 0 {
		next.Recheck(wait)
	} else if statusErr := r.writeStatus(ctx, rollout, next.Status); statusErr != nil {
		return 0, errors.Join(err, statusErr)
	}
	// A reply is forgotten only once the status has counted it.
	r.gates.Sync(ctx, client.ObjectKeyFromObject(rollout), next.Calls)
	if err = errors.Join(err, r.removeAnnotations(ctx, rollout, next.Spent)); err != nil || !done {
		return time.Millisecond, err
	}
	for _, order := range next.Orders {
		if checked, ok := memory.sharedChecked[order.Cluster]; ok && order.Record.Shared != "" {
			next.Recheck(max(time.Second, sharedInterval-r.clock.Since(checked)))
		}
	}
	return next.RecheckAfter, r.trimHistory(ctx, rollout, seen, next)
}

// complete stores that the fleet has completed, if it has just now. That write fails if an abort has come meanwhile, so
// nothing else may tell of the completion before it.
func (r *Reconciler) complete(
	ctx context.Context, rollout *v1alpha1.FleetRollout, status *v1alpha1.FleetRolloutStatus, seen *observation,
) error {
	if status == nil {
		return nil
	}
	if err := r.writeStatus(ctx, rollout, *status); err != nil {
		return err
	}
	return r.markCompleted(ctx, status.Completed, seen)
}

func (r *Reconciler) removeAnnotations(ctx context.Context, rollout *v1alpha1.FleetRollout, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	before := rollout.DeepCopy()
	for _, key := range keys {
		delete(rollout.Annotations, key)
	}
	return r.client.Patch(ctx, rollout, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

func (r *Reconciler) setFinalizer(ctx context.Context, rollout *v1alpha1.FleetRollout, change func(client.Object, string) bool) error {
	before := rollout.DeepCopy()
	if !change(rollout, v1alpha1.RolloutFinalizer) {
		return nil
	}
	return r.client.Patch(ctx, rollout, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// say changes the conditions, and withdraws what was suggested under the old ones.
func (r *Reconciler) say(ctx context.Context, rollout *v1alpha1.FleetRollout, state, reason, message string) error {
	status := *rollout.Status.DeepCopy()
	status.ObservedGeneration, status.SuggestedActions = rollout.Generation, nil
	condition.Set(&status.Conditions, rollout.Generation, state, reason, message)
	return r.writeStatus(ctx, rollout, status)
}

func (r *Reconciler) writeStatus(ctx context.Context, rollout *v1alpha1.FleetRollout, status v1alpha1.FleetRolloutStatus) error {
	if equality.Semantic.DeepEqual(rollout.Status, status) {
		return nil
	}
	before := rollout.Status
	rollout.Status = status
	if err := r.client.Status().Update(ctx, rollout); err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	r.announce(ctx, rollout, before)
	return nil
}
