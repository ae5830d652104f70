// Package clusterstates counts clusters by state, and writes the states of a stage in a few bytes for status.stages[].clusterStates.
package clusterstates

import (
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// All has each state, in the order of letters.
var All = []v1alpha1.ClusterState{
	v1alpha1.ClusterSucceeded, v1alpha1.ClusterRolledBack, v1alpha1.ClusterFailed, v1alpha1.ClusterSoaking, v1alpha1.ClusterProgressing,
	v1alpha1.ClusterUnreachable, v1alpha1.ClusterSkipped, v1alpha1.ClusterUntouched, v1alpha1.ClusterWaiting,
}

const letters = "SRFKPUXNW"

var run = regexp.MustCompile(`([` + letters + `])([1-9][0-9]{0,6})?`)

// Format returns "S40FW2" for 40 that succeeded, one that failed and two that wait.
func Format(states []v1alpha1.ClusterState) string {
	var b strings.Builder
	for start, end := 0, 0; start < len(states); start = end {
		for end < len(states) && states[end] == states[start] {
			end++
		}
		b.WriteByte(letters[slices.Index(All, states[start])])
		if end-start > 1 {
			b.WriteString(strconv.Itoa(end - start))
		}
	}
	return b.String()
}

// Parse returns nil unless the list is well formed, and has just that many clusters.
func Parse(list string, clusters int) []v1alpha1.ClusterState {
	var states []v1alpha1.ClusterState
	read := 0
	for _, found := range run.FindAllStringSubmatch(list, -1) {
		read += len(found[0])
		n, err := strconv.Atoi(found[2])
		if err != nil {
			n = 1
		}
		if len(states)+n > clusters {
			return nil
		}
		states = append(states, slices.Repeat([]v1alpha1.ClusterState{All[strings.Index(letters, found[1])]}, n)...)
	}
	if read != len(list) || len(states) != clusters {
		return nil
	}
	return states
}

// Digest returns the value of status.stages[].clustersDigest for the sorted names of a stage's clusters.
func Digest(names []string) string {
	hash := fnv.New64a()
	for _, name := range names {
		hash.Write([]byte(name + ","))
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}
