package survey

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

const (
	maxListed = 20
	maxCause  = 512
)

func healthOf(clusters []Cluster, stages []v1alpha1.StageStatus) *v1alpha1.FleetHealth {
	health := &v1alpha1.FleetHealth{}
	listed := make([][]v1alpha1.ClusterHealth, len(clusterstates.WorstFirst))
	for i := range clusters {
		c := &clusters[i]
		if c.Health == "" {
			continue
		}
		*clusterstates.HealthCountOf(&health.HealthCounts, c.Health)++
		if rank := slices.Index(clusterstates.WorstFirst, c.Health); c.Cause != "" && len(listed[rank]) < maxListed {
			listed[rank] = append(listed[rank], v1alpha1.ClusterHealth{
				Name: c.Name, Stage: stages[c.Stage].Name, State: c.State,
				Health: c.Health, Message: condition.Shorten(c.Cause, maxCause), UnreachableSince: c.UnreachableSince,
			})
		}
	}
	all := slices.Concat(listed...)
	health.Clusters = all[:min(len(all), maxListed)]
	return health
}

// conditionOf is Unknown for a rollout that has reached no cluster.
func conditionOf(health *v1alpha1.FleetHealth) metav1.Condition {
	worst := v1alpha1.HealthUnknown
	for _, h := range slices.Backward(clusterstates.WorstFirst) {
		if *clusterstates.HealthCountOf(&health.HealthCounts, h) > 0 {
			worst = h
		}
	}
	c := metav1.Condition{Status: metav1.ConditionUnknown, Reason: string(worst), Message: wording.Health(health)}
	switch {
	case worst.IsTrouble():
		c.Status = metav1.ConditionFalse
	case worst == v1alpha1.HealthHealthy:
		c.Status = metav1.ConditionTrue
	}
	return c
}
