package pods

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Turnover tells two kinds of unready pod apart. One that has turned unready speaks against its revision. A newcomer, which
// a scale-up or an eviction has brought and which is still starting, does not.
type Turnover struct {
	Cohort Cohort
	// Newest is when the newest pod was made that is known to have been Ready.
	Newest *metav1.Time
	// Patience is how long a newcomer may take.
	Patience time.Duration
	Clock    *timer.Clock
}

// Lapsed reports whether more pods have turned unready than a batch allows.
func (t Turnover) Lapsed(b batch.Batch) bool {
	c := t.Cohort
	if b.Passes(c.Live, c.Available) {
		return false
	}
	turned := c.Live - c.Available - t.newcomers()
	return turned > b.MaxUnavailable || turned > 0 && c.Available == 0
}

// Passes reports whether a batch has its ready pods. Newcomers beyond the number of pods that it awaits do not hold it up, or
// an autoscaler could do so for ever.
func (t Turnover) Passes(b batch.Batch, awaited int32) bool {
	c := t.Cohort
	if b.Passes(c.Live, c.Available) {
		return true
	}
	smaller := batch.Batch{Total: awaited, MaxUnavailable: b.MaxUnavailable}
	return smaller.Passes(c.Live, c.Available) && t.newcomers() > 0 && !t.Lapsed(b)
}

// newcomers counts the pods that have never been available, and still have time to become so.
func (t Turnover) newcomers() int32 {
	var starting, ready int32
	for _, pod := range t.Cohort.all {
		switch {
		case pod.Role != t.Cohort.Role || !madeAfter(pod, t.Newest):
		case pod.Ready:
			ready++
		case !wasReady(pod) && !t.Clock.Reached(pod.CreationTimestamp.Add(t.Patience)):
			starting++
		}
	}
	return starting + min(ready, t.Cohort.Ready-t.Cohort.Available)
}

// wasReady goes by the pod alone. The kubelet writes the Ready condition along with the start time, to the second.
func wasReady(pod workload.Pod) bool {
	started := pod.Status.StartTime
	return started != nil && workload.ConditionOf(pod.Pod, corev1.PodReady).LastTransitionTime.After(started.Add(time.Second))
}
