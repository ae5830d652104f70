package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// ensureAttempt starts an attempt if one is due, and returns the facts as they then stand.
func (r *Reconciler) ensureAttempt(ctx context.Context, rollout *v1alpha1.FleetRollout, seen *observation) (fleet.Facts, error) {
	facts := r.facts(rollout, seen)
	start := fleet.Next(facts)
	if start != nil && start.Rollback == "" {
		err := checkRenders(rollout, seen, facts, start.Revision)
		if _, invalid := errors.AsType[invalidSpec](err); invalid {
			seen.invalid = err
			facts = r.facts(rollout, seen)
			start = fleet.RollbackDue(facts)
		} else if err != nil {
			return facts, err
		}
	}

	name := rollout.Status.RevisionName
	if start != nil {
		name = start.Revision
	}
	if name == facts.Wanted && name != "" {
		if err := r.storeRevision(ctx, rollout, seen); err != nil {
			return facts, err
		}
	}
	if start == nil {
		return facts, nil
	}
	number := rollout.Status.Revision
	if stored := seen.revisions[name]; stored != nil {
		number = stored.Spec.Revision
	}
	// The attempt is stored before any cluster hears of it.
	err := r.writeStatus(ctx, rollout, start.Status(facts, rand.String(10), number))
	return r.facts(rollout, seen), err
}

// checkRenders renders a revision for every cluster, so that one which fails for the last does not reach the first.
func checkRenders(rollout *v1alpha1.FleetRollout, seen *observation, facts fleet.Facts, name string) error {
	parsed, composer, stableOf := seen.stored(name), newComposer(rollout, seen), facts.Stables()
	// The longest number and ID stand in for the attempt's.
	order := fleet.Order{Start: true, Refresh: true, Record: fleet.Record{Attempt: v1alpha1.Attempt{Number: implausibleAttempt, ID: rand.String(10)}}}
	order.Record.Revision = name
	if _, err := composer.compose(order, nil, render.Keep); err != nil {
		return invalidSpec{err}
	}
	for _, cluster := range slices.Sorted(seen.selected) {
		record, work, problem := &order.Record, seen.works[cluster], ""
		if record.Inputs, problem = parsed.inputsFor(seen.clusters[cluster]); problem != "" {
			if fleet.Reachable(seen.clusters[cluster]) {
				return invalidSpec{fmt.Errorf("%s: %s", cluster, problem)}
			}
			continue
		}
		// The cluster's stable and baseline are one or the other, depending on whether it finished.
		before := []fleet.Variant{{}}
		record.Previous = fleet.Variant{}
		if work != nil {
			before = []fleet.Variant{work.state.Baseline, work.state.Variant}
			record.Previous = work.state.Variant
		}
		for _, record.Baseline = range before {
			record.Stable = record.Baseline
			if err := composer.check(composer.withCopies(order), work); err != nil {
				return fmt.Errorf("%s: %w", cluster, err)
			}
		}
		if c := facts.Clusters[cluster]; c.Record != nil && c.Reachable {
			if hazard := composer.hazard(step{from: stableOf(c), to: record.Variant}, work); hazard != nil {
				return invalidSpec{fmt.Errorf("%s: %w", cluster, hazard)}
			}
		}
	}
	return nil
}

// check refuses an order that would not fit a work, or that could not be taken back.
func (c *composer) check(order fleet.Order, work *sentWork) error {
	next, err := c.compose(order, work, render.Keep)
	if err != nil {
		return err
	}
	return c.checkWayBack(order, next)
}
