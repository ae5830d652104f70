package clusterstates

import "github.com/fleetwave/fleetwave/apis/v1alpha1"

// CountOf returns the field that counts a state.
func CountOf(counts *v1alpha1.ClusterCounts, state v1alpha1.ClusterState) *int32 {
	switch state {
	case v1alpha1.ClusterProgressing:
		return &counts.Progressing
	case v1alpha1.ClusterSoaking:
		return &counts.Soaking
	case v1alpha1.ClusterSucceeded:
		return &counts.Succeeded
	case v1alpha1.ClusterFailed:
		return &counts.Failed
	case v1alpha1.ClusterUnreachable:
		return &counts.Unreachable
	case v1alpha1.ClusterSkipped:
		return &counts.Skipped
	case v1alpha1.ClusterRolledBack:
		return &counts.RolledBack
	case v1alpha1.ClusterUntouched:
		return &counts.Untouched
	default:
		return &counts.Waiting
	}
}

// Count adds one cluster.
func Count(counts *v1alpha1.ClusterCounts, state v1alpha1.ClusterState) {
	counts.Total++
	*CountOf(counts, state)++
}
