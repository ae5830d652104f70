package policy

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/calendar"
)

// Class is what some policies ask of the clusters that they all select, and that have the same zones.
type Class struct {
	// Rules has an entry for each policy, by name.
	Rules []Rule
	// Calendar has their windows and freezes. It means nothing if there is a Fault.
	Calendar calendar.Calendar
	// Fault closes the clusters at any time, or is nil.
	Fault *Closure
	// Floors is nil if no policy has any.
	Floors *v1alpha1.StageFloors

	mu sync.Mutex
	// known is the last answer of At, which holds from knownAt.
	known   Standing
	knownAt time.Time
}

// Rule is one policy of a Class.
type Rule struct {
	*Policy
	// Zone is the clusters' under that policy. It is UTC if that is unknown.
	Zone *time.Location
	// UnknownZone says why the policy's windows cannot be placed, or is "".
	UnknownZone string
}

func newClass(policies []*Policy, cluster *clusterv1.ManagedCluster) *Class {
	c := &Class{}
	for _, p := range policies {
		if !p.Selects(cluster) {
			continue
		}
		rule := ruleFor(p, cluster)
		c.Rules = append(c.Rules, rule)
		c.Fault = cmp.Or(c.Fault, rule.fault())
		if len(p.windows) > 0 {
			c.Calendar.Hours = append(c.Calendar.Hours, rule.Hours())
		}
		for _, freeze := range p.Spec.Freezes {
			c.Calendar.Freezes = append(c.Calendar.Freezes, spanOf(freeze))
		}
		if p.Spec.Require != nil {
			c.Floors = Highest(c.Floors, &v1alpha1.StageFloors{Policies: []string{p.Name}, Floors: *p.Spec.Require})
		}
	}
	return c
}

func spanOf(freeze v1alpha1.Freeze) calendar.Span {
	return calendar.Span{From: freeze.From.Time, Until: freeze.Until.Time}
}

func ruleFor(p *Policy, cluster *clusterv1.ManagedCluster) Rule {
	rule := Rule{Policy: p, Zone: cmp.Or(p.zone, time.UTC)}
	var unknown string
	if own := p.ownZone(cluster); own != "" {
		zone, err := calendar.Zone(own)
		if err != nil {
			unknown = fmt.Sprintf("%s: %v", zoneSource(p.Spec.TimeZone), err)
		}
		rule.Zone = cmp.Or(zone, time.UTC)
	} else if p.zone == nil && p.Invalid == nil {
		unknown = "it has no " + zoneSource(p.Spec.TimeZone)
	}
	if len(p.Spec.Windows) > 0 {
		rule.UnknownZone = unknown
	}
	return rule
}

func zoneSource(given *v1alpha1.TimeZone) string {
	if given.FromAnnotation != "" {
		return "annotation " + given.FromAnnotation
	}
	return "claim " + given.FromClaim
}

// Hours are the policy's windows. It has none if the policy is open at any hour.
func (r Rule) Hours() calendar.Hours { return calendar.Hours{Windows: r.windows, Zone: r.Zone} }

func (r Rule) fault() *Closure {
	switch {
	case r.Invalid != nil:
		cause := fmt.Sprintf("closed by policy %s, until its owner mends it: %v", r.Name, r.Invalid)
		return &Closure{Kind: v1alpha1.HoldInvalidPolicy, Policy: r.Name, Cause: cause}
	case r.UnknownZone != "":
		cause := fmt.Sprintf("closed by policy %s, since its time zone is unknown: %s", r.Name, r.UnknownZone)
		return &Closure{Kind: v1alpha1.HoldUnknownZone, Policy: r.Name, Cause: cause}
	default:
		return nil
	}
}
