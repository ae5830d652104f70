package fleet_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

var rollouts = flag.Uint64("rollouts", 10_000, "How many random rollouts to simulate.")

const stormTicks, lastTick, stormDeadline, stormGrace = 14, 400, 5 * time.Second, 3 * time.Second

// storm is one random rollout, with all that can befall it. Its ticks are seconds.
type storm struct {
	*world
	referee
	random *rand.Rand
	plans  []stagePlan
	sites  []*site
	doubt  bool
	calmed bool
	wakeAt time.Time
	bug    plantedBug
	// unjudged turns the referee off.
	unjudged bool
	// race is nil if operators use only annotations.
	race *race
}

type stagePlan struct {
	kind                clusterv1alpha1.RolloutType
	concurrency, budget int
	soak                time.Duration
	canary              bool
}

// site is a cluster as it really is.
type site struct {
	name              string
	stage             int
	group             int32
	member, reachable bool
	inputs            string
	// sent is its work, and reports are all that it has ever made. The hub sees the one at shown.
	sent    *delivery
	reports []*v1alpha1.ClusterRolloutStatus
	shown   int
	leftAt  time.Time
	// runs has each variant that it may have pods of.
	runs []fleet.Variant
}

type delivery struct {
	fleet.Record
	// It answers after so many ticks of being reachable, or if that is negative, never.
	answersIn int
	fails     bool
	paused    bool
	// crashShown is true while the hub can see that its pods crash.
	crashShown bool
	// provedAt is when the hub could first see that it had succeeded.
	provedAt time.Time
}

// plantedBug changes what the core is told, or what it orders.
type plantedBug struct {
	believes func(*v1alpha1.ClusterRolloutStatus, *proof.Expected)
	misreads func(*fleet.Facts)
	decides  func(*fleet.Decision)
	orders   func(*fleet.Order)
}

func TestRandomRollouts(t *testing.T) {
	var mu sync.Mutex
	var shards sync.WaitGroup
	ends := map[string]uint64{}
	for shard := range uint64(2) {
		shards.Go(func() {
			for seed := shard; seed < *rollouts && !t.Failed(); seed += 2 {
				end, err := newStorm(t, seed, plantedBug{}).run()
				if err != nil {
					t.Errorf("seed %d: %v", seed, err)
				}
				mu.Lock()
				ends[end]++
				mu.Unlock()
			}
		})
	}
	shards.Wait()
	t.Log(ends)
	if !t.Failed() && min(ends[v1alpha1.ReasonSucceeded], ends[v1alpha1.ReasonHalted], ends[v1alpha1.ReasonRolledBack]) < *rollouts/20 {
		t.Errorf("the rollouts are too much alike to show anything: %v", ends)
	}
}

func TestRandomRolloutsCatchPlantedBugs(t *testing.T) {
	for complaint, bug := range map[string]plantedBug{
		"with no proof": {believes: func(report *v1alpha1.ClusterRolloutStatus, expected *proof.Expected) {
			expected.Attempt = *report.Status.Releases[0].Attempt
		}},
		"in flight":           {misreads: func(f *fleet.Facts) { f.Stages[0].Strategy.Type = clusterv1alpha1.All }},
		"is removed":          {misreads: func(f *fleet.Facts) { f.Stages[0].Uncertain = "" }},
		"is not named":        {decides: func(d *fleet.Decision) { d.Status.NotRolledBack = nil }},
		"is not its baseline": {decides: func(d *fleet.Decision) { d.Completion = nil }},
		"goes on adding pods": {orders: func(o *fleet.Order) { o.Paused = o.Paused && !o.Record.Stopped }},
		"crashes": {misreads: func(f *fleet.Facts) {
			for name, c := range f.Clusters {
				c.Verdict.Crashed = false
				f.Clusters[name] = c
			}
		}},
		"its baseline": {orders: func(o *fleet.Order) {
			if o.Start && o.Record.Rollback {
				o.Record.Variant = o.Record.Stable
			}
		}},
	} {
		caught := false
		for seed := uint64(0); seed < 5000 && !caught; seed++ {
			_, err := newStorm(t, seed, bug).run()
			caught = err != nil && strings.Contains(strings.SplitN(err.Error(), "\n", 2)[0], complaint)
		}
		if !caught {
			t.Errorf("no rollout complains with %q", complaint)
		}
	}
}

