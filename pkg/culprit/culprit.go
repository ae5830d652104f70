// Package culprit says which of a cluster's releases speaks for them all. They wait for each other and fail together, so most of
// them have only another's trouble to tell of.
package culprit

import (
	"cmp"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// rank rises with how much a release has to tell.
type rank int

const (
	succeeded rank = iota
	awaitsAnother
	// An older agent does not say that it waits for another release. These two are where it would.
	throughBatches
	initializing
	moving
	troubled
	unverified
	crashing
	failedWithAnother
	failed
	failedUnverified
)

// Compare orders the reports on one attempt, with the one that speaks first.
func Compare(a, b v1alpha1.ReleaseReport) int { return cmp.Compare(rankOf(&b), rankOf(&a)) }

func rankOf(r *v1alpha1.ReleaseReport) rank {
	switch {
	case r.Failure != nil && r.Failure.Reason == v1alpha1.ReasonSiblingFailed:
		return failedWithAnother
	case r.Failure != nil && !Verified(r):
		// Its siblings may have run out of time while they waited for it.
		return failedUnverified
	case r.Phase == v1alpha1.ReportFailed:
		return failed
	case r.Phase != v1alpha1.ReportSucceeded:
		return rankUnderWay(r)
	case r.Crashing != "":
		return crashing
	case r.Unavailable, r.Live != nil && r.Live.Health.IsTrouble():
		return troubled
	default:
		return succeeded
	}
}

func rankUnderWay(r *v1alpha1.ReleaseReport) rank {
	doubted := slices.ContainsFunc(r.Gates, func(g v1alpha1.GateResult) bool {
		return g.LastOutcome != "" && g.LastOutcome != v1alpha1.GateGood
	})
	switch {
	case r.AwaitsRelease:
		return awaitsAnother
	case r.RollingState == v1alpha1.LocatingTargetApp, r.RollingState == v1alpha1.VerifyingSpec, r.RollingState == v1alpha1.RolloutAbandoning:
		return unverified
	case doubted:
		return troubled
	case r.RollingState == v1alpha1.Initializing:
		return initializing
	case r.UpgradedReadyReplicas < r.UpgradedReplicas:
		return troubled
	case r.BatchRollingState == v1alpha1.BatchReady && r.CurrentBatch >= r.TotalBatches-1:
		return throughBatches
	default:
		return moving
	}
}

// Verified reports whether a release has got past the checks that all its siblings wait for. It chooses its strategy then.
func Verified(r *v1alpha1.ReleaseReport) bool { return r.RolloutStrategy != "" }
