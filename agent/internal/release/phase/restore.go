package phase

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/agent/internal/release/gates"
	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/release/restarts"
	"github.com/fleetwave/fleetwave/agent/internal/release/routing"
	"github.com/fleetwave/fleetwave/agent/internal/release/strategy"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Restore takes a workload to its stable manifest and hands it back. Four things lead to that, and each has a method.
type Restore struct {
	Status   *v1alpha1.BatchReleaseStatus
	Spec     *v1alpha1.Release
	Standing attempt.Standing
	Workload *workload.Facts
	Routes   routing.Routes
	Deadline *timer.Deadline
	Clock    *timer.Clock
}

// AfterCommit is for a release whose manifest has become the stable one. It reports whether the release has succeeded.
func (p Restore) AfterCommit() (Outcome, bool) {
	status, f := p.Status, p.Workload
	out, done := p.step()
	if !done || !p.resumed() {
		return out.Then(p.handingBack(out.Wanted.Verb == workload.VerbNone)), false
	}
	p.comeToRest(v1alpha1.RolloutSucceed)
	status.Stable.DroppedLabels = nil
	status.Stable.DroppedAnnotations = nil
	status.AvailableSince = p.Clock.Stamp()
	status.LastAppliedPodTemplateIdentifier = status.TargetGeneration
	status.NewestReadyPodTime = pods.Of(f, workload.Stable).Newest(status.NewestReadyPodTime)
	status.CrashedTemplate = ""
	status.Restarts = restarts.Forgiven(status.Restarts)
	return out, true
}

// AfterFailure reverts, unless the policy is to hold. It reports whether the release has come to rest.
func (p Restore) AfterFailure(g gates.Gates) (Outcome, bool) {
	status := p.Status
	if status.Stable != nil && status.Failure.Action != v1alpha1.FailureHold {
		if out, done := p.step(); !done || !p.resumed() {
			report, _ := p.reverting(v1alpha1.ReasonReverting, status.Failure.Message)
			return out.Then(report), false
		}
	}
	p.comeToRest(v1alpha1.RolloutFailed)
	return EndNotices(status, g), true
}

// AfterAbandoning is for an attempt that wants the stable template, where the one before has left pods of another.
func (p Restore) AfterAbandoning() Outcome {
	out, _ := p.step()
	report, stuck := p.reverting(v1alpha1.ReasonReverting, "the stable template is wanted again")
	if stuck {
		message := fmt.Sprintf("not back on the stable template after %s", p.Deadline.Limit)
		return out.Then(failure(v1alpha1.ReasonProgressDeadlineExceeded, message))
	}
	return out.Then(report)
}

// StartDeleting comes before BeforeDeletion.
func StartDeleting(status *v1alpha1.BatchReleaseStatus, deadline *timer.Deadline) {
	if status.RollingState != v1alpha1.RolloutDeleting {
		status.RollingState = v1alpha1.RolloutDeleting
		deadline.LowerPeak(0)
		deadline.Progressed()
	}
}

// BeforeDeletion leaves a working workload on its stable revision. The gates hear of it if the release was unfinished.
func (p Restore) BeforeDeletion(g gates.Gates, wasUnfinished bool) Outcome {
	status, f := p.Status, p.Workload
	var out Outcome
	var done bool
	switch {
	case f.Leftovers:
		out.Wanted.Verb = workload.VerbDiscard
	case f.Missing, status.Stable == nil, status.WorkloadUID != f.UID:
		done = status.Traffic == nil
	default:
		out, done = p.step()
	}
	if !done {
		report, _ := p.reverting(v1alpha1.ReasonDeleting, "the release is being deleted")
		return out.Then(report)
	}
	if wasUnfinished {
		out = EndNotices(status, g)
	}
	out.Deletable = true
	return out
}

