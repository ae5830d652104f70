package calendar_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/calendar"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const layout = "2006-01-02 15:04"

// at reads a time in UTC.
func at(text string) time.Time { return must(time.Parse(layout, text)) }

func span(from, until string) calendar.Span { return calendar.Span{From: at(from), Until: at(until)} }

// hours takes windows such as "0 22 * * * for 6h".
func hours(zone string, windows ...string) calendar.Hours {
	h := calendar.Hours{Zone: must(calendar.Zone(zone))}
	for _, window := range windows {
		start, duration, _ := strings.Cut(window, " for ")
		h.Windows = append(h.Windows, must(calendar.ParseWindow(start, must(time.ParseDuration(duration)))))
	}
	return h
}

func all(hours ...calendar.Hours) calendar.Calendar { return calendar.Calendar{Hours: hours} }

// openings words those of some days, in UTC and without the year.
func openings(c calendar.Calendar, from string, days int) string {
	var words []string
	for open := range c.OpenWithin(calendar.Span{From: at(from), Until: at(from).AddDate(0, 0, days)}) {
		words = append(words, open.From.UTC().Format("01-02 15:04")+" to "+open.Until.UTC().Format("01-02 15:04"))
	}
	return strings.Join(words, ", ")
}

func TestAWindowGoesByTheClockOnTheWall(t *testing.T) {
	// In 2027 Berlin's clocks jump on 28 March and go back on 31 October, both at 01:00 UTC. Lord Howe's go back half an hour on
	// 3 April at 15:00 UTC, and jump on 2 October at 15:30 UTC.
	for _, tc := range []struct {
		name, zone, window, from string
		days                     int
		open                     string
	}{
		{"past midnight, into a day that the line leaves out", "UTC", "0 22 * * MON-THU for 6h", "2027-01-07 12:00", 4,
			"01-07 22:00 to 01-08 04:00"},
		{"asked after midnight", "UTC", "0 22 * * THU for 6h", "2027-01-08 01:00", 1, "01-08 01:00 to 01-08 04:00"},
		{"asked as it ends", "UTC", "0 22 * * THU for 6h", "2027-01-08 04:00", 1, ""},
		{"on the zone's weekday", "Pacific/Kiritimati", "0 1 * * MON for 1h", "2027-01-03 00:00", 2, "01-03 11:00 to 01-03 12:00"},
		{"occurrences that overlap", "UTC", "0 1-3 * * * for 90m", "2027-01-01 00:00", 1, "01-01 01:00 to 01-01 04:30"},
		{"occurrences that touch", "UTC", "0 0 * * * for 24h", "2027-01-01 00:00", 9, "01-01 00:00 to 01-10 00:00"},
		{"the longest", "UTC", "0 0 1 1 * for 744h", "2027-01-31 00:00", 2, "01-31 00:00 to 02-01 00:00"},
		{"either kind of day", "UTC", "0 0 6 * MON for 1h", "2027-01-01 00:00", 7, "01-04 00:00 to 01-04 01:00, 01-06 00:00 to 01-06 01:00"},
		{"Sunday as 7", "UTC", "0 0 * * 7 for 1h", "2027-01-01 00:00", 7, "01-03 00:00 to 01-03 01:00"},
		{"the second Tuesday", "UTC", "0 0 * * TUE#2 for 1h", "2027-01-01 00:00", 31, "01-12 00:00 to 01-12 01:00"},
		{"the last Friday", "UTC", "0 0 * * FRI#L for 1h", "2027-01-01 00:00", 31, "01-29 00:00 to 01-29 01:00"},
		{"the last of February", "UTC", "0 0 L * * for 1h", "2028-02-01 00:00", 30, "02-29 00:00 to 02-29 01:00"},

		{"either side of the jump", "Europe/Berlin", "0 9 * * * for 1h", "2027-03-27 00:00", 2,
			"03-27 08:00 to 03-27 09:00, 03-28 07:00 to 03-28 08:00"},
		{"a start in the skipped hour", "Europe/Berlin", "30 2 * * * for 1h", "2027-03-28 00:00", 2,
			"03-28 01:00 to 03-28 02:00, 03-29 00:30 to 03-29 01:30"},
		{"asked inside one that began at the jump", "Europe/Berlin", "30 2 * * SUN for 1h", "2027-03-28 01:59", 1, "03-28 01:59 to 03-28 02:00"},
		{"across the jump", "Europe/Berlin", "0 22 * * SAT for 6h", "2027-03-27 00:00", 2, "03-27 21:00 to 03-28 03:00"},
		{"a start in the repeated hour", "Europe/Berlin", "30 2 * * * for 15m", "2027-10-31 00:00", 2,
			"10-31 00:30 to 10-31 00:45, 11-01 01:30 to 11-01 01:45"},
		{"asked in the second of those hours", "Europe/Berlin", "30 2 * * SUN for 15m", "2027-10-31 01:20", 1, ""},
		{"a start just after them", "Europe/Berlin", "0 3 * * SUN for 15m", "2027-10-31 00:00", 1, "10-31 02:00 to 10-31 02:15"},
		{"across the repeated hour", "Europe/Berlin", "0 22 * * SAT for 6h", "2027-10-30 00:00", 2, "10-30 20:00 to 10-31 02:00"},
		{"a skipped hour west of UTC", "America/New_York", "30 2 * * SUN for 1h", "2027-03-14 00:00", 1, "03-14 07:00 to 03-14 08:00"},
		{"a repeated hour west of UTC", "America/New_York", "30 1 * * SUN for 10m", "2027-11-07 00:00", 1, "11-07 05:30 to 11-07 05:40"},
		{"a skipped midnight", "America/Havana", "0 0 * * SUN for 1h", "2024-03-09 12:00", 1, "03-10 05:00 to 03-10 06:00"},
		{"a skipped day", "Pacific/Apia", "0 12 30 12 * for 1h", "2011-12-29 00:00", 3, "12-30 10:00 to 12-30 11:00"},

		{"a half-hour zone", "Asia/Kolkata", "0 22 * * FRI for 6h", "2027-01-01 00:00", 2, "01-01 16:30 to 01-01 22:30"},
		{"a 45-minute zone", "Asia/Kathmandu", "0 0 * * SAT for 1h", "2027-01-01 00:00", 2, "01-01 18:15 to 01-01 19:15"},
		{"a 45-minute zone that jumps", "Pacific/Chatham", "0 3 * * SUN for 1h", "2027-09-25 00:00", 1, "09-25 14:00 to 09-25 15:00"},
		{"Lord Howe's skipped half hour", "Australia/Lord_Howe", "15 2 * * SUN for 5m", "2027-10-02 00:00", 1, "10-02 15:30 to 10-02 15:35"},
		{"just after it", "Australia/Lord_Howe", "45 2 * * SUN for 5m", "2027-10-02 00:00", 1, "10-02 15:45 to 10-02 15:50"},
		{"Lord Howe's repeated half hour", "Australia/Lord_Howe", "45 1 * * SUN for 5m", "2027-04-03 00:00", 1, "04-03 14:45 to 04-03 14:50"},

		{"a jump past the zone's table", "Europe/Berlin", "30 2 * * SUN for 1h", "2060-03-28 00:00", 1, "03-28 01:00 to 03-28 02:00"},
		{"a leap year's last day past the table", "Europe/Berlin", "0 12 * * * for 1h", "2040-12-31 00:00", 2,
			"12-31 11:00 to 12-31 12:00, 01-01 11:00 to 01-01 12:00"},
		{"the same in a southern summer", "Australia/Sydney", "0 12 * * * for 1h", "2040-12-31 00:00", 2,
			"12-31 01:00 to 12-31 02:00, 01-01 01:00 to 01-01 02:00"},
	} {
		NewWithT(t).Expect(openings(all(hours(tc.zone, tc.window)), tc.from, tc.days)).To(Equal(tc.open), tc.name)
	}
}

