package dependency

import (
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Cycle words the shortest way by which a rollout would wait for itself, or returns "". find returns nil for a rollout that does
// not exist. Of the rollouts in other namespaces, it names only those that one in this namespace names.
func Cycle(rollout *v1alpha1.FleetRollout, find func(v1alpha1.RolloutReference) *v1alpha1.FleetRollout) string {
	start := rollout.Reference()
	reachedFrom := map[v1alpha1.RolloutReference]v1alpha1.RolloutReference{}
	for open := []*v1alpha1.FleetRollout{rollout}; len(open) > 0; open = open[1:] {
		for _, entry := range open[0].Spec.DependsOn {
			next := Reference(open[0], entry)
			if _, seen := reachedFrom[next]; seen {
				continue
			}
			reachedFrom[next] = open[0].Reference()
			if next == start {
				return wordCycle(rollout, reachedFrom)
			}
			if other := find(next); other != nil {
				open = append(open, other)
			}
		}
	}
	return ""
}

func wordCycle(rollout *v1alpha1.FleetRollout, reachedFrom map[v1alpha1.RolloutReference]v1alpha1.RolloutReference) string {
	const hidden = "rollouts of other namespaces"
	names := []string{rollout.Name}
	for at := reachedFrom[rollout.Reference()]; at != rollout.Reference(); at = reachedFrom[at] {
		switch {
		case at.Namespace == rollout.Namespace || reachedFrom[at].Namespace == rollout.Namespace:
			names = append(names, nameFor(rollout, at))
		case names[len(names)-1] != hidden:
			names = append(names, hidden)
		}
	}
	names = append(names, rollout.Name)
	slices.Reverse(names)
	return "spec.dependsOn has a cycle: " + strings.Join(names, " -> ")
}
