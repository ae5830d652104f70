package release

import (
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// mover works out one move, within a floor of available pods and a ceiling on all pods.
type mover struct {
	floor, ceiling int32
	// spare is how many more available pods the floor lets go.
	spare int32
	next  workload.Sizes
}

func newMover(f workload.Facts, pace workload.Pace, maxUnavailable int32) *mover {
	m := &mover{floor: f.Size - maxUnavailable, ceiling: f.Size, next: f.Sizes()}
	if pace.Strategy == v1alpha1.DecreaseFirst {
		m.floor -= pace.Step
	} else {
		m.ceiling += pace.Step
	}
	m.spare = f.Pods.Stable.Available + f.Pods.Target.Available + f.Pods.Superseded.Available - m.floor
	return m
}

// shrink lowers size toward a goal. Pods that are not Ready go first, and cost nothing.
func (m *mover) shrink(size *int32, pods workload.Pods, goal int32) {
	goal = max(0, goal)
	*size = min(*size, max(goal, pods.Ready))
	serving := max(0, min(*size-goal, m.spare))
	*size -= serving
	m.spare -= serving
}

// grow raises size toward a goal.
func (m *mover) grow(size *int32, goal int32) {
	room := m.ceiling - m.next.Stable - m.next.Target - m.next.Superseded
	*size += max(0, min(goal-*size, room))
}

// forward returns the next sizes on the way to a batch.
//
// With 10 pods, a surge of 3 and a batch total of 5, the stable and the target pods go 9+1, 9+4, 6+5 and 5+5, each
// move waiting for the new pods of the one before.
func forward(f workload.Facts, pace workload.Pace, b batch.Batch) workload.Sizes {
	if pace.Strategy == v1alpha1.IncreaseFirst && f.Pods.Target.Available == 0 {
		// A revision that has not yet produced one good pod may not cost a serving one.
		b.MaxUnavailable = 0
	}
	m := newMover(f, pace, b.MaxUnavailable)
	next, rest := &m.next, f.Size-b.Total

	m.shrink(&next.Target, f.Pods.Target, b.Total)
	next.Superseded = f.Pods.Superseded.Ready
	// An unready stable pod may be about to serve, so it goes only if the floor can be met without it.
	needed := max(rest, m.floor-f.Pods.Target.Available) - next.Superseded
	next.Stable = min(next.Stable, max(needed, f.Pods.Stable.Ready))
	m.shrink(&next.Superseded, f.Pods.Superseded, rest-next.Stable)
	if next.Stable <= f.Pods.Stable.Ready {
		m.shrink(&next.Stable, f.Pods.Stable, rest)
	}

	m.grow(&next.Target, b.Total)
	m.grow(&next.Stable, rest-next.Superseded)
	return *next
}

// backward returns the next sizes on the way to having only stable pods.
func backward(f workload.Facts, pace workload.Pace) workload.Sizes {
	m := newMover(f, pace, 0)
	m.shrink(&m.next.Target, f.Pods.Target, 0)
	m.shrink(&m.next.Superseded, f.Pods.Superseded, 0)
	m.shrink(&m.next.Stable, f.Pods.Stable, f.Size)
	m.grow(&m.next.Stable, f.Size)
	return m.next
}