func TestACalendarIsOpenWhenAllItsHoursAreAndNoFreezeHolds(t *testing.T) {
	nights := hours("UTC", "0 22 * * * for 6h")
	frozen := func(c calendar.Calendar, freezes ...calendar.Span) calendar.Calendar {
		c.Freezes = freezes
		return c
	}
	for _, tc := range []struct {
		name     string
		calendar calendar.Calendar
		open     string
	}{
		{"no rule", all(), "01-01 12:00 to 01-02 12:00"},
		{"any of one policy's windows", all(hours("UTC", "0 15 * * * for 2h", "0 13 * * * for 2h", "0 20 * * * for 1h")),
			"01-01 13:00 to 01-01 17:00, 01-01 20:00 to 01-01 21:00"},
		{"two policies in two zones", all(nights, hours("Asia/Kolkata", "0 8 * * * for 8h")), "01-02 02:30 to 01-02 04:00"},
		{"a freeze alone", frozen(all(), span("2027-01-01 13:00", "2027-01-02 11:00")), "01-01 12:00 to 01-01 13:00, 01-02 11:00 to 01-02 12:00"},
		{"a freeze inside a window", frozen(all(nights), span("2027-01-01 23:00", "2027-01-02 01:00")),
			"01-01 22:00 to 01-01 23:00, 01-02 01:00 to 01-02 04:00"},
		{"freezes that touch, the later first",
			frozen(all(nights), span("2027-01-02 00:00", "2027-01-02 03:00"), span("2026-12-20 00:00", "2027-01-02 00:00")),
			"01-02 03:00 to 01-02 04:00"},
		{"a freeze that is over", frozen(all(nights), span("2026-01-01 00:00", "2027-01-01 12:00")), "01-01 22:00 to 01-02 04:00"},
	} {
		NewWithT(t).Expect(openings(tc.calendar, "2027-01-01 12:00", 1)).To(Equal(tc.open), tc.name)
	}
}

