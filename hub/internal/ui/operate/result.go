package operate

import (
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Outcome is what is known to have become of an action.
type Outcome string

// The outcomes. Only with Applied has the whole action taken effect.
const (
	Applied Outcome = "Applied"
	// PartlyApplied is for an order of two steps, of which only the first is known to have taken effect.
	PartlyApplied Outcome = "PartlyApplied"
	// Refused actions never take effect.
	Refused Outcome = "Refused"
	// Withdrawn requests were deleted with no answer. They do nothing, unless the hub had just taken them up.
	Withdrawn Outcome = "Withdrawn"
	// Pending actions are on record, and can still take effect.
	Pending Outcome = "Pending"
	// Unknown is for an action that may have taken effect, or may yet.
	Unknown Outcome = "Unknown"
)

// Result says what became of an action.
type Result struct {
	Outcome Outcome
	// Reason is set if it was refused.
	Reason v1alpha1.RefusalReason
	// Message is the hub's answer, or else says what is known.
	Message string
	// Cause is what ended the wait, if it was neither applied nor refused: view.ErrTimedOut, the context's error, or the
	// API server's.
	Cause error
	// Rollout is the rollout as it was last read. It is nil for an action on a BatchRelease or a policy, or if it could not be
	// read after the answer.
	Rollout *v1alpha1.FleetRollout
}

// refusal is the error of a check that an action does not pass. Callers of this package get it as a Result.
type refusal struct {
	reason  v1alpha1.RefusalReason
	message string
}

func (r refusal) Error() string { return r.message }

func (r refusal) result(rollout *v1alpha1.FleetRollout) Result {
	return Result{Outcome: Refused, Reason: r.reason, Message: r.message, Rollout: rollout}
}

func refuse(reason v1alpha1.RefusalReason, format string, args ...any) error {
	return refusal{reason: reason, message: fmt.Sprintf(format, args...)}
}

func notPossible(format string, args ...any) error {
	return refuse(v1alpha1.RefusedNotPossible, format, args...)
}

// failedWrite tells a write that the API server turned down from one whose reply was lost, which may have been stored.
func failedWrite(action v1alpha1.Action, rollout *v1alpha1.FleetRollout, err error) (Result, error) {
	if isTurnedDown(err) {
		return Result{}, err
	}
	message := fmt.Sprintf("%s was sent, but the API server did not confirm it, so it may still take effect", action)
	return Result{Outcome: Unknown, Message: message, Cause: err, Rollout: rollout}, nil
}

func isTurnedDown(err error) bool {
	status, replied := errors.AsType[*apierrors.StatusError](err)
	return replied && status.Status().Code < http.StatusInternalServerError || meta.IsNoMatchError(err)
}

// withRole adds to a denial the role that has the right. It returns any other error, or nil, as it is.
func withRole(err error, role string) error {
	if apierrors.IsForbidden(err) {
		return fmt.Errorf("%w; that needs the role %s", err, role)
	}
	return err
}
