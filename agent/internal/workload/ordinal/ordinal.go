// Package ordinal knows the numbered pods and the partition of both kinds of StatefulSet.
package ordinal

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/replace"
)

// Range is a StatefulSet's ordinals. A pod's position is its ordinal less Start, and a partition is a position.
type Range struct{ Start, Size int32 }

func (r Range) position(pod workload.Pod) int32 {
	// The controller ignores a pod whose name has no ordinal, and so does a position of -1.
	ordinal, err := strconv.ParseInt(pod.Name[strings.LastIndex(pod.Name, "-")+1:], 10, 32)
	if err != nil {
		return -1
	}
	return int32(ordinal) - r.Start
}

// Order puts the highest ordinal first, and leaves out the pods that a scale-down is about to remove.
func (r Range) Order(pods []workload.Pod) []workload.Pod {
	pods = slices.DeleteFunc(pods, func(pod workload.Pod) bool { return r.position(pod) < 0 || r.position(pod) >= r.Size })
	slices.SortFunc(pods, func(a, b workload.Pod) int { return cmp.Compare(r.position(b), r.position(a)) })
	return pods
}

// Blocked reports whether a pod below the lowest empty position is not Ready. The pods are in Order.
func (r Range) Blocked(pods []workload.Pod) bool {
	for i, pod := range slices.Backward(pods) {
		if r.position(pod) != int32(len(pods)-1-i) {
			return false
		}
		if !pod.Ready {
			return true
		}
	}
	return false
}

// Coming returns how many positions from a partition on have no pod of the template yet.
func (r Range) Coming(partition int32, onTemplate []workload.Pod) int32 {
	coming := max(0, r.Size-partition)
	for _, pod := range onTemplate {
		if r.position(pod) >= partition {
			coming--
		}
	}
	return coming
}

// Partition returns the one under which the controller does what a steering asks, and no more. It is false if the pods
// do not lie that way, as after a podList or a scale. The present partition is nil under OnDelete.
func (r Range) Partition(s replace.Steering, present *int32) (int32, bool) {
	if s.Recreated {
		return 0, false
	}
	if present == nil && !s.Turned && s.Goal == workload.Updated && int32(len(s.Pods)) < r.Size {
		// A victim is on its way back, and behind a partition it could come on either revision.
		return 0, false
	}
	partition := r.Size
	if present != nil && !s.Turned {
		// It covers the victims that are already gone.
		partition = min(partition, *present)
	}
	for _, pod := range s.Pods {
		if s.IsVictim(pod) || pod.Role == workload.Updated && s.Goal == workload.Updated {
			partition = min(partition, r.position(pod))
		}
	}
	if slices.ContainsFunc(s.Pods, func(pod workload.Pod) bool {
		return r.position(pod) >= partition && pod.Role != s.Goal && !s.IsVictim(pod)
	}) {
		return 0, false
	}
	// A pod that is lost behind the partition comes back on the current revision.
	if s.Goal == workload.Updated {
		return partition, r.Size-partition <= s.Total && (partition == 0 || s.Current == workload.Stable)
	}
	return partition, partition == 0 || s.Current != workload.Superseded
}
