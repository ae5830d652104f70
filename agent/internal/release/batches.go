package release

import (
	"fmt"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// roll runs the current batch.
func (m *machine) roll() {
	if m.promoted() {
		m.skipToLastBatch()
	}
	m.noteNoRoom()
	allowed := m.Status.AllowedReplicas
	current := m.currentBatch()
	if m.paused("in " + m.where()) {
		if m.holds() {
			// What a scale-up adds goes to the stable revision.
			m.Status.AllowedReplicas = min(m.Status.AllowedReplicas, allowed, m.facts.Pods.Updated.Size)
		}
		if m.Status.BatchRollingState == v1alpha1.BatchReady {
			m.reopenBatch()
		}
		m.standStill()
		return
	}
	if m.facts.Size < m.facts.InheritedSize {
		m.inherit()
		return
	}
	m.noteReady(m.updated().Available)
	m.noteNewest(m.updatedRole())
	m.labelPods()
	passes, lapsed := m.passes(current), m.lapsed(m.updatedRole(), current)
	m.noteRefill(passes, lapsed)
	// Until the workload's controller has seen its spec, the counts may be about to change.
	sure := m.Event != WorkloadStillReconciling
	full := passes && m.Status.RefillTime == nil

	switch state := m.Status.BatchRollingState; {
	case !passes && m.hopeless() != "":
		m.fail(v1alpha1.ReasonPodCannotStart, m.where()+": "+m.hopeless())
	case (state == v1alpha1.BatchFinalizing || state == v1alpha1.BatchReady) && (lapsed || m.lostItsTraffic()):
		m.reopenBatch()
	case passes && m.suspects() && state != v1alpha1.BatchInRolling && (state != v1alpha1.BatchInitializing || m.Status.CurrentBatch > 0):
		m.progressing(m.where() + ": waiting to see whether the stable pods share a restart: " + m.Status.Restarts.Cause)
		m.stopDeadline()
		m.movePods(current)
	case state == v1alpha1.BatchInitializing && (passes || m.Status.CurrentBatch == 0):
		m.openBatch(current)
	case state == v1alpha1.BatchInRolling && m.asked(current):
		m.enterBatch(v1alpha1.BatchVerifying, m.shortfall(current))
	case state == v1alpha1.BatchVerifying && passes && sure && m.atCap():
		if m.await(current, m.metricsPass) {
			m.enterBatch(v1alpha1.BatchFinalizing, m.shortfall(current))
		}
	case state == v1alpha1.BatchFinalizing && full && sure && m.oldPodsGone(current) && len(m.Labels) == 0:
		if m.await(current, m.postBatchHooksPass) {
			m.skipListed(m.listed())
			m.Status.BatchReadyTime = m.microNow()
			m.enterBatch(v1alpha1.BatchReady, "ready")
		}
	case state == v1alpha1.BatchReady && full:
		m.leaveBatch(current)
	default:
		if m.watchMetrics(); m.Status.Failure != nil {
			return
		}
		m.waiting(m.where() + ": " + m.shortfall(current))
		if m.movePods(m.paced(current)); m.overdue() {
			m.fail(m.deadlineReason(), fmt.Sprintf("%s: no progress for %s: %s", m.where(), m.deadline(), m.shortfall(current)))
		}
	}
}

// inherit scales a workload up to the size of those that it replaces.
func (m *machine) inherit() {
	m.Action = Action{Verb: Scale, Size: m.facts.InheritedSize}
	waiting := fmt.Sprintf("scaling to the %d pods of what it replaces", m.facts.InheritedSize)
	m.progressing(waiting)
	if m.overdue() {
		m.fail(v1alpha1.ReasonProgressDeadlineExceeded, fmt.Sprintf("no progress for %s: %s", m.deadline(), waiting))
	}
}

// lostItsTraffic reports whether a batch was proved with less traffic than an edit now gives it, or its route has
// failed. A share that only follows the pods is no such case.
func (m *machine) lostItsTraffic() bool {
	edited := m.release.Generation != m.release.Status.ObservedGeneration
	return m.belowCap() && (edited || m.routeFailure() != "")
}

// await keeps the pods at a batch, with the deadline stopped, until something else has passed.
func (m *machine) await(current batch.Batch, passed func() bool) bool {
	m.stopDeadline()
	if passed() {
		return true
	}
	if m.Status.Failure == nil {
		m.movePods(current)
	}
	return false
}

func (m *machine) enterBatch(state v1alpha1.BatchRollingState, message string) {
	m.Status.BatchRollingState = state
	m.Advanced = true
	m.progressing(m.where() + ": " + message)
}

func (m *machine) skipToLastBatch() {
	last := int32(len(m.batches())) - 1
	if m.Status.CurrentBatch < last || m.Status.BatchRollingState == v1alpha1.BatchInitializing {
		m.Status.CurrentBatch, m.Status.BatchRollingState, m.Status.BatchReadyTime, m.Status.Gates = last, v1alpha1.BatchInRolling, nil, nil
		m.progressed()
	}
}

// openBatch waits for what comes before a batch's pods. Until then the pods stay as the previous batch left them.
func (m *machine) openBatch(previous batch.Batch) {
	m.stopDeadline()
	if !m.heldBack() && m.preflightPasses() && m.hooksPass(v1alpha1.PreBatchRolloutHook) {
		m.skipAbsent()
		m.Status.LastInstance = nil
		m.progressed()
		m.enterBatch(v1alpha1.BatchInRolling, "starting")
	} else if m.Status.Failure == nil && m.Status.CurrentBatch > 0 {
		m.movePods(previous)
	}
}

func (m *machine) reopenBatch() {
	m.Status.BatchReadyTime, m.Status.RefillTime, m.Status.AwaitedReplicas = nil, nil, 0
	if !m.plan.Paused {
		m.resumeDeadline()
	}
	m.enterBatch(v1alpha1.BatchVerifying, "verifying again")
}

// asked reports whether the workload has been told of all the batch's pods.
func (m *machine) asked(current batch.Batch) bool {
	switch {
	case m.resizes():
		return m.facts.Size == current.Total
	case m.holds():
		return m.updated().Size >= current.Total
	default:
		return m.updated().Size >= current.Total && m.facts.Desired.Applied
	}
}

func (m *machine) oldPodsGone(current batch.Batch) bool {
	sizes := m.facts.Sizes()
	switch {
	case m.resizes():
		return m.facts.Size == current.Total && m.facts.Settled
	case m.holds():
		rest := m.facts.Size - current.Total
		if m.Status.Traffic != nil && len(m.Status.Traffic.Groups) > 0 && m.batchCap(m.batches(), m.Status.CurrentBatch) < 100 {
			rest = max(1, rest)
		}
		return sizes.Updated >= current.Total && sizes.Stable+sizes.Superseded <= rest
	default:
		return m.facts.Desired.Applied && m.facts.Settled && sizes.Sum() == m.updated().Size
	}
}

// leaveBatch waits for all that stands between a ready batch and the next, or the end.
func (m *machine) leaveBatch(current batch.Batch) {
	last := m.Status.CurrentBatch == m.Status.TotalBatches-1
	open := m.await(current, func() bool {
		// The metrics go on meanwhile, so that time alone moves nothing on.
		measured := m.metricsPass()
		if ready, pause := m.Status.BatchReadyTime, m.pause(); ready != nil && !m.reached(ready.Add(pause)) {
			if measured {
				m.progressing(fmt.Sprintf("%s: ready; pausing for %s%s", m.where(), pause, m.trafficNote()+m.restartNote()))
			}
			return false
		}
		return measured && (last || !m.atPartition(m.Status.CurrentBatch, m.where()+": ready"))
	})
	if !open {
		return
	}
	grew := m.Status.BatchReadyTime != nil && m.Status.AwaitedReplicas < current.Total
	m.Status.BatchReadyTime = nil
	switch sibling := m.siblingBefore(throughBatches); {
	case grew:
		m.Status.AwaitedReplicas = current.Total
		m.enterBatch(v1alpha1.BatchReady, m.shortfall(current))
	case !last:
		m.Status.CurrentBatch, m.Status.Gates = m.Status.CurrentBatch+1, nil
		m.enterBatch(v1alpha1.BatchInitializing, "starting")
	case sibling != "":
		m.progressing(m.where() + ": ready; waiting for BatchRelease " + sibling)
		m.movePods(current)
	default:
		m.enter(v1alpha1.Finalising, "every batch has passed")
	}
}

// heldBack reports whether batchPartition keeps the current batch from opening, and says so.
func (m *machine) heldBack() bool {
	if m.replacesAtOnce() {
		return m.atPartition(int32(len(batch.Sizes(m.plan, m.facts.Size)))-2, "not begun, as it goes in "+m.where())
	}
	return m.atPartition(m.Status.CurrentBatch-1, m.where()+": not begun")
}

// atPartition reports whether batchPartition lets nothing run past a batch, and says so.
func (m *machine) atPartition(index int32, where string) bool {
	partition := m.plan.BatchPartition
	if partition == nil || *partition > index || m.promoted() {
		return false
	}
	m.say(v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, fmt.Sprintf("%s; batchPartition is %d, so raise or remove it to go on", where, *partition))
	return true
}

func (m *machine) shortfall(current batch.Batch) string {
	message := readiness(m.updated(), current.Total, "pods")
	if bystander := m.unreadyBystander(); bystander != "" {
		message += "; waiting for " + bystander + ", which is not Ready and would be removed in place of a listed pod"
	}
	if yielded := yield(m.facts.Desired.Pace, m.facts.Pods.Updated); yielded > 0 {
		message += fmt.Sprintf("; there is no room to surge, so up to %d pods may be down", yielded)
	}
	return message + m.trafficNote() + m.skipped() + m.restartNote()
}

func readiness(pods workload.Pods, wanted int32, noun string) string {
	message := fmt.Sprintf("%d of %d %s ready", min(pods.Available, wanted), wanted, noun)
	if pods.Available < wanted && pods.Cause != "" {
		message += "; " + pods.Cause
	}
	return message
}
