package controller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// finalize deletes the works. One whose deleteOption has changed goes only after its cluster has applied the change,
// or OCM would delete what the user has just asked to keep. After --cascade=orphan the works stay, with that change.
func (r *Reconciler) finalize(ctx context.Context, rollout *v1alpha1.FleetRollout, memory *memory) error {
	if !controllerutil.ContainsFinalizer(rollout, v1alpha1.RolloutFinalizer) {
		return r.releaseRevisions(ctx, rollout.Reference())
	}
	worksStay, err := r.orphaned(ctx, rollout)
	if err != nil {
		return err
	}
	works, err := r.works(ctx, rollout.Reference(), memory)
	if err != nil {
		return err
	}
	composer := newComposer(rollout, &observation{})
	var writes []request
	var waiting string
	for _, cluster := range slices.Sorted(maps.Keys(works)) {
		work := works[cluster]
		var next *composed
		orphaned := true
		if work.DeletionTimestamp == nil && work.unreadable == nil {
			if next, orphaned, err = composer.change(fleet.Order{Record: work.state.Record, Remove: !worksStay}, work); err != nil {
				return err
			}
		}
		switch {
		case next != nil:
			writes = append(writes, func(ctx context.Context) error {
				return inCluster(cluster, r.patchWork(ctx, work, work.state.Record, next))
			})
		case orphaned && work.DeletionTimestamp == nil && !worksStay:
			writes = append(writes, func(ctx context.Context) error { return r.deleteWork(ctx, work) })
		}
		switch {
		case worksStay:
		case !orphaned:
			waiting = fmt.Sprintf("waiting for %s to apply the deleteOption; to delete what it has not orphaned yet, delete ManifestWork %[1]s/%s", cluster, work.Name)
		case waiting == "" && rollout.Spec.CascadeDeletionPolicy == v1alpha1.DeleteForeground:
			waiting = fmt.Sprintf("waiting for %d ManifestWorks to go, such as %s/%s", len(works), cluster, work.Name)
		}
	}
	// The events of these writes ask for the next pass.
	err = inParallel(ctx, rotated(writes, memory.resumeAt)[:min(len(writes), writesPerPass)])
	if memory.resumeAfter(writesPerPass, err); err != nil {
		return err
	}
	if waiting == "" && len(writes) > writesPerPass {
		waiting = fmt.Sprintf("%d ManifestWorks are left to go through", len(writes))
	}
	if waiting != "" {
		return r.say(ctx, rollout, v1alpha1.ConditionReconciling, v1alpha1.ReasonDeleting, waiting)
	}
	approvals, err := r.approvals(ctx, rollout)
	for i := range approvals {
		err = errors.Join(err, client.IgnoreNotFound(r.client.Delete(ctx, approvals[i].DeepCopy())))
	}
	if err != nil {
		return err
	}
	if err := r.setFinalizer(ctx, rollout, controllerutil.RemoveFinalizer); client.IgnoreNotFound(err) != nil {
		return err
	}
	// They go last, since they show whether the works are to stay.
	return r.releaseRevisions(ctx, rollout.Reference())
}
