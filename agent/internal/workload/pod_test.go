package workload_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

func TestWhyNotReady(t *testing.T) {
	unready := []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, Reason: "ContainersNotReady"}}
	waiting := func(reason string) []corev1.ContainerStatus {
		return []corev1.ContainerStatus{{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}}}
	}
	for want, status := range map[string]corev1.PodStatus{
		"":                                   {Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
		"web not Ready (Pending)":            {Phase: corev1.PodPending},
		"web not Ready (ContainersNotReady)": {Conditions: unready},
		"web not Ready (CrashLoopBackOff)":   {Conditions: unready, ContainerStatuses: waiting("CrashLoopBackOff")},
		"web not Ready (ImagePullBackOff)":   {InitContainerStatuses: waiting("ImagePullBackOff"), ContainerStatuses: waiting("PodInitializing")},
		"web not Ready (no node has room)":   {Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: "no node has room"}}},
	} {
		if got := workload.WhyNotReady(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Status: status}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
