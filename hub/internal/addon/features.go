package addon

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// +kubebuilder:rbac:groups=fleetwave.io,resources=clusteragentstatuses,verbs=list;watch;delete

// Features returns what each cluster's agent supports. An agent of the first release, or one that has stopped, has no entry.
func Features(ctx context.Context, hub client.Reader) (map[string][]string, error) {
	var list v1alpha1.ClusterAgentStatusList
	if err := hub.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing ClusterAgentStatuses: %w", err)
	}
	features := make(map[string][]string, len(list.Items))
	for _, status := range list.Items {
		if status.Name == v1alpha1.AgentStatusName {
			features[status.Namespace] = status.Status.Features
		}
	}
	return features, nil
}

// Shortfall says why an agent cannot be sent what uses some features, or returns "".
func Shortfall(used, supported []string) string {
	for _, name := range used {
		if !slices.Contains(supported, name) {
			return fmt.Sprintf("its agent has not said that it supports %s; upgrade the agent and its CRDs, or leave that out", name)
		}
	}
	return ""
}
