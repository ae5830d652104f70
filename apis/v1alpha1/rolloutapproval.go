package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RolloutApproval lets a stage or a group of one attempt start, or expedites the attempt. It is a kind of its own, so
// that the right to approve can be granted apart from the right to change a FleetRollout.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=rapp,categories=fleetwave
// +kubebuilder:printcolumn:name="Rollout",type=string,JSONPath=`.spec.rollout`
// +kubebuilder:printcolumn:name="Attempt",type=string,JSONPath=`.spec.attemptID`
// +kubebuilder:printcolumn:name="Stage",type=string,JSONPath=`.spec.stage`
// +kubebuilder:printcolumn:name="Group",type=integer,JSONPath=`.spec.group`
// +kubebuilder:printcolumn:name="Expedite",type=boolean,JSONPath=`.spec.expedite`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.spec.approvedBy`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type RolloutApproval struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what is approved, and by whom. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="an approval cannot be changed"
	Spec RolloutApprovalSpec `json:"spec"`
}

// RolloutApprovalSpec names a stage, or asks to expedite.
// +kubebuilder:validation:XValidation:rule="has(self.stage) != (has(self.expedite) && self.expedite)",message="needs either a stage, or expedite: true",fieldPath=".stage"
// +kubebuilder:validation:XValidation:rule="!has(self.group) || has(self.stage)",message="needs a stage",fieldPath=".group"
type RolloutApprovalSpec struct {
	// Rollout is the name of a FleetRollout in the same namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Rollout string `json:"rollout"`
	// AttemptID is the rollout's status.attempt.id. The approval counts for no other attempt.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=40
	AttemptID string `json:"attemptID"`
	// Stage is the name of an entry of the rollout's placementRefs.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Stage string `json:"stage,omitempty"`
	// Group is the index of a decision group. A stage with approval PerGroup needs it, and one with Once needs it unset.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	// +optional
	Group *int32 `json:"group,omitempty"`
	// Expedite drops the attempt's soaks, timed pauses and approvals. Its health checks, gates and concurrency stay, and so
	// does all that a RolloutPolicy asks for.
	// +optional
	Expedite bool `json:"expedite,omitempty"`
	// ApprovedBy is your user name, as `kubectl auth whoami` shows it. An admission policy refuses any other.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	ApprovedBy string `json:"approvedBy"`
}

// RolloutApprovalList is a list of RolloutApprovals.
// +kubebuilder:object:root=true
type RolloutApprovalList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RolloutApproval `json:"items"`
}
