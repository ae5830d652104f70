// Package addon is the hub's part in the agent's life as an OCM add-on: whether a cluster has it, what its credential
// may do, and its removal.
package addon

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
)

// Name is that of the ClusterManagementAddOn, and of each cluster's ManagedClusterAddOn.
const Name = "fleetwave"

// clusterSilent is the reason that OCM copies to each add-on of a cluster that stops answering. It says nothing of the
// agent, and can outlast the silence.
const clusterSilent = "ManagedClusterLeaseUpdateStopped"

// Selector picks ours from all add-ons. The hub may list no other.
var Selector = fields.OneTermEqualSelector(metav1.ObjectNameField, Name)

// Absence says why a cluster has no working agent, or returns "". The add-on is nil if the cluster has none.
func Absence(cluster string, addOn *addonv1alpha1.ManagedClusterAddOn) string {
	if addOn == nil {
		return fmt.Sprintf("has no agent; give it one with: clusteradm addon enable --names %s --clusters %s", Name, cluster)
	}
	switch available := meta.FindStatusCondition(addOn.Status.Conditions, addonv1alpha1.ManagedClusterAddOnConditionAvailable); {
	case addOn.DeletionTimestamp != nil:
		return "has no agent, since its add-on is being disabled"
	case available != nil && (available.Status == metav1.ConditionTrue || available.Reason == clusterSilent):
		return ""
	default:
		return fmt.Sprintf("its agent is not available; see: kubectl -n %s describe managedclusteraddon %s", cluster, Name)
	}
}
