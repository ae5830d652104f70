package manifest

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
)

func ago(minutes int) metav1.Time {
	return metav1.NewTime(time.Now().Add(-time.Duration(minutes) * time.Minute).Truncate(time.Second))
}

func warningOf(kind string, uid types.UID, minutesAgo int, reason, message string) client.Object {
	return &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: fmt.Sprint(reason, minutesAgo)},
		InvolvedObject: corev1.ObjectReference{Kind: kind, Name: "web", UID: uid},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message, LastTimestamp: ago(minutesAgo),
	}
}

// waitingPod was created five minutes ago.
func waitingPod(reason string) *corev1.Pod {
	state := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "pod", CreationTimestamp: ago(5)},
		Status:     corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: "main", State: state}}},
	}
}

func TestAnUnreadyPodIsExplainedWithItsEventsAndWhatTookItsPredecessor(t *testing.T) {
	evicted := func(minutesAgo int) []*corev1.Pod {
		return []*corev1.Pod{{
			ObjectMeta: metav1.ObjectMeta{Name: "old", CreationTimestamp: ago(minutesAgo)},
			Status:     corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted", Message: "The node was low on resource: memory."},
		}}
	}
	for want, c := range map[string]struct {
		reason string
		events []client.Object
		gone   []*corev1.Pod
	}{
		`(ContainerCreating); FailedMount: secret "db" not found`: {reason: "ContainerCreating", events: []client.Object{
			warningOf("Pod", "pod", 4, "FailedAttachVolume", "not yet"), warningOf("Pod", "pod", 1, "FailedMount", `secret "db" not found`),
			warningOf("Pod", "namesake", 0, "Unhealthy", "Readiness probe failed"),
		}},
		`(ImagePullBackOff); Failed: Failed to pull image "web:v2": manifest unknown`: {reason: "ImagePullBackOff", events: []client.Object{
			warningOf("Pod", "pod", 2, "Failed", `Failed to pull image "web:v2": manifest unknown`),
			warningOf("Pod", "pod", 1, "Failed", "Error: ImagePullBackOff"),
		}},
		"(ContainerCreating); its predecessor was Evicted: low on disk": {
			reason: "ContainerCreating", events: []client.Object{warningOf("Pod", "namesake", 5, "Evicted", "low on disk")},
		},
		"(ContainerCreating); old is gone (Evicted): The node was low on resource: memory.": {reason: "ContainerCreating", gone: evicted(5)},
		"(ContainerCreating)": {reason: "ContainerCreating", gone: evicted(60)},
	} {
		v := viewOf(c.events...)
		v.Known.Members = []workload.Pod{{Pod: waitingPod(c.reason), Role: workload.Updated}}
		v.Known.Pods.Updated = workload.Pods{Size: 1, Live: 1}
		v.Explain(t.Context(), workload.Updated, Lack{Gone: c.gone})
		NewWithT(t).Expect(v.Known.Pods.Updated).To(Equal(workload.Pods{Size: 1, Live: 1, Cause: "web not Ready " + want}))
	}
}

func TestARefusalInTheEventsCountsUntilAPodIsMade(t *testing.T) {
	for minutesAgo, want := range map[int]string{1: "violates PodSecurity", 6: ""} {
		v := viewOf(warningOf("StatefulSet", "web", minutesAgo, "FailedCreate", "violates PodSecurity"))
		v.Known.Members = []workload.Pod{{Pod: waitingPod("")}}
		NewWithT(t).Expect(v.RefusalInEvents(t.Context())).To(Equal(want))
	}
}

func TestARefusalIsALackOfRoomOnlyUnderAQuotaThatIsKept(t *testing.T) {
	quota := func(hard string) []client.Object {
		return []client.Object{&corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "quota"}, Status: corev1.ResourceQuotaStatus{
			Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse(hard)},
			Used: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("10")},
		}}}
	}
	for name, quotas := range map[string][]client.Object{"none": nil, "full": quota("10"), "overdrawn": quota("9")} {
		v := viewOf(quotas...)
		v.Known.Pods.Updated.Size = 1
		v.Explain(t.Context(), workload.Updated, Lack{Refusal: "forbidden"})
		want := workload.Pods{Size: 1, Cause: "FailedCreate: forbidden", Refused: true, NoRoom: name == "full"}
		NewWithT(t).Expect(v.Known.Pods.Updated).To(Equal(want), name)
	}
}
