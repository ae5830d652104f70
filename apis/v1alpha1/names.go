package v1alpha1

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
)

const (
	// RolloutLabel holds the FleetRollout's name on its revisions, ManifestWorks, BatchReleases and reports.
	RolloutLabel = "fleetwave.io/rollout"
	// RolloutNamespaceLabel holds the FleetRollout's namespace, beside RolloutLabel.
	RolloutNamespaceLabel = "fleetwave.io/rollout-namespace"
	// HeldByLabel names the BatchRelease that is moving a workload's pods. Removing it lifts the admission guard.
	HeldByLabel = "fleetwave.io/held-by"

	// RolloutIDLabel holds a release's status.rolloutID, on each pod that it has moved.
	RolloutIDLabel = "fleetwave.io/rollout-id"
	// BatchLabel holds such a pod's batch, counted from 1.
	BatchLabel = "fleetwave.io/batch"
	// UntouchedByLabel holds the ID of a rollback in batches, on the pods that did not need it.
	UntouchedByLabel = "fleetwave.io/untouched-by"

	// VersionedAnnotation is "false" on a ConfigMap that is not to travel with its pods, and "true" on a Secret that is.
	VersionedAnnotation = "fleetwave.io/versioned"
	// OriginalAnnotation holds the name in the template, on a Job or a copy of config that is named for its content.
	OriginalAnnotation = "fleetwave.io/original"

	// RolloutFinalizer keeps a FleetRollout until its ManifestWorks are deleted.
	RolloutFinalizer = "fleetwave.io/delete-works"
	// RevisionFinalizer keeps a FleetRevision while its rollout runs it anywhere, or could return to it.
	RevisionFinalizer = "fleetwave.io/in-use"
	// ReleaseFinalizer keeps a BatchRelease until its workload is handed back.
	ReleaseFinalizer = "fleetwave.io/hand-back"
)

// An operator's actions are annotations. The value starts with the ID of the attempt that it is meant for, which is
// status.attempt.id of a FleetRollout and status.rolloutID of a BatchRelease.
const (
	// RetryAnnotation starts a new attempt. It is for a FleetRollout, or a BatchRelease with no hub.
	RetryAnnotation = "fleetwave.io/retry"
	// AbortAnnotation rolls back an unfinished FleetRollout, or reverts an unfinished BatchRelease.
	AbortAnnotation = "fleetwave.io/abort"
	// PromoteAnnotation makes a BatchRelease skip its remaining batches and gates.
	PromoteAnnotation = "fleetwave.io/promote"
	// PauseAnnotation and ResumeAnnotation are for a FleetRollout. The hub removes each once it has acted.
	PauseAnnotation  = "fleetwave.io/pause"
	ResumeAnnotation = "fleetwave.io/resume"
	// SkipAnnotation leaves clusters out of a FleetRollout's attempt: ID/CLUSTER,CLUSTER.
	SkipAnnotation = "fleetwave.io/skip"
	// UndoAnnotation takes a FleetRollout to a stored revision until its spec has another: ID/NUMBER.
	UndoAnnotation = "fleetwave.io/undo"
	// ConfirmRemovalAnnotation lets a mass removal go on, if it has the number of clusters that wait: ID/COUNT. The hub
	// removes it once it has acted.
	ConfirmRemovalAnnotation = "fleetwave.io/confirm-removal"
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

// WorkName is the name of the rollout's first ManifestWork, and of its ClusterRolloutStatus, in each cluster's namespace.
func (r RolloutReference) WorkName() string {
	return uniqueName(r.Name, r.Namespace, r.Name)
}

// partInfix comes before a part's number. A WorkName ends in a dash and ten hex digits, so none has it there.
const partInfix = "-part-"

// PartName is the name of one of the ManifestWorks, counted from 1, that the rollout has for a cluster. The first is WorkName.
func (r RolloutReference) PartName(number int) string {
	if number == 1 {
		return r.WorkName()
	}
	return r.WorkName() + partInfix + strconv.Itoa(number)
}

// SplitPartName undoes PartName. Any name that is not that of a later part is its own first.
func SplitPartName(name string) (first string, number int) {
	const maxDigits = 9
	i := strings.LastIndex(name, partInfix)
	if i < 0 {
		return name, 1
	}
	digits := name[i+len(partInfix):]
	number, err := strconv.Atoi(digits)
	if err != nil || number < 2 || len(digits) > maxDigits || strconv.Itoa(number) != digits {
		return name, 1
	}
	return name[:i], number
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
