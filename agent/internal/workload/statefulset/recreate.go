package statefulset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/agent/internal/workload/ordinal"
	"github.com/fleetwave/fleetwave/agent/internal/workload/replace"
)

var _ manifest.Recreatable[*appsv1.StatefulSet] = driver{}

func (driver) Succeed(successor, to *appsv1.StatefulSet) {
	successor.Spec.Selector = to.Spec.Selector
	successor.Spec.ServiceName = to.Spec.ServiceName
	successor.Spec.PodManagementPolicy = to.Spec.PodManagementPolicy
	successor.Spec.VolumeClaimTemplates = to.Spec.VolumeClaimTemplates
	successor.Spec.RevisionHistoryLimit = to.Spec.RevisionHistoryLimit
	successor.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType}
}

func (driver) Retain(s *appsv1.StatefulSet) {
	if policy := s.Spec.PersistentVolumeClaimRetentionPolicy; policy != nil {
		policy.WhenDeleted = appsv1.RetainPersistentVolumeClaimRetentionPolicyType
		policy.WhenScaled = appsv1.RetainPersistentVolumeClaimRetentionPolicyType
	}
}

func (driver) Dependents() []manifest.Dependents { return ordinal.Dependents() }

// outOfReach returns how many of the pods, which are highest first, the controller does not get to. It goes up from the lowest,
// tries to add a claim to the first pod that lacks one, and gives up when that is refused.
func outOfReach(view *manifest.View[*appsv1.StatefulSet], pods []workload.Pod) int {
	if !view.Recreated() {
		return 0
	}
	for i, pod := range slices.Backward(pods) {
		if replace.ClaimsOf(pod.Pod).IsSuperset(view.Shapes.Live.ClaimNames()) {
			continue
		}
		if ordinals(view.Object).LacksAbove(pod, pods) {
			cause := "Kubernetes starts no pod above " + pod.Name + ", which lacks a volume claim, until that pod is deleted"
			view.Known.Pods.Stable.Cause = cause
			view.Known.Pods.Updated.Cause = cause
		}
		return i
	}
	return 0
}
