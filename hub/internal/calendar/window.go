// Package calendar works out when windows and freezes leave a cluster open. It reads no clock.
package calendar

import (
	"errors"
	"fmt"
	"time"
	// The hub's image has no zone data of its own.
	_ "time/tzdata"

	cron "github.com/netresearch/go-cron"
)

// If a line restricts both the day of the month and the day of the week, either will do, as in a crontab.
var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
	cron.DowOrDom | cron.StrictDays | cron.DowNth | cron.DowLast | cron.DomL).WithMaxSearchYears(8)

// Window is a span that recurs by the clock on the wall.
type Window struct {
	starts   cron.Schedule
	duration time.Duration
}

// ParseWindow takes a cron line with five fields, and a positive duration.
func ParseWindow(start string, duration time.Duration) (Window, error) {
	// The library would take a zone from the line itself.
	starts, err := parser.Parse("TZ=UTC " + start)
	return Window{starts: starts, duration: duration}, err
}

// Zone returns an IANA zone.
func Zone(name string) (*time.Location, error) {
	if name == "" || name == "Local" {
		// To Go these are UTC, and whatever the hub's own machine has.
		return nil, errors.New("it names no zone")
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("%.64q is no IANA zone, such as Europe/Berlin", name)
	}
	return zone, nil
}

// firstToEndAfter returns the earliest occurrence that has not ended at a time. It is false if there is none.
func (w Window) firstToEndAfter(t time.Time, zone *time.Location) (Span, bool) {
	earliest := t.Add(-w.duration)
	// The line is matched against readings of the clock, which never jump, so that both changes of the clocks are settled here.
	for reading := w.starts.Next(readingAt(earliest, zone)); !reading.IsZero(); reading = w.starts.Next(reading) {
		if from := firstShown(reading, zone); from.After(earliest) {
			return Span{From: from, Until: from.Add(w.duration)}, true
		}
	}
	return Span{}, false
}

// readingAt returns what a zone's clocks show at a time, as a time in UTC.
func readingAt(t time.Time, zone *time.Location) time.Time {
	_, offset := t.In(zone).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// firstShown returns when a zone's clocks first show a reading, or jump past it.
func firstShown(reading time.Time, zone *time.Location) time.Time {
	// No zone is more than a day from UTC. Go through the offsets that it has from then on.
	for t := reading.Add(-24 * time.Hour).In(zone); ; {
		_, offset := t.Zone()
		shown := reading.Add(-time.Duration(offset) * time.Second)
		_, change := t.ZoneBounds()
		switch {
		case shown.Before(t):
			return t.UTC()
		case change.IsZero() || shown.Before(change):
			return shown
		case !change.After(t):
			// Past its table of changes, Go ends a leap year's last offset a day early.
			change = t.Add(time.Hour)
			if shown.Before(change) {
				return shown
			}
		}
		t = change
	}
}
