package controller

import (
	"context"
	"fmt"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/selection"
)

// noteUnfit finds the clusters that OCM has yet to take out of the decisions. The hub sees a cluster lose a label before
// that, and if an override selects the same label, it would take the cluster for one that needs another rendering.
func noteUnfit(
	ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout, stages []fleet.Stage,
	clusters map[string]*clusterv1.ManagedCluster,
) error {
	if len(rollout.Spec.Overrides) == 0 {
		return nil
	}
	bound, err := boundSets(ctx, hub, rollout.Namespace)
	if err != nil {
		return err
	}
	inventory := selection.Inventory{BoundSets: bound, Clusters: make([]clusterv1.ManagedCluster, 0, len(clusters))}
	for _, cluster := range clusters {
		inventory.Clusters = append(inventory.Clusters, *cluster)
	}
	for i, stage := range stages {
		placement := &clusterv1beta1.Placement{}
		err := hub.Get(ctx, client.ObjectKey{Namespace: rollout.Namespace, Name: stage.Name}, placement)
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading Placement %s: %w", stage.Name, err)
		}
		if err != nil || placement.Annotations[clusterv1beta1.PlacementDisableAnnotation] == "true" {
			continue
		}
		// OCM reports a Placement whose selectors cannot be read.
		if eligible, err := inventory.Eligible(placement.Spec); err == nil {
			stages[i].Unfit = stage.Decisions.GetClusters().Difference(eligible)
		}
	}
	return nil
}
