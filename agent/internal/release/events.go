package release

import "github.com/fleetwave/fleetwave/apis/v1alpha1"

// Event is what has become of a workload since its release last looked.
type Event string

// The events, with the reaction to each.
const (
	// WorkloadUnknownState could not be read. The release says so, and tries again.
	WorkloadUnknownState Event = "WorkloadUnknownState"
	// WorkloadHasGone does not exist. A release that had begun is finalized, and starts afresh if it returns.
	WorkloadHasGone Event = "WorkloadHasGone"
	// WorkloadRollbackInBatch is asked back to its stable template in mid-release. It goes back, in batches if
	// rollbackInBatches says so.
	WorkloadRollbackInBatch Event = "WorkloadRollbackInBatch"
	// WorkloadPodTemplateChanged is asked for yet another revision. The release is abandoned for it.
	WorkloadPodTemplateChanged Event = "WorkloadPodTemplateChanged"
	// WorkloadReplicasChanged was scaled. The current batch is recalculated.
	WorkloadReplicasChanged Event = "WorkloadReplicasChanged"
	// WorkloadStillReconciling has a spec that its controller has not seen. No batch passes meanwhile.
	WorkloadStillReconciling Event = "WorkloadStillReconciling"
	// WorkloadNormalState is none of those.
	WorkloadNormalState Event = "WorkloadNormalState"
)

func (m *machine) classify() Event {
	f, superseded := m.facts, m.isNewAttempt() && m.underWay()
	switch {
	case f.Unknown != "":
		return WorkloadUnknownState
	case f.Missing:
		return WorkloadHasGone
	case superseded && f.Held && !f.ChangesPods && f.Invalid == "":
		return WorkloadRollbackInBatch
	case superseded:
		return WorkloadPodTemplateChanged
	case m.Status.RollingState == v1alpha1.RollingInBatches && !m.resizes() && m.Status.RolloutTargetSize != f.Size:
		return WorkloadReplicasChanged
	case f.Reconciling:
		return WorkloadStillReconciling
	default:
		return WorkloadNormalState
	}
}

// underWay is true from when a release may have changed its workload until it has ended.
func (m *machine) underWay() bool {
	switch m.Status.RollingState {
	case v1alpha1.Initializing, v1alpha1.RollingInBatches, v1alpha1.Finalising, v1alpha1.RolloutFailing:
		return true
	default:
		return false
	}
}

// ordered reports whether an operator's annotation names this very release.
func (m *machine) ordered(annotation string) bool {
	return m.Status.RolloutID != "" && m.release.Annotations[annotation] == m.Status.RolloutID
}

func (m *machine) promoted() bool { return m.ordered(v1alpha1.PromoteAnnotation) }

func (m *machine) aborted() bool { return m.facts.Uninstalling || m.ordered(v1alpha1.AbortAnnotation) }
