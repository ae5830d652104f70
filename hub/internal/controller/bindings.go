package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	clustersdk "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// checkBindings distrusts a stage that lists a cluster which is not bound to the namespace. Whoever can write
// PlacementDecisions there could list any. OCM's own are like that for a moment, when a cluster leaves a set.
func checkBindings(
	ctx context.Context, hub client.Reader, namespace string, stages []fleet.Stage, clusters map[string]*clusterv1.ManagedCluster,
) error {
	bound, err := boundSelectors(ctx, hub, namespace)
	if err != nil {
		return err
	}
	isBound := func(cluster *clusterv1.ManagedCluster) bool {
		return cluster != nil && slices.ContainsFunc(bound, func(s labels.Selector) bool { return s.Matches(labels.Set(cluster.Labels)) })
	}
	for i, stage := range stages {
		var unbound []string
		for _, group := range stage.Decisions {
			for name := range group {
				if !isBound(clusters[name]) {
					group.Delete(name)
					unbound = append(unbound, name)
				}
			}
		}
		if len(unbound) > 0 {
			stages[i].Uncertain = fmt.Sprintf("Placement %s: its decisions list %s, which no ManagedClusterSetBinding in %s covers",
				stage.Name, slices.Min(unbound), namespace)
		}
	}
	return nil
}

// boundSelectors returns one for each set that is bound to a namespace.
func boundSelectors(ctx context.Context, hub client.Reader, namespace string) ([]labels.Selector, error) {
	bound, err := boundSets(ctx, hub, namespace)
	var selectors []labels.Selector
	for _, set := range bound {
		// A set whose selector cannot be read has no cluster.
		if selector, err := clustersdk.BuildClusterSelector(&set); err == nil {
			selectors = append(selectors, selector)
		}
	}
	return selectors, err
}

// boundSets returns them by name.
func boundSets(ctx context.Context, hub client.Reader, namespace string) (map[string]clusterv1beta2.ManagedClusterSet, error) {
	var bindings clusterv1beta2.ManagedClusterSetBindingList
	var sets clusterv1beta2.ManagedClusterSetList
	err := errors.Join(hub.List(ctx, &bindings, client.InNamespace(namespace)), hub.List(ctx, &sets, client.UnsafeDisableDeepCopy))
	if err != nil {
		return nil, fmt.Errorf("listing ManagedClusterSets and their bindings: %w", err)
	}
	bound := map[string]clusterv1beta2.ManagedClusterSet{}
	for _, set := range sets.Items {
		if slices.ContainsFunc(bindings.Items, func(b clusterv1beta2.ManagedClusterSetBinding) bool { return b.Spec.ClusterSet == set.Name }) {
			bound[set.Name] = set
		}
	}
	return bound, nil
}
