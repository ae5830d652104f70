package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConditionHealthy says how a FleetRollout's clusters are now, whatever became of its last attempt. It is False while one is
// degraded, drifted or unreachable, and otherwise Unknown while the health of one is not known. Its reason is the worst Health.
// Nothing acts on it.
const ConditionHealthy = "Healthy"

// Health is how a cluster or a workload is now.
type Health string

// The kinds of health. HealthCounts gives the meanings.
const (
	HealthHealthy     Health = "Healthy"
	HealthDegraded    Health = "Degraded"
	HealthDrifted     Health = "Drifted"
	HealthUnreachable Health = "Unreachable"
	HealthUnknown     Health = "Unknown"
)

// IsTrouble reports whether something is known to be wrong.
func (h Health) IsTrouble() bool {
	return h == HealthDegraded || h == HealthDrifted || h == HealthUnreachable
}

// HealthCounts counts clusters by their health. One that is reachable, and has been sent nothing, is not counted.
type HealthCounts struct {
	// Healthy clusters have all that they were sent, and their pods are ready.
	Healthy int32 `json:"healthy"`
	// Degraded clusters lack ready pods, have a failed Job, or fail one of the template's condition rules.
	Degraded int32 `json:"degraded"`
	// Drifted clusters are known to differ from what they were sent.
	Drifted int32 `json:"drifted"`
	// Unreachable clusters are cut off from the hub, so what they last said may no longer be true.
	Unreachable int32 `json:"unreachable"`
	// Unknown clusters are in flight, or have no agent that can tell.
	Unknown int32 `json:"unknown"`
}

// FleetHealth has the facts behind the condition Healthy.
type FleetHealth struct {
	HealthCounts `json:",inline"`

	// Clusters lists up to 20 that are degraded, drifted, unreachable, or unknown though not in flight, in that order.
	// +kubebuilder:validation:MaxItems=20
	// +listType=atomic
	// +optional
	Clusters []ClusterHealth `json:"clusters,omitempty"`
}

// ClusterHealth says what is wrong with one cluster.
type ClusterHealth struct {
	// Name of the ManagedCluster.
	Name string `json:"name"`
	// Stage is the name of its stage.
	Stage string `json:"stage"`
	// State is its state in the current attempt.
	State ClusterState `json:"state"`
	// Health is Degraded, Drifted, Unreachable or Unknown.
	Health Health `json:"health"`
	// Message gives the cause.
	Message string `json:"message"`
	// UnreachableSince is when OCM stopped counting it as available.
	// +optional
	UnreachableSince *metav1.Time `json:"unreachableSince,omitempty"`
}

// LiveWorkload is a workload as its agent last saw it, whatever became of its release.
type LiveWorkload struct {
	// Pods has an entry for each revision and set of images that has pods. A workload with no pod has one for its stable revision.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	Pods []LivePods `json:"pods,omitempty"`
	// Health is Healthy, Degraded or Drifted, or Unknown while a release is under way.
	// +kubebuilder:validation:MaxLength=63
	Health Health `json:"health"`
	// Message says why it is degraded or drifted.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Message string `json:"message,omitempty"`
	// Replicas is its size, while it is degraded.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
	// ReadyReplicas is how many of its pods are ready, while it is degraded.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	// +optional
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`
}

// LivePods is what some of a workload's pods run.
type LivePods struct {
	// RevisionName is the name of their FleetRevision. It is empty for pods that the rollout did not bring.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	RevisionName string `json:"revisionName,omitempty"`
	// Images are those of their containers and init containers, sorted.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=512
	// +listType=atomic
	// +optional
	Images []string `json:"images,omitempty"`
}
