package budget

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// maxNamed is how many holders a Refusal names. The policy's status has more.
const maxNamed = 3

// refusalsOf words each obstacle once. It returns nil if there is none.
func refusalsOf(all []refused) map[string]*Refusal {
	if len(all) == 0 {
		return nil
	}
	refusals := make(map[string]*Refusal, len(all))
	worded := map[obstacle]*Refusal{}
	for _, r := range all {
		found := *r.obstacle
		if worded[found] == nil {
			worded[found] = &Refusal{Policy: found.room.policy.Name, Cause: found.String()}
		}
		refusals[r.cluster] = worded[found]
	}
	return refusals
}

func (o obstacle) String() string {
	spec := o.room.policy.Spec
	var limit string
	var seats []*seat
	switch {
	case o.pool != nil:
		limit = wording.Counted(o.pool.limit, "cluster") + " at a time" + wording.BudgetScope(spec.Budgets[o.pool.budget].PerLabel, o.pool.value)
		seats = o.pool.taken
	case o.seat != nil:
		limit = wording.Counted(*spec.MaxRolloutsPerCluster, "rollout") + " at a time on a cluster"
		seats = []*seat{o.seat}
	default:
		return fmt.Sprintf("waits for a slot of policy %s; %s has waited longer", o.room.policy.Name, nameOf(o.room.unheard.rollout))
	}
	limit = wording.WithNote(limit, spec.Reason)
	return fmt.Sprintf("waits for a slot of policy %s, which allows %s; %s", o.room.policy.Name, limit, takenBy(seats))
}

// takenBy names first the holders that someone could free.
func takenBy(seats []*seat) string {
	var holders []v1alpha1.SlotHolder
	for _, s := range seats {
		for _, t := range s.takers {
			holders = append(holders, v1alpha1.SlotHolder{Slot: v1alpha1.Slot{Cluster: s.cluster, Rollout: t.rollout}, State: t.state})
		}
	}
	slices.SortFunc(holders, freeableFirst)
	var names []string
	for _, h := range holders[:min(len(holders), maxNamed)] {
		names = append(names, wording.Holder(h))
	}
	return "held by " + wording.SomeOf(names, int32(len(holders)))
}

func freeableFirst(a, b v1alpha1.SlotHolder) int {
	states := []v1alpha1.SlotState{v1alpha1.SlotSilent, v1alpha1.SlotStuck, v1alpha1.SlotPaused, v1alpha1.SlotMoving}
	return cmp.Or(cmp.Compare(slices.Index(states, a.State), slices.Index(states, b.State)), cmp.Compare(a.Cluster, b.Cluster),
		byName(a.Rollout, b.Rollout))
}

func byName(a, b v1alpha1.RolloutReference) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func nameOf(rollout v1alpha1.RolloutReference) string { return rollout.Namespace + "/" + rollout.Name }
