package fleet_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

var fleets = flag.Uint64("fleets", 500, "How many random fleets to simulate.")

// For stormy seconds clusters come and go, and revisions and pauses arrive. The rest is time to finish.
const stormy, duration, maxGroups = 80, 700, 4

type simulation struct {
	*world
	random   *rand.Rand
	stages   []*simStage
	clusters []*simCluster
	// badLuck is the percentage of dispatches that fail or get no answer.
	badLuck int
	// halted is the last attempt that was over budget. A fleet that grows afterwards does not undo that.
	halted int64
	wakeAt time.Time
	story  []string
}

// TestRandomFleets names each subtest for its seed, so that -run TestRandomFleets/seed=17$ repeats one.
func TestRandomFleets(t *testing.T) {
	ran, outcomes := uint64(0), map[string]uint64{}
	for seed := range *fleets {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			s := newSimulation(t, seed)
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("seed %d:\n%s", seed, strings.Join(s.story, "\n"))
				}
			})
			ran++
			outcomes[s.run()]++
		})
	}
	if ran >= 100 && !t.Failed() && min(outcomes[v1alpha1.ReasonSucceeded], outcomes[v1alpha1.ReasonHalted]) < ran/10 {
		t.Errorf("the fleets are too much alike to show anything: %v", outcomes)
	}
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomStrategyType(r *rand.Rand) clusterv1alpha1.RolloutType {
	return oneOf(r, clusterv1alpha1.All, clusterv1alpha1.Progressive, clusterv1alpha1.Progressive, clusterv1alpha1.ProgressivePerGroup)
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	r := rand.New(rand.NewPCG(seed, 0))
	s := &simulation{world: emptyWorld(t), random: r, badLuck: oneOf(r, 0, 5, 25)}
	for i := range oneOf(r, 1, 1, 2, 3) {
		stage := &simStage{
			kind:        randomStrategyType(r),
			concurrency: oneOf(r, amount{}, amount{n: 1}, amount{n: 2}, amount{n: 3}, amount{28, true}, amount{50, true}),
			failures:    oneOf(r, amount{}, amount{n: 1}, amount{n: 2}, amount{20, true}, amount{100, true}),
			deadline:    oneOf(r, 0, 5, 9), tolerant: r.IntN(2) == 0, mandatory: -1,
		}
		for j := range 1 + r.IntN(12) {
			c := &simCluster{name: fmt.Sprintf("s%dc%02d", i, j), stage: stage, group: r.IntN(maxGroups), reachable: r.IntN(10) > 0}
			stage.clusters = append(stage.clusters, c)
			s.clusters = append(s.clusters, c)
		}
		if stage.kind != clusterv1alpha1.All {
			stage.soak, stage.mandatory = oneOf(r, 0, 2, 10), oneOf(r, -1, oneOf(r, stage.clusters...).group)
		}
		s.stages = append(s.stages, stage)
		s.addStage(fmt.Sprint("stage", i), stage.strategy())
		s.tell("stage%d: %s, tolerant %t", i, stage.strategy(), stage.tolerant)
	}
	return s
}

func (s *simStage) strategy() string {
	settings := fmt.Sprintf("maxFailures: %s, minSuccessTime: %ds", s.failures, s.soak)
	if s.deadline > 0 {
		settings += fmt.Sprintf(", progressDeadline: %ds", s.deadline)
	}
	if s.mandatory >= 0 {
		settings += fmt.Sprintf(", mandatoryDecisionGroups: [{groupIndex: %d}]", s.mandatory)
	}
	if s.kind == clusterv1alpha1.Progressive {
		settings += fmt.Sprintf(", maxConcurrency: %s", s.concurrency)
	}
	return fmt.Sprintf("{type: %s, %s: {%s}}", s.kind, strings.ToLower(string(s.kind[:1]))+string(s.kind[1:]), settings)
}

func (s *simulation) tell(format string, args ...any) {
	s.story = append(s.story, s.now.Format("04:05 ")+fmt.Sprintf(format, args...))
}

func (s *simulation) attempt() int64 { return s.Rollout.Status.Attempt.Number }

// run returns the reason with which the rollout ends. The hub plans only when a fact changes or its own timer asks, so
// a missing timer shows as a difference from the oracle.
func (s *simulation) run() string {
	s.submit("v1")
	s.plan()
	for second := range duration {
		s.now = s.now.Add(time.Second)
		wasPaused := s.Rollout.Spec.Paused
		changed := second <= stormy && s.disturb(second == stormy)
		for _, c := range s.clusters {
			if c.trial != nil {
				c.elapse(wasPaused, s.Rollout.Spec.Paused)
			}
		}
		changed = s.publish() || changed
		if changed || !s.wakeAt.IsZero() && !s.now.Before(s.wakeAt) {
			s.reconcile()
		}
		summary := s.Rollout.Status.Summary
		noneLeft := summary.Failed > 0 && summary.Failed+summary.Unreachable == summary.Total
		if noneLeft || s.overBudget() && s.Rollout.Status.Outcome != v1alpha1.OutcomeCompleted {
			s.halted = s.attempt()
		}
		if got, want := [3]int32{summary.Progressing + summary.Soaking, summary.Succeeded, summary.Failed}, s.tally(); got != want {
			s.t.Fatalf("at %s the status counts %v open, passed and lost; the oracle %v", s.now.Format("04:05"), got, want)
		}
	}

	tally := s.tally()
	if s.halted != s.attempt() && !s.overBudget() {
		s.Expect(tally[passed]+tally[lost]).To(BeEquivalentTo(len(s.clusters)), "within budget, every cluster must finish")
		if tally[passed] > 0 {
			s.expectState(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "")
			return v1alpha1.ReasonSucceeded
		}
	}
	s.expectState(v1alpha1.ConditionStalled, v1alpha1.ReasonHalted, "")
	return v1alpha1.ReasonHalted
}

