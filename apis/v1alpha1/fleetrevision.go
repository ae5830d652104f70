package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

// FleetRevision is the content of one revision of a FleetRollout. The hub writes it, names it for its content, and
// reads it to return a cluster to an earlier revision.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=frev,categories=fleetwave
// +kubebuilder:printcolumn:name="Rollout",type=string,JSONPath=`.metadata.labels.fleetwave\.io/rollout`
// +kubebuilder:printcolumn:name="Revision",type=integer,JSONPath=`.spec.revision`
// +kubebuilder:printcolumn:name="Completed",type=date,JSONPath=`.status.completionTime`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type FleetRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the content. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a revision cannot be changed"
	Spec FleetRevisionSpec `json:"spec"`
	// Status says whether the fleet ever completed this revision.
	// +optional
	Status FleetRevisionStatus `json:"status,omitzero"`
}

// FleetRevisionSpec is what a revision delivers.
type FleetRevisionSpec struct {
	// Revision numbers the rollout's revisions from 1, in the order in which they first appeared.
	// +kubebuilder:validation:Minimum=1
	Revision int64 `json:"revision"`
	// ManifestWorkTemplate is the rollout's template, without its deleteOption.
	ManifestWorkTemplate workv1.ManifestWorkSpec `json:"manifestWorkTemplate"`
	// TargetNamespace is the rollout's.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	TargetNamespace string `json:"targetNamespace,omitempty"`
	// Overrides are the rollout's.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Overrides []Override `json:"overrides,omitempty"`
	// Releases are the rollout's as they first stood, with those from releaseDefaults. Only their workloadRefs and
	// targetSizes are content: the rest is used only once the FleetRollout no longer has one for that workload.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Releases []Release `json:"releases,omitempty"`
	// References is set if the rollout had a source or manifestsFrom.
	// +optional
	References *RevisionReferences `json:"references,omitempty"`
}

// FleetRevisionStatus is the history of a revision.
type FleetRevisionStatus struct {
	// CompletionTime is when the fleet first completed this revision. Only such a revision can be a baseline.
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// CompletedAttempt is the number of the last attempt in which it did.
	// +optional
	CompletedAttempt int64 `json:"completedAttempt,omitempty"`
}

// FleetRevisionList is a list of FleetRevisions.
// +kubebuilder:object:root=true
type FleetRevisionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []FleetRevision `json:"items"`
}
