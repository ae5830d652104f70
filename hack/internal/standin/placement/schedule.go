package placement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	clustersdk "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1beta2"
)

// inventory is what the hub holds. The bindings are those in the Placement's namespace.
type inventory struct {
	clusters  []clusterv1.ManagedCluster
	sets      []clusterv1beta2.ManagedClusterSet
	bindings  []clusterv1beta2.ManagedClusterSetBinding
	decisions []clusterv1beta1.PlacementDecision
}

type outcome struct {
	selected     int32
	decisions    []*clusterv1beta1.PlacementDecision
	groups       []clusterv1beta1.DecisionGroupStatus
	conditions   []metav1.Condition
	recheckAfter time.Duration
}

func schedule(placement *clusterv1beta1.Placement, hub inventory, now time.Time) (outcome, error) {
	bound := slices.DeleteFunc(slices.Clone(hub.sets), func(set clusterv1beta2.ManagedClusterSet) bool {
		return !slices.ContainsFunc(hub.bindings, func(b clusterv1beta2.ManagedClusterSetBinding) bool { return b.Name == set.Name })
	})
	eligible := slices.DeleteFunc(slices.Clone(bound), func(set clusterv1beta2.ManagedClusterSet) bool {
		return len(placement.Spec.ClusterSets) > 0 && !slices.Contains(placement.Spec.ClusterSets, set.Name)
	})
	candidates, err := membersOf(eligible, hub.clusters)
	if err != nil {
		return outcome{}, err
	}

	current := map[string]bool{}
	usage := map[string]int{}
	for i := range hub.decisions {
		for _, name := range members(&hub.decisions[i]) {
			if belongsTo(&hub.decisions[i], placement) {
				current[name] = true
			} else {
				usage[name]++
			}
		}
	}
	chosen, recheckAfter, filterErr := filter(placement.Spec, candidates, current, now)
	wanted := len(chosen)
	if placement.Spec.NumberOfClusters != nil {
		wanted = int(*placement.Spec.NumberOfClusters)
		rank(chosen, current, usage)
		chosen = chosen[:max(0, min(wanted, len(chosen)))]
	}
	groups, groupErr := divide(placement.Spec.DecisionStrategy.GroupStrategy, chosen)

	next := outcome{selected: int32(len(chosen)), recheckAfter: recheckAfter}
	next.decisions, next.groups = decide(placement, groups)

	satisfied := metav1.Condition{Type: clusterv1beta1.PlacementConditionSatisfied, Status: metav1.ConditionFalse}
	switch {
	case len(bound) == 0:
		satisfied.Reason = "NoManagedClusterSetBindings"
		satisfied.Message = "No cluster set is bound to this namespace"
	case len(eligible) == 0:
		satisfied.Reason = "NoIntersection"
		satisfied.Message = "No set in spec.clusterSets is bound to this namespace"
	case len(candidates) == 0:
		satisfied.Reason = "AllManagedClusterSetsEmpty"
		satisfied.Message = "The cluster sets are empty"
	case len(chosen) == 0:
		satisfied.Reason = "NoManagedClusterMatched"
		satisfied.Message = "No cluster matches"
	case len(chosen) < wanted:
		satisfied.Reason = "NotAllDecisionsScheduled"
		satisfied.Message = fmt.Sprintf("Only %d of %d clusters found", len(chosen), wanted)
	default:
		satisfied.Status = metav1.ConditionTrue
		satisfied.Reason = "AllDecisionsScheduled"
		satisfied.Message = "Enough clusters found"
	}
	misconfigured := metav1.Condition{
		Type:    clusterv1beta1.PlacementConditionMisconfigured,
		Status:  metav1.ConditionFalse,
		Reason:  "Succeedconfigured",
		Message: "The spec is valid",
	}
	if err := errors.Join(filterErr, groupErr); err != nil {
		misconfigured.Status = metav1.ConditionTrue
		misconfigured.Reason = "Misconfigured"
		misconfigured.Message = err.Error()
	}
	next.conditions = []metav1.Condition{misconfigured, satisfied}
	return next, nil
}

func membersOf(sets []clusterv1beta2.ManagedClusterSet, clusters []clusterv1.ManagedCluster) ([]*clusterv1.ManagedCluster, error) {
	selectors := make([]labels.Selector, len(sets))
	for i := range sets {
		selector, err := clustersdk.BuildClusterSelector(&sets[i])
		if err != nil {
			return nil, fmt.Errorf("cluster set %s: %w", sets[i].Name, err)
		}
		selectors[i] = selector
	}
	var found []*clusterv1.ManagedCluster
	for i := range clusters {
		cluster := &clusters[i]
		inSet := func(selector labels.Selector) bool { return selector.Matches(labels.Set(cluster.Labels)) }
		if cluster.DeletionTimestamp.IsZero() && slices.ContainsFunc(selectors, inSet) {
			found = append(found, cluster)
		}
	}
	return found, nil
}

// rank orders clusters by OCM's two default prioritizers. Steady gives 100 to a cluster that is already chosen.
// Balance runs from 100, for one that no other Placement uses, to -100 for the one used most.
func rank(clusters []*clusterv1.ManagedCluster, current map[string]bool, usage map[string]int) {
	most := 1
	for _, count := range usage {
		most = max(most, count)
	}
	score := func(cluster *clusterv1.ManagedCluster) int {
		points := 100 - 200*usage[cluster.Name]/most
		if current[cluster.Name] {
			points += 100
		}
		return points
	}
	slices.SortFunc(clusters, func(a, b *clusterv1.ManagedCluster) int {
		return cmp.Or(cmp.Compare(score(b), score(a)), cmp.Compare(a.Name, b.Name))
	})
}
