package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

const (
	parallelWrites = 8
	// sharedInterval is how often a cluster is checked for the end of a work that shares data with ours.
	sharedInterval = 5 * time.Minute
)

type write func(context.Context) error

// carryOut brings the works into line with the orders. A failure frees a slot, so it is stored before anything starts.
func (r *Reconciler) carryOut(ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation, orders []fleet.Order) error {
	composer := r.newComposer(rollout, seen)
	if err := r.noteShared(ctx, composer, orders); err != nil {
		return err
	}
	var failures, others []write
	for _, order := range orders {
		work := seen.works[order.Cluster]
		w, err := r.writeFor(composer, composer.withCopies(order), work)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", order.Cluster, err)
		case w == nil:
		case work != nil && order.Record.Failure != "" && work.state.Failure == "":
			failures = append(failures, func(ctx context.Context) error {
				err := w(ctx)
				if err == nil {
					r.announceFailure(ctx, rollout, work, order.Record.Failure)
				}
				return err
			})
		default:
			others = append(others, w)
		}
	}
	if err := writeAll(ctx, failures); err != nil {
		return err
	}
	return writeAll(ctx, others)
}

// noteShared looks for other owners in each cluster that is new, and now and then in those that had one. The cache has
// only our own works.
func (r *Reconciler) noteShared(ctx context.Context, composer *composer, orders []fleet.Order) error {
	last, known := r.sharedChecked.Get(composer.rollout.UID)
	due := !known || r.clock.Since(last.(time.Time)) >= sharedInterval
	if due {
		r.sharedChecked.Add(composer.rollout.UID, r.clock.Now())
	}
	var reads []write
	for i, order := range orders {
		work := composer.seen.works[order.Cluster]
		if work != nil && (work.state.Shared == "" || !order.Start && !due) || composer.rollout.Spec.ManifestWorkTemplate.DeleteOption != nil {
			continue
		}
		if content := composer.content(order.Record.Variant); content != nil && content.HoldsData() {
			reads = append(reads, func(ctx context.Context) error {
				var works workv1.ManifestWorkList
				if err := r.live.List(ctx, &works, client.InNamespace(order.Cluster)); err != nil {
					return fmt.Errorf("%s: listing its ManifestWorks: %w", order.Cluster, err)
				}
				own := composer.rollout.Reference().WorkName()
				orders[i].Record.Shared = content.SharedWith(slices.DeleteFunc(works.Items, func(w workv1.ManifestWork) bool { return w.Name == own }))
				orders[i].Changed = order.Changed || orders[i].Record.Shared != order.Record.Shared
				return nil
			})
		}
	}
	return writeAll(ctx, reads)
}

// writeFor returns the one write that an order needs, or nil.
func (r *Reconciler) writeFor(composer *composer, order fleet.Order, work *sentWork) (write, error) {
	rollout := composer.rollout
	if work == nil {
		next, err := composer.compose(order, nil, render.Keep)
		return func(ctx context.Context) error {
			return inCluster(order.Cluster, r.createWork(ctx, rollout.Reference(), order, next))
		}, err
	}
	next, orphaned, err := composer.change(order, work)
	switch {
	case err != nil:
		return nil, err
	case order.Remove && orphaned:
		return func(ctx context.Context) error {
			err := r.deleteWork(ctx, work)
			if err == nil {
				r.announceRemoval(ctx, rollout, work)
			}
			return err
		}, nil
	case next != nil || order.Changed || work.overcounted():
		return func(ctx context.Context) error {
			return inCluster(order.Cluster, r.patchWork(ctx, work, order.Record, next))
		}, nil
	default:
		return nil, nil
	}
}

func inCluster(cluster string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: writing its ManifestWork: %w", cluster, err)
	}
	return nil
}

// writeAll tries every write, so that one cluster's trouble does not stop the others, and returns the first error.
func writeAll(ctx context.Context, writes []write) error {
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, w := range writes {
		group.Go(func() error { return w(ctx) })
	}
	return group.Wait()
}
