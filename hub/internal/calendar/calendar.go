package calendar

import "time"

const (
	// Horizon is how long windows may fail to meet, before they count as never meeting.
	Horizon = 400 * 24 * time.Hour
	// maxSteps bounds a search among windows that recur every few minutes.
	maxSteps = 20_000
)

// Span is from one time up to, and not including, another.
type Span struct{ From, Until time.Time }

// Contains reports whether a time is in the span.
func (s Span) Contains(t time.Time) bool { return !t.Before(s.From) && t.Before(s.Until) }

// Hours are open inside any of their windows.
type Hours struct {
	Windows []Window
	Zone    *time.Location
}

// NextOpen returns the first time from t on at which they are open. It is false if there is none.
func (h Hours) NextOpen(t time.Time) (next time.Time, found bool) {
	for _, w := range h.Windows {
		switch span, ok := w.firstToEndAfter(t, h.Zone); {
		case !ok:
		case span.Contains(t):
			return t, true
		case !found || span.From.Before(next):
			next = span.From
			found = true
		}
	}
	return next, found
}

// openUntil returns the first time from t on at which they are closed, or else the limit.
func (h Hours) openUntil(t, limit time.Time) time.Time {
	for t.Before(limit) {
		from := t
		for _, w := range h.Windows {
			if span, ok := w.firstToEndAfter(t, h.Zone); ok && span.Contains(t) {
				t = span.Until
			}
		}
		if t.Equal(from) {
			return t
		}
	}
	return limit
}

// Calendar is open when all of its hours are, and none of its freezes holds. The zero value is always open.
type Calendar struct {
	Hours   []Hours
	Freezes []Span
}

// NextOpen returns the first time from t on at which it is open. It is false if there is none within the Horizon.
func (c Calendar) NextOpen(t time.Time) (time.Time, bool) {
	limit := t.Add(Horizon)
	for range maxSteps {
		from := t
		for _, freeze := range c.Freezes {
			if freeze.Contains(t) {
				t = freeze.Until
				limit = t.Add(Horizon)
			}
		}
		for _, hours := range c.Hours {
			next, found := hours.NextOpen(t)
			if !found {
				return time.Time{}, false
			}
			t = next
		}
		if t.Equal(from) {
			return t, true
		}
		if from.After(limit) {
			break
		}
	}
	return time.Time{}, false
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
		limit = hours.openUntil(t, limit)
	}
	return limit
}

// OpenWithin lists the parts of a span in which it is open, in order.
func (c Calendar) OpenWithin(within Span) []Span {
	var open []Span
	for from, found := c.NextOpen(within.From); found && from.Before(within.Until); {
		until := c.OpenUntil(from, within.Until)
		open = append(open, Span{From: from, Until: until})
		from, found = c.NextOpen(until)
	}
	return open
}
