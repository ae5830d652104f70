package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
)

// A rollout owns its revisions, and holds each with a finalizer. The finalizer keeps one that is in use, and the loss of
// the owner is the only lasting sign that the rollout was deleted with --cascade=orphan.

// claimRevisions claims those that an older hub stored, or that a backup or an orphaning left with no owner. It releases
// those of an earlier rollout of the same name.
func (r *Reconciler) claimRevisions(ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation) error {
	var err error
	for _, stored := range seen.revisions {
		err = errors.Join(err, r.claimRevision(ctx, rollout, seen, stored))
	}
	for _, stored := range seen.predecessors {
		err = errors.Join(err, r.releaseRevision(ctx, stored))
	}
	return err
}

func (r *Reconciler) claimRevision(
	ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation, stored *v1alpha1.FleetRevision,
) error {
	// The spec can be large, and is not changed.
	claimed := *stored
	claimed.ObjectMeta = *stored.ObjectMeta.DeepCopy()
	revision.Claim(&claimed, rollout)
	if equality.Semantic.DeepEqual(claimed.ObjectMeta, stored.ObjectMeta) {
		return nil
	}
	if err := r.checkAdoption(ctx, rollout, stored); err != nil {
		return err
	}
	patched := claimed.DeepCopy()
	if err := r.client.Patch(ctx, patched, client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("claiming FleetRevision %s: %w", stored.Name, err)
	}
	seen.revisions[stored.Name] = patched
	return nil
}

// checkAdoption is needed because the cache may show that an object was orphaned before it shows the deletion that did so.
func (r *Reconciler) checkAdoption(ctx context.Context, rollout *v1alpha1.FleetRollout, object metav1.Object) error {
	if metav1.GetControllerOf(object) != nil {
		return nil
	}
	var now v1alpha1.FleetRollout
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(rollout), &now); err != nil {
		return fmt.Errorf("reading the FleetRollout before it adopts %s: %w", object.GetName(), err)
	}
	if now.UID != rollout.UID || now.DeletionTimestamp != nil {
		rollouts := v1alpha1.GroupVersion.WithResource("fleetrollouts").GroupResource()
		return apierrors.NewConflict(rollouts, rollout.Name, fmt.Errorf("it was deleted, and does not adopt %s", object.GetName()))
	}
	return nil
}

// releaseRevisions is for a rollout that is gone, or as good as gone.
func (r *Reconciler) releaseRevisions(ctx context.Context, rollout v1alpha1.RolloutReference) error {
	revisions, err := listRevisions(ctx, r.client, rollout)
	if err != nil {
		return err
	}
	if err := r.releaseContent(ctx, rollout, revisions); err != nil {
		return err
	}
	for _, stored := range revisions {
		if err := r.releaseRevision(ctx, stored); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reconciler) releaseRevision(ctx context.Context, stored *v1alpha1.FleetRevision) error {
	if !controllerutil.ContainsFinalizer(stored, v1alpha1.RevisionFinalizer) {
		return nil
	}
	released := stored.DeepCopy()
	controllerutil.RemoveFinalizer(released, v1alpha1.RevisionFinalizer)
	err := r.client.Patch(ctx, released, client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{}))
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("releasing FleetRevision %s: %w", stored.Name, err)
	}
	return nil
}

// orphaned reports whether a rollout was deleted with --cascade=orphan. The garbage collector takes the owner off the
// revisions and then removes its finalizer, and the cache may show the second before the first.
func (r *Reconciler) orphaned(ctx context.Context, rollout *v1alpha1.FleetRollout) (bool, error) {
	if controllerutil.ContainsFinalizer(rollout, metav1.FinalizerOrphanDependents) {
		return true, nil
	}
	var revisions metav1.PartialObjectMetadataList
	revisions.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("FleetRevisionList"))
	err := r.live.List(ctx, &revisions, client.InNamespace(rollout.Namespace), client.MatchingLabels(rollout.Reference().Labels()))
	if err != nil {
		return false, fmt.Errorf("listing FleetRevisions: %w", err)
	}
	ownerless := func(revision metav1.PartialObjectMetadata) bool { return metav1.GetControllerOf(&revision) == nil }
	return slices.ContainsFunc(revisions.Items, ownerless), nil
}
