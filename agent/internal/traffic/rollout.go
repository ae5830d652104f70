// Package traffic works out each revision's share of a route, and what the route then looks like. It holds no client.
package traffic

import (
	"cmp"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Group is the traffic for one workload or one of its tags, and the pace at which it moves to its newest revision.
type Group = v1alpha1.TrafficGroup

// Groups is the state of some groups. Its methods leave it as it is.
type Groups []Group

func (r Groups) clone() Groups {
	cloned := make(Groups, len(r))
	for i := range r {
		r[i].DeepCopyInto(&cloned[i])
	}
	return cloned
}

// Valid reports whether stored state can be built on. State that cannot is discarded.
func (r Groups) Valid() bool {
	return !slices.ContainsFunc(r, func(g Group) bool {
		var sum int64
		for _, revision := range g.Revisions {
			sum += int64(revision.Percent)
			if revision.Percent < 0 {
				return true
			}
		}
		return g.Percent > 100 || sum != int64(g.Percent) || g.StepPercent < 0 || g.StepPercent > g.Percent
	})
}

// ObserveReady sets the pace of each group that has begun and has none yet. The time that the gateway took over the
// first change is the shortest useful interval, so the steps are as many as fit into what is left of the duration.
//
// With 100 s in all and a gateway that took 20 s, 99% remain for 80 s: four steps of 25%, 20 s apart.
func (r Groups) ObserveReady(duration time.Duration, now time.Time) Groups {
	r = r.clone()
	for i := range r {
		g := &r[i]
		if g.StepPercent > 0 && g.NextStepTime != nil || len(g.Revisions) < 2 {
			continue
		}
		took := max(1, math.Ceil(now.Sub(cmp.Or(g.StartTime, at(now)).Time).Seconds()))
		left, rest := max(1, math.Floor(duration.Seconds())-took), float64(g.Percent-1)
		steps := min(rest, max(1, left/took))
		g.StepPercent = int32(math.Round(rest / steps))
		g.StepInterval.Duration = time.Duration(left / steps * float64(time.Second))
		g.NextStepTime = at(now.Add(g.StepInterval.Duration))
	}
	return r
}

// Step moves each group at most one step toward a goal, in which it has one revision. It returns when the next step is
// due, or the zero time. A group that is new goes to its goal at once, and one that the goal lacks is dropped.
func (r Groups) Step(goal Groups, duration time.Duration, now time.Time) (next Groups, wakeAt time.Time) {
	if !r.Valid() {
		r = nil
	}
	for _, g := range goal.clone() {
		i := slices.IndexFunc(r, func(old Group) bool { return old.Name == g.Name && old.Tag == g.Tag })
		if g.Percent == 0 {
			continue
		}
		if i >= 0 && len(r[i].Revisions) > 0 && g.Percent > 1 && duration >= time.Second {
			g = step(*r[i].DeepCopy(), g, now)
		}
		if g.NextStepTime != nil && (wakeAt.IsZero() || g.NextStepTime.Time.Before(wakeAt)) {
			wakeAt = g.NextStepTime.Time
		}
		next = append(next, g)
	}
	return next, wakeAt
}

func step(g, goal Group, now time.Time) Group {
	resize(&g, goal.Percent)
	switch updated := goal.Revisions[0].Name; {
	case updated != g.Revisions[len(g.Revisions)-1].Name:
		g = Group{Name: g.Name, Tag: g.Tag, Percent: g.Percent, Revisions: g.Revisions, StartTime: at(now)}
		g = Raise(g, updated, Share(g, updated)+1)
	case g.NextStepTime != nil && !now.Before(g.NextStepTime.Time):
		g = Raise(g, updated, Share(g, updated)+g.StepPercent)
		g.NextStepTime = at(now.Add(g.StepInterval.Duration))
	}
	return tidy(g)
}

// resize gives a larger share to the newest revision, and takes a smaller one from the oldest onward.
func resize(g *Group, percent int32) {
	g.Revisions[len(g.Revisions)-1].Percent += max(0, percent-g.Percent)
	for i := range g.Revisions {
		taken := min(g.Revisions[i].Percent, max(0, g.Percent-percent))
		g.Revisions[i].Percent -= taken
		g.Percent -= taken
	}
	g.Percent = percent
	g.StepPercent = min(g.StepPercent, percent)
	*g = tidy(*g)
}

func at(t time.Time) *metav1.MicroTime { return &metav1.MicroTime{Time: t.Truncate(time.Microsecond)} }
