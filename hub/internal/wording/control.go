package wording

import (
	"fmt"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// GlassBroken says who has broken the glass, and why.
func GlassBroken(status v1alpha1.FleetRolloutStatus) string {
	glass := status.Actions.BrokenGlass
	return fmt.Sprintf("revision %d: %s has broken the glass for attempt %d: %s", status.Revision, glass.By, status.Attempt.Number, glass.Reason)
}

// ControlRemarks tell of the clusters that a stop switch has caught in flight, and of the glass, which may be nil.
func ControlRemarks(caught v1alpha1.SuspendedReleases, glass *v1alpha1.BrokenGlass) []Remark {
	var remarks []Remark
	if caught.Paused > 0 {
		remarks = append(remarks, Remark{Text: Suspended(caught)})
	}
	if glass != nil && !glass.Ended {
		remarks = append(remarks, Remark{Text: fmt.Sprintf("%s has broken the glass (%s)", glass.By, glass.Reason)})
	}
	return remarks
}

// Suspended words what a stop switch has caught in flight.
func Suspended(caught v1alpha1.SuspendedReleases) string {
	if caught.Unconfirmed > 0 {
		return fmt.Sprintf("the pause is not confirmed for %d of %d in flight", caught.Unconfirmed, caught.Paused)
	}
	return fmt.Sprintf("%d in flight paused", caught.Paused)
}
