package controller

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// observeNeighbours reads the other rollouts that have an object in common with one. Most have none.
func (r *Reconciler) observeNeighbours(
	ctx context.Context, rollout *v1alpha1.FleetRollout, clusters map[string]*clusterv1.ManagedCluster,
) ([]owner.Neighbour, error) {
	listings, err := r.directory.meeting(ctx, r.client, rollout.Reference())
	if err != nil {
		return nil, err
	}
	slices.SortFunc(listings, func(a, b listing) int {
		return cmp.Or(cmp.Compare(a.rollout.Namespace, b.rollout.Namespace), cmp.Compare(a.rollout.Name, b.rollout.Name))
	})
	neighbours := make([]owner.Neighbour, len(listings))
	for i, other := range listings {
		n := &neighbours[i]
		*n = owner.Neighbour{Rollout: other.rollout.Reference(), Deleting: other.rollout.DeletionTimestamp != nil, Wants: other.wants}
		if keepsUp(other.rollout) {
			n.OnlyFor = other.onlyFor
		}
		works, err := listWorks(ctx, r.client, n.Rollout)
		if err != nil {
			return nil, err
		}
		other.entry.holdingsMu.Lock()
		n.Holdings = work.Holdings(other.rollout, works, &other.entry.holdings)
		other.entry.holdingsMu.Unlock()
		if err := r.observeReach(ctx, n, other.rollout, rollout, clusters); err != nil {
			return nil, err
		}
	}
	return neighbours, nil
}

// keepsUp is false for a rollout that may be late in following its spec, or a cluster's labels.
func keepsUp(rollout *v1alpha1.FleetRollout) bool {
	status := &rollout.Status
	return status.ObservedGeneration == rollout.Generation && status.Outcome == v1alpha1.OutcomeCompleted &&
		!status.Actions.Paused && !status.Actions.HoldsRevisions
}

// observeReach notes which clusters a neighbour selects. A rollout that is renamed in git is often applied along with its
// Placement, and just before the old one is pruned, so decisions that are yet to come count too.
func (r *Reconciler) observeReach(
	ctx context.Context, n *owner.Neighbour, other, own *v1alpha1.FleetRollout, clusters map[string]*clusterv1.ManagedCluster,
) error {
	stages, _, err := observeStages(ctx, r.client, other)
	if err != nil {
		return err
	}
	if err := checkBindings(ctx, r.client, other.Namespace, stages, clusters); err != nil {
		return err
	}
	n.Selected = sets.New[string]()
	sameNamespace := other.Namespace == own.Namespace
	for _, stage := range stages {
		for _, group := range stage.Decisions {
			maps.Copy(n.Selected, group)
		}
		n.Undecided = n.Undecided || stage.Uncertain != "" || sameNamespace && stage.Invalid != ""
		isStage := func(ref v1alpha1.Stage) bool { return ref.Name == stage.Name }
		n.SamePlacement = n.SamePlacement || sameNamespace && slices.ContainsFunc(own.Spec.PlacementRefs, isStage)
	}
	return nil
}

// unknownHeir says which other rollout may want the objects of one, though it cannot tell yet, or returns "".
func (r *Reconciler) unknownHeir(ctx context.Context, rollout *v1alpha1.FleetRollout) (string, error) {
	rollouts, err := listRollouts(ctx, r.client)
	if err != nil {
		return "", err
	}
	var waits []string
	for i := range rollouts {
		if other := &rollouts[i]; other.UID != rollout.UID && owner.MayInherit(other, rollout) {
			waits = append(waits, wording.UnknownHeir(other.Reference()))
		}
	}
	if len(waits) == 0 {
		return "", nil
	}
	return slices.Min(waits), nil
}

// watchNeighbours wakes a rollout when one that it awaits changes.
func watchNeighbours(b *builder.Builder, d *directory) {
	requests := func(rollout v1alpha1.RolloutReference) (requests []ctrl.Request) {
		for _, awaiting := range d.awaiting(rollout) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKey(awaiting)})
		}
		return requests
	}
	b.Watches(&v1alpha1.FleetRollout{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []ctrl.Request {
		return requests(v1alpha1.RolloutReference(client.ObjectKeyFromObject(o)))
	}), builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	b.Watches(&workv1.ManifestWork{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []ctrl.Request {
		rollout, _ := v1alpha1.RolloutOf(o.GetLabels())
		return requests(rollout)
	}), builder.WithPredicates(predicate.Funcs{UpdateFunc: holdingChanged}))
}

// holdingChanged overlooks what a work's status says of health.
func holdingChanged(e event.UpdateEvent) bool {
	before := e.ObjectOld.(*workv1.ManifestWork)
	after := e.ObjectNew.(*workv1.ManifestWork)
	return before.Generation != after.Generation || !maps.Equal(before.Annotations, after.Annotations) ||
		proof.Seen(before, before.Generation) != proof.Seen(after, after.Generation)
}
