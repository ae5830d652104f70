package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
)

// keptApprovals is how many of a rollout's stay as a record, besides those of its current attempt.
const keptApprovals = 100

// storeRevision creates the spec's revision, unless it exists. One that was deleted in mid-attempt keeps its number.
func (r *Reconciler) storeRevision(ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation) error {
	wanted := seen.view.Wanted()
	// The revision may have outlasted its content.
	if err := seen.shelf.Save(ctx); err != nil {
		return r.sayNotStored(ctx, rollout, wanted, err)
	}
	if seen.revisions[wanted.Name] != nil {
		return nil
	}
	stored := wanted.DeepCopy()
	stored.Spec.Revision = rollout.Status.Revision
	if rollout.Status.RevisionName != stored.Name {
		for _, other := range seen.revisions {
			stored.Spec.Revision = max(stored.Spec.Revision, other.Spec.Revision)
		}
		stored.Spec.Revision++
	}
	revision.Claim(stored, rollout)
	if err := r.client.Create(ctx, stored); err != nil {
		return r.sayNotStored(ctx, rollout, wanted, err)
	}
	seen.revisions[stored.Name] = stored
	return nil
}

func (r *Reconciler) sayNotStored(ctx context.Context, rollout *v1alpha1.FleetRollout, wanted *v1alpha1.FleetRevision, err error) error {
	err = fmt.Errorf("storing FleetRevision %s: %w", wanted.Name, err)
	return errors.Join(err, r.say(ctx, rollout, v1alpha1.ReasonBlocked, err.Error()))
}

// markCompleted lets a revision serve as a baseline after the status has moved on to another.
func (r *Reconciler) markCompleted(ctx context.Context, completed *v1alpha1.RevisionAttempt, seen *observation) error {
	if completed == nil {
		return nil
	}
	stored := seen.revisions[completed.RevisionName]
	if stored == nil || stored.Status.CompletedAttempt >= completed.Attempt.Number {
		return nil
	}
	marked := stored.DeepCopy()
	marked.Status.CompletionTime = cmp.Or(marked.Status.CompletionTime, &metav1.Time{Time: r.clock.Now()})
	marked.Status.CompletedAttempt = completed.Attempt.Number
	if err := r.client.Status().Patch(ctx, marked, client.MergeFrom(stored)); err != nil {
		return fmt.Errorf("marking FleetRevision %s as completed: %w", stored.Name, err)
	}
	seen.revisions[marked.Name] = marked
	return nil
}

// trimHistory deletes obsolete revisions and the oldest approvals of earlier attempts, and lets unused revisions go.
func (r *Reconciler) trimHistory(ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation, next fleet.Decision) error {
	for _, name := range next.Unused {
		if err := r.releaseRevision(ctx, seen.revisions[name]); err != nil {
			return err
		}
	}
	var old []client.Object
	for _, name := range next.Obsolete {
		old = append(old, seen.revisions[name])
	}
	for i, approval := range seen.approvals {
		if i >= keptApprovals && approval.Spec.AttemptID != rollout.Status.Attempt.ID {
			old = append(old, &seen.approvals[i])
		}
	}
	for _, object := range old {
		if err := r.client.Delete(ctx, object.DeepCopyObject().(client.Object)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s: %w", object.GetName(), err)
		}
	}
	return nil
}