func TestTheNextOpeningMayBeFarOffOrNever(t *testing.T) {
	nights := hours("UTC", "0 22 * * * for 6h")
	leapDays := hours("UTC", "0 0 29 2 * for 24h")
	for _, tc := range []struct {
		name     string
		calendar calendar.Calendar
		opens    string
	}{
		{"a leap day", all(leapDays), "2032-02-29 00:00"},
		{"noon on a leap day", all(leapDays, hours("UTC", "0 12 * * * for 1h")), "2032-02-29 12:00"},
		{"after a freeze that outlasts the horizon",
			calendar.Calendar{Hours: []calendar.Hours{nights, nights}, Freezes: []calendar.Span{span("2020-01-01 00:00", "2999-01-01 12:00")}},
			"2999-01-01 22:00"},
		{"only while one has summer time and the other not",
			all(hours("Europe/Berlin", "0 14 * * * for 1h"), hours("America/New_York", "0 9 * * * for 1h")), "2028-10-29 13:00"},
		{"night and day", all(nights, hours("UTC", "0 9 * * * for 8h")), ""},
		{"one begins as the other ends", all(nights, hours("UTC", "0 4 * * * for 18h")), ""},
		{"two halves of each hour", all(hours("UTC", "0 * * * * for 30m"), hours("UTC", "30 * * * * for 30m")), ""},
		{"February's fifth Monday", all(hours("UTC", "0 0 * 2 MON#5 for 1h")), ""},
	} {
		var want time.Time
		if tc.opens != "" {
			want = at(tc.opens)
		}
		g := NewWithT(t)
		opens, found := tc.calendar.NextOpen(at("2028-06-01 12:00"))
		g.Expect(found).To(Equal(tc.opens != ""), tc.name)
		g.Expect(opens).To(BeTemporally("==", want), tc.name)
	}
}

