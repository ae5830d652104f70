package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// heirGrace is how long the hub waits before it deletes a rollout's works. A rollout that is renamed is often applied at the same moment,
// and the objects would be gone before the hub had heard of it.
const heirGrace = 2 * time.Second

// deleting is a pass over a rollout that is being deleted. It returns when the next is due.
func (r *Reconciler) deleting(ctx context.Context, rollout *v1alpha1.FleetRollout, memory *memory) (time.Duration, error) {
	r.amendLedger(rollout.Reference(), (*budget.Ledger).Forget)
	if memory.deletion.uid != rollout.UID {
		memory.deletion = deletion{uid: rollout.UID, seen: r.clock.Now()}
	}
	if wait := heirGrace - r.clock.Since(memory.deletion.seen); wait > 0 && rollout.Status.RevisionName != "" {
		_, err := r.refuseRequests(ctx, rollout.Reference(), rollout)
		return wait, err
	}
	// It may wait for another rollout.
	return work.HandoverInterval, r.finalize(ctx, rollout, memory)
}

// finalize takes the rollout from its clusters. After --cascade=orphan its works stay.
func (r *Reconciler) finalize(ctx context.Context, rollout *v1alpha1.FleetRollout, memory *memory) error {
	if _, err := r.refuseRequests(ctx, rollout.Reference(), rollout); err != nil {
		return err
	}
	if !controllerutil.ContainsFinalizer(rollout, v1alpha1.RolloutFinalizer) {
		return r.releaseRevisions(ctx, rollout.Reference())
	}
	worksStay, err := r.orphaned(ctx, rollout)
	if err != nil {
		return err
	}
	view, edition, err := r.observeRemains(ctx, rollout, &memory.memo)
	if err != nil {
		return err
	}
	teardown := view.Teardown(rollout, worksStay)
	r.directory.await(rollout.Reference(), teardown.Overlaps.Rollouts())

	// The events of these writes ask for the next pass.
	taken := inTurn(teardown.Clusters, memory.pace.turn())
	err = r.send(ctx, rollout, taken, r.stillHolds(edition, time.Time{}))
	memory.pace.resumeAfter(len(taken), err)
	if err != nil {
		return err
	}
	if teardown.Waiting == "" && len(taken) < len(teardown.Clusters) {
		teardown.Waiting = fmt.Sprintf("%d ManifestWorks are left to go through", len(teardown.Clusters))
	}
	if teardown.Waiting != "" {
		if err := r.sayDeleting(ctx, rollout, teardown); err != nil {
			return err
		}
		r.notePlanned(rollout, edition.book)
		return nil
	}

	if err := r.deleteApprovals(ctx, rollout); err != nil {
		return err
	}
	if err := r.setFinalizer(ctx, rollout, controllerutil.RemoveFinalizer); client.IgnoreNotFound(err) != nil {
		return err
	}
	// They go last, since they show whether the works are to stay.
	return r.releaseRevisions(ctx, rollout.Reference())
}

func (r *Reconciler) deleteApprovals(ctx context.Context, rollout *v1alpha1.FleetRollout) error {
	approvals, err := listApprovals(ctx, r.client, rollout.Reference())
	for i := range approvals {
		err = errors.Join(err, client.IgnoreNotFound(r.client.Delete(ctx, approvals[i].DeepCopy())))
	}
	return err
}

func (r *Reconciler) setFinalizer(ctx context.Context, rollout *v1alpha1.FleetRollout, change func(client.Object, string) bool) error {
	before := rollout.DeepCopy()
	changed := change(rollout, v1alpha1.RolloutFinalizer)
	if !changed {
		return nil
	}
	return r.client.Patch(ctx, rollout, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
