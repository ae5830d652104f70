package phase

import (
	"time"

	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/release/strategy"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Listed returns the pods that the open batch names, and has yet to replace.
func Listed(plan v1alpha1.RolloutPlan, status *v1alpha1.BatchReleaseStatus, promoted bool, members []workload.Pod) []workload.Pod {
	if promoted || status.BatchRollingState == v1alpha1.BatchInitializing {
		return nil
	}
	return pods.Listed(members, podList(plan, status))
}

// podList returns the names that count for the current batch.
func podList(plan v1alpha1.RolloutPlan, status *v1alpha1.BatchReleaseStatus) []string {
	if !strategy.Holds(status.RolloutStrategy) {
		return nil
	}
	return batch.Listed(batch.Spec(plan, status.CurrentBatch), status.SkippedPods)
}

// Mover says what the pods should do, by the release's strategy.
type Mover struct {
	Status   *v1alpha1.BatchReleaseStatus
	Workload *workload.Facts
	Strategy strategy.Strategy
	Drift    Drift
}

// toward takes the next step to a batch.
func (m Mover) toward(b batch.Batch) Outcome {
	action := m.Strategy.Toward(b)
	if action.Verb == workload.VerbApply && m.Status.BatchRollingState != v1alpha1.BatchInRolling {
		// The spec was written once, so something has undone that.
		out, _ := m.Drift.correct(action)
		return out
	}
	return Outcome{Wanted: action}
}

// during keeps the pods at a batch while the release waits.
func (m Mover) during(wait Outcome, b batch.Batch) Outcome {
	if wait.Failure != nil {
		return wait
	}
	return wait.Then(m.toward(b))
}

// standStill adds no pod, but still undoes what a native scale adds beyond the batch.
func (m Mover) standStill() Outcome {
	f := m.Workload
	if !strategy.Holds(m.Status.RolloutStrategy) || !f.Held || f.Invalid != "" {
		return Outcome{}
	}
	return m.toward(batch.Batch{Total: min(m.Status.AllowedReplicas, f.Pods.Updated.Size, f.Size)})
}

// Pacing cuts a batch down to what may be moved by now.
type Pacing struct {
	Status   *v1alpha1.BatchReleaseStatus
	Plan     v1alpha1.RolloutPlan
	Workload *workload.Facts
	Listed   []workload.Pod
	Promoted bool
	Deadline *timer.Deadline
	Clock    *timer.Clock
}

func (p Pacing) cut(b batch.Batch) batch.Batch {
	status, f := p.Status, p.Workload
	moved := f.Pods.Updated.Size
	if status.RolloutStrategy == v1alpha1.Resize {
		moved = f.Size
	}
	if pods.UnreadyBystander(f.Members, p.Listed) != "" {
		b.Total = min(b.Total, moved)
	}
	interval := time.Duration(batch.Spec(p.Plan, status.CurrentBatch).InstanceInterval) * time.Second
	rolling := status.BatchRollingState == v1alpha1.BatchInRolling && strategy.FollowsBatches(status.RolloutStrategy)
	if interval == 0 || p.Promoted || !rolling {
		return b
	}

	if last := status.LastInstance; last == nil {
		status.LastInstance = &v1alpha1.InstanceMove{Replicas: moved}
	} else if last.Replicas != moved {
		status.LastInstance = &v1alpha1.InstanceMove{Replicas: moved, Time: p.Clock.Stamp()}
	}
	if last := status.LastInstance.Time; last == nil || p.Clock.Reached(last.Add(interval)) {
		b.Total = min(max(b.Total, moved-1), moved+1)
		return b
	}
	if pods.Updated(f).Available >= moved {
		p.Deadline.Stop()
	}
	b.Total = moved
	return b
}