func newStorm(t *testing.T, seed uint64, bug plantedBug) *storm {
	r := rand.New(rand.NewPCG(seed, 5))
	s := &storm{world: emptyWorld(t), referee: newReferee(), random: r, bug: bug}
	s.RemovalGrace, s.Rollout.Spec.RevisionHistoryLimit = stormGrace, new(r.Int32N(2))
	s.Rollout.Spec.OnFailure = oneOf(r, v1alpha1.FailureHalt, v1alpha1.FailureRollback, v1alpha1.FailureRollback)
	s.Rollout.Spec.OnNewRevision = oneOf(r, v1alpha1.NewRevisionSupersede, v1alpha1.NewRevisionQueue)
	s.workloads = oneOf(r, nil, web, web)
	for i := range 1 + r.IntN(2) {
		plan := stagePlan{kind: clusterv1alpha1.All, budget: r.IntN(2)}
		config := clusterv1alpha1.RolloutConfig{MaxFailures: intstr.FromInt(plan.budget), ProgressDeadline: stormDeadline.String()}
		strategy := clusterv1alpha1.RolloutStrategy{Type: randomStrategyType(r)}
		var mandatory clusterv1alpha1.MandatoryDecisionGroups
		plan.kind = strategy.Type
		plan.concurrency = 1 + r.IntN(2)
		if plan.kind != clusterv1alpha1.All {
			plan.soak = oneOf(r, 0, 2*time.Second)
			plan.canary = r.IntN(3) == 0
			if plan.canary {
				mandatory.MandatoryDecisionGroups = []clusterv1alpha1.MandatoryDecisionGroup{{}}
			}
		}
		config.MinSuccessTime.Duration = plan.soak
		strategy.All = &clusterv1alpha1.RolloutAll{RolloutConfig: config}
		strategy.Progressive = &clusterv1alpha1.RolloutProgressive{
			RolloutConfig: config, MandatoryDecisionGroups: mandatory, MaxConcurrency: intstr.FromInt(plan.concurrency),
		}
		strategy.ProgressivePerGroup = &clusterv1alpha1.RolloutProgressivePerGroup{RolloutConfig: config, MandatoryDecisionGroups: mandatory}

		stage := fleet.Stage{Name: fmt.Sprint("stage", i), Approval: oneOf(r, "", "", "", v1alpha1.ApproveOnce, v1alpha1.ApprovePerGroup)}
		stage.Strategy, _ = wave.ParseStrategy(strategy, nil)
		if i > 0 && r.IntN(3) > 0 {
			stage.After = []string{"stage0"}
		}
		if r.IntN(5) == 0 {
			stage.Gates = &v1alpha1.FleetGates{
				RolloutWebhooks:  []v1alpha1.RolloutWebhook{{Type: v1alpha1.PostGroupHook}},
				ProgressDeadline: &metav1.Duration{Duration: time.Second},
			}
		}
		s.Stages, s.plans = append(s.Stages, stage), append(s.plans, plan)
		for j := range 1 + r.IntN(4) {
			// The first is in the first group, and never leaves.
			s.sites = append(s.sites, &site{
				name: fmt.Sprint("s", i, "c", j), stage: i, group: min(int32(j), r.Int32N(3)), member: j == 0 || r.IntN(6) > 0, reachable: true,
			})
		}
	}
	return s
}

// run returns the reason with which the rollout ends. Most fleets first complete an install in peace.
func (s *storm) run() (string, error) {
	s.submit("v0")
	if s.random.IntN(8) > 0 {
		s.install()
		s.submit("v1")
	}
	for tick, idle := 0, 0; tick < lastTick && idle < 2 && s.broken == nil; tick++ {
		s.now = s.now.Add(time.Second)
		changed := tick == 0
		if tick < stormTicks {
			changed = s.disturb() || changed
			changed = s.operate() || changed
		} else if tick == stormTicks {
			s.calm()
			changed = true
		}
		changed = s.answer() || changed
		if changed || !s.wakeAt.IsZero() && !s.now.Before(s.wakeAt) {
			s.reconcile()
		}
		idle++
		answerDue := slices.ContainsFunc(s.sites, func(c *site) bool { return c.sent != nil && c.sent.answersIn > 0 })
		if changed || tick < stormTicks || !s.wakeAt.IsZero() || answerDue {
			idle = 0
		}
	}
	if s.unjudged {
		return "", s.broken
	}
	return s.judgeEnd()
}

