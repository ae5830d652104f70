package site

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

// Pods is a number of pods for each image.
type Pods = map[string]int

// LivePods leaves out those that have failed or are being deleted.
func (s Site) LivePods() []corev1.Pod {
	var list corev1.PodList
	s.list(&list)
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed
	})
}

// IsReady reads a pod's Ready condition.
func IsReady(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// Running counts the live pods. One that is not Ready counts as "unready", unless it is broken.
func (s Site) Running() Pods {
	counts := Pods{}
	for _, pod := range s.LivePods() {
		image := pod.Spec.Containers[0].Image
		if image != sample.Broken && !IsReady(pod) {
			image = "unready"
		}
		counts[image]++
	}
	return counts
}

// PodsOf returns the live pods of an image, by name.
func (s Site) PodsOf(image string) []corev1.Pod {
	return slices.DeleteFunc(s.LivePods(), func(pod corev1.Pod) bool { return pod.Spec.Containers[0].Image != image })
}

// UIDs returns those of the live pods.
func (s Site) UIDs() (uids []types.UID) {
	for _, pod := range s.LivePods() {
		uids = append(uids, pod.UID)
	}
	return uids
}

// Reading counts the live pods by the value that each would find under a key, in the first ConfigMap that it names.
func (s Site) Reading(key string) func() Pods {
	return func() Pods {
		counts := Pods{}
		for _, pod := range s.LivePods() {
			config, _ := handle.Of[corev1.ConfigMap](s.Client(), s.Namespace, pod.Spec.Containers[0].EnvFrom[0].ConfigMapRef.Name)()
			counts[config.Data[key]]++
		}
		return counts
	}
}

// SetReady writes a pod's Ready condition, as a kubelet would.
func (s Site) SetReady(pod *corev1.Pod, status corev1.ConditionStatus) {
	GinkgoHelper()
	for i, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			pod.Status.Conditions[i].Status = status
			pod.Status.Conditions[i].LastTransitionTime = metav1.Now()
		}
	}
	Expect(s.Client().Status().Update(bed.Ctx, pod)).To(Succeed())
}

// SetOff makes the fault in a running pod's image strike now, and again 200 ms after each restart.
func (s Site) SetOff(pod *corev1.Pod) {
	GinkgoHelper()
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"200ms"}}}`, sample.FailAfter)
	Expect(client.IgnoreNotFound(s.Client().Patch(bed.Ctx, pod, client.RawPatch(types.MergePatchType, patch)))).To(Succeed())
}
