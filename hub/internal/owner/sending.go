package owner

import (
	"cmp"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Conflicts returns the objects for which a revision must wait.
func (c Cluster) Conflicts(wanted render.Claims) (conflicts []Overlap) {
	for id, claim := range wanted {
		if claim.Neutral {
			continue
		}
		other := c.ownerOf(id)
		if other == nil {
			if reserver := c.reserverOf(id, claim); reserver != nil {
				conflicts = append(conflicts, Overlap{Rollout: reserver.Rollout, State: v1alpha1.OverlapWaiting, Object: claim.Name})
			}
			continue
		}
		// What it has been sent already changes nothing, even if the owner has moved on.
		unchanged := c.Own.role(id) != lacks && claim.Content == c.Own.Claims[id].Content
		if claim.Released || !claim.Agrees(other.Claims[id]) && !unchanged {
			conflicts = append(conflicts, Overlap{Rollout: other.Rollout, State: v1alpha1.OverlapWaiting, Object: claim.Name})
		}
	}
	return inOrder(conflicts)
}

// Sending is what a work is to have.
type Sending struct {
	Wanted render.Claims
	// Starts is true if that is a new attempt, and GoesBack if it is a rollback.
	Starts, GoesBack bool
}

// Send returns the marks of a work that is rendered from a revision. It never waits: an object of another's is followed.
func (c Cluster) Send(marks Marks, s Sending) Marks {
	marks.Checked = marks.Checked || s.Starts && !s.GoesBack
	marks.Yielded = false
	followed := idsWhere(s.Wanted, func(id string, claim render.Claim) bool { return c.mustFollow(id, claim, marks, s.Starts) }).All()
	var letGo []string
	if c.Own != nil {
		for id := range c.Own.Claims {
			if _, wanted := s.Wanted[id]; wanted {
				continue
			}
			if marks.Follows.Has(id) {
				followed = append(followed, id)
			}
			if c.Own.hasLetGo(id) {
				letGo = append(letGo, id)
			}
		}
	}
	marks.Follows = render.ListIDs(followed)
	marks.LetGo = render.ListIDs(letGo)
	if s.Starts {
		marks = c.takeOver(marks, s)
	}
	return marks
}

func (c Cluster) mustFollow(id string, claim render.Claim, marks Marks, starts bool) bool {
	other := c.ownerOf(id)
	switch {
	case claim.Neutral:
		return false
	case other == nil:
		// Writing other content than the cluster has is a change like any other, and goes in the waves of a new attempt.
		return !starts && marks.Follows.Has(id) && !c.settled(id, claim)
	case claim.Manager != "" && claim.Agrees(other.Claims[id]) && claim.Content != other.Claims[id].Content:
		return false
	case c.Own.role(id) == writes && other.role(id) == writes:
		// Both were sent by a hub that knew no owners. That is left as it is until either is sent something new.
		return marks.Checked || other.Marks.Checked
	default:
		return true
	}
}

// settled reports whether an object that nobody writes is as a claim wants it, as far as the hub knows.
func (c Cluster) settled(id string, claim render.Claim) bool {
	giver := c.giverOf(id)
	return giver == nil || claim.Agrees(giver.Claims[id])
}

// takeOver notes what a new attempt takes from works that have let it go.
func (c Cluster) takeOver(marks Marks, s Sending) Marks {
	given := func(id string) bool { return c.giverOf(id) != nil && !marks.Follows.Has(id) }
	taken := func(id string) bool { return !s.GoesBack && c.Own.role(id) != writes }
	marks.Inherits = idsWhere(s.Wanted, func(id string, _ render.Claim) bool { return given(id) && (taken(id) || marks.Inherits.Has(id)) })
	marks.TakingOver = idsWhere(s.Wanted, func(id string, _ render.Claim) bool {
		return given(id) && (taken(id) || marks.TakingOver.Has(id))
	})
	return marks
}

// Outdated reports whether the work follows an object that its owner has let go with other content.
func (c Cluster) Outdated() bool {
	if c.Own == nil {
		return false
	}
	for _, id := range c.Own.Marks.Follows.All() {
		if claim := c.Own.Claims[id]; c.Own.role(id) == follows && !claim.Kept && c.ownerOf(id) == nil && !c.settled(id, claim) {
			return true
		}
	}
	return false
}

// Unchanged reports whether a revision would share objects of other rollouts or take them over, and change nothing in the cluster.
func (c Cluster) Unchanged(wanted render.Claims) bool {
	fromOthers := false
	for id, claim := range wanted {
		if claim.Job && !claim.Timed && !c.anyHas(id) {
			return false
		}
		if claim.Neutral {
			continue
		}
		has := cmp.Or(c.ownerOf(id), c.giverOf(id), c.Own)
		if has == nil || has.Claims[id].Content != claim.Content {
			return false
		}
		fromOthers = fromOthers || has != c.Own
	}
	return fromOthers
}

func (c Cluster) anyHas(id string) bool {
	has := func(h *Holding) bool { return h.Claims[id].Name != "" }
	return c.Own != nil && has(c.Own) || slices.ContainsFunc(c.others, has)
}

// Gift is an object in the work that has let it go.
type Gift struct {
	From  *Holding
	Claim render.Claim
}

// Gifts returns those of some objects that are still there to inherit.
func (c Cluster) Gifts(ids render.IDs) (gifts []Gift) {
	for _, id := range ids.All() {
		if giver := c.giverOf(id); giver != nil {
			gifts = append(gifts, Gift{From: giver, Claim: giver.Claims[id]})
		}
	}
	return gifts
}

// Shared returns the objects that the work has, and another writes or has written.
func (c Cluster) Shared() (overlaps []Overlap) {
	if c.Own == nil || c.Alone() {
		return nil
	}
	for id, claim := range c.Own.Claims {
		own := c.Own.role(id)
		other := c.strongest(id)
		if own == follows && other.role(id) >= follows {
			other = c.giverOf(id)
		}
		if other == nil || claim.Kept {
			continue
		}
		overlap := Overlap{Rollout: other.Rollout, Object: claim.Name}
		switch agrees := claim.Agrees(other.Claims[id]); {
		case own == follows && !agrees:
			overlap.State = v1alpha1.OverlapDiffers
		case own == follows:
			overlap.State = v1alpha1.OverlapShared
		case own != writes || other.role(id) != writes:
			continue
		case agrees && !claim.Released:
			overlap.State = v1alpha1.OverlapShared
		default:
			overlap.State = v1alpha1.OverlapContested
		}
		overlaps = append(overlaps, overlap)
	}
	return inOrder(overlaps)
}