func (s *simulation) overBudget() bool {
	return slices.ContainsFunc(s.stages, func(stage *simStage) bool { return stage.overBudget(s.attempt()) })
}

func (s *simulation) tally() (counts [3]int32) {
	for _, c := range s.clusters {
		if c.trial != nil && c.trial.attempt == s.attempt() {
			counts[c.trial.result]++
		}
	}
	return counts
}

// disturb reports whether it changed anything. With calm, it resumes the rollout and brings every cluster back.
func (s *simulation) disturb(calm bool) bool {
	told := len(s.story)
	if s.random.IntN(35) == 0 {
		// Going back to the baseline is a rollback, which TestRandomRollouts covers.
		s.submit(oneOf(s.random, s.Wanted, fmt.Sprint("v", s.numbered+1)))
		if began := s.plan(); !began {
			s.t.Fatal("no attempt began")
		}
		s.tell("attempt %d at %s", s.attempt(), s.Rollout.Status.RevisionName)
	}
	if paused := &s.Rollout.Spec.Paused; *paused && (calm || s.random.IntN(6) == 0) || !calm && s.random.IntN(50) == 0 {
		*paused = !*paused
		s.tell("paused %t", *paused)
	}
	for _, c := range s.clusters {
		if !c.reachable && (calm || s.random.IntN(15) == 0) || !calm && s.random.IntN(150) == 0 {
			c.reachable = !c.reachable
			s.tell("%s reachable %t", c.name, c.reachable)
		}
	}
	if len(s.story) == told && len(s.Clusters) > 0 {
		return false
	}
	for i, stage := range s.stages {
		groups := make([]string, maxGroups)
		for _, c := range stage.clusters {
			s.edit(c.name, func(seen *fleet.Cluster) { seen.Reachable = c.reachable })
			if c.listed() {
				groups[c.group] += " " + c.name
			}
		}
		s.decide(i, groups...)
	}
	return true
}

// publish gives the hub each cluster's verdict, and reports whether one is new.
func (s *simulation) publish() (changed bool) {
	for _, c := range s.clusters {
		var verdict proof.Verdict
		switch t := c.trial; {
		case t == nil:
			continue
		case t.healthy():
			verdict = healthy
		case t.answered() && t.fails:
			verdict = broken
		default:
			verdict = pending
		}
		if s.Clusters[c.name].Verdict != verdict {
			s.edit(c.name, func(seen *fleet.Cluster) { seen.Verdict = verdict })
			changed = true
		}
	}
	return changed
}

// reconcile carries out decisions until the hub is at rest. Now and then the hub dies part of the way through its
// writes, which come in any order but for failures going first and the status last.
func (s *simulation) reconcile() {
	for passes, wrote := 0, true; wrote; {
		decision := s.decideNow()
		var failures, others []fleet.Order
		for _, i := range s.random.Perm(len(decision.Orders)) {
			order := decision.Orders[i]
			if stored := s.Clusters[order.Cluster].Record; order.Record.Failure != "" && stored.Failure == "" {
				failures = append(failures, order)
			} else {
				others = append(others, order)
			}
		}
		orders, dies := slices.Concat(failures, others), s.random.IntN(8) == 0
		if dies {
			orders = orders[:s.random.IntN(len(orders)+1)]
		}
		wrote = dies
		for _, order := range orders {
			s.check(order)
			wrote = s.store(order) || wrote
		}
		if dies {
			s.tell("the hub restarts")
			continue
		}
		wrote = s.storeStatus(decision.Status) || wrote
		s.wakeAt = time.Time{}
		if decision.RecheckAfter > 0 {
			s.wakeAt = s.now.Add(decision.RecheckAfter)
		}
		passes++
		if passes > 5 {
			s.t.Fatal("the hub never comes to rest")
		}
	}
}

// check holds an order against the oracle, and for a start decides the cluster's fate.
func (s *simulation) check(order fleet.Order) {
	if order.Remove {
		s.t.Fatalf("%s is removed, though it never left", order.Cluster)
	}
	if !order.Start {
		return
	}
	r := s.random
	c := s.clusters[slices.IndexFunc(s.clusters, func(c *simCluster) bool { return c.name == order.Cluster })]
	next := &trial{attempt: order.Record.Attempt.Number, answersAt: 1 + r.IntN(6), healthyFor: -1}
	next.install = next.attempt != s.attempt()
	if r.IntN(4) == 0 {
		next.blipAt = next.answersAt + 1 + r.IntN(10)
		next.blipEnd = next.blipAt + 1 + r.IntN(3)
	}
	if r.IntN(100) < s.badLuck {
		// With no deadline, silence rightly holds a slot for ever.
		next.fails = c.stage.deadline == 0 || r.IntN(2) == 0
		if !next.fails {
			next.answersAt = math.MaxInt
		}
	}
	s.tell("%s of group %d starts %+v", c.name, c.group, *next)

	s.Expect(c.reachable && !s.Rollout.Spec.Paused).To(BeTrue(), "%s starts while unreachable or paused", c.name)
	if next.install {
		s.Expect(c.trial).To(BeNil(), "only a cluster with no work may go outside the waves")
		s.Expect(s.Revisions[order.Record.Revision].CompletedAttempt).To(BeNumerically(">", 0),
			"%s installs a revision that the fleet never completed", c.name)
	} else {
		s.Expect(mayStart(s.stages, c, next.attempt)).To(Succeed(), "starting %s", c.name)
	}
	c.trial = next
}
