package work

import (
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// step is a cluster's way from what it runs to another variant.
type step struct{ from, to fleet.Variant }

// hazard says why a step would take a Service's pods away, or returns nil.
func (c *composer) hazard(s step, work *sent) error {
	order := fleet.Order{Start: true, Refresh: true, Record: fleet.Record{Variant: s.to, Stable: s.from, Previous: work.state.Variant}}
	// What cannot be rendered is a fault of the write.
	next, _ := c.compose(c.withCopies(order), work, render.Keep)
	return next.bridges.Hazard
}

// noteHazards looks at the clusters that have missed a revision. They may have been away when the attempt was checked,
// and what they missed may be the very step that made this one safe.
func (v *View) noteHazards(facts fleet.Facts) {
	status := &facts.Rollout.Status
	if status.Completed == nil || status.RollbackCause != "" {
		return
	}
	composer := v.newComposer(Facts{Facts: facts})
	stableOf := facts.Stables()
	// No cluster was checked whose rendering has come since.
	b := v.revisions.bundleOf(status.RevisionName)
	renderedLate := b != nil && len(b.Packs) > 1
	for name, c := range facts.Clusters {
		if c.Record == nil || c.Record.Attempt == status.Attempt || !c.Reachable || !c.Selected || c.Rendering {
			continue
		}
		s := step{from: stableOf(c), to: fleet.Variant{Revision: status.RevisionName, Inputs: c.Inputs}}
		if s.from.Revision == status.Completed.RevisionName && s.to.Revision != s.from.Revision && !renderedLate {
			continue
		}
		work := v.layout.works[name]
		if hazard := work.hazard.to(s, func() error { return composer.hazard(s, work) }); hazard != nil {
			c.Hazard = hazard.Error()
			facts.Clusters[name] = c
		}
	}
}
