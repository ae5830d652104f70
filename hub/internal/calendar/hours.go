package calendar

import "time"

// Hours are open inside any of their windows.
type Hours struct {
	Windows []Window
	Zone    *time.Location
}

// NextOpen returns the first time from t on at which they are open. It is false if there is none.
func (h Hours) NextOpen(t time.Time) (time.Time, bool) {
	if next := h.cursor().nextOpen(t); next.Before(never) {
		return next, true
	}
	return time.Time{}, false
}

// cursor goes forward through Hours. It keeps each window's next occurrence, so that a rare window costs nothing beside a frequent one.
type cursor struct {
	Hours
	occurrences []Span
	// lookups counts those that it had to work out.
	lookups int
}

func (h Hours) cursor() *cursor { return &cursor{Hours: h, occurrences: make([]Span, len(h.Windows))} }

// occurrence returns a window's earliest that has not ended at a time.
func (c *cursor) occurrence(window int, t time.Time) Span {
	if !t.Before(c.occurrences[window].Until) {
		c.occurrences[window] = c.Windows[window].firstToEndAfter(t, c.Zone)
		c.lookups++
	}
	return c.occurrences[window]
}

func (c *cursor) nextOpen(t time.Time) time.Time {
	next := never
	for i := range c.Windows {
		span := c.occurrence(i, t)
		if span.Contains(t) {
			return t
		}
		if span.From.Before(next) {
			next = span.From
		}
	}
	return next
}

// openUntil returns the first time from t on at which they are closed, or else the limit.
func (c *cursor) openUntil(t, limit time.Time) time.Time {
	for t.Before(limit) {
		from := t
		for i := range c.Windows {
			for t.Before(limit) && c.occurrence(i, t).Contains(t) {
				t = c.occurrences[i].Until
			}
		}
		if t.Equal(from) {
			return t
		}
	}
	return limit
}
