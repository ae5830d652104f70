package release

import (
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetwave/fleetwave/agent/internal/podlabel"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// restore takes the next step toward the stable manifest, and reports whether the workload is there and handed back.
func (m *machine) restore() bool {
	f := m.facts
	switch onlyStable := f.Sizes() == (workload.Sizes{Stable: f.Size}); {
	case f.Held && !f.Secured:
		m.Action = Action{Verb: Hold, Size: f.Size}
	case f.Held && m.rollsBackInBatches() && !m.rollBack():
	case f.Held && !onlyStable:
		m.Action = Action{Verb: Move, Move: backward(f.Facts, f.Size)}
	case m.resizes() && !m.committed() && f.Size != m.Status.RolloutOriginalSize && f.Stable.Applied:
		// The stable manifest leaves the size to others.
		m.Action = Action{Verb: Scale, Size: m.Status.RolloutOriginalSize}
	case f.Held || !f.Stable.Applied:
		m.Action = Action{Verb: HandBack, OneStep: m.Status.RolloutStrategy == v1alpha1.Recreate}
	default:
		return (m.Status.RolloutStrategy != v1alpha1.Recreate || onlyStable) && m.routeRestored()
	}
	return false
}

// resumed reports whether the finalizing policy is met, for a workload that has been handed back.
func (m *machine) resumed() bool {
	f := m.facts
	return m.release.Spec.FinalizingPolicy != v1alpha1.FinalizeWaitResume ||
		!f.Reconciling && f.Pods.Updated.Live+f.Pods.Superseded.Live == 0 && f.Pods.Stable.Available+f.Stable.Pace.Tolerated >= f.Size
}

func (m *machine) rollsBackInBatches() bool {
	return m.release.Spec.RollbackInBatches && !m.committed() && !m.aborted() && m.release.DeletionTimestamp == nil
}

// rollBack runs the current batch of a rollback, and reports whether the last is done. Pods that are not Ready go at
// once, whatever the batch.
func (m *machine) rollBack() bool {
	f, id := m.facts, m.Status.RolloutID+"-back"
	state := m.Status.Rollback
	if state == nil {
		m.Status.Rollback = &v1alpha1.RollbackStatus{UntouchedReplicas: min(f.Pods.Stable.Live, f.Size)}
		m.Labels, m.RecheckAfter = podlabel.MarkUntouched(m.podsOn(workload.Stable), id), atOnce
		return false
	}
	batches := batch.Rollback(m.plan, f.Size, state.UntouchedReplicas)
	if int(state.CurrentBatch) >= len(batches) {
		return true
	}
	current, whole := batches[state.CurrentBatch], batch.Sizes(m.plan, f.Size)
	m.Labels = podlabel.Plan(m.podsOn(workload.Stable), podlabel.Progress{
		ID: id, Batches: whole, Current: min(state.CurrentBatch, int32(len(whole))-1), Replaced: current.Total - min(state.UntouchedReplicas, f.Size),
	})
	m.Action = Action{Verb: Move, Move: backward(f.Facts, current.Total)}

	if !current.Passes(f.Pods.Stable.Live, f.Pods.Stable.Available) || f.Pods.Updated.Size+f.Pods.Superseded.Size > f.Size-current.Total {
		state.BatchReadyTime = nil
		return false
	}
	if state.BatchReadyTime == nil {
		state.BatchReadyTime = m.microNow()
	}
	// With every pod back, there is nothing left to pause for.
	if pause := batch.Spec(m.plan, state.CurrentBatch).Pause; pause != nil && current.Total < f.Size && !m.reached(state.BatchReadyTime.Add(pause.Duration)) {
		m.stopDeadline()
		return false
	}
	state.CurrentBatch, state.BatchReadyTime, m.RecheckAfter = state.CurrentBatch+1, nil, atOnce
	m.progressed()
	return false
}

// sayRestoring reports a return to the stable revision. One that is stuck goes on trying, and removes no serving pod.
func (m *machine) sayRestoring(reason, why string) (stuck bool) {
	m.noteReady(m.facts.Pods.Stable.Available)
	progress := m.stableReadiness() + m.trafficNote()
	if state := m.Status.Rollback; state != nil && m.rollsBackInBatches() {
		total := len(batch.Rollback(m.plan, m.facts.Size, state.UntouchedReplicas))
		progress = fmt.Sprintf("batch %d of %d: %s", min(int(state.CurrentBatch)+1, total), total, progress)
	}
	if m.overdue() {
		if m.Status.Traffic != nil && m.facts.Route.Routes && !m.facts.Route.Observed {
			progress += "; if that gateway is gone, take it out of the route's parentRefs"
		}
		m.say(v1alpha1.ConditionStalled, reason, m.withTrouble(why+"; the revert is stuck: "+progress))
		return true
	}
	m.say(v1alpha1.ConditionReconciling, reason, m.withTrouble(why+"; reverting: "+progress))
	return false
}

func (m *machine) stableReadiness() string {
	return readiness(m.facts.Pods.Stable, m.facts.Size, "stable pods")
}

// delete hands back a working workload on its stable revision.
func (m *machine) delete() {
	if m.Status.RollingState != v1alpha1.RolloutDeleting {
		m.Status.RollingState, m.Status.PeakReadyReplicas = v1alpha1.RolloutDeleting, 0
		m.progressed()
	}
	switch {
	case m.facts.Leftovers:
		m.Action = Action{Verb: Discard}
	case (m.facts.Missing || m.Status.Stable == nil || m.Status.WorkloadUID != m.facts.UID || m.restore()) && m.Status.Traffic == nil:
		if controllerutil.ContainsFinalizer(m.release, v1alpha1.ReleaseFinalizer) {
			m.notifyEnd()
		}
		return
	}
	m.Unfinished = true
	m.sayRestoring(v1alpha1.ReasonDeleting, "the release is being deleted")
}
