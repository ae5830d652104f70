package changecontrol

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const noSuchZone, zoneClaim = "Mars/Olympus", "timezone.example.com"

var zoneNames = []string{"UTC", "Europe/Berlin", "Europe/Berlin", "America/New_York", "Asia/Kolkata"}

// rule is a RolloutPolicy as its owner means it. The referee reads this, and the hub the object that is made from it.
type rule struct {
	name string
	// Each of these selects everything if it is "".
	env, namespace, tier string
	// typo names the field with a mistake, or is "".
	typo string
	// thrownAt is zero unless the stop switch is.
	thrownAt time.Time

	windows []window
	zone    string
	ownZone bool
	// The freeze is empty if its times are equal.
	frozenFrom, frozenUntil time.Time

	perCluster int
	limits     []limit
	freed      []v1alpha1.Slot

	floor floor
}

// window opens at a minute past every so many hours from the first, on each day but one.
type window struct {
	minute, firstHour, everyHours int
	// dayOff is no weekday if there is none.
	dayOff   time.Weekday
	duration time.Duration
}

type limit struct {
	n                  int
	percent, perRegion bool
}

type floor struct {
	approval  v1alpha1.ApprovalPolicy
	notAuthor bool
	soak      time.Duration
}

func (s *simulation) randomRule() *rule {
	p := &rule{env: oneOf(s, "", "", "prod"), namespace: oneOf(s, "", "", "", "", "apps")}
	if s.oneIn(3) {
		for range oneOf(s, 1, 1, 2) {
			every := oneOf(s, 2, 2, 3, 3, 24)
			p.windows = append(p.windows, window{
				minute: oneOf(s, 0, 30), firstHour: oneOf(s, 0, 1, 2, 22) % every, everyHours: every, dayOff: time.Weekday(s.random.IntN(21)),
				duration: time.Duration(every) * oneOf(s, 15*time.Minute, 30*time.Minute, 45*time.Minute),
			})
		}
		p.ownZone = s.oneIn(2)
		p.zone = oneOf(s, "", oneOf(s, zoneNames...))
	}
	if s.oneIn(6) {
		p.frozenFrom = s.now.Truncate(tick).Add(time.Duration(s.random.IntN(8)) * tick)
		p.frozenUntil = p.frozenFrom.Add(oneOf(s, tick, time.Hour, day))
	}
	p.perCluster = oneOf(s, 0, 0, 0, 0, 1, 1, 2)
	for range oneOf(s, 0, 1, 1, 2) {
		p.limits = append(p.limits, oneOf(s, limit{n: 1}, limit{n: 2}, limit{n: 34, percent: true},
			limit{n: 1, perRegion: true}, limit{n: 50, percent: true, perRegion: true}))
	}
	switch {
	case s.oneIn(4):
		p.floor = floor{approval: oneOf(s, "", v1alpha1.ApproveOnce, v1alpha1.ApprovePerGroup), soak: oneOf(s, 0, 2*tick)}
		p.floor.notAuthor = p.floor.approval != "" && s.oneIn(2)
	case s.oneIn(5):
		p.tier = "web"
	}
	if s.oneIn(25) {
		p.typo = oneOf(s, "clusterSelector", "windows", "timeZone", "budgets")
	}
	return p
}

func (s *simulation) addRule(p *rule) {
	p.name = fmt.Sprint("p", s.hub.changes)
	s.rules = append(s.rules, p)
	s.policiesChanged()
}

func (p *rule) object() v1alpha1.RolloutPolicy {
	// A stop switch is dated as by `fleetwave freeze`.
	object := v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{Name: p.name, CreationTimestamp: metav1.NewTime(p.thrownAt)}}
	spec := &object.Spec
	spec.ClusterSelector = selector("env", p.env)
	spec.NamespaceSelector = selector("name", p.namespace)
	spec.RolloutSelector = selector("tier", p.tier)
	spec.Suspend = !p.thrownAt.IsZero()
	for _, w := range p.windows {
		spec.Windows = append(spec.Windows, v1alpha1.Window{Start: w.cron(), Duration: metav1.Duration{Duration: w.duration}})
	}
	spec.TimeZone = &v1alpha1.TimeZone{Name: p.zone}
	if p.ownZone {
		spec.TimeZone.FromClaim = zoneClaim
	}
	if p.frozenUntil.After(p.frozenFrom) {
		spec.Freezes = []v1alpha1.Freeze{{Name: "sale", From: metav1.NewTime(p.frozenFrom), Until: metav1.NewTime(p.frozenUntil)}}
	}
	if p.perCluster > 0 {
		spec.MaxRolloutsPerCluster = new(int32(p.perCluster))
	}
	for _, l := range p.limits {
		spec.Budgets = append(spec.Budgets, l.budget())
	}
	spec.FreedSlots = p.freed
	if f := p.floor; f != (floor{}) {
		spec.Require = &v1alpha1.Floors{Approval: f.approval, ApproverNotAuthor: f.notAuthor, MinSuccessTime: &metav1.Duration{Duration: f.soak}}
	}

	switch p.typo {
	case "clusterSelector":
		spec.ClusterSelector = selector("env", "no value")
	case "windows":
		spec.Windows = append(spec.Windows, v1alpha1.Window{Start: "0 22 * * FUNDAY", Duration: metav1.Duration{Duration: time.Hour}})
	case "timeZone":
		spec.TimeZone.Name = noSuchZone
	case "budgets":
		spec.Budgets = append(spec.Budgets, v1alpha1.Budget{MaxClusters: intstr.FromInt(1000), PerLabel: "no key"})
	}
	return object
}

func selector(key, value string) *metav1.LabelSelector {
	if value == "" {
		return nil
	}
	return &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
}

func (w window) cron() string {
	var days []string
	for weekday := range time.Saturday + 1 {
		if weekday != w.dayOff {
			days = append(days, strconv.Itoa(int(weekday)))
		}
	}
	hours := strconv.Itoa(w.firstHour)
	for hour := w.firstHour + w.everyHours; hour < 24; hour += w.everyHours {
		hours += "," + strconv.Itoa(hour)
	}
	return fmt.Sprintf("%d %s * * %s", w.minute, hours, strings.Join(days, ","))
}

func (l limit) budget() v1alpha1.Budget {
	budget := v1alpha1.Budget{MaxClusters: intstr.FromInt(l.n)}
	if l.percent {
		budget.MaxClusters = intstr.FromString(fmt.Sprint(l.n, "%"))
	}
	if l.perRegion {
		budget.PerLabel = "region"
	}
	return budget
}
