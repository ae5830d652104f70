package calendar_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/calendar"
)

var zones = []string{
	"UTC", "Europe/Berlin", "Europe/Dublin", "America/New_York", "America/St_Johns", "America/Santiago", "Asia/Kolkata", "Asia/Kathmandu",
	"Australia/Lord_Howe", "Pacific/Chatham", "Pacific/Kiritimati", "Antarctica/Troll",
}

// The oracle goes through these minutes, and is believed once no window can have begun before them.
const (
	minutes = 4 * 24 * 60
	longest = 30 * 60
)

// line is a window as lists of numbers. An empty list is *.
type line struct {
	minutes, hours, weekdays []int
	length                   int
}

func randomLine(r *rand.Rand) line {
	some := func(below int) (list []int) {
		for range r.IntN(4) {
			list = append(list, r.IntN(below))
		}
		return list
	}
	// Clocks change in the small hours.
	hours := some([]int{4, 24}[r.IntN(2)])
	return line{minutes: some(60), hours: hours, weekdays: some(7), length: 1 + r.IntN([]int{5, 300, longest}[r.IntN(3)])}
}

func (l line) String() string {
	field := func(list []int) string {
		if len(list) == 0 {
			return "*"
		}
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ",")
	}
	return field(l.minutes) + " " + field(l.hours) + " * * " + field(l.weekdays) + " for " + strconv.Itoa(l.length) + "m"
}

func (l line) matches(reading time.Time) bool {
	has := func(list []int, n int) bool { return len(list) == 0 || slices.Contains(list, n) }
	return has(l.minutes, reading.Minute()) && has(l.hours, reading.Hour()) && has(l.weekdays, int(reading.Weekday()))
}

// watch looks at the clock each minute. A window begins when the clock first reaches or passes a reading that its line matches.
func watch(lines []line, zone *time.Location, from time.Time) (open [minutes]bool) {
	read := func(minute int) time.Time {
		shown := from.Add(time.Duration(minute) * time.Minute).In(zone)
		return time.Date(shown.Year(), shown.Month(), shown.Day(), shown.Hour(), shown.Minute(), 0, 0, time.UTC)
	}
	unseen, until := read(0), 0
	for minute := range open {
		for reading := read(minute); !unseen.After(reading); unseen = unseen.Add(time.Minute) {
			for _, l := range lines {
				if l.matches(unseen) {
					until = max(until, minute+l.length)
				}
			}
		}
		open[minute] = minute < until
	}
	return open
}

func TestACalendarAgreesWithSomeoneWhoWatchesTheClock(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		zone := zones[r.IntN(len(zones))]
		// Most cases have a change of the clocks in them. Past a zone's table, Go also takes the turn of a year for one.
		from := at("2026-01-01 00:00").AddDate(0, 0, r.IntN(30*365))
		if _, change := from.In(must(calendar.Zone(zone))).ZoneBounds(); !change.IsZero() && change.Year() < 2100 {
			from = change.UTC().Truncate(time.Minute).Add(-time.Duration(longest+r.IntN(minutes-longest)) * time.Minute)
		}
		timeOf := func(minute int) time.Time { return from.Add(time.Duration(minute) * time.Minute) }

		var c calendar.Calendar
		var closed [minutes]bool
		for range 1 + r.IntN(2) {
			var lines []line
			var windows []string
			for i := range 1 + r.IntN(3) {
				lines = append(lines, randomLine(r))
				windows = append(windows, lines[i].String())
			}
			h := hours(zone, windows...)
			c.Hours = append(c.Hours, h)
			for minute, open := range watch(lines, h.Zone, from) {
				closed[minute] = closed[minute] || !open
			}
			zone = zones[r.IntN(len(zones))]
		}
		for range r.IntN(3) {
			begin := r.IntN(minutes)
			end := begin + 1 + r.IntN(600)
			c.Freezes = append(c.Freezes, calendar.Span{From: timeOf(begin), Until: timeOf(end)})
			for minute := begin; minute < min(end, minutes); minute++ {
				closed[minute] = true
			}
		}

		var want []calendar.Span
		for minute := longest; minute < minutes; minute++ {
			switch {
			case closed[minute]:
			case minute == longest || closed[minute-1]:
				want = append(want, calendar.Span{From: timeOf(minute), Until: timeOf(minute + 1)})
			default:
				want[len(want)-1].Until = timeOf(minute + 1)
			}
		}
		got := slices.Collect(c.OpenWithin(calendar.Span{From: timeOf(longest), Until: timeOf(minutes)}))
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: it is open in\n%v\nand should be in\n%v", seed, got, want)
		}
	}
}

func FuzzWindow(f *testing.F) {
	f.Add("0 22 * * MON-THU", uint32(6*3600), "Europe/Berlin", uint32(1806195600))
	f.Add("30 2 L 2,10 FRI#L", uint32(0), "Australia/Lord_Howe", uint32(2240524800))
	f.Add("*/7 22-2 ? NOV-FEB FRI-MON", uint32(59), "Asia/Kathmandu", uint32(0))
	f.Fuzz(func(t *testing.T, start string, seconds uint32, zoneName string, unix uint32) {
		window, errWindow := calendar.ParseWindow(start, time.Duration(1+seconds%(744*3600))*time.Second)
		zone, errZone := calendar.Zone(zoneName)
		if errWindow != nil || errZone != nil {
			return
		}
		g := NewWithT(t)
		c := all(calendar.Hours{Windows: []calendar.Window{window}, Zone: zone})
		now := time.Unix(int64(unix), 0)
		limit := now.AddDate(0, 0, 1)
		opens, found := c.NextOpen(now)
		g.Expect(c.OpenUntil(now, limit).After(now)).To(Equal(opens.Equal(now)))
		if !found {
			return
		}
		g.Expect(opens).To(BeTemporally(">=", now))
		g.Expect(c.OpenUntil(opens, opens.Add(time.Hour))).To(BeTemporally(">", opens))
		again, _ := c.NextOpen(now.Add(opens.Sub(now) / 2))
		g.Expect(again).To(BeTemporally("==", opens))
	})
}
