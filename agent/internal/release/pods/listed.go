package pods

import (
	"slices"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

// Listed returns the members that a batch names, and has yet to replace.
func Listed(members []workload.Pod, names []string) []workload.Pod {
	var listed []workload.Pod
	for _, pod := range members {
		if pod.Role != workload.Updated && slices.Contains(names, pod.Name) {
			listed = append(listed, pod)
		}
	}
	return listed
}

// Absent returns those of a batch's names that there is no need to replace.
func Absent(members []workload.Pod, names []string) []string {
	listed := Listed(members, names)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(listed, func(pod workload.Pod) bool { return pod.Name == name })
	})
}

// UnreadyBystander names a member that a controller would remove before a listed one, or returns "".
func UnreadyBystander(members, listed []workload.Pod) string {
	if len(listed) == 0 {
		return ""
	}
	for _, pod := range members {
		if pod.Role == workload.Stable && !pod.Ready && !slices.Contains(listed, pod) {
			return pod.Name
		}
	}
	return ""
}
