// Package calendar works out when windows and freezes leave a cluster open. It reads no clock.
package calendar

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // The hub's image has no zone data of its own.

	cron "github.com/netresearch/go-cron"
)

// If a line restricts both the day of the month and the day of the week, either will do, as in a crontab.
var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
	cron.DowOrDom | cron.StrictDays | cron.DowNth | cron.DowLast | cron.DomL).WithMaxSearchYears(8)

// cronFields say what each field of a line takes.
var cronFields = []struct{ name, values string }{
	{"minute", "0 to 59"},
	{"hour", "0 to 23"},
	{"day of the month", "1 to 31, or L for the last"},
	{"month", "1 to 12, or JAN to DEC"},
	{"day of the week", "0 to 7, SUN to SAT, or one of the month such as MON#1 or FRI#L"},
}

// never is later than any time that a policy can name.
var never = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// Window is a span that recurs by the clock on the wall.
type Window struct {
	starts   cron.Schedule
	duration time.Duration
}

// ParseWindow takes a cron line with five fields, and a positive duration.
func ParseWindow(start string, duration time.Duration) (Window, error) {
	fields := strings.Fields(start)
	if len(fields) != len(cronFields) {
		return Window{}, errors.New("must be a cron line with five fields, such as 0 22 * * MON-THU")
	}
	starts, err := parse(fields)
	if err != nil {
		return Window{}, mistakeIn(fields)
	}
	return Window{starts: starts, duration: duration}, nil
}

// parse names a zone, since the library would take one from the line itself, or else the machine's.
func parse(fields []string) (cron.Schedule, error) {
	if slices.ContainsFunc(fields, func(field string) bool { return strings.Trim(field, ",") == "" }) {
		// The library takes that for a field that nothing matches, and then searches years of minutes.
		return nil, errors.New("a list is empty")
	}
	return parser.Parse("TZ=UTC " + strings.Join(fields, " "))
}

// mistakeIn tries each field alone, since the library's errors do not say which one they are about.
func mistakeIn(fields []string) error {
	for i, field := range cronFields {
		alone := slices.Repeat([]string{"*"}, len(fields))
		alone[i] = fields[i]
		if _, err := parse(alone); err != nil {
			return fmt.Errorf("%q is no %s: give %s; a list, a range or a step within those; or *", fields[i], field.name, field.values)
		}
	}
	return fmt.Errorf("month %s has no day %s", fields[3], fields[2])
}

// Zone returns an IANA zone.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// Go also takes "" for UTC, Local for the machine's own zone, and other files of the machine's, such as localtime.
	if err != nil || name == "" || name == "Local" || name[0] < 'A' || name[0] > 'Z' {
		return nil, fmt.Errorf("%.64q is no IANA zone, such as Europe/Berlin", name)
	}
	return zone, nil
}

// firstToEndAfter returns the earliest occurrence that has not ended at a time. If there is none, it begins and ends never.
func (w Window) firstToEndAfter(t time.Time, zone *time.Location) Span {
	earliest := t.Add(-w.duration)
	// The line is matched against readings of the clock, as times in UTC. Those never jump, so both changes of the clocks are settled here.
	reading := earliest.UTC().Add(offsetAt(earliest, zone))
	for reading = w.starts.Next(reading); !reading.IsZero(); reading = w.starts.Next(reading) {
		if from := firstShown(reading, zone); from.After(earliest) {
			return Span{From: from, Until: from.Add(w.duration)}
		}
	}
	return Span{From: never, Until: never}
}

// firstShown returns when a zone's clocks first show a reading, or jump past it. No zone is a day from UTC, or changes twice in two days.
func firstShown(reading time.Time, zone *time.Location) time.Time {
	before := offsetAt(reading.Add(-24*time.Hour), zone)
	unchanged := reading.Add(-before)
	after := offsetAt(unchanged, zone)
	if after == before {
		return unchanged
	}
	if changed := reading.Add(-after); offsetAt(changed, zone) == after {
		return changed
	}
	jump, _ := unchanged.In(zone).ZoneBounds()
	return jump.UTC()
}

func offsetAt(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}
