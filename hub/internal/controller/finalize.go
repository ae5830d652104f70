package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/source/supply"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// heirGrace is how long the hub waits before it deletes a rollout's works. A rollout that is renamed is often applied at the same moment,
// and the objects would be gone before the hub had heard of it.
const heirGrace = 2 * time.Second

// deleting is a pass over a rollout that is being deleted. It returns when the next is due. After --cascade=orphan its works stay.
func (r *Reconciler) deleting(ctx context.Context, rollout *v1alpha1.FleetRollout, shelf *supply.Shelf, memory *memory,
) (time.Duration, error) {
	if memory.deletion.uid != rollout.UID {
		memory.deletion = deletion{uid: rollout.UID, seen: r.clock.Now()}
	}
	if isLetGo(rollout) {
		return work.HandoverInterval, errors.Join(r.withdraw(ctx, rollout), r.releaseRevisions(ctx, rollout.Reference()))
	}
	if wait := heirGrace - r.clock.Since(memory.deletion.seen); wait > 0 && rollout.Status.RevisionName != "" {
		return wait, nil
	}
	worksStay, err := r.orphaned(ctx, rollout)
	if err != nil {
		return 0, err
	}
	view, edition, err := r.observeRemains(ctx, rollout, &memory.memo)
	if err != nil {
		return 0, err
	}
	teardown := view.Teardown(rollout, worksStay)
	r.directory.await(rollout.Reference(), teardown.Overlaps.Rollouts())

	// The events of these writes ask for the next pass.
	taken := inTurn(teardown.Clusters, memory.pace.turn())
	err = r.send(ctx, rollout, taken, r.stillHolds(edition, time.Time{}))
	memory.pace.resumeAfter(len(taken), err)
	if len(teardown.Closed) > 0 {
		recheck, planErr := r.tendClosed(ctx, rollout, shelf, memory, teardown)
		return recheck, errors.Join(err, planErr)
	}
	if err := errors.Join(err, r.withdraw(ctx, rollout)); err != nil {
		return 0, err
	}
	if teardown.Waiting == "" && len(taken) < len(teardown.Clusters) {
		teardown.Waiting = fmt.Sprintf("%d ManifestWorks are left to go through", len(teardown.Clusters))
	}
	if teardown.Waiting == "" {
		return work.HandoverInterval, r.letGo(ctx, rollout)
	}
	// It may wait for another rollout.
	r.notePlanned(rollout, edition.book)
	return work.HandoverInterval, r.sayDeleting(ctx, rollout, teardown)
}

// tendClosed plans for the clusters that keep a deleted rollout until they open.
func (r *Reconciler) tendClosed(
	ctx context.Context, rollout *v1alpha1.FleetRollout, shelf *supply.Shelf, memory *memory, teardown work.Teardown,
) (time.Duration, error) {
	seen, err := r.observe(ctx, rollout, shelf, &memory.memo)
	if err != nil {
		return 0, err
	}
	seen.deletion = &fleet.Deletion{Closed: sets.New(teardown.Closed...), Waiting: teardown.Waiting}
	recheck, err := r.planAndApply(ctx, rollout, seen, memory)
	return min(cmp.Or(recheck, work.HandoverInterval), work.HandoverInterval), err
}

// withdraw is for a rollout that will get no more plans. It holds no slot, and takes no request.
func (r *Reconciler) withdraw(ctx context.Context, rollout *v1alpha1.FleetRollout) error {
	r.amendLedger(rollout.Reference(), (*budget.Ledger).Forget)
	_, err := r.refuseRequests(ctx, rollout.Reference(), rollout)
	return err
}

// letGo ends a deletion that has nothing left to wait for.
func (r *Reconciler) letGo(ctx context.Context, rollout *v1alpha1.FleetRollout) error {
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
