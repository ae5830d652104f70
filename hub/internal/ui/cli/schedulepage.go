package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// These keep the page short for any fleet. The JSON has all.
const (
	maxCalendars = 10
	maxRollouts  = 15
	maxPolicies  = 15
	maxHolds     = 4
)

// schedulePage takes nil for each cluster's own zone.
func schedulePage(s *view.Schedule, query view.ScheduleQuery, zone *time.Location) []screen.Line {
	common := clock{zone: cmp.Or(zone, time.UTC), now: s.From.Time}
	title := fmt.Sprintf("From %s to %s %s", common.tell(s.From.Time), common.tell(s.Until.Time), common.zone)
	switch {
	case query.Rollout != "":
		title += fmt.Sprintf(", for FleetRollout %s/%s", query.Namespace, query.Rollout)
	case query.Namespace != "":
		title += ", for rollouts in namespace " + query.Namespace
	}
	page := []screen.Line{screen.Text(screen.Bold, "%s", title)}
	section := func(title string, lines []screen.Line) {
		if len(lines) > 0 {
			page = slices.Concat(page, []screen.Line{nil, screen.Text(screen.Bold, "%s", title)}, lines)
		}
	}
	section("Open", firstOf(s.Calendars, maxCalendars, "  and %d more groups of clusters; name a cluster, or use -o yaml",
		func(c view.Calendar) []screen.Line {
			return calendarLines(s, c, clock{zone: cmp.Or(zone, c.Location()), now: s.From.Time}, query)
		}))
	section("Policies", firstOf(s.Policies, maxPolicies, "  and %d more; use -o yaml",
		func(p view.PolicySummary) []screen.Line { return policySummaryLines(p, common) }))
	const moreRollouts = "  and %d more rollouts; use -n or -o yaml"
	section("Exempt", firstOf(s.Exempt, maxRollouts, moreRollouts, func(e view.Exempt) []screen.Line {
		return []screen.Line{screen.Text(screen.Yellow, "  %s/%s: %s", e.Namespace, e.Name, wording.Breaker(e.BrokenGlass))}
	}))
	section("In flight", firstOf(s.InFlight, maxRollouts, moreRollouts, flightLines))
	section("Waiting", firstOf(s.Waiting, maxRollouts, moreRollouts, waiterLines))
	if len(s.InFlight)+len(s.Waiting)+len(s.Missing) == 0 {
		page = append(page, nil, plain("Nothing is in flight, and nothing waits."))
	}
	for _, missing := range s.Missing {
		page = append(page, nil, screen.Text(screen.Yellow, "Warning: %s", missing))
	}
	return page
}

// firstOf shows some items, and counts the others in a format.
func firstOf[T any](items []T, most int, others string, linesOf func(T) []screen.Line) (lines []screen.Line) {
	for _, item := range items[:min(len(items), most)] {
		lines = append(lines, linesOf(item)...)
	}
	if len(items) > most {
		lines = append(lines, screen.Text(screen.Dim, others, len(items)-most))
	}
	return lines
}

func calendarLines(s *view.Schedule, group view.Calendar, c clock, query view.ScheduleQuery) []screen.Line {
	lines := []screen.Line{plain("  " + wording.Few(group.Clusters))}
	for _, o := range group.Openings {
		title := cmp.Or(o.Only, "any rollout")
		switch {
		case o.Only != "":
		case len(group.Openings) > 1:
			title = "any rollout but those below"
		case query.Rollout != "":
			title = "this rollout"
		}
		if len(o.Policies) > 0 {
			title += ", under " + view.PolicyNames(o.Policies)
		}
		switch {
		case len(o.Open) == 1 && o.Open[0].From.Equal(&s.From) && o.Open[0].Until.Equal(&s.Until):
			lines = append(lines, screen.Text(screen.Green, "    %s: open throughout", title))
		case len(o.Open) == 0:
			lines = append(lines, screen.Text(screen.Yellow, "    %s: %s", title, o.Closed.Cause))
		default:
			lines = append(lines, screen.Text(screen.Plain, "    %s, in %s:", title, c.zone))
			lines = append(lines, spanLines(s, o, c, max(7, query.Days))...)
		}
	}
	if len(group.Openings) > 2 {
		lines = append(lines, screen.Text(screen.Dim, "    A rollout that several of those are for needs them all open; see --rollout."))
	}
	return lines
}

