package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// observeRequests reads from the API server while any request waits, since its author may just have withdrawn it.
func (r *Reconciler) observeRequests(ctx context.Context, rollout v1alpha1.RolloutReference) ([]v1alpha1.RolloutRequest, error) {
	var cached v1alpha1.RolloutRequestList
	if err := r.client.List(ctx, &cached, ofRollout(rollout)...); err != nil {
		return nil, fmt.Errorf("listing RolloutRequests: %w", err)
	}
	if !slices.ContainsFunc(cached.Items, func(request v1alpha1.RolloutRequest) bool { return request.Status.Result == "" }) {
		return cached.Items, nil
	}
	var live v1alpha1.RolloutRequestList
	if err := r.live.List(ctx, &live, client.InNamespace(rollout.Namespace)); err != nil {
		return nil, fmt.Errorf("listing RolloutRequests: %w", err)
	}
	return slices.DeleteFunc(live.Items, func(request v1alpha1.RolloutRequest) bool { return request.Spec.Rollout != rollout.Name }), nil
}

// deliver gives requests the answers that a rollout has stored, and deletes old ones. It returns when the next is old
// enough, or 0. The rollout is nil if it does not exist.
func (r *Reconciler) deliver(
	ctx context.Context, rollout *v1alpha1.FleetRollout, requests []v1alpha1.RolloutRequest,
) (time.Duration, error) {
	delivery := fleet.Deliver(rollout, requests, r.clock.Now())
	var failures []error
	for _, request := range delivery.Answered {
		if err := r.client.Status().Update(ctx, request); client.IgnoreNotFound(err) != nil {
			failures = append(failures, fmt.Errorf("answering RolloutRequest %s: %w", request.Name, err))
		}
	}
	for _, request := range delivery.Obsolete {
		if err := r.client.Delete(ctx, request, client.Preconditions{UID: &request.UID}); client.IgnoreNotFound(err) != nil {
			failures = append(failures, fmt.Errorf("deleting RolloutRequest %s: %w", request.Name, err))
		}
	}
	return delivery.RecheckAfter, errors.Join(failures...)
}

// refuseRequests is deliver for a rollout that is being deleted, or is nil.
func (r *Reconciler) refuseRequests(
	ctx context.Context, name v1alpha1.RolloutReference, rollout *v1alpha1.FleetRollout,
) (time.Duration, error) {
	requests, err := r.observeRequests(ctx, name)
	if err != nil {
		return 0, err
	}
	return r.deliver(ctx, rollout, requests)
}
