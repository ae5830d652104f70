package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/calendar"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

// maxOpenSpans bounds the list for windows that recur every few minutes.
const maxOpenSpans = 200

// Calendar is for some clusters that have the same policies on time, and the same zones.
type Calendar struct {
	Clusters []string `json:"clusters"`
	// Zone is the clusters' under the first of their policies that has windows, or else under the first.
	Zone string `json:"zone"`
	// Openings begins with the one for every rollout. Each other is for those that further policies select. A rollout that several
	// are for needs them all to be open.
	Openings []Opening `json:"openings"`

	location *time.Location
}

// Location is its Zone.
func (c Calendar) Location() *time.Location { return c.location }

// Opening is when some rollouts may start on a Calendar's clusters.
type Opening struct {
	// Only words those rollouts, and is "" for all.
	Only     string   `json:"only,omitempty"`
	Policies []string `json:"policies,omitempty"`
	// Closed is set if they may not start now.
	Closed *Closure `json:"closed,omitempty"`
	// Open lists up to 200 spans within the schedule's days, and More is true if there are more. It is empty under a stop switch.
	Open []Span `json:"open"`
	More bool   `json:"more,omitempty"`
}

// Closure is why clusters may not start.
type Closure struct {
	// Kind is Suspended, InvalidPolicy, UnknownZone, NoWindow or Closed.
	Kind   v1alpha1.HoldKind `json:"kind"`
	Policy string            `json:"policy"`
	Cause  string            `json:"cause"`
	// Until is nil if no time will do.
	Until *metav1.Time `json:"until,omitempty"`
}

// Span is from one time up to, and not including, another.
type Span struct {
	From  metav1.Time `json:"from"`
	Until metav1.Time `json:"until"`
}

func (s *Schedule) addCalendars(objects []v1alpha1.RolloutPolicy, known scope, clusters clustersByName, days calendar.Span) {
	book := policy.NewBook(objects)
	conditions := map[*policy.Policy]string{}
	timed := book.Only(func(p *policy.Policy) bool {
		only, binds := known.condition(p)
		conditions[p] = only
		return binds && mayClose(p, days.From)
	}, clusters)
	rulesOf := func(cluster string) []policy.Rule { return cmp.Or(timed.ClassOf(cluster), &policy.Class{}).Rules }
	groups := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		key := keyOf(rulesOf(name))
		groups[key] = append(groups[key], name)
	}
	for _, names := range groups {
		rules := rulesOf(names[0])
		c := Calendar{Clusters: names, location: zoneOf(rules)}
		c.Zone = c.location.String()
		audiences := []string{""}
		for _, rule := range rules {
			if only := conditions[rule.Policy]; !slices.Contains(audiences, only) {
				audiences = append(audiences, only)
			}
		}
		for _, only := range audiences {
			binds := func(p *policy.Policy) bool {
				inClass := slices.ContainsFunc(rules, func(rule policy.Rule) bool { return rule.Policy == p })
				return inClass && (conditions[p] == "" || conditions[p] == only)
			}
			c.Openings = append(c.Openings, openingOf(only, book.Only(binds, clusters).ClassOf(names[0]), days))
		}
		s.Calendars = append(s.Calendars, c)
	}
	slices.SortFunc(s.Calendars, func(a, b Calendar) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(len(b.Clusters), len(a.Clusters)), cmp.Compare(a.Clusters[0], b.Clusters[0]))
	})
}

// keyOf is the same for clusters that open together. Their Classes differ if one gives the zone that the other has from a policy.
func keyOf(rules []policy.Rule) (key string) {
	for _, rule := range rules {
		key += fmt.Sprintf("%s %s %q ", rule.Name, rule.Zone, rule.UnknownZone)
	}
	return key
}

// mayClose is false for a policy that only has budgets or floors, so that its selector divides no group.
func mayClose(p *policy.Policy, now time.Time) bool {
	toCome := slices.ContainsFunc(p.Spec.Freezes, func(freeze v1alpha1.Freeze) bool { return freeze.Until.After(now) })
	return p.Spec.Suspend || p.Invalid != nil || len(p.Spec.Windows) > 0 || toCome
}

func zoneOf(rules []policy.Rule) *time.Location {
	if len(rules) == 0 {
		return time.UTC
	}
	return rules[max(0, slices.IndexFunc(rules, func(rule policy.Rule) bool { return len(rule.Spec.Windows) > 0 }))].Zone
}

// rank is lower if no time opens the clusters for some rollouts.
func (c Calendar) rank() int {
	if slices.ContainsFunc(c.Openings, func(o Opening) bool { return o.Closed != nil && o.Closed.Until == nil }) {
		return 0
	}
	return 1
}

// openingOf takes nil for clusters with no policy.
func openingOf(only string, class *policy.Class, days calendar.Span) Opening {
	class = cmp.Or(class, &policy.Class{})
	o := Opening{Only: only, Open: []Span{}}
	for _, rule := range class.Rules {
		o.Policies = append(o.Policies, rule.Name)
	}
	if closure := class.ClosureAt(days.From, nil); closure != nil {
		o.Closed = &Closure{Kind: closure.Kind, Policy: closure.Policy, Cause: closure.Cause}
		if closure.Until.IsZero() {
			return o
		}
		o.Closed.Until = new(metav1.NewTime(closure.Until))
	}
	for span := range class.Calendar.OpenWithin(days) {
		o.More = len(o.Open) == maxOpenSpans
		if o.More {
			break
		}
		o.Open = append(o.Open, Span{From: metav1.NewTime(span.From), Until: metav1.NewTime(span.Until)})
	}
	return o
}