func spanLines(s *view.Schedule, o view.Opening, c clock, most int) (lines []screen.Line) {
	if o.Closed != nil {
		lines = append(lines, screen.Text(screen.Yellow, "      now %s", o.Closed.Cause))
	}
	others := "      and %d more; use -o yaml"
	if o.More {
		others = "      and over %d more"
	}
	return append(lines, firstOf(o.Open, most, others, func(span view.Span) []screen.Line {
		from, until := c.tell(span.From.Time), "to "+c.tell(span.Until.Time)
		if span.From.Equal(&s.From) {
			from = "now"
		}
		if span.Until.Equal(&s.Until) {
			until = "to the end of this schedule"
		}
		return []screen.Line{screen.Text(screen.Green, "      %s %s", from, until)}
	})...)
}

func policySummaryLines(p view.PolicySummary, c clock) []screen.Line {
	lines := []screen.Line{plain("  " + strings.TrimSuffix(p.Name+", for "+p.Only, ", for "))}
	add := func(style screen.Style, format string, args ...any) {
		lines = append(lines, screen.Text(style, "    "+format, args...))
	}
	if p.Fault != "" {
		add(screen.Red, "%s", p.Fault)
	}
	if stop := p.Suspension; stop != nil && stop.PendingRollouts > 0 {
		add(screen.Red, "the hub has yet to stop %s", wording.Counted(stop.PendingRollouts, "rollout"))
	} else if stop != nil {
		add(screen.Plain, "%s", view.PausedText(stop.SuspendedReleases))
	}
	for _, freeze := range p.Freezes {
		text := fmt.Sprintf("freeze %s, %s to %s %s", freeze.Name, c.tell(freeze.From.Time), c.tell(freeze.Until.Time), c.zone)
		add(screen.Yellow, "%s", strings.TrimSuffix(text+": "+freeze.Reason, ": "))
	}
	if p.Floors != nil {
		add(screen.Plain, "requires %s", cmp.Or(view.FloorsText(&v1alpha1.StageFloors{Floors: *p.Floors}), "nothing"))
	}
	if p.MaxRolloutsPerCluster != nil {
		add(screen.Plain, "allows %s at a time on a cluster", wording.Counted(*p.MaxRolloutsPerCluster, "rollout"))
	}
	for _, list := range []struct {
		label string
		items []string
	}{
		{"slots taken", wordEach(p.Budgets, budgetText)},
		{"held by", wordEach(p.Holders, wording.Holder)},
		{"next in turn", wordEach(p.Waiters, func(w v1alpha1.SlotWaiter) string { return w.Rollout.Namespace + "/" + w.Rollout.Name })},
	} {
		if len(list.items) > 0 {
			add(screen.Plain, "%s: %s", list.label, wording.Few(list.items))
		}
	}
	return lines
}

func wordEach[T any](items []T, word func(T) string) (words []string) {
	for _, item := range items {
		words = append(words, word(item))
	}
	return words
}

func budgetText(use view.BudgetUse) string {
	return fmt.Sprintf("%d of %d", use.InFlight, use.Limit) + wording.BudgetScope(use.PerLabel, use.Value)
}

func flightLines(f view.Flight) []screen.Line {
	what := fmt.Sprint("revision ", f.Revision)
	if f.RollingBack {
		what = "rolling back"
	}
	where := wording.Counted(f.ClusterCount, "cluster")
	if len(f.Clusters) > 0 {
		where = wording.SomeOf(f.Clusters[:min(len(f.Clusters), wording.MaxNamed)], f.ClusterCount)
	}
	return []screen.Line{screen.Text(screen.Plain, "  %s/%s, %s, on %s", f.Namespace, f.Name, what, where)}
}

func waiterLines(w view.Waiter) []screen.Line {
	holds := firstOf(w.Holds, maxHolds, "    and %d more; see fleetwave status", func(hold view.Hold) []screen.Line {
		text := holdText(hold)
		if hold.Stage != "" && hold.ClusterCount == 0 {
			text = "stage " + hold.Stage + ": " + text
		}
		return []screen.Line{screen.Text(screen.Yellow, "    %s", text)}
	})
	if w.Deletion != "" {
		holds = append(holds, screen.Text(screen.Yellow, "    being deleted: %s", w.Deletion))
	}
	return append([]screen.Line{screen.Text(screen.Plain, "  %s/%s", w.Namespace, w.Name)}, holds...)
}
