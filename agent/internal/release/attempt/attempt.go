// Package attempt reads from a BatchRelease's spec and status which attempt it is on, how far that has come, and what an
// operator has ordered for it.
package attempt

import (
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Standing is how an attempt stands at one moment.
type Standing struct {
	// Stale is true if the spec is older than what this cluster has already seen, as after a hub is restored.
	Stale bool
	// Promoted and Aborted are an operator's orders. Uninstalling the agent aborts too.
	Promoted, Aborted, Uninstalling bool
	// Rollback is true if a failure would bring back the revision that the fleet is withdrawing.
	Rollback bool
	// Deleting is true if the BatchRelease is being deleted.
	Deleting bool

	// UnderWay is true from when it may have changed its workload until it has ended.
	UnderWay bool
	// CanFail is true until it has an outcome.
	CanFail bool
	// Committed is true once the desired manifest has become the stable one. There is no way back from that.
	Committed bool
	// Failed is true if it has a failure, and Reverts if that takes the pods back.
	Failed, Reverts bool
}

// Of returns the standing that a status gives a release.
func Of(release *v1alpha1.BatchRelease, status *v1alpha1.BatchReleaseStatus, uninstalling bool) Standing {
	s := Standing{
		Stale:        isStale(release, status),
		Promoted:     ordered(release, status, v1alpha1.PromoteAnnotation),
		Aborted:      uninstalling || ordered(release, status, v1alpha1.AbortAnnotation),
		Uninstalling: uninstalling,
		Rollback:     ordered(release, status, v1alpha1.RollbackAnnotation),
		Deleting:     release.DeletionTimestamp != nil,
		Failed:       status.Failure != nil,
		Reverts:      status.Failure != nil && status.Failure.Action == v1alpha1.FailureRevert,
	}
	if stable := status.Stable; stable != nil && status.GatesPassed && !s.Failed {
		s.Committed = stable.ManifestHash == status.ManifestHash && (stable.RevisionName == RevisionName(release) || s.Stale)
	}
	switch status.RollingState {
	case v1alpha1.VerifyingSpec:
		s.CanFail = !s.Committed
	case v1alpha1.Initializing, v1alpha1.RollingInBatches, v1alpha1.Finalising:
		s.CanFail = !s.Committed
		s.UnderWay = true
	case v1alpha1.RolloutFailing:
		s.UnderWay = true
	}
	return s
}

// ordered reports whether an operator's annotation names this very attempt.
func ordered(release *v1alpha1.BatchRelease, status *v1alpha1.BatchReleaseStatus, annotation string) bool {
	return status.RolloutID != "" && release.Annotations[annotation] == status.RolloutID
}

func isStale(release *v1alpha1.BatchRelease, status *v1alpha1.BatchReleaseStatus) bool {
	fleet := release.Spec.Fleet
	return fleet != nil && status.Attempt != nil && fleet.Attempt.Number < status.Attempt.Number
}

// Unfinished is true while deleting the BatchRelease would leave the workload half released.
func Unfinished(status *v1alpha1.BatchReleaseStatus) bool {
	if status.Traffic != nil || status.Recreation != nil {
		return true
	}
	switch status.RollingState {
	case v1alpha1.RolloutSucceed:
		return false
	case v1alpha1.RolloutFailed:
		return status.Stable != nil && status.Failure.Action == v1alpha1.FailureHold
	default:
		return status.Stable != nil
	}
}
