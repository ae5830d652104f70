package release

import (
	"fmt"
	"time"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// inBatches is false for a release that goes in one step, which the workload's own controller carries out.
func (m *machine) inBatches() bool {
	return m.Status.RolloutStrategy == v1alpha1.IncreaseFirst || m.Status.RolloutStrategy == v1alpha1.DecreaseFirst
}

func (m *machine) batches() []batch.Batch {
	batches := batch.Sizes(m.plan, m.facts.Size)
	if !m.inBatches() {
		return batches[len(batches)-1:]
	}
	return batches
}

// where names the current batch, for a message.
func (m *machine) where() string {
	switch m.Status.RolloutStrategy {
	case v1alpha1.Recreate:
		return "one step, since the strategy is Recreate"
	case v1alpha1.NoPodChange:
		return "one step, since no pod has to be replaced"
	default:
		return fmt.Sprintf("batch %d of %d", m.Status.CurrentBatch+1, m.Status.TotalBatches)
	}
}

// currentBatch recalculates the batch for today's plan and size. At one size its total never falls, so that editing
// the plan takes no pod back.
func (m *machine) currentBatch() batch.Batch {
	batches := m.batches()
	m.Status.TotalBatches = int32(len(batches))
	m.Status.CurrentBatch = min(m.Status.CurrentBatch, m.Status.TotalBatches-1)
	current := batches[m.Status.CurrentBatch]
	if m.release.Status.RolloutTargetSize != m.facts.Size {
		m.Status.AllowedReplicas = current.Total
		m.Status.PeakReadyReplicas = min(m.Status.PeakReadyReplicas, m.upgraded().Available)
		// An autoscaler must not keep a release alive that is getting nowhere.
		if state := m.Status.BatchRollingState; state == v1alpha1.BatchFinalizing || state == v1alpha1.BatchReady {
			m.progressed()
		}
	}
	m.Status.AllowedReplicas = min(m.facts.Size, max(m.Status.AllowedReplicas, current.Total))
	current.Total = m.Status.AllowedReplicas
	return current
}

// roll runs the current batch.
func (m *machine) roll() {
	current := m.currentBatch()
	if m.paused("in " + m.where()) {
		if m.Status.BatchRollingState == v1alpha1.BatchReady {
			m.reopenBatch()
		}
		m.standStill()
		return
	}
	pods := m.upgraded()
	m.noteReady(pods.Available)
	passes := current.Passes(pods.Live, pods.Available)

	switch state := m.Status.BatchRollingState; {
	case state == v1alpha1.BatchInitializing:
		m.progressed()
		m.enterBatch(v1alpha1.BatchInRolling)
	case state == v1alpha1.BatchInRolling && pods.Size >= current.Total && (m.inBatches() || m.facts.Desired.Applied):
		m.enterBatch(v1alpha1.BatchVerifying)
	case state == v1alpha1.BatchVerifying && passes:
		m.enterBatch(v1alpha1.BatchFinalizing)
	case state == v1alpha1.BatchFinalizing && !passes, state == v1alpha1.BatchReady && !passes:
		m.reopenBatch()
	case state == v1alpha1.BatchFinalizing && m.oldPodsGone(current):
		m.Status.BatchReadyTime = m.microNow()
		m.enterBatch(v1alpha1.BatchReady)
	case state == v1alpha1.BatchReady:
		m.leaveBatch(current)
		return
	case m.overdue():
		m.fail(v1alpha1.ReasonProgressDeadlineExceeded, fmt.Sprintf("%s: no progress for %s: %s", m.where(), m.deadline(), m.shortfall(current)))
		return
	default:
		m.progressing(m.where() + ": " + m.shortfall(current))
		m.movePods(current)
		return
	}
	m.progressing(m.where() + ": " + m.shortfall(current))
}

func (m *machine) enterBatch(state v1alpha1.BatchRollingState) {
	m.Status.BatchRollingState = state
	m.Advanced = true
}

// reopenBatch goes back to verifying. The deadline runs only while the batch is not ready, so a pod that keeps
// crashing uses it up, and a short dip late in a long pause does not.
func (m *machine) reopenBatch() {
	switch ready, last := m.Status.BatchReadyTime, m.Status.LastProgressTime; {
	case m.Status.BatchRollingState != v1alpha1.BatchReady || last == nil:
	case ready == nil || last.After(ready.Time):
		m.progressed()
	default:
		last.Time = last.Add(m.microNow().Sub(ready.Time))
	}
	m.Status.BatchReadyTime = nil
	m.enterBatch(v1alpha1.BatchVerifying)
}

func (m *machine) oldPodsGone(current batch.Batch) bool {
	sizes := m.facts.Sizes()
	if !m.inBatches() {
		return m.facts.Desired.Applied && m.facts.Settled && sizes.Stable+sizes.Target+sizes.Superseded == m.upgraded().Size
	}
	return sizes.Target == current.Total && sizes.Stable+sizes.Superseded == m.facts.Size-current.Total
}

// pause returns the current batch's. One step that replaces every pod stands for all the batches.
func (m *machine) pause() (longest time.Duration) {
	for i, b := range m.plan.RolloutBatches {
		if b.Pause != nil && (m.Status.RolloutStrategy == v1alpha1.Recreate || m.inBatches() && i == int(m.Status.CurrentBatch)) {
			longest = max(longest, b.Pause.Duration)
		}
	}
	return longest
}

// leaveBatch waits out the pause, and then opens the next batch or ends the last.
func (m *machine) leaveBatch(current batch.Batch) {
	if ready, pause := m.Status.BatchReadyTime, m.pause(); ready != nil && !m.reached(ready.Add(pause)) {
		m.progressing(fmt.Sprintf("%s: ready; pausing for %s", m.where(), pause))
		m.movePods(current)
		return
	}
	m.Status.BatchReadyTime = nil
	if m.Status.CurrentBatch < m.Status.TotalBatches-1 {
		m.Status.CurrentBatch++
		m.enterBatch(v1alpha1.BatchInitializing)
		m.progressing(m.where() + ": starting")
		return
	}
	if sibling := m.siblingBefore(throughBatches); sibling != "" {
		m.progressing(m.where() + ": ready; waiting for BatchRelease " + sibling)
		m.movePods(current)
		return
	}
	m.enter(v1alpha1.Finalising, "handing the workload back")
}

// movePods takes the next step toward a batch.
func (m *machine) movePods(current batch.Batch) {
	switch {
	case m.inBatches() && !m.facts.Secured:
		m.Action = Action{Verb: Hold, Size: m.facts.Size}
	case m.inBatches():
		m.Action = Action{Verb: Move, To: forward(m.facts.Facts, m.facts.Desired.Pace, current)}
	case m.Status.RolloutStrategy == v1alpha1.NoPodChange && m.facts.Held:
		// An abandoned release left pods of another revision.
		m.restore()
	case m.facts.Desired.Applied:
	case m.Status.BatchRollingState == v1alpha1.BatchInRolling || m.mayCorrect():
		m.Action = Action{Verb: Apply}
	}
}

// standStill adds no pod, but still undoes what a native scale adds beyond the batch.
func (m *machine) standStill() {
	if m.inBatches() && m.facts.Held && m.facts.Invalid == "" {
		m.movePods(batch.Batch{Total: min(m.Status.AllowedReplicas, m.facts.Pods.Target.Size, m.facts.Size)})
	}
}

func (m *machine) shortfall(current batch.Batch) string {
	return readiness(m.upgraded(), current.Total, "pods")
}

func readiness(pods workload.Pods, wanted int32, noun string) string {
	message := fmt.Sprintf("%d of %d %s ready", min(pods.Available, wanted), wanted, noun)
	if pods.Available < wanted && pods.Cause != "" {
		message += "; " + pods.Cause
	}
	return message
}
