package clusterstates

import "github.com/fleetwave/fleetwave/apis/v1alpha1"

// WorstFirst has each kind of health.
var WorstFirst = []v1alpha1.Health{
	v1alpha1.HealthDegraded, v1alpha1.HealthDrifted, v1alpha1.HealthUnreachable, v1alpha1.HealthUnknown, v1alpha1.HealthHealthy,
}

// HealthCountOf returns the field that counts a kind of health.
func HealthCountOf(counts *v1alpha1.HealthCounts, health v1alpha1.Health) *int32 {
	switch health {
	case v1alpha1.HealthHealthy:
		return &counts.Healthy
	case v1alpha1.HealthDegraded:
		return &counts.Degraded
	case v1alpha1.HealthDrifted:
		return &counts.Drifted
	case v1alpha1.HealthUnreachable:
		return &counts.Unreachable
	default:
		return &counts.Unknown
	}
}
