package fleet_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

// The oracle restates the rules on whole seconds, from what the simulated clusters did. It reads no record and no
// status, and shares no code with packages fleet and wave.

// amount is a number of clusters, or a percentage.
type amount struct {
	n       int
	percent bool
}

func (a amount) String() string {
	if a.percent {
		return fmt.Sprintf("%d%%", a.n)
	}
	return fmt.Sprint(a.n)
}

func (a amount) of(total int) int {
	if !a.percent {
		return a.n
	}
	n := 0
	for n*100 < a.n*total {
		n++
	}
	return n
}

type simStage struct {
	kind                  clusterv1alpha1.RolloutType
	concurrency, failures amount
	soak, deadline        int
	// mandatory is the index of the mandatory group, or -1.
	mandatory int
	// tolerant is true if the Placement keeps unreachable clusters in its decisions.
	tolerant bool
	clusters []*simCluster
}

type simCluster struct {
	name      string
	stage     *simStage
	group     int
	reachable bool
	// trial is nil until the cluster has a work.
	trial *trial
}

type result int

const (
	open result = iota
	passed
	lost
)

// trial is one dispatch to one cluster.
type trial struct {
	attempt int64
	install bool
	// It becomes healthy or fails at the age answersAt, and is unhealthy again from blipAt to blipEnd.
	age, answersAt, blipAt, blipEnd int
	fails                           bool

	result result
	// healthyFor is -1 while it is not healthy. spent is how much of its deadline has gone.
	healthyFor, spent int
}

func (t *trial) answered() bool { return t.age >= t.answersAt }

func (t *trial) healthy() bool {
	return t.answered() && !t.fails && (t.age < t.blipAt || t.age >= t.blipEnd)
}

// elapse moves a cluster on by one second.
func (c *simCluster) elapse(wasPaused, paused bool) {
	t := c.trial
	t.age++
	if t.result != open {
		return
	}
	if t.healthyFor < 0 {
		t.spent++
	}
	if wasPaused || paused {
		t.spent = 0
	}
	switch {
	case t.answered() && t.fails:
		t.result = lost
	case t.healthy() && c.reachable:
		t.healthyFor++
		if t.install || t.healthyFor >= c.stage.soak {
			t.result = passed
		}
	default:
		t.healthyFor = -1
		if c.stage.deadline > 0 && t.spent >= c.stage.deadline {
			t.result = lost
		}
	}
}

func (c *simCluster) listed() bool { return c.reachable || c.stage.tolerant }

func (c *simCluster) inFlight() bool {
	return c.trial != nil && c.trial.result == open && !c.trial.install
}

func (c *simCluster) is(attempt int64, r result) bool {
	return c.trial != nil && c.trial.attempt == attempt && c.trial.result == r
}

// count looks only at clusters that the hub can know of.
func (s *simStage) count(test func(*simCluster) bool) (n int) {
	for _, c := range s.clusters {
		if (c.listed() || c.trial != nil) && test(c) {
			n++
		}
	}
	return n
}

func everyCluster(*simCluster) bool { return true }

func (s *simStage) overBudget(attempt int64) bool {
	return slices.ContainsFunc(s.clusters, func(failed *simCluster) bool {
		shares := func(c *simCluster) bool {
			return s.kind != clusterv1alpha1.ProgressivePerGroup || c.group == failed.group
		}
		return failed.is(attempt, lost) && (failed.group == s.mandatory ||
			s.count(func(c *simCluster) bool { return shares(c) && c.is(attempt, lost) }) > s.failures.of(s.count(shares)))
	})
}

// mayStart says which rule sending the attempt to a cluster would break.
func mayStart(stages []*simStage, starter *simCluster, attempt int64) error {
	s := starter.stage
	for _, other := range stages {
		if other.overBudget(attempt) && (other != s || s.kind != clusterv1alpha1.All) {
			return errors.New("a stage is over budget")
		}
	}
	if t := starter.trial; t != nil && (t.attempt == attempt || t.install && t.result == open) {
		return errors.New("it has had this attempt, or is still installing")
	}
	if starter.group != s.mandatory && s.count(func(c *simCluster) bool { return c.group == s.mandatory && !c.is(attempt, passed) }) > 0 {
		return errors.New("the mandatory group has not passed")
	}
	// A cluster that is in flight on an earlier attempt adds nothing to those in flight.
	competes := func(c *simCluster) bool { return c.inFlight() && (!starter.inFlight() || c.trial.attempt == attempt) }
	switch s.kind {
	case clusterv1alpha1.Progressive:
		total := s.count(everyCluster)
		if busy, limit := s.count(competes), cmp.Or(s.concurrency.of(total), total); busy >= limit {
			return fmt.Errorf("%d are in flight, and the limit is %d", busy, limit)
		}
	case clusterv1alpha1.ProgressivePerGroup:
		if !starter.inFlight() && s.count(func(c *simCluster) bool { return c.inFlight() && c.group != starter.group }) > 0 {
			return errors.New("another group is in flight")
		}
		if starter.group != s.mandatory && s.count(func(c *simCluster) bool {
			return c.group < starter.group && c.reachable && !c.is(attempt, passed) && !c.is(attempt, lost)
		}) > 0 {
			return errors.New("an earlier group has not finished")
		}
	}
	return nil
}
