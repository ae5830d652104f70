package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Condition reasons of a BatchRelease that its pods have failed.
const (
	ReasonPodsCrashing   = "PodsCrashing"
	ReasonPodCannotStart = "PodCannotStart"
)

// RollbackAnnotation holds the ID of an attempt that is a rollback, on its BatchReleases. The hub sets it, so that the
// restarts of the baseline's pods cannot send a cluster back to the revision that is being withdrawn.
const RollbackAnnotation = "fleetwave.io/rollback"

// RestartStatus is a release's account of its pods' restarts.
type RestartStatus struct {
	// Count is how many restarts of updated pods are held against the release. It starts from 0 again on success.
	// +optional
	Count int32 `json:"count,omitempty"`
	// Cause names the updated pod that restarted last, and says how its container ended.
	// +optional
	Cause string `json:"cause,omitempty"`
	// ExcessMillis is by how many thousandths of a restart the updated pods are ahead of the stable ones, apart from
	// count. It is negative while they are behind.
	// +optional
	ExcessMillis int64 `json:"excessMillis,omitempty"`
	// SuspectTime is since when that excess has waited for the stable pods to restart too. No batch passes meanwhile.
	// +optional
	SuspectTime *metav1.MicroTime `json:"suspectTime,omitempty"`
	// StableMillis is how often the average stable pod has restarted during the release, in thousandths.
	// +optional
	StableMillis int64 `json:"stableMillis,omitempty"`
	// FirstStableTime is when the first of those restarts was seen.
	// +optional
	FirstStableTime *metav1.MicroTime `json:"firstStableTime,omitempty"`
	// LastStableTime is when the last of them was seen.
	// +optional
	LastStableTime *metav1.MicroTime `json:"lastStableTime,omitempty"`
	// StableInterval is the time between two restarts of a stable pod, if both revisions kept restarting. It is set
	// when the last stable pod has gone, and stands in for them until the restarts stop.
	// +optional
	StableInterval *metav1.Duration `json:"stableInterval,omitempty"`
	// Since is when the account began, or when stableInterval was last applied.
	Since metav1.MicroTime `json:"since"`
	// Seen has the restarts that are accounted for, of the 50 containers that restarted last.
	// +listType=atomic
	// +optional
	Seen []ContainerRestarts `json:"seen,omitempty"`
	// SeenUntil is the time of the last restart for which seen had no room.
	// +optional
	SeenUntil *metav1.Time `json:"seenUntil,omitempty"`
}

// ContainerRestarts is how often one container has ended.
type ContainerRestarts struct {
	// PodUID identifies its pod.
	PodUID types.UID `json:"podUID"`
	// Name of the container. It is empty for a pod that was evicted for exceeding its own limit.
	Name string `json:"name"`
	// Count includes an end that the kubelet has yet to follow with a restart.
	Count int32 `json:"count"`
}
