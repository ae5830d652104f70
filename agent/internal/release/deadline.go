package release

import (
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const (
	defaultProgressDeadline = 10 * time.Minute
	// atOnce asks for another step, on a new observation.
	atOnce = time.Millisecond
)

func (m *machine) deadline() time.Duration {
	if m.plan.ProgressDeadline == nil {
		return defaultProgressDeadline
	}
	return m.plan.ProgressDeadline.Duration
}

func (m *machine) progressed() {
	m.Status.LastProgressTime, m.Status.DeadlineStopTime = m.microNow(), nil
}

// stopDeadline holds the deadline where it is, for as long as each step calls it. It only runs while pods are lacking,
// so a pod that keeps crashing uses it up, and a short dip late in a long pause does not.
func (m *machine) stopDeadline() {
	if m.deadlineStopped = true; m.Status.DeadlineStopTime == nil {
		m.Status.DeadlineStopTime = m.microNow()
	}
}

func (m *machine) resumeDeadline() {
	if last, stop := m.Status.LastProgressTime, m.Status.DeadlineStopTime; last == nil {
		m.progressed()
	} else if stop != nil {
		last.Time, m.Status.DeadlineStopTime = last.Add(m.microNow().Sub(stop.Time)), nil
	}
}

// noteReady counts a new high in ready pods as progress. A pod that comes and goes makes none.
func (m *machine) noteReady(ready int32) {
	if ready > m.Status.PeakReadyReplicas {
		m.Status.PeakReadyReplicas = ready
		m.progressed()
	}
}

// overdue reports whether the progress deadline has passed, and otherwise asks to be woken when it will.
func (m *machine) overdue() bool {
	if m.deadlineStopped {
		return false
	}
	m.resumeDeadline()
	return m.reached(m.Status.LastProgressTime.Add(m.deadline()))
}

// reached reports whether a time has come, and otherwise asks to be woken then.
func (m *machine) reached(t time.Time) bool {
	left := t.Sub(m.now)
	if left > 0 && (m.RecheckAfter == 0 || left < m.RecheckAfter) {
		m.RecheckAfter = left
	}
	return left <= 0
}

// paused stops the clocks and says so, if the plan is paused.
func (m *machine) paused(where string) bool {
	if m.plan.Paused {
		m.Status.LastProgressTime, m.Status.DeadlineStopTime = nil, nil
		m.gates.Suspend()
		m.say(v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, "paused "+where+"; set paused to false to go on")
	}
	return m.plan.Paused
}
