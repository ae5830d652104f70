// Package clusterstates counts clusters by state and by health, and writes those of a stage in a few bytes for status.stages[].
package clusterstates

import (
	"hash/fnv"
	"strconv"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// All has each state, in the order of letters.
var All = []v1alpha1.ClusterState{
	v1alpha1.ClusterSucceeded, v1alpha1.ClusterRolledBack, v1alpha1.ClusterFailed, v1alpha1.ClusterSoaking, v1alpha1.ClusterProgressing,
	v1alpha1.ClusterUnreachable, v1alpha1.ClusterSkipped, v1alpha1.ClusterUntouched, v1alpha1.ClusterWaiting,
}

var states = Alphabet[v1alpha1.ClusterState]{letters: "SRFKPUXNW", values: All}

// Format returns "S40FW2" for 40 that succeeded, one that failed and two that wait.
func Format(all []v1alpha1.ClusterState) string { return states.Format(all) }

// Parse returns nil unless the list is well formed, and has just that many clusters.
func Parse(list string, clusters int) []v1alpha1.ClusterState { return states.Parse(list, clusters) }

// Digest returns the value of status.stages[].clustersDigest for the sorted names of a stage's clusters.
func Digest(names []string) string {
	hash := fnv.New64a()
	for _, name := range names {
		hash.Write([]byte(name + ","))
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}
