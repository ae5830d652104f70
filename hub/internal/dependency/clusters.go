package dependency

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
)

// unmetIn pairs the letters in a rollout's status with the names in its decisions. It returns nil while those disagree.
func unmetIn(observed Observed) map[string]string {
	status := &observed.Rollout.Status
	if len(status.Stages) != len(observed.Decisions) {
		return nil
	}
	unmet := map[string]string{}
	for i, stage := range status.Stages {
		var names []string
		for _, group := range observed.Decisions[i] {
			for name := range group {
				// A cluster belongs to the first stage that selects it.
				if _, taken := unmet[name]; !taken {
					unmet[name] = notYet
					names = append(names, name)
				}
			}
		}
		slices.Sort(names)
		if stage.ClustersDigest != clusterstates.Digest(names) {
			return nil
		}
		sets := clusterstates.Sets.Parse(stage.ClusterSets, len(names))
		for j, state := range clusterstates.Parse(stage.ClusterStates, len(names)) {
			unmet[names[j]] = unmetBy(state, sets != nil && runsOnlyItsRevision(status, sets[j]))
		}
	}
	return unmet
}

func runsOnlyItsRevision(status *v1alpha1.FleetRolloutStatus, set int) bool {
	listed := status.Running != nil && set >= 0 && set < len(status.Running.Sets)
	return listed && slices.Equal(status.Running.Sets[set].Revisions, []int64{status.Revision})
}

// unmetBy returns "" for success. The states of a rollback occur only where the spec has gone back to the baseline.
func unmetBy(state v1alpha1.ClusterState, runsIt bool) string {
	switch state {
	case v1alpha1.ClusterSucceeded:
		return ""
	case v1alpha1.ClusterRolledBack, v1alpha1.ClusterUntouched:
		if runsIt {
			return ""
		}
		return notYet
	case v1alpha1.ClusterFailed:
		return "which has failed here"
	case v1alpha1.ClusterSkipped:
		return "which was skipped here"
	default:
		return notYet
	}
}
