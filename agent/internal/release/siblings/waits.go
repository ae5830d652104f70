package siblings

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// HoldsUp reports whether a release stands at a point that it cannot pass before one of the group has moved on. The group may
// include the release itself.
func (g Group) HoldsUp(release *v1alpha1.BatchRelease) bool {
	status := &release.Status
	switch reached := milestoneOf(status); {
	case status.RollingState == v1alpha1.Initializing:
		return g.Before(Verified) != "" || slices.ContainsFunc(g.Releases, func(other v1alpha1.BatchRelease) bool {
			finished := other.Status.RollingState == v1alpha1.RolloutSucceed && ptr.Equal(other.Status.Attempt, g.Attempt)
			return !finished && comesAfter(release, other.Spec.WorkloadRef)
		})
	case status.RollingState == v1alpha1.RollingInBatches && reached == ThroughBatches,
		status.RollingState == v1alpha1.Finalising && reached == ThroughGates:
		return g.Before(reached) != ""
	default:
		return false
	}
}

func comesAfter(release *v1alpha1.BatchRelease, other v1alpha1.WorkloadReference) bool {
	return other.Namespace == release.Namespace && slices.ContainsFunc(release.Spec.After, func(p v1alpha1.Predecessor) bool {
		return p.Kind == other.Kind && p.Name == other.Name
	})
}

// Unverified returns a sibling that has taken up the attempt and is not yet verified, or nil.
func (g Group) Unverified() *v1alpha1.BatchRelease {
	for i := range g.Releases {
		if sibling := &g.Releases[i]; ptr.Equal(sibling.Status.Attempt, g.Attempt) && milestoneOf(&sibling.Status) == Unverified {
			return sibling
		}
	}
	return nil
}
