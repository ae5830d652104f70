package timer

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const defaultLimit = 10 * time.Minute

// Deadline is how long a release may go without progress. It owns three fields of the status, which Store writes.
type Deadline struct {
	Limit time.Duration

	clock                   *Clock
	lastProgress, stoppedAt *metav1.MicroTime
	peakReady               int32
	// keptStopped is true if this step has stopped it.
	keptStopped bool
}

// NewDeadline takes up the deadline where a status has it. A nil limit is the default.
func NewDeadline(limit *metav1.Duration, status *v1alpha1.BatchReleaseStatus, clock *Clock) *Deadline {
	d := &Deadline{
		Limit: defaultLimit, clock: clock,
		lastProgress: status.LastProgressTime, stoppedAt: status.DeadlineStopTime, peakReady: status.PeakReadyReplicas,
	}
	if limit != nil {
		d.Limit = limit.Duration
	}
	return d
}

// Store writes the deadline to a status.
func (d *Deadline) Store(status *v1alpha1.BatchReleaseStatus) {
	status.LastProgressTime = d.lastProgress
	status.DeadlineStopTime = d.stoppedAt
	status.PeakReadyReplicas = d.peakReady
}

// Running reports whether time counts against it.
func (d *Deadline) Running() bool { return d.lastProgress != nil && !d.Stopped() }

// Stopped reports whether it is held where it was.
func (d *Deadline) Stopped() bool { return d.stoppedAt != nil }

// Progressed starts it afresh.
func (d *Deadline) Progressed() {
	d.lastProgress = d.clock.Stamp()
	d.stoppedAt = nil
}

// NoteReady counts a new high in ready pods as progress. A pod that comes and goes makes none.
func (d *Deadline) NoteReady(ready int32) {
	if ready > d.peakReady {
		d.peakReady = ready
		d.Progressed()
	}
}

// LowerPeak makes each ready pod above a number count as progress again.
func (d *Deadline) LowerPeak(ready int32) { d.peakReady = min(d.peakReady, ready) }

// Stop holds it where it is, for as long as each step calls this. It only runs while pods are lacking, so a pod that keeps
// crashing uses it up, and a short dip late in a long pause does not.
func (d *Deadline) Stop() {
	d.keptStopped = true
	if d.stoppedAt == nil {
		d.stoppedAt = d.clock.Stamp()
	}
}

// Resume lets it run on from where it was stopped.
func (d *Deadline) Resume() {
	switch {
	case d.lastProgress == nil:
		d.Progressed()
	case d.stoppedAt != nil:
		stoppedFor := d.clock.Stamp().Sub(d.stoppedAt.Time)
		d.lastProgress = &metav1.MicroTime{Time: d.lastProgress.Add(stoppedFor)}
		d.stoppedAt = nil
	}
}

// Suspend is for a plan that is paused. The deadline starts afresh once that goes on.
func (d *Deadline) Suspend() {
	d.lastProgress = nil
	d.stoppedAt = nil
}

// End is for a release that has come to rest.
func (d *Deadline) End() { d.lastProgress = nil }

// Overdue resumes the deadline, unless this step has stopped it. It reports whether it has passed, and otherwise asks for a
// step when it will.
func (d *Deadline) Overdue() bool {
	if d.keptStopped {
		return false
	}
	d.Resume()
	return d.clock.Reached(d.lastProgress.Add(d.Limit))
}