func TestASearchThatGivesUpSaysHowFarItHasLooked(t *testing.T) {
	g := NewWithT(t)
	c := all(hours("UTC", "*/2 * * * * for 1m"), hours("UTC", "1-59/2 * * * * for 1m", "0 0 1 2 * for 1m"))
	reached, found := c.NextOpen(at("2027-01-01 00:00"))
	g.Expect(found).To(BeFalse())
	g.Expect(reached).To(And(BeTemporally(">", at("2027-01-08 00:00")), BeTemporally("<", at("2027-02-01 00:00"))))
	g.Expect(openings(c, "2027-01-01 00:00", 32)).To(Equal("02-01 00:00 to 02-01 00:01"))
}

func TestABadLineIsRefusedWithItsField(t *testing.T) {
	for line, mistake := range map[string]string{
		"":                        "five fields",
		"0 22 * *":                "five fields",
		"0 0 22 * * MON":          "five fields",
		"@daily":                  "five fields",
		"TZ=Asia/Tokyo 0 * * * *": "five fields",
		"TZ=Asia/Tokyo 0 * * *":   `"TZ=Asia/Tokyo" is no minute`,
		"60 22 * * *":             `"60" is no minute: give 0 to 59`,
		"*/0 22 * * *":            `"*/0" is no minute`,
		"1-2-3 22 * * *":          `"1-2-3" is no minute`,
		", 22 * * *":              `"," is no minute`,
		"0 24 * * *":              `"24" is no hour: give 0 to 23`,
		"0 */30 * * *":            `"*/30" is no hour`,
		"0 22 0 * *":              `"0" is no day of the month: give 1 to 31`,
		"0 22 15W * *":            `"15W" is no day of the month`,
		"0 22 * 13 *":             `"13" is no month: give 1 to 12, or JAN to DEC`,
		"0 22 * MON *":            `"MON" is no month`,
		"0 22 * * MON-THURS":      `"MON-THURS" is no day of the week: give 0 to 7, SUN to SAT`,
		"0 22 * * MON#6":          `"MON#6" is no day of the week`,
		"0 22 * * 8":              `"8" is no day of the week`,
		"0 22 30 FEB *":           "month FEB has no day 30",
	} {
		_, err := calendar.ParseWindow(line, time.Hour)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(mistake)), line)
	}
}

func TestOnlyAnIANANameIsAZone(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "posix/Europe/Berlin", "Europe", "Europe/Berln", "CEST", "+02:00", "../UTC"} {
		_, err := calendar.Zone(name)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("is no IANA zone")), name)
	}
}

// costly are the worst that the schema admits of one policy, and of two.
func costly(zone string) map[string]calendar.Calendar {
	most := func(window string) []string { return slices.Repeat([]string{window}, 32) }
	return map[string]calendar.Calendar{
		"a second of each minute": all(hours(zone, most("* * * * * for 1s")...)),
		"each minute":             all(hours(zone, most("* * * * * for 1m")...)),
		"a month each minute":     all(hours(zone, most("* * * * * for 744h")...)),
		"rare beside frequent":    all(hours(zone, append(most("0 0 * 2 MON#5 for 1h")[1:], "* * * * * for 1m")...)),
		"always missing":          all(hours(zone, most("*/2 * * * * for 1m")...), hours(zone, most("1-59/2 * * * * for 1m")...)),
	}
}

// ask is what the hub asks about once a day, for each zone.
func ask(c calendar.Calendar) {
	now := at("2027-01-01 00:00")
	c.NextOpen(now)
	c.OpenUntil(now, now.Add(24*time.Hour))
}

func TestTheWorstWindowsAreQuick(t *testing.T) {
	for name, c := range costly("Europe/Berlin") {
		best := time.Hour
		for range 3 {
			began := time.Now()
			ask(c)
			best = min(best, time.Since(began))
		}
		NewWithT(t).Expect(best).To(BeNumerically("<", time.Second), name)
	}
}

func BenchmarkTheWorstWindows(b *testing.B) {
	for name, c := range costly("Europe/Berlin") {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ask(c)
			}
		})
	}
}
