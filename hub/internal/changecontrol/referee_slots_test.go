package changecontrol

import (
	"math"
	"math/bits"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
)

// occupancy returns the clusters in which a rollout has a slot of a policy.
type occupancy func(*rule, *rollout) siteSet

func slotOf(r *rollout, p *place) v1alpha1.Slot {
	return v1alpha1.Slot{Cluster: p.name, Rollout: r.Reference(), AttemptID: p.work.record.Attempt.ID}
}

func (w *work) hasSlot() bool { return w.inFlight() && !w.record.Rollback && !w.record.Handover }

// inFlight goes by the works, and by the starts that are on their way.
func (s *simulation) inFlight(p *rule, r *rollout) (taken siteSet) {
	for _, at := range r.places {
		if at.work.hasSlot() && (!at.work.stalled || !slices.Contains(p.freed, slotOf(r, at))) {
			taken |= at.alone()
		}
	}
	if r.pass != nil && r.pass.changes == s.hub.changes {
		taken |= r.pass.takes
	}
	return taken
}

// hasRoom reports whether every policy would let a rollout be in flight in a cluster.
func (w *world) hasRoom(r *rollout, c *site, taken occupancy) bool {
	for _, p := range w.rules {
		if !p.binds(r) || !p.selects(c) || taken(p, r).has(c) {
			continue
		}
		busy := c.alone()
		others := 0
		for _, other := range w.rollouts {
			if p.binds(other) {
				busy |= taken(p, other)
				others += bits.OnesCount8(uint8(taken(p, other) & c.alone()))
			}
		}
		exceeded := func(l limit) bool { return w.exceeds(p, l, c, busy) }
		if p.perCluster > 0 && others >= p.perCluster || slices.ContainsFunc(p.limits, exceeded) {
			return false
		}
	}
	return true
}

func (w *world) exceeds(p *rule, l limit, c *site, busy siteSet) bool {
	size, used := 0, 0
	for _, other := range w.sites {
		if p.selects(other) && (!l.perRegion || other.region == c.region) {
			size++
			if busy.has(other) {
				used++
			}
		}
	}
	if l.percent {
		return 100*(used-1) >= l.n*size
	}
	return used > l.n
}

func (w *world) needsSlot(r *rollout, c *site) bool {
	return slices.ContainsFunc(w.rules, func(p *rule) bool {
		return p.binds(r) && p.selects(c) && (p.perCluster > 0 || len(p.limits) > 0 || p.typo == "budgets")
	})
}

// overheard is what a rollout last told the ledger, and was told. Fairness is judged by that, since it is all that the ledger can know.
type overheard struct {
	held             []budget.Held
	granted, refused siteSet
	// turn is its place in the queue, or 0. storedTurn is the one that its status had last.
	turn, storedTurn int
	stumbled         bool
}

func claimed(p *rule, r *rollout) siteSet {
	taken := r.overheard.granted
	for _, held := range r.overheard.held {
		slot := v1alpha1.Slot{Cluster: held.Cluster, Rollout: r.Reference(), AttemptID: held.AttemptID}
		if held.State == v1alpha1.SlotMoving || !slices.Contains(p.freed, slot) {
			taken |= r.placeOf(held.Cluster).alone()
		}
	}
	return taken
}

func (s *simulation) overhearRestore(r *rollout, held []budget.Held) {
	r.overheard = overheard{held: held, refused: r.overheard.refused, turn: r.overheard.storedTurn, storedTurn: r.overheard.storedTurn}
	s.reachIf(r.overheard.turn > 0, "restart with a waiter")
}

// overhear checks that a grant leaves a slot for the oldest waiter that could have had one.
func (s *simulation) overhear(r *rollout, claim budget.Claim, grant budget.Grant) {
	o := &r.overheard
	var granted siteSet
	for _, name := range grant.Clusters {
		granted |= r.placeOf(name).alone()
	}
	if o.stumbled {
		o.granted = 0
	}
	o.held = claim.Held
	o.granted &= granted
	o.stumbled = false
	gotSlot := slices.ContainsFunc(s.sites, func(c *site) bool { return (granted &^ o.granted).has(c) && s.needsSlot(r, c) })
	var first *rollout
	if gotSlot && !claim.Exempt {
		first = s.firstAbleBefore(r)
	}
	o.granted = granted
	if first != nil && !s.couldStart(first) {
		s.complain(r, "gets %v ahead of %s, which has waited longer", grant.Clusters, first.Name)
	}
	s.reachIf(first != nil, "older waiter kept its slot")

	o.refused = 0
	for name := range grant.Refusals {
		o.refused |= r.placeOf(name).alone()
	}
	switch {
	case o.refused == 0:
		o.turn = 0
	case o.turn == 0 || gotSlot:
		s.turns++
		o.turn = s.turns
	}
}

func (s *simulation) firstAbleBefore(r *rollout) (first *rollout) {
	before := r.overheard.turn
	if before == 0 {
		before = math.MaxInt
	}
	for _, other := range s.rollouts {
		switch o := other.overheard; {
		case o.turn == 0 || o.turn >= before || o.stumbled:
		case s.couldStart(other):
			first = other
			before = o.turn
		default:
			s.reach("older waiter could not start")
		}
	}
	return first
}

func (s *simulation) couldStart(r *rollout) bool {
	return slices.ContainsFunc(s.sites, func(c *site) bool { return r.overheard.refused.has(c) && s.hasRoom(r, c, claimed) })
}
