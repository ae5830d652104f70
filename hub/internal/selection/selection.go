// Package selection works out the decisions that OCM would make for a Placement, as far as they follow from its spec.
package selection

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	clustersdk "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1beta2"

	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// Inventory is what the Placements of one namespace choose from.
type Inventory struct {
	Clusters []clusterv1.ManagedCluster
	// BoundSets are by name.
	BoundSets map[string]clusterv1beta2.ManagedClusterSet
}

// Unknowable says why only OCM can tell. Any other error of this package is a mistake in the Placement.
type Unknowable string

func (u Unknowable) Error() string { return string(u) }

// Predict returns a Placement's decision groups. The current clusters are those that it has selected so far.
func Predict(placement *clusterv1beta1.Placement, from Inventory, current sets.Set[string], now time.Time) (wave.Decisions, error) {
	spec := placement.Spec
	if placement.Annotations[clusterv1beta1.PlacementDisableAnnotation] == "true" {
		return nil, Unknowable("its annotation " + clusterv1beta1.PlacementDisableAnnotation + " leaves its decisions to another scheduler")
	}
	if len(spec.SpreadPolicy.SpreadConstraints) > 0 {
		return nil, Unknowable("only OCM can apply its spec.spreadPolicy")
	}
	if err := checkTolerations(spec.Tolerations); err != nil {
		return nil, err
	}
	for i, predicate := range spec.Predicates {
		if len(predicate.RequiredClusterSelector.CelSelector.CelExpressions) > 0 {
			return nil, Unknowable("only OCM can evaluate the CEL in its " + selectorPath(i) + ".celSelector")
		}
	}
	chosen, err := from.Eligible(spec)
	if err != nil {
		return nil, err
	}
	for _, cluster := range from.Clusters {
		if cluster.DeletionTimestamp != nil || repels(cluster.Spec.Taints, spec.Tolerations, current.Has(cluster.Name), now) {
			chosen.Delete(cluster.Name)
		}
	}
	switch wanted := spec.NumberOfClusters; {
	case wanted == nil || int(*wanted) >= len(chosen):
	case *wanted == 0:
		chosen.Clear()
	default:
		return nil, Unknowable(fmt.Sprintf("OCM's prioritizers choose which %d of the %d clusters that match it takes", *wanted, len(chosen)))
	}
	return from.groups(spec, chosen)
}

// Eligible returns the clusters that are in one of the Placement's sets, and have the labels and claims of one of its
// predicates. OCM selects no other.
func (in Inventory) Eligible(spec clusterv1beta1.PlacementSpec) (sets.Set[string], error) {
	members := sets.New[string]()
	for name, set := range in.BoundSets {
		// A set whose selector cannot be read has no cluster.
		byLabel, err := clustersdk.BuildClusterSelector(&set)
		if err == nil && (len(spec.ClusterSets) == 0 || slices.Contains(spec.ClusterSets, name)) {
			members = members.Union(in.with(byLabel, labels.Everything()))
		}
	}
	if len(spec.Predicates) == 0 {
		return members, nil
	}
	met := sets.New[string]()
	for i, predicate := range spec.Predicates {
		required := predicate.RequiredClusterSelector
		names, err := in.selectedBy(selectorPath(i), required.LabelSelector, required.ClaimSelector)
		if err != nil {
			return nil, err
		}
		met = met.Union(names)
	}
	return members.Intersection(met), nil
}

func selectorPath(predicate int) string {
	return fmt.Sprintf("spec.predicates[%d].requiredClusterSelector", predicate)
}

func (in Inventory) selectedBy(path string, l metav1.LabelSelector, c clusterv1beta1.ClusterClaimSelector) (sets.Set[string], error) {
	byLabel, err := metav1.LabelSelectorAsSelector(&l)
	if err != nil {
		return nil, fmt.Errorf("%s.labelSelector: %w", path, err)
	}
	byClaim, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: c.MatchExpressions})
	if err != nil {
		return nil, fmt.Errorf("%s.claimSelector: %w", path, err)
	}
	return in.with(byLabel, byClaim), nil
}

func (in Inventory) with(byLabel, byClaim labels.Selector) sets.Set[string] {
	names := sets.New[string]()
	for _, cluster := range in.Clusters {
		claims := make(labels.Set, len(cluster.Status.ClusterClaims))
		for _, claim := range cluster.Status.ClusterClaims {
			claims[claim.Name] = claim.Value
		}
		if byLabel.Matches(labels.Set(cluster.Labels)) && byClaim.Matches(claims) {
			names.Insert(cluster.Name)
		}
	}
	return names
}
