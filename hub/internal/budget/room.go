package budget

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

// room is one policy's slots, and who is in them.
type room struct {
	policy *policy.Policy
	// seats has each cluster that the policy selects.
	seats map[string]*seat
	pools []*pool
	freed map[v1alpha1.Slot]bool
	// unheard is the first waiter so far that has yet to say what it wants, or nil. Any slot may be its due.
	unheard *entry
}

// pool is one budget, or one value's.
type pool struct {
	budget int
	value  string
	size   int
	limit  int
	// taken has the seats that count against it.
	taken []*seat
}

// seat is one cluster.
type seat struct {
	cluster string
	pools   []*pool
	takers  []taker
}

// taker is a rollout in a seat.
type taker struct {
	*entry
	state v1alpha1.SlotState
}

func newRoom(p *policy.Policy, clusters map[string]*clusterv1.ManagedCluster) *room {
	r := &room{policy: p, seats: make(map[string]*seat, len(clusters)), freed: map[v1alpha1.Slot]bool{}}
	for _, slot := range p.Spec.FreedSlots {
		r.freed[slot] = true
	}
	type key struct {
		budget int
		value  string
	}
	pools := map[key]*pool{}
	for name, cluster := range clusters {
		if !p.Selects(cluster) {
			continue
		}
		s := &seat{cluster: name}
		for i, budget := range p.Spec.Budgets {
			k := key{budget: i, value: cluster.Labels[budget.PerLabel]}
			if pools[k] == nil {
				pools[k] = &pool{budget: i, value: k.value}
				r.pools = append(r.pools, pools[k])
			}
			pools[k].size++
			s.pools = append(s.pools, pools[k])
		}
		r.seats[name] = s
	}
	for _, pool := range r.pools {
		pool.limit = limitOf(p.Spec.Budgets[pool.budget].MaxClusters, pool.size)
	}
	return r
}

// limitOf needs what the schema admits.
func limitOf(maxClusters intstr.IntOrString, size int) int {
	if maxClusters.Type == intstr.Int {
		return maxClusters.IntValue()
	}
	// Scaling the size itself would go through floating point, in which 28% of 25 rounds up to 8.
	percent, _ := intstr.GetScaledValueFromIntOrPercent(&maxClusters, 100, false)
	return (percent*size + 99) / 100
}

// isFreed reports whether the policy's owner keeps a cluster in flight from being counted.
func (r *room) isFreed(e *entry, held Held) bool {
	return held.State != v1alpha1.SlotMoving && r.freed[v1alpha1.Slot{Cluster: held.Cluster, Rollout: e.rollout, AttemptID: held.AttemptID}]
}

// obstacle is what keeps a rollout out of a seat: a pool that is full, the seat itself, or with neither the room's unheard waiter.
type obstacle struct {
	room *room
	seat *seat
	pool *pool
}

// obstacleTo returns nil if a rollout may take a cluster.
func (r *room) obstacleTo(e *entry, cluster string) *obstacle {
	s := r.seats[cluster]
	if s == nil || s.has(e) {
		return nil
	}
	// A cluster that is in flight already counts only once. It still needs its pools within their limits, since those who have it may
	// never start there, and a pool that is over its limit has to drain.
	full := slices.IndexFunc(s.pools, func(p *pool) bool { return len(p.taken) > p.limit || len(p.taken) == p.limit && len(s.takers) == 0 })
	switch limit := r.policy.Spec.MaxRolloutsPerCluster; {
	case limit != nil && len(s.takers) >= int(*limit):
		return &obstacle{room: r, seat: s}
	case full >= 0:
		return &obstacle{room: r, pool: s.pools[full]}
	case r.unheard != nil:
		return &obstacle{room: r}
	default:
		return nil
	}
}

func (s *seat) has(e *entry) bool {
	return slices.ContainsFunc(s.takers, func(t taker) bool { return t.entry == e })
}

func (r *room) take(cluster string, t taker) {
	s := r.seats[cluster]
	if s == nil || s.has(t.entry) {
		return
	}
	if len(s.takers) == 0 {
		for _, pool := range s.pools {
			pool.taken = append(pool.taken, s)
		}
	}
	s.takers = append(s.takers, t)
}
