package budget

import (
	"maps"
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

func newAllocation(rules Rules, entries []*entry) *allocation {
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

// share is what one rollout gets in its turn.
type share struct {
	// kept were reserved for it before, and added are new.
	kept, added []string
	// refused is filled only on request.
	refused map[string]obstacle
}

// serve gives a rollout its turn.
func (a *allocation) serve(e *entry, explain bool) share {
	got := share{refused: map[string]obstacle{}}
	reserved := sets.New(e.reserved...)
	rooms := a.roomsOf(e.subject)
	for _, want := range e.claim.Wanted {
		left := want.Max
		for _, cluster := range want.Clusters {
			if left > 0 && reserved.Has(cluster) {
				got.kept = append(got.kept, cluster)
				left--
			}
		}
		refused := map[string]obstacle{}
		for _, cluster := range want.Clusters {
			if left == 0 {
				break
			}
			if reserved.Has(cluster) {
				continue
			}
			found, blocked := firstObstacle(rooms, e, cluster)
			switch {
			case !blocked || e.claim.Exempt:
				for _, r := range rooms {
					r.take(cluster, taker{entry: e, state: v1alpha1.SlotMoving})
				}
				got.added = append(got.added, cluster)
				left--
			case explain:
				refused[cluster] = found
			}
		}
		if left > 0 {
			maps.Copy(got.refused, refused)
		}
	}
	return got
}

func firstObstacle(rooms []*room, e *entry, cluster string) (obstacle, bool) {
	for _, r := range rooms {
		if found, blocked := r.obstacleTo(e, cluster); blocked {
			return found, true
		}
	}
	return obstacle{}, false
}
