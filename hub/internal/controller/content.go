package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source/supply"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// The Secrets that hold a revision's content are owned and held as the revision is, and go after it.

// refreshShelf returns nil for a rollout that has never had references.
func (r *Reconciler) refreshShelf(ctx context.Context, rollout *v1alpha1.FleetRollout) (*supply.Shelf, error) {
	revisions, err := listRevisions(ctx, r.client, rollout.Reference())
	if err != nil {
		return nil, err
	}
	return r.library.Refresh(ctx, rollout, revisions)
}

// orderContent has what the clusters lack built in the background. It returns when to try again, or 0.
func orderContent(ctx context.Context, seen *observation, facts work.Facts) time.Duration {
	if seen.shelf == nil {
		return 0
	}
	return seen.shelf.Order(ctx, supply.Needs{
		Fleet:      func() ([]*clusterv1.ManagedCluster, bool) { return seen.view.Fleet(facts) },
		Invalid:    seen.view.Wanted() == nil,
		Renderings: seen.view.Unrendered(),
	})
}

// tendContent claims the Secrets that are needed, and deletes the others.
func (r *Reconciler) tendContent(ctx context.Context, rollout *v1alpha1.FleetRollout, shelf *supply.Shelf) (err error) {
	keep, obsolete := shelf.Sort()
	for _, secret := range keep {
		err = errors.Join(err, r.claimSecret(ctx, rollout, secret))
	}
	for _, secret := range obsolete {
		err = errors.Join(err, r.releaseSecret(ctx, secret))
		if secret.DeletionTimestamp == nil {
			err = errors.Join(err, client.IgnoreNotFound(r.secrets.Delete(ctx, asSecret(secret))))
		}
	}
	return err
}

func (r *Reconciler) claimSecret(ctx context.Context, rollout *v1alpha1.FleetRollout, secret *metav1.PartialObjectMetadata) error {
	claimed := asSecret(secret)
	revision.Claim(claimed, rollout)
	if equality.Semantic.DeepEqual(claimed.ObjectMeta, secret.ObjectMeta) {
		return nil
	}
	if err := r.checkAdoption(ctx, rollout, secret); err != nil {
		return err
	}
	return r.patchSecret(ctx, secret, claimed)
}

func (r *Reconciler) releaseSecret(ctx context.Context, secret *metav1.PartialObjectMetadata) error {
	released := asSecret(secret)
	changed := controllerutil.RemoveFinalizer(released, v1alpha1.RevisionFinalizer)
	if !changed {
		return nil
	}
	return r.patchSecret(ctx, secret, released)
}

// patchSecret overlooks a conflict, since the change that it met asks for another pass.
func (r *Reconciler) patchSecret(ctx context.Context, before, after *metav1.PartialObjectMetadata) error {
	err := r.secrets.Patch(ctx, after, client.MergeFromWithOptions(asSecret(before), client.MergeFromWithOptimisticLock{}))
	if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
		return fmt.Errorf("updating a Secret that holds its content: %w", err)
	}
	return nil
}

// asSecret returns a copy that has its kind.
func asSecret(secret *metav1.PartialObjectMetadata) *metav1.PartialObjectMetadata {
	copied := metadataOf(v1alpha1.SecretKind)
	secret.ObjectMeta.DeepCopyInto(&copied.ObjectMeta)
	return copied
}

// releaseContent is for a rollout that is gone, or as good as gone. The garbage collector deletes the Secrets, unless they are orphaned.
func (r *Reconciler) releaseContent(ctx context.Context, rollout v1alpha1.RolloutReference, revisions []*v1alpha1.FleetRevision) error {
	if !supply.Uses(named(rollout), revisions) && !r.metadata.watches(v1alpha1.SecretKind) {
		return nil
	}
	secrets, err := r.metadata.Stored(ctx, rollout)
	for i := range secrets {
		err = errors.Join(err, r.releaseSecret(ctx, &secrets[i]))
	}
	return err
}
