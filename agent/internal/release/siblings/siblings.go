// Package siblings says where the others stand that a release waits for: those of the same rollout in its cluster, and the Jobs
// and releases that it comes after.
package siblings

import (
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Milestone is a point that all releases of one rollout in a cluster pass together. None moves a pod until all are verified, and
// none gives up its stable revision until all have passed their last gate, from where only a sibling can fail it. So they all
// succeed or all revert, with no help from the hub.
type Milestone int

// The milestones, in their order.
const (
	Unverified Milestone = iota
	Verified
	ThroughBatches
	ThroughGates
)

func milestoneOf(status *v1alpha1.BatchReleaseStatus) Milestone {
	switch status.RollingState {
	case v1alpha1.Finalising, v1alpha1.RolloutSucceed:
		if !status.GatesPassed {
			return ThroughBatches
		}
		return ThroughGates
	case v1alpha1.RollingInBatches:
		// The ready time is cleared once the pause is over.
		if status.BatchRollingState == v1alpha1.BatchReady && status.BatchReadyTime == nil && status.CurrentBatch == status.TotalBatches-1 {
			return ThroughBatches
		}
		return Verified
	case v1alpha1.Initializing:
		return Verified
	default:
		return Unverified
	}
}

// Group is a release's siblings. Only what they show for its attempt counts.
type Group struct {
	Releases []v1alpha1.BatchRelease
	Attempt  *v1alpha1.Attempt
}

// Before names a sibling that has not reached a milestone, or returns "".
func (g Group) Before(goal Milestone) string {
	for i := range g.Releases {
		sibling := &g.Releases[i]
		if !ptr.Equal(sibling.Status.Attempt, g.Attempt) || milestoneOf(&sibling.Status) < goal {
			return sibling.Namespace + "/" + sibling.Name
		}
	}
	return ""
}

// Binds reports whether one may have given up its stable revision already, given whether the release has passed its own gates.
func (g Group) Binds(gatesPassed bool) bool {
	return gatesPassed && len(g.Releases) > 0 && g.Before(ThroughGates) == ""
}

// Failed returns a sibling that has failed by itself, or nil. One that reverts comes first.
func (g Group) Failed() *v1alpha1.BatchRelease {
	var found *v1alpha1.BatchRelease
	for i := range g.Releases {
		sibling := &g.Releases[i]
		failure := sibling.Status.Failure
		if failure == nil || failure.Reason == v1alpha1.ReasonSiblingFailed || !ptr.Equal(sibling.Status.Attempt, g.Attempt) {
			continue
		}
		if found == nil || failure.Action == v1alpha1.FailureRevert {
			found = sibling
		}
	}
	return found
}

// Concerned reports whether a change in one release's status can change what its siblings do.
func Concerned(before, after *v1alpha1.BatchReleaseStatus) bool {
	return milestoneOf(before) != milestoneOf(after) || !ptr.Equal(before.Attempt, after.Attempt) || !ptr.Equal(before.Failure, after.Failure)
}
