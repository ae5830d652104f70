package budget

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

// allocation is the slots as they are taken, and then as they are promised to each waiter in its turn. A waiter is promised only
// what it can use at once, under every policy, so it blocks nobody behind it and holds nothing while it waits.
type allocation struct {
	rooms []*room
}

// newAllocation leaves out what is reserved for the asker, which may be nil.
func newAllocation(rules Rules, entries []*entry, asker *entry) *allocation {
	a := &allocation{}
	for _, p := range rules.Book.Policies {
		if p.HasSlots() {
			a.rooms = append(a.rooms, newRoom(p, rules.Clusters))
		}
	}
	for _, e := range entries {
		for _, r := range a.roomsOf(e.subject) {
			for _, held := range e.claim.Held {
				if !r.isFreed(e, held) {
					r.take(held.Cluster, taker{entry: e, state: held.State})
				}
			}
			if e == asker {
				continue
			}
			for _, cluster := range e.reserved {
				r.take(cluster, taker{entry: e, state: v1alpha1.SlotMoving})
			}
		}
	}
	return a
}

func (a *allocation) roomsOf(rollout policy.Subject) []*room {
	return slices.DeleteFunc(slices.Clone(a.rooms), func(r *room) bool { return !r.policy.Binds(rollout) })
}

// keep returns the clusters that were reserved for a rollout, and that it still wants and may have. They go to nobody else.
func (a *allocation) keep(e *entry) []string {
	reserved := sets.New(e.reserved...)
	rooms := a.roomsOf(e.subject)
	var kept []string
	for _, want := range e.claim.Wanted {
		full := len(kept) + want.Max
		for _, cluster := range want.Clusters {
			if len(kept) < full && reserved.Has(cluster) && admit(rooms, e, cluster) == nil {
				kept = append(kept, cluster)
			}
		}
	}
	return kept
}

// share is what one rollout gets in its turn, besides what is reserved for it.
type share struct {
	added []string
	// hasSlot is true if a policy counts any of those.
	hasSlot bool
	refused []refused
}

type refused struct {
	cluster  string
	obstacle *obstacle
}

// serve gives a rollout its turn.
func (a *allocation) serve(e *entry) share {
	var got share
	reserved := sets.New(e.reserved...)
	rooms := a.roomsOf(e.subject)
	for _, want := range e.claim.Wanted {
		open := slices.DeleteFunc(slices.Clone(want.Clusters), reserved.Has)
		left := want.Max - (len(want.Clusters) - len(open))
		earlier := len(got.refused)
		for ; left > 0 && len(open) > 0; open = open[1:] {
			cluster := open[0]
			if found := admit(rooms, e, cluster); found != nil {
				got.refused = append(got.refused, refused{cluster: cluster, obstacle: found})
				continue
			}
			got.added = append(got.added, cluster)
			got.hasSlot = got.hasSlot || slices.ContainsFunc(rooms, func(r *room) bool { return r.seats[cluster] != nil })
			left--
		}
		if left == 0 {
			got.refused = got.refused[:earlier]
		}
	}
	return got
}

// admit gives a rollout a cluster's seat in all of its rooms, or returns what keeps it out of the first.
func admit(rooms []*room, e *entry, cluster string) *obstacle {
	for _, r := range rooms {
		if found := r.obstacleTo(e, cluster); found != nil && !e.claim.Exempt {
			return found
		}
	}
	for _, r := range rooms {
		r.take(cluster, taker{entry: e, state: v1alpha1.SlotMoving})
	}
	return nil
}