// install stores a completed first attempt, as the hub would have left it.
func (s *storm) install() {
	s.publish()
	s.plan()
	status := &s.Rollout.Status
	var finished []int
	for i, c := range s.sites {
		if c.member {
			record := fleet.Record{
				Attempt: status.Attempt, Variant: fleet.Variant{Revision: "v0", FirstSent: 1}, Dispatch: i + 1, Stage: s.Stages[c.stage].Name,
			}
			record.Group.GroupIndex = c.group
			c.sent = &delivery{Record: record}
			s.store(fleet.Order{Cluster: c.name, Record: record, Changed: true})
			s.noteSent(c)
			s.report(c)
			c.sent.provedAt = s.now.Add(-time.Hour)
			finished = append(finished, record.Dispatch)
		}
	}
	status.FinishedDispatches = dispatchset.Of(finished).String()
	status.Completed, status.Outcome = status.RevisionAttempt.DeepCopy(), v1alpha1.OutcomeCompleted
	s.storeStatus(*status)
	s.checkStatus()
}

func (s *storm) disturb() bool {
	r := s.random
	c := oneOf(r, s.sites...)
	event := r.IntN(36)
	switch event {
	case 0, 1:
		s.submit(oneOf(r, "v0", "v1", "v2", "v3"))
	case 2, 3:
		c.reachable = !c.reachable
	case 4, 5:
		// In doubt, the hub could not see that a cluster had come back for a while.
		c.member = !c.member || strings.HasSuffix(c.name, "c0")
		if !s.doubt || c.leftAt.IsZero() {
			c.leftAt = s.now
		}
	case 6:
		c.inputs = oneOf(r, "", "region=eu")
	case 7, 8:
		c.shown = r.IntN(max(1, len(c.reports)))
	case 9:
		s.doubt = !s.doubt
	case 10:
		s.annotate(oneOf(r, v1alpha1.PauseAnnotation, v1alpha1.ResumeAnnotation, v1alpha1.RetryAnnotation))
	case 11:
		s.annotate(oneOf(r, v1alpha1.SkipAnnotation, v1alpha1.UndoAnnotation), oneOf(r, c.name, "1", "2"))
	case 12:
		if r.IntN(3) == 0 {
			s.grant(v1alpha1.RolloutApprovalSpec{Expedite: true})
		}
	case 13:
		s.abort()
		if r.IntN(3) == 0 {
			s.submit(oneOf(r, "v0", "v1", "v2", "v3"))
		}
	case 14:
		s.crash(c)
	case 15:
		s.lose(oneOf(r, "v0", "v1", "v2"))
	default:
		return false
	}
	s.tell(s.now, "event %d for %s; wanted %s, annotations %v", event, c.name, s.Wanted, maps.Clone(s.Rollout.Annotations))
	return true
}

func (s *storm) abort() {
	s.annotate(v1alpha1.AbortAnnotation)
	s.noteAbort()
}

// crash lets the pods of a release that has succeeded start to crash.
func (s *storm) crash(c *site) {
	if d := c.sent; d == nil || d.answersIn != 0 || d.fails || d.Rollback || !c.reachable {
		return
	}
	report := c.reports[len(c.reports)-1].DeepCopy()
	report.Status.Releases[0].Crashing = "OOMKilled"
	c.reports, c.shown = append(c.reports, report), len(c.reports)
}

// lose deletes a revision, and now and then removes its finalizer too. The spec would bring its own back.
func (s *storm) lose(revision string) {
	s.deleteRevision(revision)
	if s.random.IntN(3) == 0 && revision != s.Wanted && revision != s.Rollout.Status.RevisionName {
		s.tell(s.now, "revision %s is lost", revision)
		delete(s.Revisions, revision)
		s.lost.Insert(revision)
	}
}

