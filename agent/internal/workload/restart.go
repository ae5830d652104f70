package workload

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/openkruise/kruise-api/apps/pub"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Restart is how often one container has ended when it should have gone on.
type Restart struct {
	Container string
	// Count includes an end that the kubelet has yet to follow with a start, which may be minutes away.
	Count int32
	// Time is that of the last end, and Ran how long the container had run by then. Each is zero if the status does not have it.
	Time time.Time
	Ran  time.Duration
	// Imposed is true if the last end came from outside: a reboot, an eviction or an update in place.
	Imposed bool
	// Cause names the pod, and says how the container last ended.
	Cause string
}

// Restarts has an entry for each container of a pod that has restarted, or is about to.
func Restarts(pod *corev1.Pod) []Restart {
	var restarts []Restart
	stopped := stoppedAsOne(pod)
	for _, c := range containersOf(pod) {
		end, count := lastEnd(pod, c), c.RestartCount
		// The kubelet may already have counted a container that it has lost.
		if end != nil && !lost(end) && !stopped && (c.State.Waiting != nil || c.State.Terminated == end) {
			count++
		}
		if count == 0 {
			continue
		}
		restart := Restart{Container: c.Name, Count: count, Imposed: imposed(pod, c), Cause: pod.Name + ": container " + c.Name + " restarted"}
		if end != nil {
			restart.Time = end.FinishedAt.Time
			restart.Cause = pod.Name + ": " + ending(c.Name, end)
		}
		if end != nil && !end.StartedAt.IsZero() {
			restart.Ran = max(0, end.FinishedAt.Sub(end.StartedAt.Time))
		}
		restarts = append(restarts, restart)
	}
	return restarts
}

// stoppedAsOne reports whether several containers have ended and none is left. That is how an eviction looks until the
// kubelet tells of it. If they have crashed, that shows once one starts or backs off.
func stoppedAsOne(pod *corev1.Pod) bool {
	ends := 0
	for _, c := range containersOf(pod) {
		if c.State.Terminated == nil {
			return false
		}
		if c.State.Terminated == lastEnd(pod, c) {
			ends++
		}
	}
	return ends > 1
}

// Overrun returns what stands for a pod that was Evicted for exceeding a storage limit of its own. The kubelet sets
// DisruptionTarget only where the node is at fault.
func Overrun(pod *corev1.Pod) (Restart, bool) {
	if !Evicted(pod) || ConditionOf(pod, corev1.DisruptionTarget).Status == corev1.ConditionTrue {
		return Restart{}, false
	}
	overrun := Restart{Count: 1, Time: lastChange(pod), Cause: WhyGone(pod)}
	if started := pod.Status.StartTime; started != nil {
		overrun.Ran = max(0, overrun.Time.Sub(started.Time))
	}
	return overrun, true
}

func lastChange(pod *corev1.Pod) (last time.Time) {
	for _, c := range pod.Status.Conditions {
		if c.LastTransitionTime.After(last) {
			last = c.LastTransitionTime.Time
		}
	}
	return last
}

// lastEnd returns nil if the status has none, apart from that of an init container which has done its work.
func lastEnd(pod *corev1.Pod, c corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	for _, end := range []*corev1.ContainerStateTerminated{c.State.Terminated, c.LastTerminationState.Terminated} {
		if end != nil && (end.ExitCode != 0 || !runsOnce(pod, c.Name)) {
			return end
		}
	}
	return nil
}

// runsOnce is true of an init container that is no sidecar.
func runsOnce(pod *corev1.Pod, name string) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
		return c.Name == name && ptr.Deref(c.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways
	})
}

// lost is true of a container that went with its node or its runtime.
func lost(end *corev1.ContainerStateTerminated) bool {
	return end != nil && (end.Reason == lostByRuntime || end.Reason == lostByKubelet)
}

func imposed(pod *corev1.Pod, c corev1.ContainerStatus) bool {
	switch end := lastEnd(pod, c); {
	case Disrupted(pod), lost(end):
		return true
	case end != nil:
		return end.Reason == restartingAll || !end.StartedAt.IsZero() && end.StartedAt.Time.Before(updatedInPlace(pod))
	default:
		// Init containers run again after a reboot.
		return runsOnce(pod, c.Name) && slices.ContainsFunc(pod.Status.ContainerStatuses, func(other corev1.ContainerStatus) bool {
			return lost(cmp.Or(other.State.Terminated, other.LastTerminationState.Terminated))
		})
	}
}

// updatedInPlace returns when OpenKruise last did that to a pod, or the zero time.
func updatedInPlace(pod *corev1.Pod) time.Time {
	var state pub.InPlaceUpdateState
	if raw, ok := pub.GetInPlaceUpdateState(pod); !ok || json.Unmarshal([]byte(raw), &state) != nil {
		return time.Time{}
	}
	return state.UpdateTimestamp.Time
}
