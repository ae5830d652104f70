package wave

import (
	"fmt"
	"slices"

	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

// Breach is a budget that is exceeded.
type Breach struct {
	// Failed has the clusters that count against it, sorted.
	Failed []string
	// OutOf is how many clusters maxFailures is counted over, or 0 in a mandatory group, which tolerates no failure.
	OutOf int

	allowed int
	// group is nil if the budget is the whole stage's.
	group *group
}

func (b *Breach) String() string {
	switch {
	case b.group == nil:
		return fmt.Sprintf("%d failed, and maxFailures allows %d", len(b.Failed), b.allowed)
	case b.group.mandatory:
		return fmt.Sprintf("%d failed in mandatory %s, which tolerates none", len(b.Failed), b.group)
	default:
		return fmt.Sprintf("%d failed in %s, and maxFailures allows %d", len(b.Failed), b.group, b.allowed)
	}
}

// Budget returns how many of a number of clusters may fail.
func (s Strategy) Budget(outOf int) int { return s.maxFailures.of(outOf) }

// breach returns the first budget that is exceeded, or nil.
func (p *planner) breach() *Breach {
	perGroup := p.strategy.Type == clusterv1alpha1.ProgressivePerGroup
	for i, g := range p.groups {
		failed := g.failed()
		allowed := p.strategy.Budget(len(g.clusters))
		switch {
		case g.mandatory && len(failed) > 0:
			return &Breach{Failed: failed, group: &p.groups[i]}
		case perGroup && len(failed) > allowed:
			return &Breach{Failed: failed, OutOf: len(g.clusters), allowed: allowed, group: &p.groups[i]}
		}
	}
	failed := p.all.failed()
	allowed := p.strategy.Budget(len(p.all.clusters))
	if !perGroup && len(failed) > allowed {
		return &Breach{Failed: failed, OutOf: len(p.all.clusters), allowed: allowed}
	}
	return nil
}

func (g group) failed() []string {
	var names []string
	for _, c := range g.clusters {
		if c.State == Failed {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return names
}
