package wave

import (
	"slices"

	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

// Step is clusters that start together.
type Step struct {
	// Group is that of the first.
	Group     GroupKey
	Mandatory bool
	Clusters  []string
}

// Forecast returns the waves that Plan would give for an idle stage, if every cluster took equally long. Calling Plan
// for each would take quadratic time.
func Forecast(stage Stage) ([]Step, error) {
	p := newPlanner(stage)
	if err := checkMandatory(p.strategy, p.groups); err != nil {
		return nil, err
	}
	limit, err := p.concurrency(stage.ClustersPerGroup)
	var steps []Step
	for _, g := range p.groups {
		joins := len(steps) > 0 && !steps[len(steps)-1].Mandatory && !stage.GroupByGroup && p.strategy.Type != clusterv1alpha1.ProgressivePerGroup
		for _, c := range slices.DeleteFunc(g.clusters, func(c *Cluster) bool { return c.Absence != Present }) {
			if !joins || len(steps[len(steps)-1].Clusters) == limit {
				steps = append(steps, Step{Group: g.key, Mandatory: g.mandatory})
				joins = true
			}
			steps[len(steps)-1].Clusters = append(steps[len(steps)-1].Clusters, c.Name)
		}
	}
	return steps, err
}
