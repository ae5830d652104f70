// Package wave decides which clusters of one stage may start. It is the only caller of sdk-go's RolloutHandler, and
// holds no client.
//
// Given a whole fleet, the handler breaks its own documentation (testdata/waves.yaml has each way) and takes quadratic
// time. So this package orders the groups and counts failures and slots itself, and asks the handler two narrow
// questions: who is overdue or through the soak, and who fills the free slots.
package wave

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

// State is how far a cluster has come.
type State int

// The states of a cluster. Progressing and Soaking are in flight.
const (
	Idle State = iota
	Progressing
	Soaking
	Succeeded
	Failed
)

// Absence is why a cluster cannot be started now.
type Absence int

const (
	// Present clusters can.
	Present Absence = iota
	// Held clusters soon can, and their group waits for them.
	Held
	// Unreachable clusters are waited for only in a mandatory group.
	Unreachable
	// Left clusters are never waited for.
	Left
)

// Cluster is one member of a stage.
type Cluster struct {
	Name  string
	State State
	// Since is when the deadline or the soak began.
	Since time.Time
	// Superseded is true for a cluster in flight on an earlier attempt. It holds a slot, and is still due for this one.
	Superseded bool
	Absence    Absence
}

func (c *Cluster) inFlight() bool { return c.State == Progressing || c.State == Soaking }

func (c *Cluster) due() bool { return c.State == Idle || c.Superseded }

// Stage is a strategy and the clusters under it.
type Stage struct {
	Strategy Strategy
	// ClustersPerGroup is the Placement's clustersPerDecisionGroup, which is the default maxConcurrency.
	ClustersPerGroup intstr.IntOrString
	Groups           map[GroupKey][]Cluster
	// GroupByGroup keeps a wave within one group under any strategy, so that something can stand between groups.
	GroupByGroup bool
	// ListIdle asks for Result.Idle.
	ListIdle bool
}

// Result is what a stage does next.
type Result struct {
	// Start lists the clusters to send the attempt to.
	Start []string
	// Idle lists, in the order of their turns, the idle clusters that Start has, and those that could take their places.
	Idle []string
	// Overdue clusters have just failed, and Soaked ones have just succeeded.
	Overdue, Soaked []string
	// Breach is nil unless a budget is exceeded.
	Breach *Breach
	// Halted is true if a breach stops further starts, as it does under every strategy but All.
	Halted bool
	// Unfinished is true if there is an open wave, which Wave describes.
	Unfinished bool
	Wave       string
	// Open is the first group of that wave, and Done has the groups that have no cluster to wait for, in their order.
	Open GroupKey
	Done []GroupKey
	// Blockers are clusters that the open wave waits for, though they are not running this attempt.
	Blockers []string
	// RecheckAfter is when the next deadline or soak ends, or 0.
	RecheckAfter time.Duration
}

type planner struct {
	Result
	strategy Strategy
	listIdle bool
	groups   []group
	// all holds the clusters of every group.
	all group
}

func newPlanner(stage Stage) *planner {
	p := &planner{strategy: stage.Strategy, listIdle: stage.ListIdle, groups: order(stage.Strategy, stage.Groups)}
	for _, g := range p.groups {
		p.all.clusters = append(p.all.clusters, g.clusters...)
	}
	return p
}

// Plan returns the stage's next step. With an error nothing starts, but clusters in flight are still reviewed.
func Plan(stage Stage, now time.Time) (Result, error) {
	p := newPlanner(stage)
	if err := p.review(p.all.where((*Cluster).inFlight), now); err != nil {
		return Result{}, err
	}
	p.Breach = p.breach()
	p.Halted = p.Breach != nil && p.strategy.Type != clusterv1alpha1.All
	if err := checkMandatory(p.strategy, p.groups); err != nil || p.Halted {
		return p.Result, err
	}
	limit, err := p.concurrency(stage.ClustersPerGroup)
	if err == nil {
		err = p.start(limit, stage.GroupByGroup)
	}
	if err != nil {
		p.Start = nil
	}
	return p.Result, err
}

// concurrency returns how many clusters may be in flight. A setting of 0 stands for its default.
func (p *planner) concurrency(clustersPerGroup intstr.IntOrString) (int, error) {
	total := len(p.all.clusters)
	if p.strategy.Type != clusterv1alpha1.Progressive {
		return total, nil
	}
	if limit := p.strategy.maxConcurrency.of(total); limit > 0 {
		return limit, nil
	}
	perGroup, err := parseThreshold(clustersPerGroup, field.NewPath("clustersPerDecisionGroup"))
	if limit := perGroup.of(total); limit > 0 || err != nil {
		return limit, err
	}
	return total, nil
}

// start opens the first group that is not done. Past the mandatory groups, a window spans all the rest.
func (p *planner) start(limit int, groupByGroup bool) error {
	for _, g := range p.groups {
		if !g.open() {
			p.Done = append(p.Done, g.key)
		}
	}
	first := slices.IndexFunc(p.groups, group.open)
	if first < 0 {
		return nil
	}
	open := p.groups[first : first+1]
	p.Unfinished = true
	p.Open = open[0].key
	p.Wave = fmt.Sprintf("%s, %d of %d", open[0], first+1, len(p.groups))
	switch {
	case open[0].mandatory:
		p.Wave = "mandatory " + p.Wave
	case groupByGroup:
	case p.strategy.Type == clusterv1alpha1.Progressive:
		open = p.groups[first:]
		p.Wave = fmt.Sprintf("%d at a time", limit)
	case p.strategy.Type == clusterv1alpha1.All:
		open = p.groups[first:]
		p.Wave = "all at once"
	}

	inFlight := p.all.where((*Cluster).inFlight)
	superseded := p.all.where(func(c *Cluster) bool { return c.Superseded })
	free := limit - len(inFlight)
	reusable := free + len(superseded)
	if p.strategy.Type == clusterv1alpha1.ProgressivePerGroup && len(inFlight) > len(open[0].where((*Cluster).inFlight)) {
		// Another group is still in flight, and a wave is one group.
		free = 0
	}
	waiting := false
	for _, g := range open {
		reused, err := p.pick(g.where(func(c *Cluster) bool { return c.Superseded && c.Absence == Present }), reusable)
		if err != nil {
			return err
		}
		idle := g.where(func(c *Cluster) bool { return c.State == Idle && c.Absence == Present })
		started, err := p.pick(idle, free)
		if err != nil {
			return err
		}
		for i := 0; p.listIdle && i < len(idle); i++ {
			p.Idle = append(p.Idle, idle[i].Name)
		}
		free -= started
		reusable -= reused + started
		waiting = waiting || started < len(idle)
		p.block(g.where(func(c *Cluster) bool {
			return c.due() && (c.Absence == Held || c.Absence == Unreachable && g.mandatory)
		}))
	}
	if waiting {
		p.block(superseded)
	}
	return nil
}

func (p *planner) block(clusters []*Cluster) {
	for _, c := range clusters {
		if !c.Superseded || !slices.Contains(p.Start, c.Name) {
			p.Blockers = append(p.Blockers, c.Name)
		}
	}
}
