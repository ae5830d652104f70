package view

import (
	"fmt"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dependency"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// ChangeControl is how policies and other rollouts bear on a rollout. It is read from the rollout alone, since a team may have no
// right to read those.
type ChangeControl struct {
	// Policies are those that bind it.
	Policies []string `json:"policies,omitempty"`
	// Author is the attempt's.
	Author      string                `json:"author,omitempty"`
	Suspensions []Suspension          `json:"suspensions,omitempty"`
	BrokenGlass *v1alpha1.BrokenGlass `json:"brokenGlass,omitempty"`
	// DependsOn has the spec's entries, each with its namespace.
	DependsOn []v1alpha1.Dependency `json:"dependsOn,omitempty"`
	// Awaits is the most telling of the holds of a policy or a dependency. It is nil if there is none, or the status is out of date.
	Awaits *v1alpha1.Hold `json:"awaits,omitempty"`
}

// Suspension is what one stop switch has caught in flight.
type Suspension struct {
	v1alpha1.RolloutSuspension
	// Message words the counts.
	Message string `json:"message"`
}

// IsControl reports whether a hold on clusters is a policy's or a dependency's, and no action on the rollout is asked for.
func IsControl(hold v1alpha1.Hold) bool {
	return fleet.IsControl(hold.Kind) && hold.Kind != v1alpha1.HoldInstallApproval
}

func changeControlOf(rollout *v1alpha1.FleetRollout) ChangeControl {
	status := &rollout.Status
	c := ChangeControl{Author: status.Author, BrokenGlass: status.Actions.BrokenGlass, Awaits: awaited(status.Holds)}
	if bound := status.ChangeControl; bound != nil {
		c.Policies = bound.Policies
		for _, s := range bound.Suspensions {
			c.Suspensions = append(c.Suspensions, Suspension{RolloutSuspension: s, Message: PausedText(s.SuspendedReleases)})
		}
	}
	for _, entry := range rollout.Spec.DependsOn {
		entry.Namespace = dependency.Reference(rollout, entry).Namespace
		c.DependsOn = append(c.DependsOn, entry)
	}
	return c
}

// awaited keeps to the first stage that has such a hold, since a later one would not start if its own were lifted.
func awaited(holds []v1alpha1.Hold) *v1alpha1.Hold {
	var best *v1alpha1.Hold
	for _, hold := range holds {
		if IsControl(hold) && (best == nil || hold.Stage == best.Stage && fleet.TellsMore(hold, *best)) {
			best = &hold
		}
	}
	return best
}

// InstallApprovals returns those that joiners wait for.
func InstallApprovals(status *v1alpha1.FleetRolloutStatus) (asked []v1alpha1.OperatorAction) {
	for _, hold := range status.Holds {
		if hold.Kind == v1alpha1.HoldInstallApproval && hold.Lift != nil {
			asked = append(asked, *hold.Lift)
		}
	}
	return asked
}

// PausedText words what a stop switch has caught.
func PausedText(releases v1alpha1.SuspendedReleases) string {
	switch {
	case releases.Paused == 0:
		return "no release had to be paused"
	case releases.Unconfirmed == 0:
		return wording.Counted(releases.Paused, "release") + " paused, and confirmed"
	default:
		return fmt.Sprintf("%s told to pause, of which %d unconfirmed and perhaps still moving pods",
			wording.Counted(releases.Paused, "release"), releases.Unconfirmed)
	}
}

// FloorsText words what floors ask for. It is "" if they are nil, or ask for nothing.
func FloorsText(floors *v1alpha1.StageFloors) string {
	var asked []string
	if policy.NeedsApproval(floors) {
		approval := "an approval"
		if floors.Approval == v1alpha1.ApprovePerGroup {
			approval += " of each group"
		}
		if floors.ApproverNotAuthor {
			approval += ", not by the author"
		}
		asked = append(asked, approval)
	}
	if soak := policy.Soak(floors); soak > 0 {
		asked = append(asked, fmt.Sprint("a soak of ", soak))
	}
	return strings.Join(asked, ", and ")
}

// PolicyNames words a list, as in "policy a" and "policies a, b".
func PolicyNames(names []string) string {
	if len(names) == 1 {
		return "policy " + names[0]
	}
	return "policies " + strings.Join(names, ", ")
}
