package phase

import (
	"fmt"
	"time"

	"github.com/fleetwave/fleetwave/agent/internal/release/gates"
	"github.com/fleetwave/fleetwave/agent/internal/release/routing"
	"github.com/fleetwave/fleetwave/agent/internal/release/siblings"
	"github.com/fleetwave/fleetwave/agent/internal/release/strategy"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// predecessorPoll stands in for a watch, which would cache every Job of the cluster.
const predecessorPoll = 500 * time.Millisecond

// Initialize waits for all that comes before the first batch, and holds the workload.
type Initialize struct {
	Status   *v1alpha1.BatchReleaseStatus
	Workload *workload.Facts
	// Paused is the plan's. Rollback is true of an attempt that no Service may hold up.
	Paused, Rollback bool
	Siblings         siblings.Group
	Predecessors     []siblings.Predecessor
	Strategy         strategy.Strategy
	Cursor           Cursor
	Gates            gates.Gates
	Routes           routing.Routes
	Deadline         *timer.Deadline
	Clock            *timer.Clock
}

// Step sets a larger size now, and leaves a smaller one for the success, so that a release which changes both the pods and their
// number never runs with less than either manifest asks for.
func (p Initialize) Step() Outcome {
	f := p.Workload
	if p.Paused {
		return paused(p.Deadline, p.Gates.Board, "before the first batch")
	}
	if sibling := p.Siblings.Before(siblings.Verified); sibling != "" {
		return p.awaitVerified(sibling)
	}
	if awaited := siblings.FirstAwaited(p.Predecessors, p.Status.Attempt); awaited != nil {
		return p.await(awaited)
	}
	if f.Stranded != "" && !p.Rollback {
		return p.wait(fmt.Sprintf(`%s; make it fit both revisions, or annotate it %s="false"`, f.Stranded, v1alpha1.KeepServingAnnotation))
	}
	if out, passed := p.gatesPass(); !passed {
		p.Deadline.Stop()
		return out
	}
	if strategy.Holds(p.Status.RolloutStrategy) && (!f.Secured || f.Size < f.Desired.Size || f.Recreation.ToDesired.Needed()) {
		hold := workload.Action{Verb: workload.VerbHold, Size: max(f.Size, f.Desired.Size)}
		return Outcome{Wanted: hold}.Then(p.wait("waiting to take over the workload"))
	}
	if !p.Routes.Ready() {
		return Outcome{AwaitsRoute: true}.Then(p.wait("waiting for the route" + p.Routes.Note()))
	}

	// Pods that an earlier attempt made from the same template are not replaced a second time.
	p.Status.AllowedReplicas = f.Pods.Updated.Size
	p.Status.BatchRollingState = v1alpha1.BatchInitializing
	p.Status.TotalBatches = int32(len(p.Strategy.Batches()))
	p.Deadline.LowerPeak(0)
	return enter(p.Status, p.Deadline, v1alpha1.RollingInBatches, p.Cursor.in("starting"))
}

// gatesPass runs none while batchPartition holds the first batch back.
func (p Initialize) gatesPass() (Outcome, bool) {
	if out, held := p.Cursor.heldBack(p.Workload.Size); held {
		return out, false
	}
	verdict := p.Gates.At(v1alpha1.InitializeRolloutHook)
	out := p.Cursor.heed(verdict)
	if out.Failure != nil {
		out.Failure.stopsDeadline = true
	}
	return out, verdict.Passed
}

func (p Initialize) wait(message string) Outcome {
	if p.Deadline.Overdue() {
		return failure(overdueReason(p.Routes), noProgress(p.Deadline, message))
	}
	return waiting(p.Routes, message)
}

// awaitVerified fails with the sibling's own cause, which that one forgets once it fails along with this release.
func (p Initialize) awaitVerified(sibling string) Outcome {
	if other := p.Siblings.Unverified(); other != nil && p.Deadline.Overdue() {
		cause := condition.Current(other.Status.Conditions).Message
		return p.wait(fmt.Sprintf("the release of %s has not begun: %s", other.Spec.WorkloadRef, cause))
	}
	return p.wait("waiting for BatchRelease " + sibling + " to be verified")
}

func (p Initialize) await(awaited *siblings.Awaited) Outcome {
	other := awaited.Predecessor
	if awaited.Failed {
		return failure(v1alpha1.ReasonPredecessorFailed, fmt.Sprintf("%s failed: %s", other.Predecessor, awaited.Cause))
	}
	message := fmt.Sprintf("waiting for %s to succeed", other.Predecessor)
	switch {
	case other.Release != nil:
		// It has a deadline of its own.
		p.Deadline.Stop()
	case other.Job == nil:
		message += "; it does not exist, or is not released"
	}
	p.Clock.WakeAfter(predecessorPoll)
	if p.Deadline.Overdue() {
		return failure(v1alpha1.ReasonProgressDeadlineExceeded, noProgress(p.Deadline, message))
	}
	return progressing(message)
}
