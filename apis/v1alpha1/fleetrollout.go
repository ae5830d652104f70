package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	workv1 "open-cluster-management.io/api/work/v1"
)

// FleetRollout delivers manifests to the clusters that its Placements select, in waves, and releases the workloads
// that it names in batches of pods. Its spec is a ManifestWorkReplicaSet's, with additions.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=fro,categories=fleetwave
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name must have at most 63 characters"
// +kubebuilder:printcolumn:name="Revision",type=integer,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Clusters",type=integer,JSONPath=`.status.summary.total`
// +kubebuilder:printcolumn:name="Succeeded",type=integer,JSONPath=`.status.summary.succeeded`
// +kubebuilder:printcolumn:name="Failed",type=integer,JSONPath=`.status.summary.failed`
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type FleetRollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what to deliver, where, and how fast.
	Spec FleetRolloutSpec `json:"spec"`
	// Status is a summary of the fleet. Its size does not grow with the number of clusters.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status FleetRolloutStatus `json:"status,omitzero"`
}

// Reference returns the name by which clusters know the rollout.
func (r *FleetRollout) Reference() RolloutReference {
	return RolloutReference{Namespace: r.Namespace, Name: r.Name}
}

// FleetRolloutSpec is the desired state of a fleet.
type FleetRolloutSpec struct {
	// ManifestWorkTemplate is what each cluster is sent. A change to it, other than to deleteOption, makes a new
	// revision. Its manifests may total 512,000 bytes, in which a released workload counts twice. Unless deleteOption is
	// set, Namespaces, PersistentVolumeClaims, CustomResourceDefinitions and objects annotated
	// helm.sh/resource-policy: keep are never deleted.
	ManifestWorkTemplate workv1.ManifestWorkSpec `json:"manifestWorkTemplate"`

	// PlacementRefs are the stages, which run side by side. A cluster belongs to the first that selects it. At most 32.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	PlacementRefs []Stage `json:"placementRefs"`

	// Releases name the workloads of the template that move in batches, which needs the agent on each cluster. Any other
	// Deployment, StatefulSet or DaemonSet is updated whole, and must become healthy. At most 64.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Releases []Release `json:"releases,omitempty"`

	// Paused starts no more clusters and pauses the releases in flight. Deadlines stop, and start afresh on resuming.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// OnFailure is what happens when a stage exceeds maxFailures. Halt, the default, starts no more clusters.
	// +kubebuilder:default=Halt
	// +optional
	OnFailure FleetFailurePolicy `json:"onFailure,omitempty"`

	// CascadeDeletionPolicy is whether a deleted FleetRollout goes as soon as its ManifestWorks are being deleted
	// (Background, the default), or only once they are gone (Foreground).
	// +kubebuilder:default=Background
	// +optional
	CascadeDeletionPolicy CascadeDeletionPolicy `json:"cascadeDeletionPolicy,omitempty"`
}

// FleetFailurePolicy is what a rollout does when it is over budget.
// +kubebuilder:validation:Enum=Halt
type FleetFailurePolicy string

// FailureHalt starts no more clusters.
const FailureHalt FleetFailurePolicy = "Halt"

// CascadeDeletionPolicy is how long a deleted FleetRollout waits for its ManifestWorks.
// +kubebuilder:validation:Enum=Background;Foreground
type CascadeDeletionPolicy string

// The deletion policies.
const (
	DeleteBackground CascadeDeletionPolicy = "Background"
	DeleteForeground CascadeDeletionPolicy = "Foreground"
)

// Stage is a Placement and the strategy for its clusters.
type Stage struct {
	// Name of a Placement in the FleetRollout's namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// RolloutStrategy divides the clusters into waves. The default is All. Percentages round up. It can be changed during
	// a rollout, and takes effect at once.
	// ---
	// OCM's schema admits durations and numbers that Go cannot decode, and one such object would stop the hub from
	// listing any FleetRollout. OCM's list of groups has no maxItems, so a rule can afford to check it only by index.
	// +kubebuilder:default={type: All}
	// +kubebuilder:validation:XValidation:rule="!has(self.all) || duration(self.all.minSuccessTime) >= duration('0s')",message="all.minSuccessTime must be a duration such as 90s or 10m"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressive) || duration(self.progressive.minSuccessTime) >= duration('0s')",message="progressive.minSuccessTime must be a duration such as 90s or 10m"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressivePerGroup) || duration(self.progressivePerGroup.minSuccessTime) >= duration('0s')",message="progressivePerGroup.minSuccessTime must be a duration such as 90s or 10m"
	// +kubebuilder:validation:XValidation:rule="!has(self.all) || type(self.all.maxFailures) != int || self.all.maxFailures >= 0 && self.all.maxFailures <= 1000000",message="must be from 0 to 1000000",fieldPath=".all.maxFailures"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressive) || type(self.progressive.maxFailures) != int || self.progressive.maxFailures >= 0 && self.progressive.maxFailures <= 1000000",message="must be from 0 to 1000000",fieldPath=".progressive.maxFailures"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressivePerGroup) || type(self.progressivePerGroup.maxFailures) != int || self.progressivePerGroup.maxFailures >= 0 && self.progressivePerGroup.maxFailures <= 1000000",message="must be from 0 to 1000000",fieldPath=".progressivePerGroup.maxFailures"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressive) || !has(self.progressive.maxConcurrency) || type(self.progressive.maxConcurrency) != int || self.progressive.maxConcurrency >= 0 && self.progressive.maxConcurrency <= 1000000",message="must be from 0 to 1000000",fieldPath=".progressive.maxConcurrency"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressive) || !has(self.progressive.mandatoryDecisionGroups) || [self.progressive.mandatoryDecisionGroups].all(l, l.size() <= 16 && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15].all(i, i >= l.size() || !has(l[i].groupIndex) || l[i].groupIndex >= 0 && l[i].groupIndex <= 1000000))",message="takes at most 16 groups, each with a groupIndex from 0 to 1000000",fieldPath=".progressive.mandatoryDecisionGroups"
	// +kubebuilder:validation:XValidation:rule="!has(self.progressivePerGroup) || !has(self.progressivePerGroup.mandatoryDecisionGroups) || [self.progressivePerGroup.mandatoryDecisionGroups].all(l, l.size() <= 16 && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15].all(i, i >= l.size() || !has(l[i].groupIndex) || l[i].groupIndex >= 0 && l[i].groupIndex <= 1000000))",message="takes at most 16 groups, each with a groupIndex from 0 to 1000000",fieldPath=".progressivePerGroup.mandatoryDecisionGroups"
	// +kubebuilder:validation:XValidation:rule="!(has(self.progressive) || has(self.progressivePerGroup)) || (self.type == 'All' ? has(self.all) : self.type == 'Progressive' ? has(self.progressive) : has(self.progressivePerGroup))",message="does not match the settings given, which would be ignored",fieldPath=".type"
	// +optional
	RolloutStrategy clusterv1alpha1.RolloutStrategy `json:"rolloutStrategy,omitzero"`
}

// FleetRolloutList is a list of FleetRollouts.
// +kubebuilder:object:root=true
type FleetRolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []FleetRollout `json:"items"`
}
