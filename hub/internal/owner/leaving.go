package owner

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Leaving is what stands between a work and the deletion of its objects.
type Leaving struct {
	// Objects are those that are to go.
	Objects render.IDs
	// Awaited are those that another rollout has yet to take over.
	Awaited []Overlap
	// Spared are those that OCM would delete though another work has them, since that one does not own them.
	Spared render.IDs
}

// Leave is for all of the work's objects, or else for those that it only keeps.
func (c Cluster) Leave(all bool) Leaving {
	leaves := func(_ string, claim render.Claim) bool { return all || claim.Kept }
	leaving := Leaving{Objects: idsWhere(c.Own.Claims, leaves)}
	var spared []string
	for _, id := range leaving.Objects.All() {
		claim := c.Own.Claims[id]
		for _, heir := range c.awaitedFor(id, claim) {
			leaving.Awaited = append(leaving.Awaited, Overlap{Rollout: heir, State: v1alpha1.OverlapHandingOver, Object: claim.Name})
		}
		if c.needsSparing(id, claim) {
			spared = append(spared, id)
		}
	}
	leaving.Awaited = inOrder(leaving.Awaited)
	leaving.Spared = render.ListIDs(spared)
	return leaving
}

func (c Cluster) needsSparing(id string, claim render.Claim) bool {
	if claim.Orphaned && !c.Own.Marks.Spares.Has(id) {
		return false
	}
	return slices.ContainsFunc(c.others, func(other *Holding) bool { return !other.Deleting && other.Claims[id].Orphaned })
}

// awaitedFor returns the rollouts that an object must wait for before it leaves the work.
func (c Cluster) awaitedFor(id string, claim render.Claim) []v1alpha1.RolloutReference {
	var unready, wanting []v1alpha1.RolloutReference
	held := false
	for _, n := range c.Neighbours {
		holding := n.Holdings[c.Name]
		switch {
		case n.Deleting:
		case holding.needs(id) && c.hasTakenOver(holding, id, claim):
			if holding.role(id) == writes || claim.Neutral {
				// Any other that wants it now has this one to deal with.
				return nil
			}
			held = true
		case holding.needs(id):
			unready = append(unready, n.Rollout)
		case holding != nil && n.OnlyFor != nil && holding.AllOf == *n.OnlyFor:
			// It has all that it wants here.
		case n.Wants.Has(id) && (n.Undecided || n.Selected.Has(c.Name) || n.SamePlacement && !c.Reachable):
			wanting = append(wanting, n.Rollout)
		}
	}
	switch {
	case held || len(unready) > 0:
		return unready
	case claim.Orphaned && !claim.Workload:
		// It stays anyway. A workload's heir also needs to know what it runs.
		return nil
	default:
		return wanting
	}
}

// needs reports whether a work has an object as part of its revision.
func (h *Holding) needs(id string) bool {
	if h == nil || h.Deleting {
		return false
	}
	claim, found := h.Claims[id]
	return found && !claim.Kept
}

func (c Cluster) hasTakenOver(heir *Holding, id string, claim render.Claim) bool {
	theirs := heir.Claims[id]
	applied := theirs.Position < len(heir.Applied) && heir.Applied[theirs.Position]
	switch {
	case claim.Neutral, c.Own.Marks.Follows.Has(id):
		return applied || claim.Orphaned
	case heir.role(id) == follows:
		// Once this work is gone, nothing would tell the follower that the cluster has other content than its own.
		return applied && (theirs.Agrees(claim) || c.strongest(id).role(id) == writes)
	default:
		return applied && !heir.Marks.TakingOver.Has(id)
	}
}