// step reports whether the workload is handed back, and its routes restored.
func (p Restore) step() (Outcome, bool) {
	f := p.Workload
	if f.Held && f.Secured && p.inBatches() {
		back := rollback{status: p.Status, plan: p.Spec.RolloutPlan, workload: f, deadline: p.Deadline, clock: p.Clock}
		if out, done := back.step(); !done {
			return out, false
		}
	}
	way := p.atOnce()
	whole := way.Batches()[0]
	return Outcome{Wanted: way.Toward(whole)}, way.Done(whole) && p.Routes.Restored()
}

func (p Restore) atOnce() strategy.Strategy {
	name := p.Status.RolloutStrategy
	way := strategy.Revert{Workload: p.Workload, Recreates: name == v1alpha1.Recreate}
	if name == v1alpha1.Resize && !p.Standing.Committed {
		way.OriginalSize = ptr.To(p.Status.RolloutOriginalSize)
	}
	return way
}

func (p Restore) inBatches() bool {
	return p.Spec.RollbackInBatches && !p.Standing.Committed && !p.Standing.Aborted && !p.Standing.Deleting
}

// resumed reports whether the finalizing policy is met, for a workload that has been handed back.
func (p Restore) resumed() bool {
	f := p.Workload
	return p.Spec.FinalizingPolicy != v1alpha1.FinalizeWaitResume ||
		!f.Reconciling && f.Pods.Updated.Live+f.Pods.Superseded.Live == 0 && f.Pods.Stable.Available+f.Stable.Pace.Tolerated >= f.Size
}

func (p Restore) comeToRest(state v1alpha1.RollingState) {
	p.Status.RollingState = state
	p.Status.Drift = nil
	p.Deadline.End()
}

// handingBack says what a release that has passed still waits for.
func (p Restore) handingBack(handedBack bool) Outcome {
	limit, readiness := p.Deadline.Limit, pods.Readiness(p.Workload.Pods.Stable, p.Workload.Size, "pods")
	switch overdue := p.Deadline.Overdue(); {
	case !p.Routes.Restored() && overdue:
		return stalled(v1alpha1.ReasonRouteFailed, fmt.Sprintf("the route is not restored after %s%s", limit, p.Routes.Note())).withRefusal()
	case !p.Routes.Restored():
		return progressing("restoring the route" + p.Routes.Note())
	case handedBack && overdue:
		message := fmt.Sprintf("the workload is handed back, but after %s it has %s", limit, readiness)
		return stalled(v1alpha1.ReasonProgressDeadlineExceeded, message)
	case handedBack:
		return progressing("waiting for the workload to resume: " + readiness)
	case overdue:
		message := fmt.Sprintf("every batch passed, but the workload is not handed back after %s", limit)
		return stalled(v1alpha1.ReasonProgressDeadlineExceeded, message).withRefusal()
	default:
		return progressing("handing the workload back")
	}
}

// reverting reports a return to the stable revision. One that is stuck goes on trying, and removes no serving pod.
func (p Restore) reverting(reason, why string) (report Outcome, stuck bool) {
	f := p.Workload
	p.Deadline.NoteReady(f.Pods.Stable.Available)
	progress := stableReadiness(f) + p.Routes.Note()
	if state := p.Status.Rollback; state != nil && p.inBatches() {
		total := len(batch.Rollback(p.Spec.RolloutPlan, f.Size, state.UntouchedReplicas))
		progress = fmt.Sprintf("batch %d of %d: %s", min(int(state.CurrentBatch)+1, total), total, progress)
	}
	if !p.Deadline.Overdue() {
		return reconciling(reason, why+"; reverting: "+progress).withRefusal(), false
	}
	if route := p.Routes.Facts; p.Status.Traffic != nil && route.Routes && !route.Observed {
		progress += "; if that gateway is gone, take it out of the route's parentRefs"
	}
	return stalled(reason, why+"; the revert is stuck: "+progress).withRefusal(), true
}

func stableReadiness(f *workload.Facts) string {
	return pods.Readiness(f.Pods.Stable, f.Size, "stable pods")
}
