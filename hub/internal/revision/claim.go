package revision

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Claim gives a FleetRevision, or a Secret with its content, the owner and the finalizer. It does not block its owner's deletion, since
// with no hub controller to remove the finalizer, a foreground deletion would never end.
func Claim(object client.Object, rollout *v1alpha1.FleetRollout) {
	owner := metav1.NewControllerRef(rollout, v1alpha1.GroupVersion.WithKind("FleetRollout"))
	owner.BlockOwnerDeletion = nil
	isRollout := func(other metav1.OwnerReference) bool { return other.UID == rollout.UID }
	object.SetOwnerReferences(append(slices.DeleteFunc(object.GetOwnerReferences(), isRollout), *owner))
	if object.GetDeletionTimestamp() == nil {
		controllerutil.AddFinalizer(object, v1alpha1.RevisionFinalizer)
	}
}
