// Package timetable plays one rollout forward, to find the earliest time at which each cluster can start. Every cluster of a stage
// takes equally long, every approval is given, and no other rollout takes a slot. It holds no client and reads no clock.
package timetable

import (
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

// Stage is the clusters of one Placement.
type Stage struct {
	After []*Stage
	// Phases go one after another. Within one, a cluster that cannot start lets the others go past.
	Phases      [][]*Cluster
	Concurrency int
	// Flight is how long a cluster is in flight, with its soak. Gates is how long they take after each phase.
	Flight, Gates time.Duration
	// Blocked is true if it never begins.
	Blocked bool

	// End is set by Play, unless the stage never ends.
	End time.Time

	flying []*Cluster
	// resumes is when the gates have passed.
	resumes time.Time
}

// Cluster is one flight.
type Cluster struct {
	// Class is nil if no policy selects it.
	Class  *policy.Class
	Limits []*budget.Limit
	// NotBefore is when its dependencies can have succeeded there.
	NotBefore time.Time
	// Stuck says why no time will do, or is "". Play sets it if a policy is the cause.
	Stuck string

	// Start and End are set by Play, unless it never starts.
	Start, End time.Time
	// Delay is the last thing that held it up in its turn, if anything did.
	Delay Delay

	opening *opening
	slots   []*slots
}

// Delay is a reason to start later.
type Delay struct {
	Kind DelayKind
	// Policy is "" for a dependency.
	Policy string
}

// DelayKind is what a cluster waits for.
type DelayKind int

// The kinds of delay.
const (
	Closed DelayKind = iota + 1
	Budget
	Dependency
)

// opening is what a Class last answered, which thousands of clusters may ask at each step.
type opening struct {
	asked   time.Time
	closure *policy.Closure
}

// slots is what is left of a Limit.
type slots struct {
	policy string
	free   int
}

// Play uses up the stages' Phases.
func Play(stages []*Stage, now time.Time) {
	prepare(stages)
	for !now.IsZero() {
		for _, s := range stages {
			s.land(now)
		}
		next := alarm{}
		for _, s := range stages {
			s.step(now, &next)
		}
		now = next.Time
	}
}

func prepare(stages []*Stage) {
	openings := map[*policy.Class]*opening{}
	shared := map[*budget.Limit]*slots{}
	for _, s := range stages {
		for _, c := range slices.Concat(s.Phases...) {
			if openings[c.Class] == nil {
				openings[c.Class] = &opening{}
			}
			c.opening = openings[c.Class]
			for _, limit := range c.Limits {
				if shared[limit] == nil {
					shared[limit] = &slots{policy: limit.Policy, free: limit.Clusters}
				}
				c.slots = append(c.slots, shared[limit])
			}
		}
	}
}

// alarm is the next time at which anything can happen, or zero.
type alarm struct{ time.Time }

func (a *alarm) set(t time.Time) {
	if a.IsZero() || t.Before(a.Time) {
		a.Time = t
	}
}

func (s *Stage) land(now time.Time) {
	for len(s.flying) > 0 && !s.flying[0].End.After(now) {
		s.flying[0].take(-1)
		s.flying = s.flying[1:]
	}
}

func (s *Stage) step(now time.Time, next *alarm) {
	switch {
	case s.Blocked, !s.End.IsZero(), slices.ContainsFunc(s.After, func(earlier *Stage) bool { return earlier.End.IsZero() }):
	case now.Before(s.resumes):
		next.set(s.resumes)
	case len(s.Phases) == 0:
		s.End = now
		next.set(now)
	case len(s.Phases[0]) == 0 && len(s.flying) == 0:
		s.Phases = s.Phases[1:]
		s.resumes = now.Add(s.Gates)
		next.set(s.resumes)
	default:
		s.Phases[0] = slices.DeleteFunc(s.Phases[0], func(c *Cluster) bool { return s.start(c, now, next) })
		if len(s.flying) > 0 {
			next.set(s.flying[0].End)
		}
	}
}

// start reports whether a cluster has started.
func (s *Stage) start(c *Cluster, now time.Time, next *alarm) bool {
	if len(s.flying) >= s.Concurrency || c.Stuck != "" || !c.mayStart(now, next) {
		return false
	}
	c.Start = now
	c.End = now.Add(s.Flight)
	c.take(1)
	s.flying = append(s.flying, c)
	return true
}

func (c *Cluster) mayStart(now time.Time, next *alarm) bool {
	for _, s := range c.slots {
		if s.free == 0 {
			c.Delay = Delay{Kind: Budget, Policy: s.policy}
			return false
		}
	}
	if c.Class != nil && !c.opening.asked.Equal(now) {
		*c.opening = opening{asked: now, closure: c.Class.ClosureAt(now, nil)}
	}
	switch closure := c.opening.closure; {
	case closure != nil && closure.Until.IsZero():
		c.Stuck = closure.Cause
	case now.Before(c.NotBefore):
		c.Delay = Delay{Kind: Dependency}
		next.set(c.NotBefore)
	case closure != nil:
		c.Delay = Delay{Kind: Closed, Policy: closure.Policy}
		next.set(closure.Until)
	default:
		return true
	}
	return false
}

func (c *Cluster) take(n int) {
	for _, s := range c.slots {
		s.free -= n
	}
}
