package fleet

import (
	"cmp"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// BrokenGlass returns the record of an exemption that is in force, or nil. It is the stored one, so none acts before it is recorded.
func BrokenGlass(rollout *v1alpha1.FleetRollout) *v1alpha1.BrokenGlass {
	if glass := rollout.Status.Actions.BrokenGlass; glass != nil && !glass.Ended {
		return glass
	}
	return nil
}

// newGlass returns the record of the attempt's latest exemption, or nil if the status has that or a later one.
func newGlass(rollout *v1alpha1.FleetRollout, exemptions []v1alpha1.RolloutExemption) *v1alpha1.BrokenGlass {
	latest := rollout.Status.Actions.BrokenGlass
	var found *v1alpha1.BrokenGlass
	for i := range exemptions {
		given := &exemptions[i]
		if given.Spec.AttemptID != rollout.Status.Attempt.ID {
			continue
		}
		if latest == nil || cmp.Or(given.CreationTimestamp.Compare(latest.Time.Time), cmp.Compare(given.Name, latest.Exemption)) > 0 {
			found = &v1alpha1.BrokenGlass{
				Exemption: given.Name, By: given.Spec.ExemptedBy, Reason: given.Spec.Reason, Time: given.CreationTimestamp,
			}
			latest = found
		}
	}
	return found
}

// glassHasServed reports whether an attempt has ended, and has nothing left to change in a cluster that it can reach.
func glassHasServed(a *attempt, end end, members members, removal removal) bool {
	if a.glass == nil || a.newGlass || !end.complete && end.outcome != v1alpha1.OutcomeRolledBack || len(removal.due) > 0 {
		return false
	}
	return !slices.ContainsFunc(members, func(m *member) bool {
		return m.Reachable && (m.inFlight() && !m.skipped || m.Leftovers && a.passedOn(m))
	})
}
