package phase

import (
	"cmp"
	"fmt"

	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/release/routing"
	"github.com/fleetwave/fleetwave/agent/internal/release/strategy"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// Failure is why a release cannot go on.
type Failure struct {
	reason, message string
	// policy is a sibling's. The release's own applies if it is unset.
	policy v1alpha1.ReleaseFailurePolicy
	// mustRevert overrules every policy.
	mustRevert bool
	// stopsDeadline leaves the deadline stopped until the revert's first step.
	stopsDeadline bool
}

func failure(reason, message string) Outcome {
	return Outcome{Failure: &Failure{reason: reason, message: message}}
}

func revertingFailure(reason, message string) Outcome {
	return Outcome{Failure: &Failure{reason: reason, message: message, mustRevert: true}}
}

func noProgress(deadline *timer.Deadline, waitsFor string) string {
	return fmt.Sprintf("no progress for %s: %s", deadline.Limit, waitsFor)
}

// overdueReason blames the route for a missed deadline, if it is in trouble.
func overdueReason(routes routing.Routes) string {
	if routes.Troubled() {
		return v1alpha1.ReasonRouteFailed
	}
	return v1alpha1.ReasonProgressDeadlineExceeded
}

// Fail records a failure, and starts the revert or the hold.
type Fail struct {
	Status    *v1alpha1.BatchReleaseStatus
	Deadline  *timer.Deadline
	OnFailure v1alpha1.ReleaseFailurePolicy
	// HoldsRollback is as the function of that name returns it.
	HoldsRollback bool
	// Refused is the error of the last action, if it failed.
	Refused string
}

// Step takes an outcome that has a Failure. Its action is dropped.
func (p Fail) Step(failed Outcome) Outcome {
	cause := failed.Failure
	// The cut leaves room for what is appended about the revert.
	message := condition.Shorten(withRefusal(cause.message, p.Refused), condition.MaxMessage*2/3)
	p.Status.Failure = &v1alpha1.ReleaseFailure{Reason: cause.reason, Message: message, Action: p.policyFor(cause)}
	p.Status.BatchReadyTime = nil
	if p.Status.BatchRollingState != "" {
		p.Status.BatchRollingState = v1alpha1.BatchVerifyFailed
	}
	failed.Wanted = workload.Action{}
	failing := startFailing(p.Status, p.Deadline)
	if cause.stopsDeadline {
		p.Deadline.Stop()
	}
	return failed.Then(failing)
}

func (p Fail) policyFor(cause *Failure) v1alpha1.ReleaseFailurePolicy {
	switch {
	case cause.mustRevert:
		return v1alpha1.FailureRevert
	case p.HoldsRollback:
		return v1alpha1.FailureHold
	default:
		return cmp.Or(cause.policy, p.OnFailure, v1alpha1.FailureRevert)
	}
}

// ResumeFailing is for an attempt that was abandoned as it failed, for one that then did not start. Its failure stands.
func ResumeFailing(status *v1alpha1.BatchReleaseStatus, deadline *timer.Deadline) Outcome {
	return startFailing(status, deadline)
}

func startFailing(status *v1alpha1.BatchReleaseStatus, deadline *timer.Deadline) Outcome {
	deadline.LowerPeak(0)
	return enter(status, deadline, v1alpha1.RolloutFailing, status.Failure.Message)
}

// HoldsRollback is true of a rollback that must not revert if it fails, since that would add pods of the withdrawn
// revision. An outage is worse, so it is false if the baseline's pods leave the workload below its floor, or with none.
func HoldsRollback(standing attempt.Standing, at v1alpha1.ReleaseProgress, s strategy.Strategy, f *workload.Facts) bool {
	if !standing.Rollback || !strategy.Holds(at.RolloutStrategy) || !f.Held || !f.ChangesPods {
		return false
	}
	batches := s.Batches()
	return pods.ServesOnceHeld(f, batches[min(int(at.CurrentBatch), len(batches)-1)])
}
