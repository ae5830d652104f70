package wrap

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// ReplicaSet returns the FleetRollout that does what a ManifestWorkReplicaSet does.
func ReplicaSet(set *workv1alpha1.ManifestWorkReplicaSet) *v1alpha1.FleetRollout {
	rollout := newRollout(set.Namespace, set.Name)
	rollout.Labels = set.Labels
	rollout.Annotations = maps.Clone(set.Annotations)
	delete(rollout.Annotations, corev1.LastAppliedConfigAnnotation)
	rollout.Spec.ManifestWorkTemplate = set.Spec.ManifestWorkTemplate
	rollout.Spec.CascadeDeletionPolicy = v1alpha1.CascadeDeletionPolicy(set.Spec.CascadeDeletionPolicy)
	for _, ref := range set.Spec.PlacementRefs {
		rollout.Spec.PlacementRefs = append(rollout.Spec.PlacementRefs, v1alpha1.Stage{Name: ref.Name, RolloutStrategy: ref.RolloutStrategy})
	}
	return rollout
}
