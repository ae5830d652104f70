package calendar

import (
	"iter"
	"time"
)

const (
	// Horizon is how long windows may fail to meet, before they count as never meeting.
	Horizon = 400 * 24 * time.Hour
	// maxLookups bounds a search among windows that keep missing each other. Two that recur hourly are followed up to the Horizon.
	maxLookups = 20_000
)

// Span is from one time up to, and not including, another.
type Span struct{ From, Until time.Time }

// Contains reports whether a time is in the span.
func (s Span) Contains(t time.Time) bool { return !t.Before(s.From) && t.Before(s.Until) }

// Calendar is open when all of its hours are, and none of its freezes holds. The zero value is always open.
type Calendar struct {
	Hours   []Hours
	Freezes []Span
}

// NextOpen returns the first time from t on at which it is open. It is false if there is none within the Horizon, and the time is then
// zero. It is false too if windows miss each other so often that it gives up sooner, and the time is then how far it has looked.
func (c Calendar) NextOpen(t time.Time) (time.Time, bool) {
	cursors := make([]*cursor, len(c.Hours))
	for i, hours := range c.Hours {
		cursors[i] = hours.cursor()
	}
	for limit := t.Add(Horizon); ; {
		from := t
		for _, freeze := range c.Freezes {
			if freeze.Contains(t) {
				t = freeze.Until
				limit = t.Add(Horizon)
			}
		}
		lookups := 0
		for _, hours := range cursors {
			t = hours.nextOpen(t)
			if t.Equal(never) {
				return time.Time{}, false
			}
			lookups += hours.lookups
		}
		switch {
		case t.Equal(from):
			return t, true
		case from.After(limit) && len(cursors) > 1:
			return time.Time{}, false
		case lookups > maxLookups:
			return t, false
		}
	}
}

// OpenUntil returns the first time from t on at which it is closed, or else the limit.
func (c Calendar) OpenUntil(t, limit time.Time) time.Time {
	for _, freeze := range c.Freezes {
		switch {
		case freeze.Contains(t):
			return t
		case freeze.From.After(t) && freeze.From.Before(limit):
			limit = freeze.From
		}
	}
	for _, hours := range c.Hours {
		limit = hours.cursor().openUntil(t, limit)
	}
	return limit
}

// OpenWithin yields the parts of a span in which it is open, in order.
func (c Calendar) OpenWithin(within Span) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for t := within.From; t.Before(within.Until); {
			switch from, found := c.NextOpen(t); {
			case from.IsZero() || !from.Before(within.Until):
				return
			case !found:
				t = from
			default:
				t = c.OpenUntil(from, within.Until)
				if !yield(Span{From: from, Until: t}) {
					return
				}
			}
		}
	}
}
