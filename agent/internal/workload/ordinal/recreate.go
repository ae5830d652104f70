package ordinal

import (
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
)

// Dependents are those of a StatefulSet. Its pods can be parked, since their names are taken for as long as they exist.
func Dependents() []manifest.Dependents {
	return []manifest.Dependents{{List: &appsv1.ControllerRevisionList{}}, {List: &corev1.PodList{}, Parked: true, Adopts: isMember}}
}

func isMember(set string, pod client.Object) bool {
	number, named := strings.CutPrefix(pod.GetName(), set+"-")
	_, err := strconv.ParseUint(number, 10, 31)
	return named && err == nil
}

// LacksAbove reports whether some position above a pod's has none of the pods Ready.
func (r Range) LacksAbove(pod workload.Pod, pods []workload.Pod) bool {
	lacking := r.Size - r.position(pod) - 1
	for _, other := range pods {
		if other.Ready && r.position(other) > r.position(pod) {
			lacking--
		}
	}
	return lacking > 0
}
