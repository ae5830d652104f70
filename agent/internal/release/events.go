package release

import (
	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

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

func classify(release *v1alpha1.BatchRelease, f *Facts) Event {
	status := &release.Status
	superseded := attempt.Of(release, status, f.Uninstalling).UnderWay && startsAttempt(release, f)
	switch {
	case f.Unknown != "":
		return WorkloadUnknownState
	case f.Missing:
		return WorkloadHasGone
	case superseded && f.Held && !f.ChangesPods && f.Invalid == "":
		return WorkloadRollbackInBatch
	case superseded:
		return WorkloadPodTemplateChanged
	case status.RollingState == v1alpha1.RollingInBatches && status.RolloutStrategy != v1alpha1.Resize && status.RolloutTargetSize != f.Size:
		return WorkloadReplicasChanged
	case f.Reconciling:
		return WorkloadStillReconciling
	default:
		return WorkloadNormalState
	}
}

// startsAttempt is false while uninstalling, which leaves a new attempt to the next agent.
func startsAttempt(release *v1alpha1.BatchRelease, f *Facts) bool {
	return !f.Uninstalling && attempt.IsSuperseded(release)
}
