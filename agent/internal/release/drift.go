package release

import (
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Undoes returns the fields that something else has changed in the workload, if the action is to put them back.
func (d Decision) Undoes(f Facts) []string {
	atRest := d.Status.RollingState == v1alpha1.RolloutSucceed || d.Status.RollingState == v1alpha1.RolloutFailed
	switch {
	case d.Status.Drift == nil:
		return nil
	case d.Action.Verb == workload.VerbHandBack && atRest:
		return f.Stable.Differences
	case d.Action.Verb == workload.VerbApply && d.Status.BatchRollingState != v1alpha1.BatchInRolling:
		return f.Desired.Differences
	default:
		return nil
	}
}
