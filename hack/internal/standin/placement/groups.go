package placement

import (
	"fmt"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

const clustersPerDecision = 100

var placementKind = schema.GroupVersionKind{Group: clusterv1beta1.GroupName, Version: "v1beta1", Kind: "Placement"}

type group struct {
	name     string
	clusters []string
}

// divide forms the named groups in order, then unnamed ones from the clusters that are left. At a mistake in the
// strategy it returns the groups formed so far, as OCM does: the remaining clusters are then in no decision.
func divide(strategy clusterv1beta1.GroupStrategy, clusters []*clusterv1.ManagedCluster) ([]group, error) {
	size, err := intstr.GetScaledValueFromIntOrPercent(&strategy.ClustersPerDecisionGroup, len(clusters), true)
	if err != nil {
		return nil, fmt.Errorf("clustersPerDecisionGroup: %w", err)
	}
	if size <= 0 {
		size = max(1, len(clusters))
	}
	var groups []group
	taken := map[string]bool{}
	everyOther := clusterv1beta1.DecisionGroup{}
	for _, wanted := range append(slices.Clone(strategy.DecisionGroups), everyOther) {
		selector, err := newSelector(wanted.ClusterSelector.LabelSelector, wanted.ClusterSelector.ClaimSelector)
		if err != nil {
			return groups, fmt.Errorf("decision group %s: %w", wanted.GroupName, err)
		}
		var names []string
		for _, cluster := range clusters {
			if !taken[cluster.Name] && selector.matches(cluster) {
				taken[cluster.Name] = true
				names = append(names, cluster.Name)
			}
		}
		slices.Sort(names)
		for part := range slices.Chunk(names, size) {
			groups = append(groups, group{name: wanted.GroupName, clusters: part})
		}
	}
	if len(groups) == 0 {
		return []group{{}}, nil
	}
	return groups, nil
}

// decide writes the groups out as decisions. A group with no clusters still has one.
func decide(
	placement *clusterv1beta1.Placement, groups []group,
) ([]*clusterv1beta1.PlacementDecision, []clusterv1beta1.DecisionGroupStatus) {
	var decisions []*clusterv1beta1.PlacementDecision
	statuses := make([]clusterv1beta1.DecisionGroupStatus, len(groups))
	for index, g := range groups {
		statuses[index] = clusterv1beta1.DecisionGroupStatus{
			DecisionGroupIndex: int32(index),
			DecisionGroupName:  g.name,
			ClustersCount:      int32(len(g.clusters)),
		}
		parts := slices.Collect(slices.Chunk(g.clusters, clustersPerDecision))
		if len(parts) == 0 {
			parts = [][]string{nil}
		}
		for _, part := range parts {
			decision := &clusterv1beta1.PlacementDecision{ObjectMeta: metav1.ObjectMeta{
				Namespace: placement.Namespace,
				Name:      fmt.Sprintf("%s-decision-%d", placement.Name, len(decisions)+1),
				Labels: map[string]string{
					clusterv1beta1.PlacementLabel:          placement.Name,
					clusterv1beta1.DecisionGroupNameLabel:  g.name,
					clusterv1beta1.DecisionGroupIndexLabel: strconv.Itoa(index),
				},
				OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(placement, placementKind)},
			}}
			// The CRD requires the list, even when it is empty.
			decision.Status.Decisions = make([]clusterv1beta1.ClusterDecision, len(part))
			for i, name := range part {
				decision.Status.Decisions[i].ClusterName = name
			}
			decisions = append(decisions, decision)
			statuses[index].Decisions = append(statuses[index].Decisions, decision.Name)
		}
	}
	return decisions, statuses
}
