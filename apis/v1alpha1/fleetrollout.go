package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
// +kubebuilder:printcolumn:name="Runs",type=string,JSONPath=`.status.running.revisions`
// +kubebuilder:printcolumn:name="Health",type=string,JSONPath=`.status.conditions[?(@.type=="Healthy")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type FleetRollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what to deliver, where, and how fast.
	Spec FleetRolloutSpec `json:"spec"`
	// Status is a summary of the fleet. Each of its lists of clusters is bounded, however many there are.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status FleetRolloutStatus `json:"status,omitzero"`
}

// Reference returns the name by which clusters know the rollout.
func (r *FleetRollout) Reference() RolloutReference {
	return RolloutReference{Namespace: r.Namespace, Name: r.Name}
}

// FleetRolloutSpec is the desired state of a fleet. The manifests of source, manifestsFrom and manifestWorkTemplate add up.
// +kubebuilder:validation:XValidation:rule="has(self.manifestWorkTemplate) || has(self.source) || has(self.manifestsFrom)",message="give manifestWorkTemplate, source or manifestsFrom"
type FleetRolloutSpec struct {
	// ManifestWorkTemplate is what each cluster is sent. A change to it, other than to deleteOption, makes a new
	// revision. One manifest may have 512,000 bytes, and a cluster gets as many ManifestWorks as they need. Unless
	// deleteOption is set, Namespaces, PersistentVolumeClaims, CustomResourceDefinitions and objects annotated
	// helm.sh/resource-policy: keep are never deleted.
	// +optional
	ManifestWorkTemplate workv1.ManifestWorkSpec `json:"manifestWorkTemplate"`

	// Source is a chart or an artifact, whose manifests each cluster is sent. A change to it makes a new revision.
	// +optional
	Source *Source `json:"source,omitempty"`

	// ManifestsFrom are Secrets and ConfigMaps of this namespace, which each cluster is sent. A change to one makes a new revision. That
	// waits for a running attempt, and ends no halt, rollback or undo. At most 64.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	ManifestsFrom []ManifestReference `json:"manifestsFrom,omitempty"`

	// TargetNamespace is given to each manifest that needs a namespace and names none. It is part of the revision.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	TargetNamespace string `json:"targetNamespace,omitempty"`

	// Overrides are applied in order, and are part of the revision. A change to a cluster's labels or claims that changes
	// what it would be sent starts a new attempt. At most 256.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Overrides []Override `json:"overrides,omitempty"`

	// PlacementRefs are the stages, which run side by side unless after orders them. A cluster belongs to the first that
	// selects it. At most 32.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	PlacementRefs []Stage `json:"placementRefs"`

	// DependsOn are rollouts that must have succeeded in a cluster, with their current revisions, before this one starts there.
	// No rollback waits for them. Changing it starts no attempt. At most 32.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	DependsOn []Dependency `json:"dependsOn,omitempty"`

	// Releases name the workloads of the template that move in batches, which needs the agent on each cluster. Any other
	// Deployment, StatefulSet or DaemonSet is updated whole, and must become healthy. At most 64.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Releases []Release `json:"releases,omitempty"`

	// ReleaseDefaults releases every workload of the template that releases does not name. Both together may have 64.
	// +optional
	ReleaseDefaults *ReleaseDefaults `json:"releaseDefaults,omitempty"`

	// Paused starts no more clusters and pauses the releases in flight. Deadlines stop, and start afresh on resuming.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// OnFailure is what happens when a stage exceeds maxFailures. Halt, the default, starts no more clusters. Rollback
	// also returns each cluster that was touched to its baseline.
	// +kubebuilder:default=Halt
	// +optional
	OnFailure FleetFailurePolicy `json:"onFailure,omitempty"`

	// OnNewRevision is what a change does to an attempt that is running. Supersede, the default, replaces it. Queue lets
	// it end, and then starts the newest revision.
	// +optional
	OnNewRevision NewRevisionPolicy `json:"onNewRevision,omitempty"`

	// RevisionHistoryLimit is how many earlier FleetRevisions are kept. One that a cluster runs or could return to is
	// kept in any case. The default is 10.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	// +optional
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`

	// CascadeDeletionPolicy is whether a deleted FleetRollout goes as soon as its ManifestWorks are being deleted
	// (Background, the default), or only once they are gone (Foreground).
	// +kubebuilder:default=Background
	// +optional
	CascadeDeletionPolicy CascadeDeletionPolicy `json:"cascadeDeletionPolicy,omitempty"`

	// DeletionProtection makes the API server refuse to delete the FleetRollout, unless the deletion leaves the application
	// running, as `fleetwave detach` and `kubectl delete --cascade=orphan` do. Changing it starts no attempt.
	// +optional
	DeletionProtection bool `json:"deletionProtection,omitempty"`
}

// FleetFailurePolicy is what a rollout does when it is over budget.
// +kubebuilder:validation:Enum=Halt;Rollback
type FleetFailurePolicy string

// The failure policies of a fleet.
const (
	FailureHalt     FleetFailurePolicy = "Halt"
	FailureRollback FleetFailurePolicy = "Rollback"
)

// NewRevisionPolicy is what a new revision does to a running attempt.
// +kubebuilder:validation:Enum=Supersede;Queue
type NewRevisionPolicy string

// The policies for a new revision.
const (
	NewRevisionSupersede NewRevisionPolicy = "Supersede"
	NewRevisionQueue     NewRevisionPolicy = "Queue"
)

// CascadeDeletionPolicy is how long a deleted FleetRollout waits for its ManifestWorks.
// +kubebuilder:validation:Enum=Background;Foreground
type CascadeDeletionPolicy string

// The deletion policies.
const (
	DeleteBackground CascadeDeletionPolicy = "Background"
	DeleteForeground CascadeDeletionPolicy = "Foreground"
)

// FleetRolloutList is a list of FleetRollouts.
// +kubebuilder:object:root=true
type FleetRolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []FleetRollout `json:"items"`
}
