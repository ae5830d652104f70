package release

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/agent/internal/podlabel"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// movePods takes the next step toward a batch.
func (m *machine) movePods(current batch.Batch) {
	switch {
	case m.holds() && !m.facts.Secured:
		m.Action = Action{Verb: Hold, Size: m.facts.Size}
	case m.holds():
		m.Action = Action{Verb: Move, Move: forward(m.facts.Facts, current, m.listed())}
	case m.resizes() && m.facts.Size != current.Total:
		m.Action = Action{Verb: Scale, Size: current.Total}
	case m.resizes(), m.facts.Desired.Applied:
	case m.Status.BatchRollingState == v1alpha1.BatchInRolling || m.mayCorrect():
		m.Action = Action{Verb: Apply}
	}
}

// standStill adds no pod, but still undoes what a native scale adds beyond the batch.
func (m *machine) standStill() {
	if m.holds() && m.facts.Held && m.facts.Invalid == "" {
		m.movePods(batch.Batch{Total: min(m.Status.AllowedReplicas, m.facts.Pods.Updated.Size, m.facts.Size)})
	}
}

// paced cuts a batch down to what may be moved by now.
func (m *machine) paced(current batch.Batch) batch.Batch {
	moved := m.facts.Pods.Updated.Size
	if m.resizes() {
		moved = m.facts.Size
	}
	if m.unreadyBystander() != "" {
		current.Total = min(current.Total, moved)
	}
	interval := time.Duration(batch.Spec(m.plan, m.Status.CurrentBatch).InstanceInterval) * time.Second
	if interval == 0 || m.promoted() || m.Status.BatchRollingState != v1alpha1.BatchInRolling || !m.holds() && !m.resizes() {
		return current
	}

	if last := m.Status.LastInstance; last == nil {
		m.Status.LastInstance = &v1alpha1.InstanceMove{Replicas: moved}
	} else if last.Replicas != moved {
		m.Status.LastInstance = &v1alpha1.InstanceMove{Replicas: moved, Time: m.microNow()}
	}
	var step int32 = 1
	if last := m.Status.LastInstance.Time; last != nil && !m.reached(last.Add(interval)) {
		if step = 0; m.updated().Available >= moved {
			m.stopDeadline()
		}
	}
	current.Total = min(max(current.Total, moved-step), moved+step)
	return current
}

// listed returns the pods that the open batch names, and has yet to replace.
func (m *machine) listed() []workload.Pod {
	if !m.holds() || m.promoted() || m.Status.BatchRollingState == v1alpha1.BatchInitializing {
		return nil
	}
	names := batch.Listed(batch.Spec(m.plan, m.Status.CurrentBatch), m.Status.SkippedPods)
	return slices.DeleteFunc(slices.Clone(m.facts.Members), func(pod workload.Pod) bool {
		return pod.Role == workload.Updated || !slices.Contains(names, pod.Name)
	})
}

// unreadyBystander names a pod that a controller would remove before a listed one, or returns "".
func (m *machine) unreadyBystander() string {
	listed := m.listed()
	for _, pod := range m.facts.Members {
		if len(listed) > 0 && pod.Role == workload.Stable && !pod.Ready && !slices.Contains(listed, pod) {
			return pod.Name
		}
	}
	return ""
}

// skipAbsent takes out of a batch that is opening the listed pods that there is no need to replace.
func (m *machine) skipAbsent() {
	for _, name := range batch.Listed(batch.Spec(m.plan, m.Status.CurrentBatch), m.Status.SkippedPods) {
		if m.holds() && !slices.ContainsFunc(m.facts.Members, func(pod workload.Pod) bool { return pod.Name == name && pod.Role != workload.Updated }) {
			m.Status.SkippedPods = append(m.Status.SkippedPods, name)
		}
	}
}

// skipListed reports listed pods that outlived their batch, because another pod went in their place.
func (m *machine) skipListed(pods []workload.Pod) {
	for _, pod := range pods {
		m.Status.SkippedPods = append(m.Status.SkippedPods, pod.Name)
	}
}

// skipped words what the release has left out, for the end of a message.
func (m *machine) skipped() string {
	some := func(format string, names []string) string {
		const shown = 3
		if len(names) == 0 {
			return ""
		} else if len(names) > shown {
			names = append(names[:shown:shown], "more")
		}
		return fmt.Sprintf(format, strings.Join(names, ", "))
	}
	return some("; skipped in podList: %s", m.Status.SkippedPods) + some("; skipped nodes where no pod can start: %s", m.Status.SkippedNodes)
}

func (m *machine) podsOn(role workload.Role) []*corev1.Pod {
	var pods []*corev1.Pod
	for _, pod := range m.facts.Members {
		if pod.Role == role {
			pods = append(pods, pod.Pod)
		}
	}
	return pods
}

func (m *machine) labelPods() {
	if open := m.Status.BatchRollingState != v1alpha1.BatchInitializing; open && m.facts.ChangesPods {
		m.Labels = podlabel.Plan(m.podsOn(workload.Updated), podlabel.Progress{ID: m.Status.RolloutID, Batches: m.batches(), Current: m.Status.CurrentBatch})
	}
}
