package advancedstatefulset

import (
	kruise "github.com/openkruise/kruise-api/apps/v1beta1"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/agent/internal/workload/ordinal"
)

var _ manifest.Recreatable[*kruise.StatefulSet] = driver{}

func (driver) Succeed(successor, to *kruise.StatefulSet) {
	successor.Spec.Selector = to.Spec.Selector
	successor.Spec.ServiceName = to.Spec.ServiceName
	successor.Spec.PodManagementPolicy = to.Spec.PodManagementPolicy
	successor.Spec.UpdateStrategy = kruise.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType}
}

func (driver) Retain(s *kruise.StatefulSet) {
	if policy := s.Spec.PersistentVolumeClaimRetentionPolicy; policy != nil {
		policy.WhenDeleted = kruise.RetainPersistentVolumeClaimRetentionPolicyType
		policy.WhenScaled = kruise.RetainPersistentVolumeClaimRetentionPolicyType
	}
}

func (driver) Dependents() []manifest.Dependents { return ordinal.Dependents() }
