package policy

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

const (
	day = 24 * time.Hour
	// nearby is how far off a time may be for its weekday to be enough.
	nearby = 6 * day
)

// Closure is why a cluster may not start.
type Closure struct {
	// Kind is Suspended, InvalidPolicy, UnknownZone, NoWindow or Closed.
	Kind v1alpha1.HoldKind
	// Policy is the one that Cause tells of.
	Policy, Cause string
	// Until is when all its policies are open, or zero if no time will do.
	Until time.Time
}

// Standing is whether a Class's calendar is open. A stop switch has no part in it.
type Standing struct {
	// Closure is nil if it is.
	Closure *Closure
	// Lasts is when to ask again. Until then the answer stays true.
	Lasts time.Time
}

// At returns the Standing at a time. It is quick for as long as that lasts.
func (c *Class) At(now time.Time) Standing {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now.Before(c.knownAt) || !now.Before(c.known.Lasts) {
		c.known = c.standingAt(now)
		c.knownAt = now
	}
	return c.known
}

func (c *Class) standingAt(now time.Time) Standing {
	tomorrow := now.Add(day)
	if c.Fault != nil {
		return Standing{Closure: c.Fault, Lasts: tomorrow}
	}
	opens, found := c.Calendar.NextOpen(now)
	switch {
	case !found && opens.IsZero():
		return Standing{Closure: c.noWindow("never open together"), Lasts: tomorrow}
	case !found:
		return Standing{Closure: c.noWindow("not open together before " + Moment(opens, now, time.UTC) + ", if ever"), Lasts: opens}
	case opens.Equal(now):
		return Standing{Lasts: c.Calendar.OpenUntil(now, tomorrow)}
	}

	closure, lasts := c.closedUntil(now, opens)
	if opens.Sub(now) > nearby && opens.Add(-nearby).Before(lasts) {
		lasts = opens.Add(-nearby)
	}
	for _, freeze := range c.Calendar.Freezes {
		if freeze.From.After(now) && freeze.From.Before(lasts) {
			lasts = freeze.From
		}
	}
	return Standing{Closure: closure, Lasts: lasts}
}

// closedUntil tells of a freeze if one holds, and otherwise of the policy whose own windows open last. It also returns when that
// one stops holding.
func (c *Class) closedUntil(now, opens time.Time) (_ *Closure, lasts time.Time) {
	var closer Rule
	var note string
	for _, rule := range c.Rules {
		for _, freeze := range rule.Spec.Freezes {
			if span := spanOf(freeze); span.Contains(now) && span.Until.After(lasts) {
				closer = rule
				lasts = span.Until
				note = strings.TrimSuffix(fmt.Sprintf("freeze %s: %s", freeze.Name, cmp.Or(freeze.Reason, rule.Spec.Reason)), ": ")
			}
		}
	}
	if frozen := !lasts.IsZero(); !frozen {
		for _, rule := range c.Rules {
			if next, found := rule.Hours().NextOpen(now); found && next.After(lasts) {
				closer = rule
				lasts = next
				note = rule.Spec.Reason
			}
		}
	}
	cause := fmt.Sprintf("closed by policy %s until %s", closer.Name, Moment(opens, now, closer.Zone))
	return &Closure{Kind: v1alpha1.HoldClosed, Policy: closer.Name, Cause: wording.WithNote(cause, note), Until: opens}, lasts
}

func (c *Class) noWindow(how string) *Closure {
	var names []string
	for _, rule := range c.Rules {
		if len(rule.windows) > 0 {
			names = append(names, rule.Name)
		}
	}
	if len(names) == 1 {
		return &Closure{Kind: v1alpha1.HoldNoWindow, Policy: names[0], Cause: "closed by policy " + names[0] + ", whose windows never open"}
	}
	cause := "closed by policies " + strings.Join(names, " and ") + ", which leave it no window: theirs are " + how
	return &Closure{Kind: v1alpha1.HoldNoWindow, Policy: names[0], Cause: cause}
}

// Suspension returns the Closure of a policy whose stop switch is thrown.
func (p *Policy) Suspension() *Closure {
	var note []string
	for _, part := range []string{p.Spec.SuspendedBy, p.Spec.Reason} {
		if part != "" {
			note = append(note, part)
		}
	}
	cause := wording.WithNote("suspended by policy "+p.Name, strings.Join(note, ": "))
	return &Closure{Kind: v1alpha1.HoldSuspended, Policy: p.Name, Cause: cause}
}

// Stops reports whether the policy's stop switch holds an attempt. The glass is nil unless it is broken, and passes only a switch
// that its breaker could know of. Both times are whole seconds, so within one the switch wins.
func (p *Policy) Stops(glass *v1alpha1.BrokenGlass) bool {
	return p.Spec.Suspend && (glass == nil || p.SuspendedSince.IsZero() || !glass.Time.After(p.SuspendedSince))
}

// ClosureAt returns why a cluster of the Class may not be changed at a time, or nil. The glass is nil unless it is broken.
func (c *Class) ClosureAt(now time.Time, glass *v1alpha1.BrokenGlass) *Closure {
	for _, rule := range c.Rules {
		if rule.Stops(glass) {
			return rule.Suspension()
		}
	}
	if glass != nil {
		return nil
	}
	return c.At(now).Closure
}

// Moment words a time that is to come, as in "Mon 22:00 Europe/Berlin". One that is further off has its date too.
func Moment(t, now time.Time, zone *time.Location) string {
	layout := "Mon 15:04"
	if t.Sub(now) > nearby {
		layout = "Mon 2 Jan 2006 15:04"
	}
	if t.Second() != 0 {
		layout += ":05"
	}
	return t.In(zone).Format(layout) + " " + zone.String()
}
