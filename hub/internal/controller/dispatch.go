package controller

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

const (
	parallelWrites = 8
	// writesPerPass is roughly when a pass ends, so that other rollouts get a turn and news of a failure is read.
	writesPerPass = 500
	// ordersPerLook is how many orders are turned into writes before those are counted again.
	ordersPerLook = 100
)

// request is one call to the API server.
type request func(context.Context) error

// demand is all that decides a work's spec, besides the work itself, while its record stays as it is.
type demand struct {
	rollout                                                       parsedKey
	revisions                                                     int
	stable, baseline                                              fleet.Variant
	soak                                                          time.Duration
	refresh, paused, expedited, prune, remove, withheld, bridging bool
}

// carryOut brings the works into line with the orders, and reports whether it got to all of them. A failure frees a slot,
// so it is stored before anything starts.
func (r *Reconciler) carryOut(ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation, orders []fleet.Order) (done bool, err error) {
	composer, memory := newComposer(rollout, seen), seen.memory
	if err := r.storeFailures(ctx, composer, orders); err != nil {
		return false, err
	}
	maps.DeleteFunc(memory.sharedChecked, func(cluster string, _ time.Time) bool { return seen.works[cluster] == nil })
	var writes []request
	taken := 0
	for some := range slices.Chunk(rotated(orders, memory.resumeAt), ordersPerLook) {
		if len(writes) >= writesPerPass {
			break
		}
		taken += len(some)
		if err = r.noteShared(ctx, composer, some); err != nil {
			break
		}
		for i := range some {
			if seen.newlyFails(&some[i]) {
				continue
			}
			if w, err := r.writeFor(composer, &some[i]); err != nil {
				return false, err
			} else if w != nil {
				writes = append(writes, w)
			}
		}
	}
	err = cmp.Or(err, inParallel(ctx, writes))
	memory.resumeAfter(taken, err)
	return taken == len(orders), err
}

func (o *observation) newlyFails(order *fleet.Order) bool {
	return order.Record.Failure != "" && o.works[order.Cluster].state.Failure == ""
}

func (r *Reconciler) storeFailures(ctx context.Context, composer *composer, orders []fleet.Order) error {
	var writes []request
	for i := range orders {
		if order := &orders[i]; composer.seen.newlyFails(order) {
			w, err := r.writeFor(composer, order)
			if err != nil {
				return err
			}
			writes = append(writes, func(ctx context.Context) error {
				err := w(ctx)
				if err == nil {
					r.announceFailure(ctx, composer.rollout, composer.seen.works[order.Cluster], order.Record.Failure)
				}
				return err
			})
		}
	}
	return inParallel(ctx, writes)
}

// writeFor returns the one write that an order needs, or nil. Most need none, and are not rendered again to find that out.
func (r *Reconciler) writeFor(composer *composer, order *fleet.Order) (request, error) {
	work, asked := composer.seen.works[order.Cluster], demand{
		rollout: parsedKey{composer.rollout.UID, composer.rollout.Generation}, revisions: len(composer.seen.revisions),
		stable: order.Record.Stable, baseline: order.Record.Baseline, soak: order.Soak,
		refresh: order.Refresh, paused: order.Paused, expedited: order.Expedited, prune: order.Prune, remove: order.Remove,
		withheld: composer.seen.withheld(*order),
	}
	asked.bridging = work.bridging(*order)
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

func (r *Reconciler) newWrite(composer *composer, order fleet.Order, work *sentWork) (request, error) {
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

// inParallel tries every request, so that one cluster's trouble does not stop the others, and returns the first error.
func inParallel(ctx context.Context, requests []request) error {
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, send := range requests {
		group.Go(func() error { return send(ctx) })
	}
	return group.Wait()
}
