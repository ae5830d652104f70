package wording

import (
	"fmt"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// GlassBroken says who has broken the glass, and why.
func GlassBroken(status v1alpha1.FleetRolloutStatus) string {
	glass := status.Actions.BrokenGlass
	return fmt.Sprintf("revision %d: %s has broken the glass for attempt %d: %s",
		status.Revision, glass.By, status.Attempt.Number, glass.Reason)
}

// ControlRemarks tell of the clusters that a stop switch has caught in flight, and of the glass, which may be nil.
func ControlRemarks(caught v1alpha1.SuspendedReleases, glass *v1alpha1.BrokenGlass) []Remark {
	var remarks []Remark
	if caught.Paused > 0 {
		remarks = append(remarks, Remark{Text: Suspended(caught)})
	}
	if glass != nil && !glass.Ended {
		remarks = append(remarks, Remark{Text: Breaker(*glass)})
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

// Breaker names who has broken the glass, with their reason.
func Breaker(glass v1alpha1.BrokenGlass) string {
	return WithNote(glass.By+" has broken the glass", glass.Reason)
}

// WithNote adds a person's own words, if there are any, in brackets. They are put on one line, so that none passes for a line of ours.
func WithNote(text, note string) string {
	words := strings.Fields(note)
	if len(words) == 0 {
		return text
	}
	return text + " (" + strings.Join(words, " ") + ")"
}

// Slot words one as in "apps/shop on cluster7".
func Slot(slot v1alpha1.Slot) string {
	return fmt.Sprintf("%s/%s on %s", slot.Rollout.Namespace, slot.Rollout.Name, slot.Cluster)
}

// Holder adds to a Slot that it is freed, or why it is not moving.
func Holder(holder v1alpha1.SlotHolder) string {
	switch {
	case holder.Freed:
		return Slot(holder.Slot) + " (freed)"
	case holder.State != v1alpha1.SlotMoving:
		return WithNote(Slot(holder.Slot), strings.ToLower(string(holder.State)))
	default:
		return Slot(holder.Slot)
	}
}

// BudgetScope says which clusters a budget is for, to follow their number. It is "" for one with no perLabel.
func BudgetScope(perLabel, value string) string {
	switch {
	case perLabel == "":
		return ""
	case value == "":
		return " without the label " + perLabel
	default:
		return " with " + perLabel + "=" + value
	}
}
