package preview

import (
	"context"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// Fleet is where an undo, a rollback or a halt has left the clusters. None of those changes the spec.
type Fleet struct {
	// Revision is the last that the fleet completed, or 0.
	Revision int64  `json:"revision,omitempty"`
	Message  string `json:"message"`
	// Running is what the clusters run now. It is unset under an older hub.
	Running []view.Running `json:"running,omitempty"`
	// Next is the command that releases the file's revision, if applying it would not.
	Next string `json:"next,omitempty"`
}

func (p *Plan) checkFleet(ctx context.Context, hub client.Reader, live *v1alpha1.FleetRollout) error {
	status := live.Status
	undone := status.RevisionName != status.SpecRevisionName
	stopped := fleet.Withdraws(status.RollbackCause) || status.Outcome == v1alpha1.OutcomeHalted
	if !undone && !stopped || !actedOnSpec(live) {
		return nil
	}
	if status.Outcome == v1alpha1.OutcomeRolledBack && status.Completed != nil && status.Completed.RevisionName == status.SpecRevisionName {
		// An undo was itself taken back.
		return nil
	}
	p.Fleet = &Fleet{Message: whereabouts(status), Running: view.RunningOf(&status)}
	if status.Completed != nil {
		p.Fleet.Revision = status.Completed.Revision
	}
	if undone {
		p.Fleet.Message = "after an undo, " + p.Fleet.Message
	}
	if p.Change == ChangeRevision {
		p.Fleet.Message += "; the diff is from the hub's spec, not from what runs"
		return nil
	}

	action := v1alpha1.OperatorAction{Name: string(v1alpha1.ActionRetry), AttemptID: status.Attempt.ID}
	number := status.Revision
	if undone {
		stored := &v1alpha1.FleetRevision{}
		err := hub.Get(ctx, client.ObjectKey{Namespace: live.Namespace, Name: status.SpecRevisionName}, stored)
		if apierrors.IsNotFound(err) {
			p.Fleet.Message += "; this file's revision is not stored, so only a change to the manifests releases it"
			return nil
		}
		if err != nil {
			return err
		}
		number = stored.Spec.Revision
		action.Name = string(v1alpha1.ActionUndo)
		action.Argument = strconv.FormatInt(number, 10)
	}
	p.Fleet.Message += fmt.Sprintf("; this file has revision %d, which an apply does not release again", number)
	p.Fleet.Next = wording.Command(live.Reference(), action)
	return nil
}

// actedOnSpec is false while the spec's revision is yet to start, which it then does by itself.
func actedOnSpec(live *v1alpha1.FleetRollout) bool {
	if live.Spec.HasReferences() {
		return view.ActedOnReferences(live)
	}
	wanted, err := revision.Of(live)
	return err == nil && wanted.Name == live.Status.SpecRevisionName
}

func whereabouts(status v1alpha1.FleetRolloutStatus) string {
	back := status.RollbackCause != "" && status.Completed != nil
	switch {
	case status.Outcome == v1alpha1.OutcomeHalted && back:
		return fmt.Sprintf("the fleet has halted on its way back to revision %d", status.Completed.Revision)
	case status.Outcome == v1alpha1.OutcomeHalted:
		return fmt.Sprintf("the fleet has halted on its way to revision %d", status.Revision)
	case status.Outcome == "" && back:
		return fmt.Sprintf("the fleet is going back to revision %d", status.Completed.Revision)
	case status.Outcome == "" || status.Completed == nil:
		return fmt.Sprintf("the fleet is on its way to revision %d", status.Revision)
	case status.NotRolledBack != nil:
		return fmt.Sprintf("the fleet runs revision %d, except for %d of its clusters", status.Completed.Revision, status.NotRolledBack.Total)
	case status.Running != nil && status.Running.Revisions != strconv.FormatInt(status.Completed.Revision, 10):
		return fmt.Sprintf("the fleet has completed revision %d, though not every cluster runs it", status.Completed.Revision)
	default:
		return fmt.Sprintf("the fleet runs revision %d", status.Completed.Revision)
	}
}
