package operate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// maxReason is the limit in the schemas of a policy and of an exemption.
const maxReason = 200

func checkReason(reason string) error {
	switch length := utf8.RuneCountInString(reason); {
	case strings.TrimSpace(reason) == "":
		return errors.New("--reason must say why, for the people who will read it")
	case length > maxReason:
		return fmt.Errorf("--reason has %d characters, and may have %d", length, maxReason)
	default:
		return nil
	}
}

// breakGlass waits until the status has the exemption. Those who may make one may not delete it, so one that the hub has not seen stays.
func (o Operator) breakGlass(ctx context.Context, rollout *v1alpha1.FleetRollout, order Order, named bool) (Result, error) {
	if err := checkReason(order.Reason); err != nil {
		return Result{}, err
	}
	if err := o.checkExemptable(rollout, named); err != nil {
		return Result{}, err
	}
	user, err := o.WhoAmI(ctx)
	if err != nil {
		return Result{}, err
	}
	if control := rollout.Status.ChangeControl; control != nil && len(control.Suspensions) > 0 {
		// An exemption passes a stop switch only if it is from a later second.
		time.Sleep(time.Second)
	}
	exemption := &v1alpha1.RolloutExemption{
		ObjectMeta: metav1.ObjectMeta{Namespace: rollout.Namespace, GenerateName: rollout.Name + "-"},
		Spec:       v1alpha1.RolloutExemptionSpec{Rollout: rollout.Name, AttemptID: order.AttemptID, Reason: order.Reason, ExemptedBy: user},
	}
	if err := o.Client.Create(ctx, exemption); err != nil {
		return failedWrite(order.Action, rollout, withRole(err, "fleetwave-break-glass"))
	}
	recorded := func(now v1alpha1.FleetRolloutStatus) (bool, error) {
		if now.Attempt.ID != order.AttemptID {
			return false, refuse(v1alpha1.RefusedAttemptOver, "attempt %s has begun, for which the exemption does not count", now.Attempt.ID)
		}
		// The status keeps only the latest, and a colleague's that is no older passes all that this one would.
		glass := now.Actions.BrokenGlass
		return glass != nil && (glass.Exemption == exemption.Name || !glass.Ended && !glass.Time.Before(&exemption.CreationTimestamp)), nil
	}
	done := fmt.Sprintf("the glass is broken for attempt %s, which now passes every policy but a later stop switch; "+
		"its own approvals, soaks and dependencies still hold", order.AttemptID)
	result := o.await(ctx, rollout, order.Action, recorded, done)
	if rollout.DeletionTimestamp != nil && apierrors.IsNotFound(result.Cause) {
		return Result{Outcome: Applied, Message: "the exemption is on record, and the deletion of " + rollout.Name + " has ended"}, nil
	}
	return result, nil
}

// despiteSuspension says that a stop switch holds what an action has set going, to follow a sentence. It is "" if none does.
// The status that answers an undo or a retry has no holds yet, and so does not tell.
func (o Operator) despiteSuspension(rollout *v1alpha1.FleetRollout, action v1alpha1.Action) string {
	status := &rollout.Status
	setsGoing := action == v1alpha1.ActionUndo || action == v1alpha1.ActionRetry || action == v1alpha1.ActionResume
	if !setsGoing || status.ChangeControl == nil || status.RollbackCause != "" || fleet.BrokenGlass(rollout) != nil {
		return ""
	}
	var names []string
	for _, suspension := range status.ChangeControl.Suspensions {
		names = append(names, suspension.Policy)
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("; but it starts no cluster that is suspended by %s; if it cannot wait: fleetwave break-glass %s -n %s%s --reason TEXT",
		view.PolicyNames(names), rollout.Name, rollout.Namespace, o.Flags)
}

// checkExemptable takes whether the person has named the attempt.
func (o Operator) checkExemptable(rollout *v1alpha1.FleetRollout, named bool) error {
	status := &rollout.Status
	ofPolicy := func(h v1alpha1.Hold) bool { return h.Policy != "" || h.Kind == v1alpha1.HoldInstallApproval }
	switch {
	case rollout.DeletionTimestamp != nil:
		// A deletion waits for closed clusters, whatever has become of the attempt.
		return nil
	case !named && (status.ObservedGeneration != rollout.Generation || status.SpecPending):
		// Whoever has just applied a fix does not mean the attempt before it.
		return notPossible("the spec has a change that no attempt has begun, and the glass would break for revision %d; "+
			"try again once the change has begun, or give --attempt %s", status.Revision, status.Attempt.ID)
	case status.Outcome != v1alpha1.OutcomeHalted && slices.ContainsFunc(status.Holds, ofPolicy):
		// A cluster that joins or leaves is held even in a rollback, and after the attempt has ended.
		return nil
	case status.RollbackCause != "":
		return notPossible("attempt %s is a rollback, which no policy delays", status.Attempt.ID)
	}
	if err := o.checkUnderWay(rollout, ActionBreakGlass); err != nil {
		return err
	}
	if status.ChangeControl == nil && len(status.Stages) > 0 {
		return notPossible("no policy binds %s, so there is no glass to break; see: %s", rollout.Name, o.statusCommand(rollout))
	}
	return nil
}