func (s *storm) calm() {
	s.doubt, s.calmed = false, true
	delete(s.Rollout.Annotations, v1alpha1.PauseAnnotation)
	s.annotate(v1alpha1.ResumeAnnotation)
	for _, c := range s.sites {
		c.reachable, c.shown = true, len(c.reports)-1
	}
}

// answer lets the clusters, the gates and the approvers have their say, and reports whether any did.
func (s *storm) answer() (changed bool) {
	for _, c := range s.sites {
		if d := c.sent; d != nil && c.reachable && d.answersIn > 0 {
			if d.Stopped {
				d.answersIn = -1
				continue
			}
			d.answersIn--
			if d.answersIn == 0 {
				s.report(c)
				changed = true
			}
		}
	}
	s.Replies = map[string]gate.Reply{}
	for _, call := range s.last.Calls {
		s.Replies[call.ID], changed = gate.Reply{Outcome: v1alpha1.GateError}, true
		if call.Preflight || s.random.IntN(4) > 0 {
			s.Replies[call.ID] = gate.Reply{Outcome: v1alpha1.GateGood}
			for _, name := range call.Scope.GroupClusters {
				s.gatesPassed[place{call.Scope.ID, name}] = true
			}
		}
	}
	for _, hold := range s.Rollout.Status.Holds {
		if hold.Kind == v1alpha1.HoldApproval {
			s.grant(v1alpha1.RolloutApprovalSpec{Stage: hold.Stage, Group: hold.Lift.Group})
			changed = true
		}
	}
	return changed
}

func (s *storm) report(c *site) {
	outcome := v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded}
	outcome.Attempt = &c.sent.Attempt
	if c.sent.fails {
		outcome.Phase, outcome.Failure = v1alpha1.ReportFailed, &v1alpha1.ReleaseFailure{Action: v1alpha1.FailureRevert}
	} else {
		c.runs = []fleet.Variant{c.sent.Variant}
	}
	c.shown = len(c.reports)
	report := v1alpha1.ClusterReport{Releases: []v1alpha1.ReleaseReport{outcome}}
	c.reports = append(c.reports, &v1alpha1.ClusterRolloutStatus{Status: report})
	s.tell(s.now, "%s reports %s", c.name, outcome.Phase)
}

var appliedWork = &workv1.ManifestWork{Status: workv1.ManifestWorkStatus{Conditions: []metav1.Condition{{Type: workv1.WorkApplied}}}}

// publish shows the hub the fleet. In doubt, the first stage's decisions have lost all but its first cluster.
func (s *storm) publish() {
	for i := range s.Stages {
		s.Stages[i].Decisions, s.Stages[i].Uncertain = wave.Decisions{}, ""
	}
	if s.doubt {
		s.Stages[0].Uncertain = "a page is missing"
	}
	for i, c := range s.sites {
		seen := fleet.Cluster{Reachable: c.reachable, Inputs: c.inputs, InstallInputs: c.inputs, Record: s.Clusters[c.name].Record, Applied: true}
		if key, decisions := (wave.GroupKey{GroupIndex: c.group}), s.Stages[c.stage].Decisions; c.member && (!s.doubt || c.stage > 0 || i == 0) {
			decisions[key] = sets.New(c.name).Union(decisions[key])
		}
		if seen.Record != nil && len(c.reports) > 0 {
			report, expected := c.reports[c.shown], proof.Expected{Attempt: seen.Record.Attempt, Releases: 1}
			if fresh := report.Status.Releases[0]; *fresh.Attempt == c.sent.Attempt && fresh.Failure == nil && c.sent.provedAt.IsZero() {
				c.sent.provedAt = s.now
			}
			fresh := report.Status.Releases[0]
			c.sent.crashShown = *fresh.Attempt == c.sent.Attempt && fresh.Crashing != ""
			if s.bug.believes != nil {
				s.bug.believes(report, &expected)
			}
			seen.Verdict = proof.Judge(appliedWork, report, expected)
		}
		s.Clusters[c.name] = seen
	}
	if s.bug.misreads != nil {
		s.bug.misreads(&s.Facts)
	}
}

