package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// ImmutableChangePolicy is what a release does about a change to a field that Kubernetes does not let change.
// +kubebuilder:validation:Enum=Refuse;Recreate
type ImmutableChangePolicy string

// The policies for such a change.
const (
	ImmutableChangeRefuse   ImmutableChangePolicy = "Refuse"
	ImmutableChangeRecreate ImmutableChangePolicy = "Recreate"
)

const (
	// ReasonImmutableField is for a release that would have to re-create its workload, and may not.
	ReasonImmutableField = "ImmutableField"
	// ClusterImmutableField is for a cluster in which a release has failed for that reason.
	ClusterImmutableField ClusterReason = ReasonImmutableField
)

const (
	// RecreateFinalizer keeps the name of a workload that is being re-created taken, until its successor can be made.
	RecreateFinalizer = "fleetwave.io/recreate"
	// RecreatedByLabel names the BatchRelease on the pods, ReplicaSets and ControllerRevisions that wait for that successor.
	RecreatedByLabel = "fleetwave.io/recreated-by"
	// RecreatedFromAnnotation holds the old workload's UID on its successor, until that is handed back.
	RecreatedFromAnnotation = "fleetwave.io/recreated-from"
	// RelabelledAnnotation holds, as JSON, what some labels of an object were before they were changed to fit a selector.
	RelabelledAnnotation = "fleetwave.io/relabelled"
)

// Recreation is the replacement of a workload's object by one with other immutable fields. Its pods run on meanwhile.
type Recreation struct {
	// WorkloadUID is the object that is replaced.
	WorkloadUID types.UID `json:"workloadUID"`
	// Fields are the immutable ones that differ.
	// +listType=atomic
	Fields []string `json:"fields"`
	// Successor is the object to create. It replaces no pod by itself.
	// +kubebuilder:pruning:PreserveUnknownFields
	Successor runtime.RawExtension `json:"successor"`
	// StartTime is when the old object was first seen being deleted. From then on the release does nothing else until it is done.
	// +optional
	StartTime *metav1.MicroTime `json:"startTime,omitempty"`
	// VacatedTime is since when all that the old object owned has been ready for the successor.
	// +optional
	VacatedTime *metav1.MicroTime `json:"vacatedTime,omitempty"`
}
