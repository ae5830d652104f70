package fleet

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// Standstill is the decision for a rollout that cannot be planned for. It changes the conditions, and withdraws what was
// said and suggested under the old ones.
func Standstill(rollout *v1alpha1.FleetRollout, reason, message string) Decision {
	d := Decision{Status: *rollout.Status.DeepCopy()}
	d.Status.ObservedGeneration = rollout.Generation
	d.Status.SuggestedActions = nil
	d.Status.Holds = nil
	d.Restate(rollout, reason, wording.Plain(message))
	return d
}

// Restate gives a decision another reason, for something that went wrong in carrying it out.
func (d *Decision) Restate(rollout *v1alpha1.FleetRollout, reason string, message wording.Message) {
	setState(&d.Status, stateFor(reason), reason, message)
	d.Events = slices.DeleteFunc(d.Events, func(e Event) bool { return e.Kind == StateChanged })
	d.Events = append(d.Events, stateEvents(rollout.Status, d.Status)...)
}
