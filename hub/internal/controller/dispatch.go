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
	// writesPerPass is roughly when a pass ends, so that other rollouts get a turn and news of a failure is read.
	writesPerPass = 500
	// sharedInterval is how often a cluster is checked for the end of a work that shares data with ours.
	sharedInterval = 5 * time.Minute
)

type write func(context.Context) error

// demand is all that decides a work's spec, besides the work itself, while its record stays as it is.
type demand struct {
	rollout                                   parsedKey
	revisions                                 int
	stable, baseline                          fleet.Variant
	soak                                      time.Duration
	refresh, paused, expedited, prune, remove bool
}

// carryOut brings the works into line with the orders, and reports whether it got to all of them. A failure frees a slot,
// so it is stored before anything starts.
func (r *Reconciler) carryOut(ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation, orders []fleet.Order) (done bool, err error) {
	composer, memory := newComposer(rollout, seen), seen.memory
	fails := func(order *fleet.Order) bool {
		return order.Record.Failure != "" && seen.works[order.Cluster].state.Failure == ""
	}
	var failures, others []write
	for i := range orders {
		if order := &orders[i]; fails(order) {
			w, err := r.writeFor(composer, order)
			if err != nil {
				return false, err
			}
			failures = append(failures, func(ctx context.Context) error {
				err := w(ctx)
				if err == nil {
					r.announceFailure(ctx, rollout, seen.works[order.Cluster], order.Record.Failure)
				}
				return err
			})
		}
	}

	recheckShared := r.clock.Since(memory.sharedChecked) >= sharedInterval
	first, taken := min(memory.resumeAt, len(orders)), 0
	for _, some := range slices.Concat(slices.Collect(slices.Chunk(orders[first:], writesPerPass/5)), slices.Collect(slices.Chunk(orders[:first], writesPerPass/5))) {
		if len(others) >= writesPerPass {
			break
		}
		if err := r.noteShared(ctx, composer, some, recheckShared); err != nil {
			return false, err
		}
		for i := range some {
			if taken++; fails(&some[i]) {
				continue
			}
			if w, err := r.writeFor(composer, &some[i]); err != nil {
				return false, err
			} else if w != nil {
				others = append(others, w)
			}
		}
	}
	if done = taken == len(orders); done && recheckShared {
		memory.sharedChecked = r.clock.Now()
	}
	if err = writeAll(ctx, failures); err == nil {
		err = writeAll(ctx, others)
	}
	if memory.resumeAt = 0; err != nil {
		memory.resumeAt = (first + taken) % len(orders)
	}
	return done, err
}

// noteShared looks for other owners in each cluster that is new, and when due in those that had one. The cache has only
// our own works.
func (r *Reconciler) noteShared(ctx context.Context, composer *composer, orders []fleet.Order, due bool) error {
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

// writeFor returns the one write that an order needs, or nil. Most need none, and are not rendered again to find that out.
func (r *Reconciler) writeFor(composer *composer, order *fleet.Order) (write, error) {
	work, asked := composer.seen.works[order.Cluster], demand{
		rollout: parsedKey{composer.rollout.UID, composer.rollout.Generation}, revisions: len(composer.seen.revisions),
		stable: order.Record.Stable, baseline: order.Record.Baseline, soak: order.Soak,
		refresh: order.Refresh, paused: order.Paused, expedited: order.Expedited, prune: order.Prune, remove: order.Remove,
	}
	if work != nil && !order.Changed && work.satisfies == asked {
		return nil, nil
	}
	w, err := r.newWrite(composer, composer.withCopies(*order), work)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", order.Cluster, err)
	} else if w == nil {
		work.satisfies = asked
	}
	return w, nil
}

func (r *Reconciler) newWrite(composer *composer, order fleet.Order, work *sentWork) (write, error) {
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
