package daemonset

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
)

var _ manifest.Recreatable[*appsv1.DaemonSet] = driver{}

// Succeed also counts the template's generation on. The native controller takes any pod with that number for an updated one.
func (driver) Succeed(successor, to *appsv1.DaemonSet) {
	successor.Spec.Selector = to.Spec.Selector
	successor.Spec.UpdateStrategy = appsv1.DaemonSetUpdateStrategy{Type: appsv1.OnDeleteDaemonSetStrategyType}
	if generation, err := strconv.Atoi(successor.Annotations[appsv1.DeprecatedTemplateGeneration]); err == nil {
		successor.Annotations[appsv1.DeprecatedTemplateGeneration] = strconv.Itoa(generation + 1)
	}
}

func (driver) Retain(*appsv1.DaemonSet) {}

// Dependents parks no pod, since the successor would start a second one on its node.
func (driver) Dependents() []manifest.Dependents {
	return []manifest.Dependents{{List: &appsv1.ControllerRevisionList{}}, {List: &corev1.PodList{}}}
}
