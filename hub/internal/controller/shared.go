package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// sharedInterval is how often a cluster is checked for the end of a work that shares data with ours.
const sharedInterval = 5 * time.Minute

// noteShared looks for other owners in each cluster that is new, and when due in those that had one. The cache has only
// our own works.
func (r *Reconciler) noteShared(ctx context.Context, composer *composer, orders []fleet.Order) error {
	checked, own := composer.seen.memory.sharedChecked, composer.rollout.Reference().WorkName()
	var reads []request
	for i := range orders {
		order := &orders[i]
		work := composer.seen.works[order.Cluster]
		if work != nil && work.state.Shared == "" || composer.rollout.Spec.ManifestWorkTemplate.DeleteOption != nil {
			delete(checked, order.Cluster)
			continue
		}
		if work != nil && !order.Start && r.clock.Since(checked[order.Cluster]) < sharedInterval {
			continue
		}
		checked[order.Cluster] = r.clock.Now()
		if content := composer.content(order.Record.Variant); content != nil && content.HoldsData() {
			reads = append(reads, func(ctx context.Context) error {
				var works workv1.ManifestWorkList
				if err := r.live.List(ctx, &works, client.InNamespace(order.Cluster)); err != nil {
					return fmt.Errorf("%s: listing its ManifestWorks: %w", order.Cluster, err)
				}
				shared := content.SharedWith(slices.DeleteFunc(works.Items, func(w workv1.ManifestWork) bool { return w.Name == own }))
				order.Changed, order.Record.Shared = order.Changed || shared != order.Record.Shared, shared
				return nil
			})
		}
	}
	return inParallel(ctx, reads)
}
