// Package timer keeps the time of one step of a release: when the next step is due, and the progress deadline.
package timer

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AtOnce asks for another step, on a new observation.
const AtOnce = time.Millisecond

// Clock stands still through a step, and remembers the earliest time that any part waits for.
type Clock struct {
	Now time.Time
	// RecheckAfter is how long it is until then, or 0 if nothing waits.
	RecheckAfter time.Duration
}

// Reached reports whether a time has come, and otherwise asks for a step then.
func (c *Clock) Reached(t time.Time) bool {
	c.WakeAt(t)
	return !t.After(c.Now)
}

// WakeAt asks for a step at a time, unless that has come.
func (c *Clock) WakeAt(t time.Time) { c.WakeAfter(t.Sub(c.Now)) }

// WakeAfter asks for a step after a delay, unless there is none.
func (c *Clock) WakeAfter(delay time.Duration) {
	if delay > 0 && (c.RecheckAfter == 0 || delay < c.RecheckAfter) {
		c.RecheckAfter = delay
	}
}

// Stamp returns the time as a status stores it.
func (c *Clock) Stamp() *metav1.MicroTime {
	return &metav1.MicroTime{Time: c.Now.Truncate(time.Microsecond)}
}
