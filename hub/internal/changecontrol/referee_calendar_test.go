package changecontrol

import (
	"cmp"
	"sync"
	"time"
)

const stopSwitch = "under a stop switch"

var locations = sync.OnceValue(func() map[string]*time.Location {
	known := map[string]*time.Location{}
	for _, name := range zoneNames {
		location, err := time.LoadLocation(name)
		if err != nil {
			panic(err)
		}
		known[name] = location
	}
	return known
})

func (p *rule) binds(r *rollout) bool {
	return (p.namespace == "" || p.namespace == r.Namespace) && (p.tier == "" || p.tier == r.Labels["tier"])
}

func (p *rule) selects(c *site) bool {
	return p.env == "" || p.env == c.env || p.typo == "clusterSelector"
}

// glassOf returns when the exemption was made that a rollout may act on, or zero. One counts only once the status has it.
func glassOf(r *rollout) time.Time {
	record := r.Status.Actions.BrokenGlass
	for _, given := range r.exemptions {
		if record != nil && !record.Ended && record.Exemption == given.Name && given.Spec.AttemptID == r.Status.Attempt.ID {
			return given.CreationTimestamp.Time
		}
	}
	return time.Time{}
}

// closure says why a rollout may not change a cluster at a time, or returns "".
func (w *world) closure(r *rollout, c *site, t, glass time.Time) string {
	var why string
	for _, p := range w.rules {
		switch {
		case !p.binds(r) || !p.selects(c):
		case !p.thrownAt.IsZero() && !glass.After(p.thrownAt):
			return stopSwitch
		case glass.IsZero() && why == "":
			why = p.closure(c, t)
		}
	}
	return why
}

func (p *rule) closure(c *site, t time.Time) string {
	switch {
	case p.typo != "":
		return "under a policy with a mistake"
	case !t.Before(p.frozenFrom) && t.Before(p.frozenUntil):
		return "in a freeze"
	case len(p.windows) == 0:
		return ""
	case p.location(c) == nil:
		return "in an unknown zone"
	}
	for _, w := range p.windows {
		if w.contains(t, p.location(c)) {
			return ""
		}
	}
	return "outside its windows"
}

// location is nil if it is unknown.
func (p *rule) location(c *site) *time.Location {
	if p.ownZone {
		return locations()[cmp.Or(c.zone, p.zone)]
	}
	return locations()[cmp.Or(p.zone, "UTC")]
}

// contains looks for each opening that could be near enough, by watching the clock on the wall until it shows that time or a later.
func (w window) contains(t time.Time, zone *time.Location) bool {
	const step, slack = 30 * time.Minute, 2 * time.Hour
	shown := onTheWall(t, zone)
	for hour := shown.Add(-w.duration - slack).Truncate(time.Hour); hour.Before(shown.Add(slack)); hour = hour.Add(time.Hour) {
		if hour.Hour()%w.everyHours != w.firstHour || hour.Weekday() == w.dayOff {
			continue
		}
		due := hour.Add(time.Duration(w.minute) * time.Minute)
		opens := t.Add(due.Sub(shown) - slack)
		for onTheWall(opens, zone).Before(due) {
			opens = opens.Add(step)
		}
		if !t.Before(opens) && t.Before(opens.Add(w.duration)) {
			return true
		}
	}
	return false
}

func onTheWall(t time.Time, zone *time.Location) time.Time {
	_, offset := t.In(zone).Zone()
	return t.Add(time.Duration(offset) * time.Second)
}
