package release

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// A pod that has turned unready speaks against its revision. A newcomer, which a scale-up or an eviction has brought and
// which is still starting, does not. This file tells the two apart.

// noteNewest remembers the newest of a role's pods, if all are available.
func (m *machine) noteNewest(role workload.Role) {
	if pods := m.facts.PodsOf(role); pods.Available < pods.Live {
		return
	}
	for _, pod := range m.facts.Members {
		if pod.Role == role && pod.Ready && m.isNew(pod) {
			m.Status.NewestReadyPodTime = pod.CreationTimestamp.DeepCopy()
		}
	}
}

func (m *machine) isNew(pod workload.Pod) bool {
	newest := m.Status.NewestReadyPodTime
	return !pod.CreationTimestamp.IsZero() && (newest == nil || newest.Before(&pod.CreationTimestamp))
}

// wasReady goes by the pod alone. The kubelet writes the Ready condition along with the start time, to the second.
func wasReady(pod workload.Pod) bool {
	started := pod.Status.StartTime
	return started != nil && workload.ConditionOf(pod.Pod, corev1.PodReady).LastTransitionTime.After(started.Add(time.Second))
}

// newcomers counts a role's pods that have never been available, and have not had the progress deadline to become so.
func (m *machine) newcomers(role workload.Role) int32 {
	var starting, ready int32
	for _, pod := range m.facts.Members {
		switch {
		case pod.Role != role || !m.isNew(pod):
		case pod.Ready:
			ready++
		case !wasReady(pod) && !m.reached(pod.CreationTimestamp.Add(m.deadline())):
			starting++
		}
	}
	pods := m.facts.PodsOf(role)
	return starting + min(ready, pods.Ready-pods.Available)
}

// lapsed reports whether more of a role's pods have turned unready than a batch allows.
func (m *machine) lapsed(role workload.Role, b batch.Batch) bool {
	pods := m.facts.PodsOf(role)
	if b.Passes(pods.Live, pods.Available) {
		return false
	}
	turned := pods.Live - pods.Available - m.newcomers(role)
	return turned > b.MaxUnavailable || turned > 0 && pods.Available == 0
}

// passes reports whether a batch has its ready pods. Newcomers beyond those that it awaits do not hold it up, or an
// autoscaler could do so for ever.
func (m *machine) passes(b batch.Batch) bool {
	status, role, pods := &m.Status, m.updatedRole(), m.updated()
	if status.AwaitedReplicas == 0 || status.AwaitedReplicas > b.Total || status.BatchRollingState == v1alpha1.BatchInRolling {
		status.AwaitedReplicas = b.Total
	}
	awaited := batch.Batch{Total: status.AwaitedReplicas, MaxUnavailable: b.MaxUnavailable}
	return b.Passes(pods.Live, pods.Available) || awaited.Passes(pods.Live, pods.Available) && m.newcomers(role) > 0 && !m.lapsed(role, b)
}

// noteRefill keeps the time that a batch waits for newcomers out of its pause. The deadline runs meanwhile, and starts
// afresh once they have come, so that evictions do not add up to a failure.
func (m *machine) noteRefill(passes, lapsed bool) {
	switch status := &m.Status; {
	case lapsed, status.BatchRollingState == v1alpha1.BatchInRolling:
		status.RefillTime = nil
	case status.RefillTime == nil:
		if (!passes || m.belowCap()) && m.hadItsPods() {
			status.RefillTime = m.microNow()
		}
	case passes && m.atCap():
		if ready := status.BatchReadyTime; ready != nil {
			ready.Time = ready.Add(max(0, m.microNow().Sub(status.RefillTime.Time)))
		}
		status.RefillTime = nil
		m.progressed()
	}
}

// hadItsPods reports whether the batch was only waiting for something else.
func (m *machine) hadItsPods() bool {
	switch m.Status.BatchRollingState {
	case v1alpha1.BatchInitializing:
		return m.Status.CurrentBatch > 0
	case v1alpha1.BatchVerifying:
		sampled := slices.ContainsFunc(m.Status.Gates, func(g v1alpha1.GateStatus) bool { return g.Type == v1alpha1.MetricGate && g.Good > 0 })
		return sampled && m.release.Status.DeadlineStopTime != nil
	default:
		return true
	}
}
