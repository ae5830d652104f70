package v1alpha1

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

const (
	// RolloutLabel holds the FleetRollout's name on its revisions, ManifestWorks, BatchReleases and reports.
	RolloutLabel = "fleetwave.io/rollout"
	// RolloutNamespaceLabel holds the FleetRollout's namespace, beside RolloutLabel.
	RolloutNamespaceLabel = "fleetwave.io/rollout-namespace"
	// HeldByLabel names the BatchRelease that is moving a workload's pods. Removing it lifts the admission guard.
	HeldByLabel = "fleetwave.io/held-by"

	// RolloutIDLabel and BatchLabel are on each pod that a release has moved. They hold its status.rolloutID, and the
	// pod's batch counted from 1.
	RolloutIDLabel = "fleetwave.io/rollout-id"
	BatchLabel     = "fleetwave.io/batch"
	// UntouchedLabel holds the ID of a rollback in batches, on the pods that did not need it.
	UntouchedLabel = "fleetwave.io/untouched-by"

	// RetryAnnotation starts a new attempt, if its value is the ID of the current one. It is for a FleetRollout, or a
	// BatchRelease with no hub.
	RetryAnnotation = "fleetwave.io/retry"
	// PromoteAnnotation makes a BatchRelease skip its remaining batches and gates, if its value is status.rolloutID.
	PromoteAnnotation = "fleetwave.io/promote"
	// AbortAnnotation reverts an unfinished BatchRelease at once, if its value is status.rolloutID.
	AbortAnnotation = "fleetwave.io/abort"

	// RolloutFinalizer keeps a FleetRollout until its ManifestWorks are deleted.
	RolloutFinalizer = "fleetwave.io/delete-works"
	// ReleaseFinalizer keeps a BatchRelease until its workload is handed back.
	ReleaseFinalizer = "fleetwave.io/hand-back"
)

// RolloutReference names a FleetRollout on the hub.
type RolloutReference struct {
	// Namespace of the FleetRollout.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`
	// Name of the FleetRollout.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
}

// RolloutOf reads the reference that Labels wrote. It is false for an object of no rollout.
func RolloutOf(labels map[string]string) (RolloutReference, bool) {
	r := RolloutReference{Namespace: labels[RolloutNamespaceLabel], Name: labels[RolloutLabel]}
	return r, r.Namespace != "" && r.Name != ""
}

// Labels returns the labels that mark an object as part of the rollout.
func (r RolloutReference) Labels() map[string]string {
	return map[string]string{RolloutLabel: r.Name, RolloutNamespaceLabel: r.Namespace}
}

// WorkName is the name of the rollout's ManifestWork, and of its ClusterRolloutStatus, in each cluster's namespace.
func (r RolloutReference) WorkName() string {
	return uniqueName(r.Name, r.Namespace, r.Name)
}

// ReleaseName is the name of the BatchRelease through which the rollout releases a workload.
func (r RolloutReference) ReleaseName(workload WorkloadReference) string {
	return uniqueName(r.Name+"-"+workload.Name, r.Namespace, r.Name, workload.Kind, workload.Name)
}

// uniqueName fits a label value. The hash keeps apart what the readable prefix does not.
func uniqueName(prefix string, identity ...string) string {
	const maxPrefix = 52
	sum := sha256.Sum256([]byte(strings.Join(identity, "/")))
	return fmt.Sprintf("%s-%x", strings.TrimRight(prefix[:min(len(prefix), maxPrefix)], ".-"), sum[:5])
}
