package fleet

import (
	"fmt"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// restored reports whether clusters have been sent more than the hub knows of. Works or reports may be left from a
// FleetRollout of the same name. So with no status, it takes a report that is ahead of every work, or a work which shows
// that the spec's revision was taken back.
func (f Facts) restored() bool {
	if own := f.Rollout.Status.Attempt; own.Number > 0 {
		return f.furthest() != own || f.Interrupted
	}
	for _, c := range f.Clusters {
		if c.Record != nil && c.Record.Attempt == f.Sent && c.Record.KeepsSecrets {
			return true
		}
	}
	return f.Sent.Number > 0 && f.Reported.Number > f.Sent.Number
}

// furthest returns the latest attempt that the hub or a cluster knows of.
func (f Facts) furthest() v1alpha1.Attempt {
	furthest := f.Rollout.Status.Attempt
	for _, attempt := range []v1alpha1.Attempt{f.Sent, f.Reported} {
		if attempt.Number > furthest.Number {
			furthest = attempt
		}
	}
	return furthest
}

func (p *planner) sayRestored() {
	sign := "clusters have seen attempt %d, which this hub has not, so it"
	if p.furthest() == p.Status.Attempt {
		sign = "a cluster was on attempt %d when its work went back to an older one, so this hub"
	}
	condition.Set(&p.Status.Conditions, p.Rollout.Generation, v1alpha1.ConditionStalled, v1alpha1.ReasonHubRestored, fmt.Sprintf(
		sign+" may have been restored from a backup; nothing is written. Check that the spec is the one you want, and release it with: %s",
		p.furthest().Number, p.suggest(v1alpha1.RetryAnnotation, "")))
}
