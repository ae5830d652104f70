package operate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// ErrCreatedAgain is for a rollout whose deletion a GitOps tool, most likely, has undone.
var ErrCreatedAgain = errors.New("it was deleted, but something has created it again; take it out of wherever it is applied from")

// orphanAll also names the person as the author of a rollout that has one, since no change to a spec may leave another's name there.
func (o Operator) orphanAll(ctx context.Context, rollout *v1alpha1.FleetRollout) (client.Patch, error) {
	const spec = `"spec":{"manifestWorkTemplate":{"deleteOption":{"propagationPolicy":"Orphan","selectivelyOrphans":null}}}`
	if !metav1.HasAnnotation(rollout.ObjectMeta, v1alpha1.AuthorAnnotation) {
		return client.RawPatch(types.MergePatchType, []byte("{"+spec+"}")), nil
	}
	user, err := o.WhoAmI(ctx)
	if err != nil {
		return nil, err
	}
	annotations, err := json.Marshal(map[string]string{v1alpha1.AuthorAnnotation: user})
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":%s},%s}`, annotations, spec)), err
}

// Orphans reports whether deleting a rollout leaves all of its application running.
func Orphans(rollout *v1alpha1.FleetRollout) bool {
	return render.OrphansAll(rollout.Spec.ManifestWorkTemplate.DeleteOption)
}

// Detach deletes a rollout, and leaves its application running. It does not wait for the clusters.
func (o Operator) Detach(ctx context.Context, seen *v1alpha1.FleetRollout) error {
	orphanAll, err := o.orphanAll(ctx, seen)
	if err != nil {
		return err
	}
	// A tool that applies the spec again may take the option out between the two writes. The deletion then conflicts.
	return retry.RetryOnConflict(lockBackoff, func() error {
		rollout := seen.DeepCopy()
		if err := o.Client.Patch(ctx, rollout, orphanAll); err != nil {
			return fmt.Errorf("setting the delete option to Orphan: %w", err)
		}
		switch {
		case rollout.DeletionTimestamp != nil && !Orphans(seen):
			return errors.New("it was being deleted already, so some clusters may have lost the application; the others keep it")
		case rollout.DeletionTimestamp != nil:
			return nil
		}
		if err := o.Client.Delete(ctx, rollout, client.Preconditions{UID: &seen.UID, ResourceVersion: &rollout.ResourceVersion}); err != nil {
			return fmt.Errorf("its delete option is now Orphan, but deleting it failed: %w", err)
		}
		return nil
	})
}

// Delete deletes a rollout and its application, unless its spec has changed since it was seen. It does not wait for the clusters.
func (o Operator) Delete(ctx context.Context, seen *v1alpha1.FleetRollout) error {
	return retry.RetryOnConflict(lockBackoff, func() error {
		rollout := &v1alpha1.FleetRollout{}
		if err := o.Client.Get(ctx, client.ObjectKeyFromObject(seen), rollout); err != nil {
			return err
		}
		switch {
		case rollout.UID == seen.UID && rollout.DeletionTimestamp != nil:
			// A second deletion would override --cascade=orphan in the first.
			return errors.New("it is being deleted already")
		case rollout.UID != seen.UID || rollout.Generation != seen.Generation || rollout.Status.RevisionName != seen.Status.RevisionName:
			return errors.New("it has changed since the list was made, so nothing is deleted; run the command again")
		}
		return o.Client.Delete(ctx, rollout, client.Preconditions{UID: &rollout.UID, ResourceVersion: &rollout.ResourceVersion})
	})
}

// AwaitGone waits until a rollout that has been deleted is gone. With an error, it returns the rollout as it was last read.
func (o Operator) AwaitGone(ctx context.Context, deleted *v1alpha1.FleetRollout) (*v1alpha1.FleetRollout, error) {
	last := deleted
	createdAgain := false
	err := view.Poll(ctx, o.Timeout, o.Warn, func(ctx context.Context) (bool, error) {
		rollout := &v1alpha1.FleetRollout{}
		err := o.Client.Get(ctx, client.ObjectKeyFromObject(deleted), rollout)
		switch {
		case apierrors.IsNotFound(err):
			return true, nil
		case err != nil:
			return false, err
		case rollout.UID != deleted.UID:
			createdAgain = true
			return true, nil
		}
		last = rollout
		return false, nil
	})
	if createdAgain {
		return last, ErrCreatedAgain
	}
	return last, err
}
