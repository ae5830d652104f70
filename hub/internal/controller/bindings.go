package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	clustersdk "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// checkBindings distrusts a stage that lists a cluster which is not bound to the namespace. Whoever can write
// PlacementDecisions there could list any. OCM's own are like that for a moment, when a cluster leaves a set.
func (r *Reconciler) checkBindings(ctx context.Context, namespace string, seen *observation) error {
	var bindings clusterv1beta2.ManagedClusterSetBindingList
	var sets clusterv1beta2.ManagedClusterSetList
	if err := errors.Join(r.client.List(ctx, &bindings, client.InNamespace(namespace)), r.client.List(ctx, &sets, client.UnsafeDisableDeepCopy)); err != nil {
		return fmt.Errorf("listing ManagedClusterSets and their bindings: %w", err)
	}
	var bound []labels.Selector
	for i, set := range sets.Items {
		// A set whose selector cannot be read has no cluster.
		if selector, err := clustersdk.BuildClusterSelector(&sets.Items[i]); err == nil &&
			slices.ContainsFunc(bindings.Items, func(b clusterv1beta2.ManagedClusterSetBinding) bool { return b.Spec.ClusterSet == set.Name }) {
			bound = append(bound, selector)
		}
	}
	for i, stage := range seen.stages {
		first := ""
		for _, clusters := range stage.Decisions {
			for name := range clusters {
				cluster := seen.clusters[name]
				if cluster == nil || !slices.ContainsFunc(bound, func(s labels.Selector) bool { return s.Matches(labels.Set(cluster.Labels)) }) {
					if clusters.Delete(name); first == "" || name < first {
						first = name
					}
				}
			}
		}
		if first != "" {
			seen.stages[i].Uncertain = fmt.Sprintf("Placement %s: its decisions list %s, which no ManagedClusterSetBinding in %s covers", stage.Name, first, namespace)
		}
	}
	return nil
}
