package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FleetRolloutStatus sums up a fleet. Each cluster's own state is on its ManifestWork and its ClusterRolloutStatus.
type FleetRolloutStatus struct {
	// ObservedGeneration is the generation that this status describes, or -1 before the hub has seen the rollout.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, Reconciling and Stalled, of which exactly one is True, and Paused.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	RevisionAttempt `json:",inline"`

	// Completed is the last attempt that the fleet completed. A cluster that joins installs it first.
	// +optional
	Completed *RevisionAttempt `json:"completed,omitempty"`
	// Summary counts the clusters of all stages by their state in the current attempt.
	// +optional
	Summary ClusterCounts `json:"summary,omitzero"`
	// Stages has an entry for each of spec.placementRefs.
	// +listType=map
	// +listMapKey=name
	// +optional
	Stages []StageStatus `json:"stages,omitempty"`
	// Clusters lists up to 20 that have failed, block a wave, are in flight or are left out, in that order.
	// +kubebuilder:validation:MaxItems=20
	// +listType=atomic
	// +optional
	Clusters []ClusterDetail `json:"clusters,omitempty"`
	// FinishedDispatches is the hub's record of which clusters have finished, as ranges of the dispatch numbers on their
	// ManifestWorks, such as "1-40,42". It keeps a finished cluster finished if its health later dips.
	// +optional
	FinishedDispatches string `json:"finishedDispatches,omitempty"`
}

// RevisionAttempt is an attempt and the revision that it tries.
type RevisionAttempt struct {
	// Revision is the revision's number.
	// +optional
	Revision int64 `json:"revision,omitempty"`
	// RevisionName is the name of its FleetRevision.
	// +optional
	RevisionName string `json:"revisionName,omitempty"`
	// Attempt is the try at that revision. To try again, set the annotation fleetwave.io/retry to the current ID.
	// +optional
	Attempt Attempt `json:"attempt,omitzero"`
}

// StageStatus is where one stage stands.
type StageStatus struct {
	// Name of the stage's Placement.
	Name string `json:"name"`
	// Wave describes the open wave. It is empty when the stage has none.
	// +optional
	Wave string `json:"wave,omitempty"`
	// Summary counts the stage's clusters.
	Summary ClusterCounts `json:"summary"`
}

// ClusterCounts counts clusters by state.
type ClusterCounts struct {
	// Total is the sum of the others.
	Total int32 `json:"total"`
	// Waiting clusters have not been sent the attempt.
	Waiting int32 `json:"waiting"`
	// Progressing clusters have been sent it, and are not yet healthy.
	Progressing int32 `json:"progressing"`
	// Soaking clusters are healthy, and within minSuccessTime.
	Soaking int32 `json:"soaking"`
	// Succeeded clusters have finished.
	Succeeded int32 `json:"succeeded"`
	// Failed clusters reported a failure or passed progressDeadline.
	Failed int32 `json:"failed"`
	// Unreachable clusters have not been sent the attempt, and catch up when they return.
	Unreachable int32 `json:"unreachable"`
	// Skipped clusters left the Placement before their turn.
	Skipped int32 `json:"skipped"`
}

// ClusterState is a cluster's state in the current attempt. ClusterCounts gives the meanings.
type ClusterState string

// The states of a cluster.
const (
	ClusterWaiting     ClusterState = "Waiting"
	ClusterProgressing ClusterState = "Progressing"
	ClusterSoaking     ClusterState = "Soaking"
	ClusterSucceeded   ClusterState = "Succeeded"
	ClusterFailed      ClusterState = "Failed"
	ClusterUnreachable ClusterState = "Unreachable"
	ClusterSkipped     ClusterState = "Skipped"
)

// ClusterDetail says why one cluster needs attention.
type ClusterDetail struct {
	// Name of the ManagedCluster.
	Name string `json:"name"`
	// Stage is the name of its stage.
	Stage string `json:"stage"`
	// State is Waiting, Progressing, Soaking, Succeeded, Failed, Unreachable or Skipped.
	State ClusterState `json:"state"`
	// Message gives the cause.
	Message string `json:"message"`
}
