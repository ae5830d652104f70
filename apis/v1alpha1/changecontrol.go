package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

const (
	// AuthorAnnotation holds the user name of whoever last changed a FleetRollout's spec. It is optional. Where it is set, an
	// admission policy refuses a change that leaves any other name in it.
	AuthorAnnotation = "fleetwave.io/author"
	// FreezeLabel is "true" on a RolloutPolicy that `fleetwave freeze` has made, and `fleetwave thaw` may delete.
	FreezeLabel = "fleetwave.io/freeze"
)

// Condition reasons of a FleetRollout that waits for a RolloutPolicy or for another rollout.
const (
	// ReasonSuspended is also a RolloutPolicy's, while its stop switch is thrown.
	ReasonSuspended          = "Suspended"
	ReasonClosed             = "Closed"
	ReasonAwaitingSlot       = "AwaitingSlot"
	ReasonAwaitingDependency = "AwaitingDependency"
	ReasonDependencyCycle    = "DependencyCycle"
)

// Dependency is a rollout that goes first in each cluster.
type Dependency struct {
	// Name of a FleetRollout.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// Namespace is its namespace. The default is this rollout's.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// MatchLabels are labels that it must carry, such as a version. With them, two changes can be applied in either order. At most 16.
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
}

// ChangeControlStatus is how RolloutPolicies bear on a rollout. The rollout's holds say which clusters wait for them.
type ChangeControlStatus struct {
	// Policies lists those that select the rollout and any of its clusters, by name.
	// +listType=set
	Policies []string `json:"policies"`
	// Suspensions has an entry for each of them whose stop switch is thrown.
	// +listType=map
	// +listMapKey=policy
	// +optional
	Suspensions []RolloutSuspension `json:"suspensions,omitempty"`
	// AwaitsSlotSince is when the rollout began to wait for a slot, or last got one. The earliest has the next turn.
	// +optional
	AwaitsSlotSince *metav1.MicroTime `json:"awaitsSlotSince,omitempty"`
}

// RolloutSuspension is what one policy's stop switch has caught of a rollout.
type RolloutSuspension struct {
	// Policy is the name of the RolloutPolicy.
	Policy string `json:"policy"`

	SuspendedReleases `json:",inline"`
}

// StageFloors are the highest floors among the policies that select a stage's clusters.
type StageFloors struct {
	// Policies lists those that have floors, by name.
	// +listType=set
	Policies []string `json:"policies"`

	Floors `json:",inline"`
}
