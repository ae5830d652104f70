package operate

import (
	"context"
	"fmt"
	"strconv"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// suggested returns the hub's suggestions of one action.
func suggested(rollout *v1alpha1.FleetRollout, action v1alpha1.Action) []v1alpha1.OperatorAction {
	var found []v1alpha1.OperatorAction
	for _, suggestion := range rollout.Status.SuggestedActions {
		if suggestion.Name == string(action) {
			found = append(found, suggestion)
		}
	}
	return found
}

// attemptFor returns the ID that an action has to name. A restored hub suggests another than its own.
func attemptFor(rollout *v1alpha1.FleetRollout, action v1alpha1.Action) string {
	if suggestions := suggested(rollout, action); len(suggestions) > 0 {
		return suggestions[0].AttemptID
	}
	return rollout.Status.Attempt.ID
}

// lastOtherCompleted returns the number of the revision that an undo goes to, unless it names one.
func (o Operator) lastOtherCompleted(ctx context.Context, rollout *v1alpha1.FleetRollout) (int64, error) {
	revisions, err := view.Revisions(ctx, o.Client, rollout)
	if err != nil {
		return 0, err
	}
	var last v1alpha1.FleetRevision
	for _, r := range revisions {
		if r.Name != rollout.Status.RevisionName && r.Status.CompletedAttempt > last.Status.CompletedAttempt {
			last = r
		}
	}
	if last.Name == "" {
		return 0, notPossible("the fleet has completed no other revision; name one from fleetwave history")
	}
	return last.Spec.Revision, nil
}

// awaitingRemoval returns how many clusters a confirm-removal would let go.
func awaitingRemoval(rollout *v1alpha1.FleetRollout) (int32, error) {
	suggestions := suggested(rollout, v1alpha1.ActionConfirmRemoval)
	if len(suggestions) == 0 {
		return 0, notPossible("no removal waits for confirmation")
	}
	count, err := strconv.ParseInt(suggestions[0].Argument, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("reading the count in status.suggestedActions: %w", err)
	}
	return int32(count), nil
}
