package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Release says how one workload moves to a new revision inside a cluster.
type Release struct {
	// WorkloadRef names the workload.
	WorkloadRef WorkloadReference `json:"workloadRef"`

	// OnFailure is what happens when the release fails. Revert, the default, returns the workload to its stable
	// revision. Hold leaves the pods as they are, for inspection; changing Hold to Revert then reverts. The other
	// releases of the rollout in the same cluster do the same as the one that failed.
	// +kubebuilder:default=Revert
	// +optional
	OnFailure ReleaseFailurePolicy `json:"onFailure,omitempty"`

	// RolloutPlan gives the batches. It can be changed during a release, and takes effect at once.
	// +kubebuilder:default={}
	// +optional
	RolloutPlan RolloutPlan `json:"rolloutPlan,omitempty"`
}

// WorkloadReference names a workload in a managed cluster.
type WorkloadReference struct {
	// APIVersion of the workload: apps/v1.
	// +kubebuilder:validation:Enum=apps/v1
	APIVersion string `json:"apiVersion"`
	// Kind of the workload: Deployment.
	// +kubebuilder:validation:Enum=Deployment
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

// RolloutPlan divides a release into batches of pods.
type RolloutPlan struct {
	// RolloutBatches run in order, each adding pods of the new revision. The last always brings the workload to 100%.
	// The default is one batch. At most 50.
	// +kubebuilder:validation:MaxItems=50
	// +kubebuilder:validation:XValidation:rule="self.size() == 0 || self.filter(b, !has(b.replicas)).size() == (has(self[self.size() - 1].replicas) ? 0 : 1)",message="every batch but the last needs replicas"
	// +listType=atomic
	// +optional
	RolloutBatches []RolloutBatch `json:"rolloutBatches,omitempty"`

	// ProgressDeadline fails the release when no further pod has become ready for this long. Time spent in a batch's
	// pause does not count. The default is 10m, the least 1s.
	// +kubebuilder:default="10m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 90s or 10m"
	// +optional
	ProgressDeadline *metav1.Duration `json:"progressDeadline,omitempty"`

	// Paused adds no more pods of the new revision, and stops the deadline, which starts afresh on resuming. It does not
	// stop a revert.
	// +optional
	Paused bool `json:"paused,omitempty"`
}

// RolloutBatch is one step of a release.
type RolloutBatch struct {
	// Replicas is how many pods this batch adds: a number, or a percentage of the workload's size, rounded up. The
	// running total is capped at that size. Leave it out of the last batch, which takes all that remain.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 && self <= 1000000 : self.matches('^(100|[0-9]{1,2})%$')",message="must be a number from 0 to 1000000, or a percentage from 0% to 100%"
	// +optional
	Replicas *intstr.IntOrString `json:"replicas,omitempty"`

	// MaxUnavailable is how many new pods may be unready when the batch passes: a number, or a percentage of the
	// workload's size, rounded up. One new pod must be ready whatever it says. The default is 0.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 && self <= 1000000 : self.matches('^(100|[0-9]{1,2})%$')",message="must be a number from 0 to 1000000, or a percentage from 0% to 100%"
	// +optional
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// Pause is how long the batch must stay ready before the release goes on. It starts again if readiness is lost.
	// A release that replaces its pods in one step waits for the plan's longest pause. The default is none.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('0s')",message="must be a duration such as 90s or 10m"
	// +optional
	Pause *metav1.Duration `json:"pause,omitempty"`
}

// Attempt is one try at a revision. Health counts only for the attempt that it names.
type Attempt struct {
	// Number rises with each attempt of a rollout.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000000000
	Number int64 `json:"number"`
	// ID is random, so that no two attempts are confused even where their numbers are equal.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	ID string `json:"id"`
}
