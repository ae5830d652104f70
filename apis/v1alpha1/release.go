package v1alpha1

// Release says how one workload moves to a new revision inside a cluster.
// +kubebuilder:validation:XValidation:rule="self.workloadRef.kind in ['Deployment', 'CloneSet'] || !has(self.rolloutPlan.rolloutStrategy) || self.rolloutPlan.rolloutStrategy != 'IncreaseFirst'",message="a StatefulSet or DaemonSet cannot surge; use DecreaseFirst",fieldPath=".rolloutPlan.rolloutStrategy"
// +kubebuilder:validation:XValidation:rule="self.workloadRef.kind != 'DaemonSet' || !has(self.rolloutPlan.targetSize)",message="a DaemonSet's size follows from its nodes",fieldPath=".rolloutPlan.targetSize"
// +kubebuilder:validation:XValidation:rule="has(self.traffic) || !has(self.rolloutPlan.rolloutBatches) || !self.rolloutPlan.rolloutBatches.exists(b, has(b.trafficPercent))",message="is needed for a batch's trafficPercent",fieldPath=".traffic"
// +kubebuilder:validation:XValidation:rule="!has(self.traffic) || !has(self.traffic.tags) || self.traffic.tags.all(t, self.traffic.service.size() + t.name.size() < 63)",message="a tag's Service is named SERVICE-TAG, which must have at most 63 characters",fieldPath=".traffic.tags"
type Release struct {
	// WorkloadRef names the workload.
	WorkloadRef WorkloadReference `json:"workloadRef"`

	// After names Jobs that must complete, and other released workloads that must be through their batches, before a pod
	// of this one changes. They are in its namespace. At most 16.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	After []Predecessor `json:"after,omitempty"`

	// OnFailure is what happens when the release fails. Revert, the default, returns the workload to its stable
	// revision. Hold leaves the pods as they are, for inspection; changing Hold to Revert then reverts. The other
	// releases of the rollout in the same cluster do the same as the one that failed.
	// +kubebuilder:default=Revert
	// +optional
	OnFailure ReleaseFailurePolicy `json:"onFailure,omitempty"`

	// OnImmutableChange is what happens when the manifest changes a field that Kubernetes does not let change: the selector, or a
	// StatefulSet's serviceName, podManagementPolicy or volumeClaimTemplates. Refuse, the default, fails the release and changes nothing.
	// Recreate replaces the workload's object, keeps its pods and volume claims, and then releases as usual. A revert or a rollback
	// goes back across such a change whatever this says. A CloneSet cannot be re-created.
	// +optional
	OnImmutableChange ImmutableChangePolicy `json:"onImmutableChange,omitempty"`

	// RollbackInBatches returns to the stable revision in the plan's batches and with their pauses, counted over the pods
	// that have to go back. It runs no gate. An abort or a deletion goes back at once all the same.
	// +optional
	RollbackInBatches bool `json:"rollbackInBatches,omitempty"`

	// FinalizingPolicy is when a release or a revert ends. Immediate, the default, is once the workload is handed back.
	// WaitResume also waits until its own controller has seen that, and it is within its own maxUnavailable.
	// +optional
	FinalizingPolicy FinalizingPolicy `json:"finalizingPolicy,omitempty"`

	// RolloutPlan gives the batches. It can be changed during a release, and takes effect at once.
	// +kubebuilder:default={}
	// +optional
	RolloutPlan RolloutPlan `json:"rolloutPlan,omitempty"`

	// Traffic makes an HTTPRoute's weights follow the batches. It can be changed during a release.
	// +optional
	Traffic *Traffic `json:"traffic,omitempty"`
}

