package selection

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

const groupsPath = "spec.decisionStrategy.groupStrategy"

// groups gives each cluster to the first named group that selects it, and the rest to groups with no name. One that is
// too large is cut up in the order of the names, and one that is empty gets no index.
func (in Inventory) groups(spec clusterv1beta1.PlacementSpec, left sets.Set[string]) (wave.Decisions, error) {
	strategy := spec.DecisionStrategy.GroupStrategy
	size, err := intstr.GetScaledValueFromIntOrPercent(&strategy.ClustersPerDecisionGroup, len(left), true)
	if err != nil || size < 0 {
		return nil, fmt.Errorf("%s.clustersPerDecisionGroup: must be a number of clusters, or a percentage", groupsPath)
	}
	if size == 0 {
		size = len(left) + 1
	}
	decisions := wave.Decisions{}
	for i, group := range slices.Concat(strategy.DecisionGroups, []clusterv1beta1.DecisionGroup{{}}) {
		path := fmt.Sprintf("%s.decisionGroups[%d].groupClusterSelector", groupsPath, i)
		selected, err := in.selectedBy(path, group.ClusterSelector.LabelSelector, group.ClusterSelector.ClaimSelector)
		if err != nil {
			return nil, err
		}
		names := sets.List(left.Intersection(selected))
		if len(names) > size && spec.SortBy == clusterv1beta1.PlacementSortByScore {
			return nil, Unknowable("with spec.sortBy Score, OCM's prioritizers decide which clusters share a decision group")
		}
		for part := range slices.Chunk(names, size) {
			decisions[wave.GroupKey{GroupName: group.GroupName, GroupIndex: int32(len(decisions))}] = sets.New(part...)
		}
		left = left.Difference(selected)
	}
	return decisions, nil
}
