package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Role is what a pod's template is to a release.
type Role int

// The roles.
const (
	Superseded Role = iota
	Stable
	Target
)

// Pod is a live pod of a workload.
type Pod struct {
	*corev1.Pod
	Role  Role
	Ready bool
}

// Ended reports whether a pod has run to its end, and so is no longer one of its workload's.
func Ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// WhyNotReady names a pod and the most telling reason why it is not Ready. It returns "" for a Ready pod.
func WhyNotReady(pod *corev1.Pod) string {
	var unscheduled, unready, waiting string
	for _, condition := range pod.Status.Conditions {
		switch {
		case condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue:
			return ""
		case condition.Type == corev1.PodReady:
			unready = condition.Reason
		case condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse:
			unscheduled = cmp.Or(condition.Message, condition.Reason)
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if state := container.State.Waiting; state != nil && waiting == "" {
			waiting = state.Reason
		}
	}
	return pod.Name + " not Ready (" + cmp.Or(unscheduled, waiting, unready, string(pod.Status.Phase)) + ")"
}
