package pods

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

func newMover(f *workload.Facts, pace workload.Pace, maxUnavailable int32) *mover {
	m := &mover{floor: f.Size - maxUnavailable, ceiling: f.Size, next: f.Sizes()}
	if pace.Strategy == v1alpha1.DecreaseFirst {
		m.floor -= pace.Step
	} else {
		m.ceiling += pace.Step
	}
	m.spare = f.Pods.Stable.Available + f.Pods.Updated.Available + f.Pods.Superseded.Available - m.floor
	return m
}

// Yield returns how many pods may be down so that some others can start: what the workload's own rollout would take
// down, once surging has found no room.
func Yield(pace workload.Pace, coming workload.Pods) int32 {
	if pace.Yields && coming.NoRoom {
		return pace.Tolerated
	}
	return 0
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
	room := m.ceiling - m.next.Stable - m.next.Updated - m.next.Superseded
	*size += max(0, min(goal-*size, room))
}

// Forward returns the next sizes on the way to a batch.
//
// With 10 pods, a surge of 3 and a batch total of 5, the stable and the updated pods go 9+1, 9+4, 6+5 and 5+5, each
// move waiting for the updated pods of the one before.
func Forward(f *workload.Facts, b batch.Batch, listed []workload.Pod) workload.Move {
	pace := rolling(f.Desired.Pace)
	if pace.Strategy == v1alpha1.IncreaseFirst && f.Pods.Updated.Available == 0 {
		// A revision that has not yet produced one good pod may not cost a serving one.
		b.MaxUnavailable = 0
	}
	m := newMover(f, pace, max(b.MaxUnavailable, Yield(pace, f.Pods.Updated)))
	next, rest := &m.next, f.Size-b.Total

	m.shrink(&next.Updated, f.Pods.Updated, b.Total)
	next.Superseded = f.Pods.Superseded.Ready
	// Superseded pods go first, unless the batch names its pods.
	var spared int32
	if len(listed) > 0 {
		spared = next.Superseded
		for _, pod := range listed {
			if pod.Role == workload.Superseded && pod.Ready {
				spared--
			}
		}
		spared = min(spared, rest)
	}
	// An unready stable pod may be about to serve, so it goes only if the floor can be met without it.
	needed := max(rest, m.floor-f.Pods.Updated.Available) - next.Superseded
	next.Stable = min(next.Stable, max(needed, f.Pods.Stable.Ready))
	m.shrink(&next.Superseded, f.Pods.Superseded, max(spared, rest-next.Stable))
	if next.Stable <= f.Pods.Stable.Ready {
		m.shrink(&next.Stable, f.Pods.Stable, rest-spared)
	}

	m.grow(&next.Updated, b.Total)
	m.grow(&next.Stable, rest-next.Superseded)
	return workload.Move{To: *next, Floor: m.floor, Ceiling: m.ceiling, Listed: listed}
}

// Backward returns the next sizes on the way to having a number of stable pods. Of the others, it keeps only Ready ones.
func Backward(f *workload.Facts, stable int32) workload.Move {
	m := newMover(f, rolling(f.Stable.Pace), Yield(f.Stable.Pace, f.Pods.Stable))
	next, rest := &m.next, f.Size-max(stable, f.Pods.Stable.Size)
	next.Updated = f.Pods.Updated.Ready
	next.Superseded = f.Pods.Superseded.Ready
	m.shrink(&next.Updated, f.Pods.Updated, rest-next.Superseded)
	m.shrink(&next.Superseded, f.Pods.Superseded, rest)
	m.shrink(&next.Stable, f.Pods.Stable, f.Size)
	m.grow(&next.Stable, max(stable, f.Size-next.Updated-next.Superseded))
	return workload.Move{To: *next, Back: true, Floor: m.floor, Ceiling: m.ceiling}
}

// rolling stands in for a pace that goes in one step. The manifest that mixed the revisions has allowed a rolling pace,
// and one pod at a time is within any.
func rolling(pace workload.Pace) workload.Pace {
	if pace.Strategy != v1alpha1.IncreaseFirst && pace.Strategy != v1alpha1.DecreaseFirst {
		return workload.Pace{Strategy: v1alpha1.DecreaseFirst, Step: 1}
	}
	return pace
}

// ServesOnceHeld reports whether the workload would be at its floor, and have a pod at all, if it were left in a batch with
// the stable pods that it has asked for.
func ServesOnceHeld(f *workload.Facts, b batch.Batch) bool {
	pace, down := rolling(f.Desired.Pace), b.MaxUnavailable
	if pace.Yields {
		down = max(down, pace.Tolerated)
	}
	serving := f.Pods.Stable.Size + f.Pods.Superseded.Available + f.Pods.Updated.Available
	return serving >= max(min(1, f.Size), newMover(f, pace, down).floor)
}
