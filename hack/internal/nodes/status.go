package nodes

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const evictionMessage = "The node was low on resource: memory. Threshold quantity: 100Mi, available: 87Mi. "

// describe puts the life as it now is into the pod's status.
func (l *life) describe(pod *corev1.Pod, now metav1.Time) {
	status := &pod.Status
	conditions := []corev1.PodCondition{
		{Type: corev1.PodReadyToStartContainers, Status: statusOf(l.end == "" && !l.unmounted)},
		l.initializedCondition(), l.readyCondition(corev1.ContainersReady), l.readyCondition(corev1.PodReady),
	}
	if status.StartTime == nil {
		status.StartTime = &now
		status.HostIP = l.hostIP
		// No controller would open these.
		for _, gate := range pod.Spec.ReadinessGates {
			conditions = append(conditions, corev1.PodCondition{Type: gate.ConditionType, Status: corev1.ConditionTrue})
		}
	}
	if !l.unmounted {
		status.PodIP = l.podIP
	}
	if l.evicted {
		status.Reason = "Evicted"
		status.Message = evictionMessage
		conditions = append(conditions, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: corev1.PodReasonTerminationByKubelet, Message: evictionMessage,
		})
	}
	status.Phase = l.phase()
	status.InitContainerStatuses = statuses(l.with(initializer, sidecar))
	status.ContainerStatuses = statuses(l.with(regular))
	for _, c := range conditions {
		setCondition(status, c, now)
	}
}

func (l *life) initializedCondition() corev1.PodCondition {
	c := corev1.PodCondition{Type: corev1.PodInitialized, Status: statusOf(l.initialized())}
	switch {
	case l.end == corev1.PodSucceeded:
		c.Reason = "PodCompleted"
	case !l.initialized():
		c.Reason = "ContainersNotInitialized"
		c.Message = fmt.Sprint("containers with incomplete status: ", l.names((*container).holdsUp))
	}
	return c
}

func (l *life) readyCondition(kind corev1.PodConditionType) corev1.PodCondition {
	c := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse}
	unready := l.names(func(c *container) bool { return !c.status.Ready && (c.role != initializer || c.fault == broken) })
	switch {
	case l.end == corev1.PodSucceeded:
		c.Reason = "PodCompleted"
	case l.end == corev1.PodFailed:
		c.Reason = "PodFailed"
	case len(unready) > 0:
		c.Reason = "ContainersNotReady"
		c.Message = fmt.Sprint("containers with unready status: ", unready)
	default:
		c.Status = corev1.ConditionTrue
	}
	return c
}

func (l *life) names(matches func(*container) bool) (names []string) {
	for _, c := range l.containers {
		if matches(c) {
			names = append(names, c.spec.Name)
		}
	}
	return names
}

func statuses(containers []*container) (all []corev1.ContainerStatus) {
	for _, c := range containers {
		all = append(all, *c.status.DeepCopy())
	}
	return all
}

func statusOf(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}

func setCondition(status *corev1.PodStatus, c corev1.PodCondition, now metav1.Time) {
	c.LastTransitionTime = now
	i := slices.IndexFunc(status.Conditions, func(old corev1.PodCondition) bool { return old.Type == c.Type })
	if i < 0 {
		status.Conditions = append(status.Conditions, c)
		return
	}
	if status.Conditions[i].Status == c.Status {
		c.LastTransitionTime = status.Conditions[i].LastTransitionTime
	}
	status.Conditions[i] = c
}
