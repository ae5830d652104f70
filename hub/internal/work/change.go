package work

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/part"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// change is what an order asks of a work. The zero value leaves it as it is.
type change struct {
	verb   Verb
	record fleet.Record
	// spec is nil if only the record changes.
	spec *composed
	// step and state take the place of those two for a cluster with several works.
	step  *part.Step
	state state
}

// demand is all that decides a work's spec, besides the work itself, while its record stays as it is.
type demand struct {
	rollout                                                       rolloutKey
	revisions                                                     int
	stable, baseline                                              fleet.Variant
	soak                                                          time.Duration
	refresh, paused, expedited, prune, remove, withheld, bridging bool
	detours                                                       string
	advances, unreachable, closed                                 bool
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
		if spec.split || c.view.layout.remnants[order.Cluster] != nil {
			return c.inParts(&first, nil, spec)
		}
		return change{verb: Create, record: first.Record, spec: spec}, nil
	}
	asked := demand{
		rollout: c.view.revisions.spec, revisions: len(c.view.revisions.stored),
		stable: order.Record.Stable, baseline: order.Record.Baseline, soak: order.Soak,
		refresh: order.Refresh, paused: order.Paused, expedited: order.Expedited, prune: order.Prune, remove: order.Remove,
		withheld: c.withheld(order), bridging: c.bridging(order, work), advances: c.advances(order, work), detours: work.detoursKey(),
	}
	asked.unreachable = work.parts != nil && !fleet.Reachable(c.view.clusters[order.Cluster])
	asked.closed = work.parts != nil && order.Closed && work.state.Parts.Owed == part.ForRevision
	if !order.Changed && work.satisfies == asked {
		return change{}, nil
	}
	next := c.withCopies(*order)
	if work.parts != nil {
		// What was begun is finished, whichever attempt it was of. What a removal has taken out is not put back.
		next.Refresh = !next.Remove && !asked.closed && (next.Refresh || work.unsettled() || work.edited())
	}
	spec, orphaned, err := c.respec(next, work)
	switch {
	case err != nil:
		return change{}, err
	case spec != nil && (spec.split || work.parts != nil):
		ofParts, err := c.changeOfParts(&next, work, spec, orphaned)
		if err == nil && ofParts.verb == "" {
			work.satisfies = asked
		}
		return ofParts, err
	case order.Remove && orphaned:
		return change{verb: Delete}, nil
	case spec != nil || order.Changed || work.overcounted():
		return change{verb: Patch, record: next.Record, spec: spec}, nil
	default:
		work.satisfies = asked
		return change{}, nil
	}
}

// respec returns the spec to write to an existing work, or nil if it stands alone and has the right one. It also reports
// whether the cluster has put its orphan rules into force, before which nothing may leave the work.
func (c *composer) respec(order fleet.Order, work *sent) (spec *composed, orphaned bool, err error) {
	if c.withheld(&order) && !releasing(c.view.layout.reports[order.Cluster], order.Record.Attempt) {
		order.Refresh = false
	}
	leftovers := render.Keep
	if order.Prune && work.state.Kept > 0 {
		leftovers = render.Shed
	}
	spec, err = c.composeLasting(order, work, leftovers)
	if err == nil {
		orphaned, err = c.orphanedAs(spec, work)
	}
	if err != nil {
		return nil, false, err
	}
	if orphaned && leftovers == render.Shed {
		spec, err = c.composeLasting(order, work, render.Prune)
		if err != nil {
			return nil, false, err
		}
	}
	differs := spec.hash != work.state.Spec || spec.bridges.IDs != work.state.Bridged || spec.progress != work.state.Progress || work.edited()
	if pauses := order.Paused && spec.source == asSentButPaused; !order.Refresh && !pauses {
		differs = !equality.Semantic.DeepEqual(spec.Spec.DeleteOption, work.Spec.DeleteOption)
	}
	if !differs && work.parts == nil {
		return nil, orphaned, nil
	}
	return spec, orphaned, nil
}
