package release

import (
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// milestone is a point that all releases of one rollout in a cluster pass together. None moves a pod until all are
// verified, and none gives up its stable revision until all have passed their last gate, from where only a sibling can fail it.
// So they all succeed or all revert, with no help from the hub.
type milestone int

const (
	unverified milestone = iota
	verified
	throughBatches
	finalising
)

func milestoneOf(status v1alpha1.BatchReleaseStatus) milestone {
	switch status.RollingState {
	case v1alpha1.Finalising, v1alpha1.RolloutSucceed:
		if !status.GatesPassed {
			return throughBatches
		}
		return finalising
	case v1alpha1.RollingInBatches:
		// The ready time is cleared once the pause is over.
		if status.BatchRollingState == v1alpha1.BatchReady && status.BatchReadyTime == nil && status.CurrentBatch == status.TotalBatches-1 {
			return throughBatches
		}
		return verified
	case v1alpha1.Initializing:
		return verified
	default:
		return unverified
	}
}

// siblingBefore names a sibling that has not reached a milestone in this attempt, or returns "".
func (m *machine) siblingBefore(goal milestone) string {
	for _, sibling := range m.facts.Siblings {
		if !ptr.Equal(sibling.Status.Attempt, m.Status.Attempt) || milestoneOf(sibling.Status) < goal {
			return sibling.Namespace + "/" + sibling.Name
		}
	}
	return ""
}

// boundBySiblings reports whether one may have given up its stable revision already.
func (m *machine) boundBySiblings() bool {
	return m.Status.GatesPassed && len(m.facts.Siblings) > 0 && m.siblingBefore(finalising) == ""
}

// failedSibling returns a sibling that failed this attempt by itself, or nil. One that reverts comes first.
func (m *machine) failedSibling() *v1alpha1.BatchRelease {
	var found *v1alpha1.BatchRelease
	for i, sibling := range m.facts.Siblings {
		failure := sibling.Status.Failure
		if failure == nil || failure.Reason == v1alpha1.ReasonSiblingFailed || !ptr.Equal(sibling.Status.Attempt, m.Status.Attempt) {
			continue
		}
		if found == nil || failure.Action == v1alpha1.FailureRevert {
			found = &m.facts.Siblings[i]
		}
	}
	return found
}

// ConcernsSiblings reports whether a change in one release's status can change what its siblings do.
func ConcernsSiblings(before, after v1alpha1.BatchReleaseStatus) bool {
	return milestoneOf(before) != milestoneOf(after) || !ptr.Equal(before.Attempt, after.Attempt) || !ptr.Equal(before.Failure, after.Failure)
}
