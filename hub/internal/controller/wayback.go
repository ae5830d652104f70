package controller

import (
	"fmt"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// checkWayBack renders what would follow an order if it failed: the revert, and the rollback from before and after the
// cluster has finished. The work is as the order would leave it.
func (c *composer) checkWayBack(order fleet.Order, next composed) error {
	if order.Record.Baseline.Revision == "" || c.wayBackFits[next.hash] {
		return nil
	}
	work := &sentWork{
		ManifestWork: &workv1.ManifestWork{Spec: next.Spec},
		state:        workState{Record: order.Record, Spec: next.hash, Kept: next.Kept, Bridged: next.bridges.IDs},
	}
	revert := order
	revert.Start, revert.Record.Reverted = false, true
	rollback := order
	rollback.Record.Rollback, rollback.Record.KeepsSecrets = true, true
	rollback.Record.Variant, rollback.Record.Previous = order.Record.Baseline, order.Record.Variant
	lateRollback := rollback
	lateRollback.Record.Stable = order.Record.Variant

	for _, back := range []fleet.Order{revert, rollback, lateRollback} {
		if back.Record.Reverted && next.releases == 0 || c.content(back.Record.Variant) == nil {
			continue
		}
		if _, err := c.compose(back, work, render.Keep); err != nil {
			return fmt.Errorf("it could not be taken back: %w", err)
		}
	}
	c.wayBackFits[next.hash] = true
	return nil
}
