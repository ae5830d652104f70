package workload

import (
	"slices"

	"github.com/openkruise/kruise-api/apps/pub"
	corev1 "k8s.io/api/core/v1"
)

// Role is what a pod's template is to a release.
type Role int

// The roles.
const (
	Superseded Role = iota
	Stable
	Updated
)

// Pod is a pod of a workload.
type Pod struct {
	*corev1.Pod
	Role  Role
	Ready bool
}

// Ended reports whether a pod has run to its end, and so is no longer one of its workload's.
func Ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// ConditionOf returns a pod's condition, or the zero value.
func ConditionOf(pod *corev1.Pod, name corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == name {
			return c
		}
	}
	return corev1.PodCondition{}
}

// IsReady is false while OpenKruise changes a pod's image in place, when Ready may still speak of the old one.
func IsReady(pod *corev1.Pod) bool {
	return ConditionOf(pod, corev1.PodReady).Status == corev1.ConditionTrue && !updatesInPlace(pod)
}

func updatesInPlace(pod *corev1.Pod) bool {
	status := ConditionOf(pod, pub.InPlaceUpdateReady).Status
	return status != "" && status != corev1.ConditionTrue
}

// Unschedulable reports whether the scheduler has found no node for a pod.
func Unschedulable(pod *corev1.Pod) bool {
	scheduled := ConditionOf(pod, corev1.PodScheduled)
	return scheduled.Status == corev1.ConditionFalse && scheduled.Reason == corev1.PodReasonUnschedulable
}

// Disrupted reports whether a pod was evicted or preempted, or is about to be.
func Disrupted(pod *corev1.Pod) bool {
	return pod.Status.Reason == evicted || ConditionOf(pod, corev1.DisruptionTarget).Status == corev1.ConditionTrue
}

// Evicted reports whether its kubelet has stopped a pod that ran. One that it refused to admit has the same reason, but
// no container.
func Evicted(pod *corev1.Pod) bool {
	return Ended(pod) && pod.Status.Reason == evicted && len(containersOf(pod)) > 0
}

// CannotStart reports whether a pod waits for what no retry will give it. The status of one that is updated in place
// may still be about its last image, so it proves nothing.
func CannotStart(pod *corev1.Pod) bool {
	_, inPlace := pub.GetInPlaceUpdateState(pod)
	return !inPlace && WaitsFor(pod, invalidImageName, imageNeverPull)
}

// WaitsFor reports whether one of a pod's containers is waiting for one of some reasons.
func WaitsFor(pod *corev1.Pod, reasons ...string) bool {
	return slices.ContainsFunc(containersOf(pod), func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && slices.Contains(reasons, c.State.Waiting.Reason)
	})
}

// Troubled reports whether a pod's status shows more than that it is starting or running.
func Troubled(pod *corev1.Pod) bool {
	return Unschedulable(pod) || slices.ContainsFunc(containersOf(pod), stuck) || len(Restarts(pod)) > 0
}

func containersOf(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func stuck(c corev1.ContainerStatus) bool {
	return c.State.Waiting != nil && c.State.Waiting.Reason != containerCreating && c.State.Waiting.Reason != podInitializing
}
