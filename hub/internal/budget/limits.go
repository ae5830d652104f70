package budget

import "github.com/fleetwave/fleetwave/hub/internal/policy"

// Limit is one budget, or one value's. Clusters that count against the same one have the same pointer.
type Limit struct {
	Policy string
	// Clusters is how many may be in flight.
	Clusters int
}

// Limits returns those that each cluster of a rollout counts against. No other limit holds a rollout that is alone on its hub.
func Limits(rules Rules, rollout policy.Subject) map[string][]*Limit {
	byCluster := map[string][]*Limit{}
	for _, r := range newAllocation(rules, nil, nil).roomsOf(rollout) {
		limits := map[*pool]*Limit{}
		for _, p := range r.pools {
			limits[p] = &Limit{Policy: r.policy.Name, Clusters: p.limit}
		}
		for name, s := range r.seats {
			for _, p := range s.pools {
				byCluster[name] = append(byCluster[name], limits[p])
			}
		}
	}
	return byCluster
}