// ReleaseDefaults is a Release for any workload. `kubectl explain fleetrollout.spec.releases` describes its fields.
// +kubebuilder:validation:XValidation:rule="!has(self.rolloutPlan.targetSize)",message="belongs in an entry of releases",fieldPath=".rolloutPlan.targetSize"
// +kubebuilder:validation:XValidation:rule="!has(self.rolloutPlan.rolloutBatches) || !self.rolloutPlan.rolloutBatches.exists(b, has(b.trafficPercent))",message="trafficPercent belongs in an entry of releases, with its traffic",fieldPath=".rolloutPlan.rolloutBatches"
type ReleaseDefaults struct {
	// After holds for each workload in the predecessor's namespace, other than the predecessor itself.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	After []Predecessor `json:"after,omitempty"`
	// OnFailure is Revert, the default, or Hold.
	// +optional
	OnFailure ReleaseFailurePolicy `json:"onFailure,omitempty"`
	// OnImmutableChange is Refuse, the default, or Recreate.
	// +optional
	OnImmutableChange ImmutableChangePolicy `json:"onImmutableChange,omitempty"`
	// RollbackInBatches makes a revert follow the plan.
	// +optional
	RollbackInBatches bool `json:"rollbackInBatches,omitempty"`
	// FinalizingPolicy is Immediate, the default, or WaitResume.
	// +optional
	FinalizingPolicy FinalizingPolicy `json:"finalizingPolicy,omitempty"`
	// RolloutPlan gives the batches. A kind that cannot surge goes DecreaseFirst, whatever it says.
	// +kubebuilder:default={}
	// +optional
	RolloutPlan RolloutPlan `json:"rolloutPlan,omitempty"`
}

// JobKind is the one kind of Predecessor that is no released workload.
const JobKind = "Job"

// Predecessor is something that must succeed before a release starts.
type Predecessor struct {
	// Kind is Job, or that of a released workload.
	// +kubebuilder:validation:Enum=Job;Deployment;StatefulSet;DaemonSet;CloneSet
	Kind string `json:"kind"`
	// Name of the Job or the workload.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
}

// String returns the predecessor as messages show it.
func (p Predecessor) String() string { return p.Kind + " " + p.Name }

// WorkloadReference names a workload in a managed cluster.
// +kubebuilder:validation:XValidation:rule="self.apiVersion == 'apps/v1' ? self.kind != 'CloneSet' : self.kind == (self.apiVersion == 'apps.kruise.io/v1alpha1' ? 'CloneSet' : 'StatefulSet')",message="is not a kind of this apiVersion",fieldPath=".kind"
type WorkloadReference struct {
	// APIVersion of the workload: apps/v1, or for OpenKruise, apps.kruise.io/v1alpha1 with CloneSet and
	// apps.kruise.io/v1beta1 with StatefulSet.
	// +kubebuilder:validation:Enum=apps/v1;apps.kruise.io/v1alpha1;apps.kruise.io/v1beta1
	APIVersion string `json:"apiVersion"`
	// Kind of the workload: Deployment, StatefulSet, DaemonSet or CloneSet.
	// +kubebuilder:validation:Enum=Deployment;StatefulSet;DaemonSet;CloneSet
	Kind string `json:"kind"`
	// Namespace of the workload. A BatchRelease must be in the same one.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`
	// Name of the workload.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// String returns the reference as messages show it.
func (w WorkloadReference) String() string {
	return w.Kind + " " + w.Namespace + "/" + w.Name
}

// ReleaseFailurePolicy is what a failed release does with its pods.
// +kubebuilder:validation:Enum=Revert;Hold
type ReleaseFailurePolicy string

// The failure policies of a release.
const (
	FailureRevert ReleaseFailurePolicy = "Revert"
	FailureHold   ReleaseFailurePolicy = "Hold"
)

// FinalizingPolicy is when a release that has handed its workload back counts as ended.
// +kubebuilder:validation:Enum=Immediate;WaitResume
type FinalizingPolicy string

// The finalizing policies.
const (
	FinalizeImmediate  FinalizingPolicy = "Immediate"
	FinalizeWaitResume FinalizingPolicy = "WaitResume"
)

// Attempt is one try at a revision. Health counts only for the attempt that it names.
type Attempt struct {
	// Number rises with each attempt of a rollout.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000000000
	Number int64 `json:"number"`
	// ID is random, so that no two attempts are confused even where their numbers are equal.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	ID string `json:"id"`
}
