package work

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

func marksOf(work *sent) owner.Marks {
	if work == nil {
		return owner.Marks{}
	}
	return work.state.Ownership
}

// fit returns an order that leaves other rollouts' objects alone, and deletes none that another is to take over. It also
// returns those for which a removal or a pruning has to wait. finished says whether the cluster has finished what it was sent.
func (c *composer) fit(order fleet.Order, work *sent, finished bool) (fleet.Order, []owner.Overlap) {
	if c.view.standsAlone(order.Cluster) {
		return order, nil
	}
	cluster := c.view.ownership(order.Cluster)
	record := &order.Record
	record.Ownership = marksOf(work)
	marks := &record.Ownership
	if marks.Yielded && !order.Start {
		order.Prune = false
	} else if c.sourceOf(&order, work) == fromRevision {
		*marks = cluster.Send(*marks, owner.Sending{Wanted: c.wanted(record), Starts: order.Start, GoesBack: record.Rollback})
	}
	if finished {
		marks.Inherits = ""
		if record.Baseline.Revision == "" || record.Baseline.Same(record.Variant) {
			// No rollback can take the objects out of the work again.
			marks.TakingOver = ""
		}
	}

	var awaited []owner.Overlap
	if order.Remove || order.Prune && work.state.Kept > 0 {
		leaving := cluster.Leave(order.Remove)
		marks.Spares = leaving.Spared
		awaited = leaving.Awaited
		if len(awaited) > 0 {
			c.letGo(&order, work, leaving.Objects)
		}
	} else if !marks.Yielded {
		marks.Spares = ""
	}
	order.Refresh = order.Refresh || marks.Yielded
	order.Changed = order.Changed || *marks != marksOf(work)
	return order, awaited
}

// wanted has the stable revision's objects too after a revert, since those are then sent.
func (c *composer) wanted(record *fleet.Record) render.Claims {
	wanted := c.view.claimsOf(record.Variant)
	if record.Reverted && wanted != nil {
		wanted = maps.Clone(wanted)
		maps.Copy(wanted, c.view.claimsOf(record.Stable))
	}
	return wanted
}

// letGo puts off a removal or a pruning. It takes two writes, since the next owner may begin only once the cluster has
// stopped writing the objects for this one.
func (c *composer) letGo(order *fleet.Order, work *sent, objects render.IDs) {
	marks := &order.Record.Ownership
	switch {
	case order.Remove && !marks.Yielded:
		marks.Yielded = true
		// If the cluster comes back, it takes its turn like one that has missed the attempt.
		order.Record.Attempt = v1alpha1.Attempt{}
		order.Record.Rollback = false
	case proof.Seen(work.ManifestWork, work.Generation) && !c.agentHolds(order.Cluster, objects):
		marks.LetGo = objects
	}
	order.Remove = false
	order.Prune = false
}

// hasReleased reports whether a work's releases have all succeeded with what they carry.
func (w *sent) hasReleased(report *v1alpha1.ClusterRolloutStatus) bool {
	return report != nil && report.Status.Phase == v1alpha1.ReportSucceeded && ptr.Equal(report.Status.Attempt, &w.state.Attempt)
}

// agentHolds reports whether a cluster's agent still tells of a release for one of some objects.
func (c *composer) agentHolds(cluster string, objects render.IDs) bool {
	report := c.view.layout.reports[cluster]
	return report != nil && slices.ContainsFunc(report.Status.Releases, func(release v1alpha1.ReleaseReport) bool {
		return objects.Has(render.WorkloadID(release.WorkloadRef))
	})
}

// inheritsApplication reports whether a cluster has been through an install under another rollout. For a revision with
// workloads, it takes one of those to show that.
func (c *composer) inheritsApplication(record *fleet.Record) bool {
	inherits := record.Ownership.Inherits
	if inherits == "" {
		return false
	}
	hasWorkload := false
	for id, claim := range c.view.claimsOf(record.Variant) {
		if claim.Workload && inherits.Has(id) {
			return true
		}
		hasWorkload = hasWorkload || claim.Workload
	}
	return !hasWorkload
}

type inheritanceKey string

// inheritance returns what a cluster has from other rollouts in place of a stable revision, or nil. Clusters that have the
// same get the same pointer.
func (c *composer) inheritance(order *fleet.Order) *render.Inheritance {
	ids := order.Record.Ownership.Inherits
	if ids == "" {
		return nil
	}
	gifts := c.view.ownership(order.Cluster).Gifts(ids)
	var key inheritanceKey
	for _, gift := range gifts {
		key += inheritanceKey(fmt.Sprintln(gift.From.Hash, gift.Claim.Position))
	}
	return remember(&c.memo, key, func() *render.Inheritance {
		inheritance := &render.Inheritance{}
		for _, gift := range gifts {
			inheritance.Add(gift.From.Work, gift.Claim)
		}
		return inheritance
	})
}
