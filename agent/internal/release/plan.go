package release

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// holds is true for a release that holds its workload, and moves the pods itself.
func (m *machine) holds() bool {
	return m.Status.RolloutStrategy == v1alpha1.IncreaseFirst || m.Status.RolloutStrategy == v1alpha1.DecreaseFirst
}

func (m *machine) resizes() bool { return m.Status.RolloutStrategy == v1alpha1.Resize }

// replacesAtOnce is true for a release whose one step stands for all the batches.
func (m *machine) replacesAtOnce() bool {
	return m.Status.RolloutStrategy == v1alpha1.Recreate || m.Status.RolloutStrategy == v1alpha1.Native
}

func (m *machine) batches() []batch.Batch {
	if m.resizes() {
		return batch.Resize(m.plan, m.Status.RolloutOriginalSize, m.facts.Desired.Size)
	}
	if !m.holds() {
		// The pods that success will remove need not be ready: a smaller size may be the very fix.
		batches := batch.Sizes(m.plan, min(m.facts.Size, m.facts.Desired.Size))
		return batches[len(batches)-1:]
	}
	batches := batch.Sizes(m.plan, m.facts.Size, m.Status.SkippedPods...)
	// Older revisions need a pod for as long as they have traffic. A workload that surges keeps it as an extra one, if it can.
	if m.canSplit() && (m.removesFirst() || m.Status.NoRoomForExtraPod) {
		most := m.facts.Size
		for i := range slices.Backward(batches) {
			if ptr.Deref(batch.Spec(m.plan, int32(i)).TrafficPercent, 100) < 100 {
				most = m.facts.Size - 1
			}
			batches[i].Total = min(batches[i].Total, most)
		}
	}
	return batches
}

// noteNoRoom gives up a batch's last pod, if the stable pod that is kept for its traffic has the only place for it. That
// holds for the rest of the attempt, since the lack of room stops showing once the pod is no longer asked for.
func (m *machine) noteNoRoom() {
	f, status := m.facts, &m.Status
	lacksOne := f.Size > 1 && status.AllowedReplicas == f.Size && f.Pods.Updated.Available == f.Size-1
	keepsStable := m.canSplit() && ptr.Deref(batch.Spec(m.plan, status.CurrentBatch).TrafficPercent, 100) < 100
	onlyThatOne := f.Pods.Stable.Live+f.Pods.Superseded.Live == 1
	if lacksOne && keepsStable && onlyThatOne && yield(f.Desired.Pace, f.Pods.Updated) > 0 {
		status.NoRoomForExtraPod, status.AllowedReplicas = true, f.Size-1
	}
}

// covered returns the plan's entries that the current batch stands for.
func (m *machine) covered() []v1alpha1.RolloutBatch {
	switch {
	case m.holds() || m.resizes():
		return []v1alpha1.RolloutBatch{batch.Spec(m.plan, m.Status.CurrentBatch)}
	case m.replacesAtOnce():
		return m.plan.RolloutBatches
	default:
		return nil
	}
}

// where names the current batch, for a message.
func (m *machine) where() string {
	switch m.Status.RolloutStrategy {
	case v1alpha1.Recreate:
		return "one step, since the strategy is Recreate"
	case v1alpha1.Native:
		return "one step, by the DaemonSet's own update, since it surges or changes its nodes"
	case v1alpha1.NoPodChange:
		if fleet := m.release.Spec.Fleet; fleet != nil && fleet.Replaces != nil {
			return "one step, beside the workload that it replaces"
		}
		return "one step, since no pod has to be replaced"
	default:
		return fmt.Sprintf("batch %d of %d", m.Status.CurrentBatch+1, m.Status.TotalBatches)
	}
}

// currentBatch recalculates what the pods are held to, for today's plan and size. For a batch that is not open yet,
// that is the one before. At one size its total never falls, so that editing the plan takes no pod back.
func (m *machine) currentBatch() batch.Batch {
	batches, status := m.batches(), &m.Status
	status.TotalBatches = int32(len(batches))
	status.CurrentBatch = min(status.CurrentBatch, status.TotalBatches-1)
	current := batches[status.CurrentBatch]
	if status.BatchRollingState == v1alpha1.BatchInitializing {
		if current = (batch.Batch{}); status.CurrentBatch > 0 {
			current = batches[status.CurrentBatch-1]
		}
	}
	if m.resizes() {
		return current
	}
	before := status.AllowedReplicas
	if m.Event == WorkloadReplicasChanged {
		status.AllowedReplicas = current.Total
		status.PeakReadyReplicas = min(status.PeakReadyReplicas, m.updated().Available)
		// An autoscaler must not keep a release alive that is getting nowhere.
		if status.DeadlineStopTime != nil {
			m.progressed()
		}
	}
	status.AllowedReplicas = min(m.facts.Size, max(status.AllowedReplicas, current.Total))
	current.Total = status.AllowedReplicas
	if open := status.BatchRollingState != v1alpha1.BatchInitializing && status.BatchRollingState != v1alpha1.BatchInRolling; open &&
		current.Total > before && (before == 0 || m.Event != WorkloadReplicasChanged) {
		// Its gates have passed without these pods. An ordinary scale keeps them, or an autoscaler would let none finish.
		status.BatchRollingState, status.BatchReadyTime = v1alpha1.BatchInRolling, nil
		status.Reopenings++
		m.gates.Reopen()
		m.progressed()
	}
	return current
}

func (m *machine) pause() time.Duration {
	if m.promoted() {
		return 0
	}
	longest := m.probation()
	covered := m.covered()
	if fleet := m.release.Spec.Fleet; fleet != nil && fleet.Replaces != nil && m.Status.RolloutStrategy == v1alpha1.NoPodChange {
		// Its pods are new, and are about to be given a Service.
		covered = []v1alpha1.RolloutBatch{batch.Spec(m.plan, 0)}
	}
	for _, b := range covered {
		if b.Pause != nil {
			longest = max(longest, b.Pause.Duration)
		}
	}
	return longest
}
