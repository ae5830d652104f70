package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RolloutExemption breaks the glass: it frees one attempt from every RolloutPolicy, until the attempt has ended. A stop switch
// that is thrown later still stops it. It is a kind of its own, so that this right can be granted apart from any other.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=rex,categories=fleetwave
// +kubebuilder:printcolumn:name="Rollout",type=string,JSONPath=`.spec.rollout`
// +kubebuilder:printcolumn:name="Attempt",type=string,JSONPath=`.spec.attemptID`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.spec.exemptedBy`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.spec.reason`
type RolloutExemption struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what is exempted, why, and by whom. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="an exemption cannot be changed"
	Spec RolloutExemptionSpec `json:"spec"`
}

// RolloutExemptionSpec names an attempt and a reason.
type RolloutExemptionSpec struct {
	// Rollout is the name of a FleetRollout in the same namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Rollout string `json:"rollout"`
	// AttemptID is the rollout's status.attempt.id. The exemption counts for no other attempt.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=40
	AttemptID string `json:"attemptID"`
	// Reason says why the change cannot wait.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:XValidation:rule="self.trim() != ''",message="must say why the change cannot wait"
	Reason string `json:"reason"`
	// ExemptedBy is your user name, as `kubectl auth whoami` shows it. An admission policy refuses any other.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	ExemptedBy string `json:"exemptedBy"`
}

// BrokenGlass is a rollout's record of a RolloutExemption. It is stored before it takes effect.
type BrokenGlass struct {
	// Exemption is the name of the RolloutExemption.
	Exemption string `json:"exemption"`
	// By is who made it.
	By string `json:"by"`
	// Reason is theirs.
	Reason string `json:"reason"`
	// Time is when it was made.
	Time metav1.Time `json:"time"`
	// Ended is true once the attempt has no cluster left to wait for. Policies then bind the clusters that join, return or leave.
	// +optional
	Ended bool `json:"ended,omitempty"`
}

// RolloutExemptionList is a list of RolloutExemptions.
// +kubebuilder:object:root=true
type RolloutExemptionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RolloutExemption `json:"items"`
}
