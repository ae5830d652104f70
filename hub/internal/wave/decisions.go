package wave

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clustersdk "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1beta1"
)

// GroupKey identifies a decision group.
type GroupKey = clustersdk.GroupKey

// Decisions is the clusters of each decision group.
type Decisions = clustersdk.ClusterGroupsMap

type page struct {
	decision *clusterv1beta1.PlacementDecision
}

func (p page) List(labels.Selector, string) ([]*clusterv1beta1.PlacementDecision, error) {
	return []*clusterv1beta1.PlacementDecision{p.decision}, nil
}

// Track reads a Placement's decisions into groups. Each page gets a tracker of its own, because one tracker loses
// groups when their indexes have a gap or repeat, as they do while OCM rewrites the pages.
func Track(placement *clusterv1beta1.Placement, pages []clusterv1beta1.PlacementDecision) (Decisions, error) {
	groups := Decisions{}
	for i := range pages {
		tracker := clustersdk.NewPlacementDecisionClustersTrackerWithGroups(placement, page{&pages[i]}, nil)
		index, err := strconv.ParseInt(pages[i].Labels[clusterv1beta1.DecisionGroupIndexLabel], 10, 32)
		if err == nil {
			err = tracker.Refresh()
		}
		if err != nil {
			return nil, fmt.Errorf("PlacementDecision %s: %w", pages[i].Name, err)
		}
		key := GroupKey{GroupName: pages[i].Labels[clusterv1beta1.DecisionGroupNameLabel], GroupIndex: int32(index)}
		for found, clusters := range tracker.ExistingClusterGroups(key) {
			if groups[found] == nil {
				groups[found] = sets.New[string]()
			}
			groups[found].Insert(clusters.UnsortedList()...)
		}
	}
	return groups, nil
}

// Disagreement says how the decisions differ from the Placement's status, or returns "" if they can be acted on. OCM
// rewrites the pages one at a time and the status last, so in between a cluster can be in no group, or in two.
func Disagreement(placement *clusterv1beta1.Placement, groups Decisions) string {
	status := placement.Status
	if meta.FindStatusCondition(status.Conditions, clusterv1beta1.PlacementConditionSatisfied) == nil && status.NumberOfSelectedClusters == 0 {
		return "it has not been scheduled yet"
	}
	listed, distinct := 0, sets.New[string]()
	for _, clusters := range groups {
		listed += len(clusters)
		distinct.Insert(clusters.UnsortedList()...)
	}
	switch {
	case len(distinct) != int(status.NumberOfSelectedClusters):
		return fmt.Sprintf("its status counts %d clusters, but its decisions list %d", status.NumberOfSelectedClusters, len(distinct))
	case listed != len(distinct):
		return "its decisions list a cluster in two groups"
	}
	for _, group := range status.DecisionGroups {
		if n := len(groups[GroupKey{GroupName: group.DecisionGroupName, GroupIndex: group.DecisionGroupIndex}]); n != int(group.ClustersCount) {
			return fmt.Sprintf("its status counts %d clusters in group %d, but its decisions list %d",
				group.ClustersCount, group.DecisionGroupIndex, n)
		}
	}
	return ""
}