// overtaken lets an abort land while the hub is in a pass, whose next write of the status then fails.
func (s *storm) overtaken() bool {
	odds := 150
	if s.last.Status.Outcome == v1alpha1.OutcomeCompleted && s.Rollout.Status.Outcome == "" {
		odds = 8
	}
	if s.calmed || s.random.IntN(odds) > 0 {
		return false
	}
	s.tell(s.now, "an abort overtakes the hub")
	s.abort()
	return true
}

// reconcile carries out decisions until the hub is at rest. Now and then it dies part of the way through its writes.
func (s *storm) reconcile() {
	for passes, again := 0, true; again && s.broken == nil; passes++ {
		if passes > 30 {
			s.complain("the hub never comes to rest")
		}
		s.publish()
		if s.plan() {
			s.tell(s.now, "attempt %+v begins, rollback %q", s.Rollout.Status.RevisionAttempt, s.Rollout.Status.RollbackCause)
		}
		s.checkAnswer()
		if s.bug.decides != nil {
			s.bug.decides(&s.last)
		}
		s.checkWatched()
		if completion := s.last.Completion; completion != nil {
			if s.overtaken() {
				continue
			}
			s.storeStatus(*completion)
			s.noteCompleted()
			s.checkAnswer()
		}
		orders, dies := s.last.Orders, s.random.IntN(12) == 0
		s.random.Shuffle(len(orders), func(i, j int) { orders[i], orders[j] = orders[j], orders[i] })
		slices.SortStableFunc(orders, func(a, b fleet.Order) int { return len(b.Record.Failure) - len(a.Record.Failure) })
		if dies {
			s.tell(s.now, "the hub dies")
			orders, s.Replies = orders[:s.random.IntN(len(orders)+1)], nil
		}
		// The hub wakes for its own writes to works, and for a timer, but not for its status.
		again = dies || s.last.RecheckAfter == time.Millisecond
		for _, order := range orders {
			again = s.carryOut(order) || again
		}
		if s.overtaken() {
			again = true
		} else if !dies {
			s.storeStatus(s.last.Status)
			s.checkStatus()
			s.checkAnswer()
			again = again || len(s.last.Spent) > 0
			s.tidy()
			if s.last.RecheckAfter > 0 {
				s.wakeAt = s.now.Add(s.last.RecheckAfter)
			} else {
				s.wakeAt = time.Time{}
			}
		}
	}
	s.checkAbort()
}

func (s *storm) carryOut(order fleet.Order) bool {
	c := s.sites[slices.IndexFunc(s.sites, func(c *site) bool { return c.name == order.Cluster })]
	if s.bug.orders != nil {
		s.bug.orders(&order)
	}
	s.checkOrder(c, order)
	switch luck := s.random.IntN(24); {
	case order.Remove:
		c.sent, c.reports, c.shown, c.runs = nil, nil, 0, nil
		s.forget(c)
	case order.Start:
		c.sent = &delivery{Record: order.Record, answersIn: 1 + s.random.IntN(2), fails: luck < 3 && !order.Record.Rollback || luck == 0}
		if luck == 3 {
			c.sent.answersIn = -1
		}
		s.noteSent(c)
		s.tell(s.now, "%s of group %d is sent %v as dispatch %d, install %t, and answers in %d",
			c.name, c.group, c.sent.Variant, c.sent.Dispatch, c.sent.Install, c.sent.answersIn)
	case order.Changed:
		c.sent.Record = order.Record
	case luck%2 == 0:
		// A work whose rendering changes gets the record too.
		c.sent.Record = order.Record
		s.edit(c.name, func(seen *fleet.Cluster) { seen.Record = &order.Record })
	}
	if order.Refresh && !order.Remove {
		c.sent.paused = order.Paused
	}
	if order.Changed && !order.Remove {
		s.edit(c.name, func(seen *fleet.Cluster) { seen.Record = &order.Record })
		return true
	}
	return s.store(order)
}
