package work

import (
	"slices"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// noteOverlaps says of each cluster how the rollout stands to the others there, and sums that up.
func (v *View) noteOverlaps(facts fleet.Facts) owner.Summary {
	summary := owner.Summary{}
	if len(v.Neighbours) == 0 {
		return summary
	}
	status := &facts.Rollout.Status
	starts := startChecker{view: v, facts: facts}
	for name, c := range facts.Clusters {
		cluster := v.ownership(name)
		if cluster.Own != nil && (cluster.Own.Marks.Yielded && !c.Selected || !cluster.Own.Marks.Yielded && cluster.Own.Marks.LetGo != "") {
			awaited := cluster.Leave(cluster.Own.Marks.Yielded).Awaited
			summary.Add(name, awaited)
			if cluster.Own.Marks.Yielded && len(awaited) > 0 {
				c.HandsOver = "its work stays, and " + inWords(awaited)
			}
		}
		if !cluster.Alone() {
			summary.Add(name, cluster.Shared())
			c.TakesOver = cluster.Outdated()
			waits := c.Selected && (c.Record == nil || c.Record.Attempt != status.Attempt)
			if waits && !slices.Contains(status.Actions.SkippedClusters, name) {
				summary.Add(name, starts.check(cluster, &c))
			}
		}
		facts.Clusters[name] = c
	}
	return summary
}

// inWords tells of the first rollout among some overlaps of one cluster.
func inWords(overlaps []owner.Overlap) string {
	summary := owner.Summary{}
	summary.Add("", overlaps)
	return wording.Overlap(summary.List()[0])
}

// startChecker looks at what a cluster would be sent next.
type startChecker struct {
	view  *View
	facts fleet.Facts
	// These are made when they are first needed.
	composer *composer
	stableOf func(fleet.Cluster) fleet.Variant
}

// check notes what stands in the way, and returns the objects for which the cluster waits. A rollback waits for none, but
// a cluster that joins during or after one does.
func (s *startChecker) check(cluster owner.Cluster, c *fleet.Cluster) []owner.Overlap {
	status := &s.facts.Rollout.Status
	var installConflicts []owner.Overlap
	if c.Record == nil && status.Completed != nil && c.Uninstallable == "" {
		// The attempt's revision may be the very one that leaves the other rollout's objects alone.
		installed := fleet.Variant{Revision: status.Completed.RevisionName, Inputs: c.InstallInputs}
		installConflicts = cluster.Conflicts(s.view.claimsOf(installed))
		if len(installConflicts) > 0 {
			c.Uninstallable = inWords(installConflicts)
		} else if hazard := s.hazard(cluster, *c, installed); hazard != nil {
			c.Uninstallable = hazard.Error()
		}
		c.InstallUnchanged = s.facts.Slots != nil && cluster.Unchanged(s.view.claimsOf(installed))
	}
	if status.RollbackCause != "" {
		return installConflicts
	}
	next := fleet.Variant{Revision: status.RevisionName, Inputs: c.Inputs}
	conflicts := cluster.Conflicts(s.view.claimsOf(next))
	if len(conflicts) > 0 {
		c.OtherOwner = inWords(conflicts)
		c.OwnerIsDeleted = !slices.ContainsFunc(conflicts, s.view.otherStays)
	} else if hazard := s.hazard(cluster, *c, next); hazard != nil {
		c.Hazard = hazard.Error()
	}
	// A work that is not healthy may ask for more than the cluster has.
	settled := c.Record == nil || c.Verdict.Outcome == proof.Healthy
	c.Unchanged = s.facts.Slots != nil && settled && cluster.Unchanged(s.view.claimsOf(next))
	return conflicts
}

// otherStays reports whether the other rollout of an overlap is not being deleted.
func (v *View) otherStays(overlap owner.Overlap) bool {
	return !slices.ContainsFunc(v.Neighbours, func(n owner.Neighbour) bool { return n.Rollout == overlap.Rollout && n.Deleting })
}

// hazard says why taking over another rollout's objects would take a Service's pods away, or returns nil.
func (s *startChecker) hazard(cluster owner.Cluster, c fleet.Cluster, next fleet.Variant) error {
	work := s.view.layout.works[cluster.Name]
	order := fleet.Order{Cluster: cluster.Name, Start: true, Refresh: true, Record: fleet.Record{Variant: next}}
	order.Record.Ownership = cluster.Send(marksOf(work), owner.Sending{Wanted: s.view.claimsOf(next), Starts: true})
	if order.Record.Ownership.Inherits == "" {
		return nil
	}
	if s.composer == nil {
		s.composer = s.view.newComposer(Facts{Facts: s.facts})
		s.composer.atOnce = true
		s.stableOf = s.facts.Stables()
	}
	if c.Record != nil {
		order.Record.Stable = s.stableOf(c)
		order.Record.Previous = c.Record.Variant
	}
	// What cannot be rendered is a fault of the write.
	spec, _ := s.composer.compose(s.composer.withCopies(order), work, render.Keep)
	return spec.bridges.Hazard
}

// sparedForHeir takes out of an order what would delete an object while an heir is unknown, and reports whether it did.
func (v *View) sparedForHeir(order fleet.Order) (_ fleet.Order, putOff bool) {
	work := v.layout.works[order.Cluster]
	if v.UnknownHeir == "" || work == nil || !order.Remove && (!order.Prune || work.state.Kept == 0) {
		return order, false
	}
	order.Remove, order.Prune = false, false
	return order, true
}
