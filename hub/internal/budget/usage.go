package budget

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Usage is who holds and who waits for one policy's slots. Its lists are in the order of the policy's status, and have no bound.
type Usage struct {
	ClustersInFlight int32
	Budgets          []v1alpha1.BudgetStatus
	Holders          []v1alpha1.SlotHolder
	Waiters          []v1alpha1.SlotWaiter
}

// Usage returns that of each policy with slots, by name.
func (l *Ledger) Usage(rules Rules) map[string]Usage {
	entries := l.inTurn()
	usage := map[string]Usage{}
	for _, r := range newAllocation(rules, entries, nil).rooms {
		u := Usage{Budgets: r.budgets()}
		for _, s := range r.seats {
			if len(s.takers) > 0 {
				u.ClustersInFlight++
			}
		}
		for _, e := range entries {
			if !r.policy.Binds(e.subject) {
				continue
			}
			u.Holders = append(u.Holders, r.holders(e)...)
			if !e.since.IsZero() && (e.unheard || r.isWantedBy(e)) {
				u.Waiters = append(u.Waiters, v1alpha1.SlotWaiter{Rollout: e.rollout, Since: metav1.NewMicroTime(e.since)})
			}
		}
		slices.SortFunc(u.Holders, freeableFirst)
		usage[r.policy.Name] = u
	}
	return usage
}

func (r *room) budgets() []v1alpha1.BudgetStatus {
	var budgets []v1alpha1.BudgetStatus
	for _, p := range r.pools {
		if len(p.taken) > 0 || r.policy.Spec.Budgets[p.budget].PerLabel == "" {
			budgets = append(budgets, v1alpha1.BudgetStatus{
				Index: int32(p.budget), Value: p.value, Limit: int32(p.limit), InFlight: int32(len(p.taken)),
			})
		}
	}
	slices.SortFunc(budgets, func(a, b v1alpha1.BudgetStatus) int {
		return cmp.Or(cmp.Compare(a.Limit-a.InFlight, b.Limit-b.InFlight), cmp.Compare(a.Index, b.Index), cmp.Compare(a.Value, b.Value))
	})
	return budgets
}

// holders leaves out the slots that are only reserved. The rollout's next pass comes with their works.
func (r *room) holders(e *entry) []v1alpha1.SlotHolder {
	var holders []v1alpha1.SlotHolder
	for _, held := range e.claim.Held {
		if r.seats[held.Cluster] != nil {
			slot := v1alpha1.Slot{Cluster: held.Cluster, Rollout: e.rollout, AttemptID: held.AttemptID}
			holders = append(holders, v1alpha1.SlotHolder{Slot: slot, State: held.State, Freed: r.isFreed(e, held)})
		}
	}
	return holders
}

func (r *room) isWantedBy(e *entry) bool {
	selected := func(cluster string) bool { return r.seats[cluster] != nil }
	return slices.ContainsFunc(e.claim.Wanted, func(want Want) bool { return slices.ContainsFunc(want.Clusters, selected) })
}
