package work

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// change is what an order asks of a work. The zero value leaves it as it is.
type change struct {
	verb   Verb
	record fleet.Record
	// spec is nil if only the record changes.
	spec *composed
}

// demand is all that decides a work's spec, besides the work itself, while its record stays as it is.
type demand struct {
	rollout                                                       rolloutKey
	revisions                                                     int
	stable, baseline                                              fleet.Variant
	soak                                                          time.Duration
	refresh, paused, expedited, prune, remove, withheld, bridging bool
	detours                                                       string
	advances                                                      bool
}

// changeFor returns what an order asks of a work, which is nil if the cluster has none. Most orders ask for nothing, and
// are not rendered again to find that out.
func (c *composer) changeFor(order *fleet.Order, work *sent) (change, error) {
	if work == nil {
		first := c.withCopies(*order)
		spec, err := c.compose(first, nil, render.Keep)
		if err != nil {
			return change{}, err
		}
		return change{verb: Create, record: first.Record, spec: spec}, nil
	}
	asked := demand{
		rollout: c.view.revisions.spec, revisions: len(c.view.revisions.stored),
		stable: order.Record.Stable, baseline: order.Record.Baseline, soak: order.Soak,
		refresh: order.Refresh, paused: order.Paused, expedited: order.Expedited, prune: order.Prune, remove: order.Remove,
		withheld: c.withheld(order), bridging: c.bridging(order, work), advances: c.advances(order, work), detours: work.detoursKey(),
	}
	if !order.Changed && work.satisfies == asked {
		return change{}, nil
	}
	next := c.withCopies(*order)
	spec, orphaned, err := c.respec(next, work)
	switch {
	case err != nil:
		return change{}, err
	case order.Remove && orphaned:
		return change{verb: Delete}, nil
	case spec != nil || order.Changed || work.overcounted():
		return change{verb: Patch, record: next.Record, spec: spec}, nil
	default:
		work.satisfies = asked
		return change{}, nil
	}
}

// respec returns the spec to write to an existing work, or nil if it has the right one. It also reports whether the
// cluster has put its orphan rules into force, before which nothing may leave the work.
func (c *composer) respec(order fleet.Order, work *sent) (spec *composed, orphaned bool, err error) {
	if c.withheld(&order) && !releasing(c.view.layout.reports[order.Cluster], order.Record.Attempt) {
		order.Refresh = false
	}
	leftovers := render.Keep
	if order.Prune && work.state.Kept > 0 {
		leftovers = render.Shed
	}
	spec, err = c.compose(order, work, leftovers)
	if err != nil {
		return nil, false, err
	}
	orphaned = work.orphansAs(spec.Spec.DeleteOption)
	if orphaned && leftovers == render.Shed {
		spec, err = c.compose(order, work, render.Prune)
		if err != nil {
			return nil, false, err
		}
	}
	differs := spec.hash != work.state.Spec || spec.bridges.IDs != work.state.Bridged || spec.progress != work.state.Progress || work.edited()
	if !order.Refresh {
		differs = !equality.Semantic.DeepEqual(spec.Spec.DeleteOption, work.Spec.DeleteOption)
	}
	if !differs {
		return nil, orphaned, nil
	}
	return spec, orphaned, nil
}
