package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/pkg/condition"
)

// Reasons in a pod's status. They are the kubelet's, and lostByRuntime is containerd's.
const (
	CrashLoopBackOff = "CrashLoopBackOff"
	ImagePullBackOff = "ImagePullBackOff"

	containerCreating  = "ContainerCreating"
	podInitializing    = "PodInitializing"
	containersNotReady = "ContainersNotReady"
	invalidImageName   = "InvalidImageName"
	imageNeverPull     = "ErrImageNeverPull"
	evicted            = "Evicted"
	lostByKubelet      = "ContainerStatusUnknown"
	lostByRuntime      = "Unknown"
	restartingAll      = "RestartingAllContainers"
)

// Quote makes one short line of what another program has said.
func Quote(message string) string {
	const most = 300
	return condition.Shorten(strings.Join(strings.Fields(message), " "), most)
}

// WhyNotReady names a pod and the most telling reason why it is not Ready. It returns "" for a Ready pod.
func WhyNotReady(pod *corev1.Pod) string {
	if IsReady(pod) {
		return ""
	}
	reason, detail := diagnose(pod)
	return joined(": ", pod.Name+" not Ready ("+reason+")", detail)
}

// WhyGone says what took a pod that is Disrupted or has Ended.
func WhyGone(pod *corev1.Pod) string {
	disruption := ConditionOf(pod, corev1.DisruptionTarget)
	reason := cmp.Or(pod.Status.Reason, disruption.Reason, string(pod.Status.Phase))
	return joined(": ", pod.Name+" is gone ("+reason+")", Quote(cmp.Or(pod.Status.Message, disruption.Message)))
}

func diagnose(pod *corev1.Pod) (reason, detail string) {
	if scheduled := ConditionOf(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return cmp.Or(joined(": ", scheduled.Reason, Quote(scheduled.Message)), "not scheduled"), ""
	}
	containers := containersOf(pod)
	for _, c := range containers {
		switch end := lastEnd(pod, c); {
		case end != nil && c.State.Terminated == end:
			return cmp.Or(end.Reason, "Error"), ending(c.Name, end)
		case end != nil && stuck(c) && c.State.Waiting.Reason == CrashLoopBackOff:
			return CrashLoopBackOff, ending(c.Name, end)
		case stuck(c) && c.State.Waiting.Message != "":
			return c.State.Waiting.Reason, "container " + c.Name + ": " + Quote(c.State.Waiting.Message)
		case stuck(c):
			return c.State.Waiting.Reason, ""
		}
	}
	ready := ConditionOf(pod, corev1.PodReady)
	if updatesInPlace(pod) {
		return "it is being updated in place", ""
	}
	for _, c := range containers {
		switch {
		case c.State.Running != nil && !c.Ready:
			return cmp.Or(ready.Reason, containersNotReady), runningUnready(pod, c)
		case c.State.Waiting != nil:
			return c.State.Waiting.Reason, ""
		}
	}
	if ready.Reason == "" && pod.Status.Phase == corev1.PodRunning {
		return "marked so from outside, as when its node is lost", Quote(ready.Message)
	}
	return cmp.Or(ready.Reason, string(pod.Status.Phase)), Quote(ready.Message)
}

func runningUnready(pod *corev1.Pod, c corev1.ContainerStatus) string {
	detail := "container " + c.Name + " runs, but has not passed its readiness probe"
	switch {
	case runsOnce(pod, c.Name):
		detail = "init container " + c.Name + " has not finished"
	case c.Started != nil && !*c.Started:
		detail = "container " + c.Name + " runs, but has not passed its startup probe"
	}
	if end := lastEnd(pod, c); end != nil {
		detail += "; before that, " + ending(c.Name, end)
	}
	return detail
}

func ending(container string, end *corev1.ContainerStateTerminated) string {
	how := joined(", ", end.Reason, fmt.Sprint("exit code ", end.ExitCode))
	return joined(": ", "container "+container+" ended with "+how, Quote(end.Message))
}

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// Causes lists those of some causes that are known.
func Causes(causes ...string) string { return joined("; ", causes...) }
