package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// referee holds a storm to the first three promises and to the truth of a rollback, from what the clusters, gates and
// approvers really did. It takes only failures and the operators' orders on the hub's word.
type referee struct {
	gatesPassed map[place]bool
	// everSent is by cluster, and so is baselines, which has those that finished the last completed attempt.
	everSent  map[string][]fleet.Variant
	baselines map[string]fleet.Variant
	completed sets.Set[string]
	// hurried has the attempts that were expedited, and lastCompleted is the ID of the last that completed.
	hurried       sets.Set[string]
	lastCompleted string
	// lost has the revisions that went while they may have been in use.
	lost sets.Set[string]
	// aborted is the last attempt that was aborted in time. It withdrew all since the attempt withdrawnAfter.
	aborted        v1alpha1.Attempt
	withdrawnAfter int64

	story  []func() string
	broken error
}

type place struct{ attempt, cluster string }

func newReferee() referee {
	return referee{
		gatesPassed: map[place]bool{}, everSent: map[string][]fleet.Variant{}, baselines: map[string]fleet.Variant{},
		completed: sets.New[string](), hurried: sets.New[string](), lost: sets.New[string](),
	}
}

func (r *referee) tell(at time.Time, format string, args ...any) {
	r.story = append(r.story, func() string { return at.Format("04:05 ") + fmt.Sprintf(format, args...) })
}

func (s *storm) complain(format string, args ...any) {
	if s.broken == nil {
		var story strings.Builder
		for _, line := range s.story {
			story.WriteString("\n" + line())
		}
		message := condition.Current(s.last.Status.Conditions).Message
		s.broken = fmt.Errorf("%s\n%+v, %s, %s\n%s%s", fmt.Sprintf(format, args...),
			s.plans, s.Rollout.Spec.OnFailure, s.Rollout.Spec.OnNewRevision, message, &story)
	}
}

func (r *referee) noteSent(c *site) {
	r.everSent[c.name] = append(r.everSent[c.name], c.sent.Variant)
	c.runs = append(c.runs, c.sent.Variant)
}

func (r *referee) forget(c *site) {
	delete(r.everSent, c.name)
	delete(r.baselines, c.name)
}

func (s *storm) skipped(c *site) bool {
	return slices.Contains(s.last.Status.Actions.SkippedClusters, c.name)
}

func (s *storm) current(c *site) bool {
	return c.sent != nil && c.sent.Attempt == s.last.Status.Attempt
}

// proved reports whether a cluster has reported success for what it was last sent, and has had time to soak.
func (s *storm) proved(c *site) bool {
	soak := s.plans[c.stage].soak
	// A cluster that a later attempt finds in flight soaks by that one's rules.
	if d := c.sent; d.Install || d.Rollback || s.hurried.Has(d.Attempt.ID) || d.Attempt.Number < s.last.Status.Attempt.Number {
		soak = 0
	}
	return !c.sent.provedAt.IsZero() && !s.now.Before(c.sent.provedAt.Add(soak))
}

func (s *storm) inFlight(c *site) bool {
	// A rollback recalls an unreachable cluster outside the waves, and that write may come after another's start.
	recalled := s.last.Status.RollbackCause != "" && !c.reachable && !s.current(c)
	return c.sent != nil && !c.sent.Install && c.sent.Failure == "" && !c.sent.Stopped && !s.proved(c) && !s.skipped(c) && !recalled
}

// awaited reports whether a cluster has yet to end its turn in this attempt.
func (s *storm) awaited(c *site) bool {
	return s.current(c) && s.inFlight(c) || !s.current(c) && c.member && c.reachable && !s.skipped(c)
}

func (s *storm) count(test func(*site) bool) int {
	return len(slices.DeleteFunc(slices.Clone(s.sites), func(c *site) bool { return !test(c) }))
}

func (s *storm) checkOrder(c *site, order fleet.Order) {
	if s.unjudged {
		return
	}
	status := s.last.Status
	if status.Actions.ExpeditedBy != "" {
		s.hurried.Insert(status.Attempt.ID)
	}
	switch {
	case order.Remove && (c.member || !c.reachable || s.now.Sub(c.leftAt) < stormGrace):
		s.complain("%s is removed, though it has not surely left", c.name)
	case order.Prune && (!s.proved(c) || status.Outcome == "" || status.Outcome == v1alpha1.OutcomeHalted):
		s.complain("%s is pruned with no proof", c.name)
	case !order.Start:
	case status.Actions.Paused:
		s.complain("%s starts while paused", c.name)
	case order.Record.Rollback:
		s.checkRollback(c, order.Record)
	case order.Record.Install:
		if c.sent != nil || !s.completed.Has(order.Record.Revision) && status.Completed.RevisionName != order.Record.Revision {
			s.complain("%s is sent an install that it should not have", c.name)
		}
	default:
		s.checkSlot(c)
		s.checkTurn(c)
	}
}

func (s *storm) checkRollback(c *site, record fleet.Record) {
	baseline, known := s.baselines[c.name]
	switch {
	case c.sent.Attempt.Number <= s.last.Status.Completed.Attempt.Number:
		s.complain("%s was not touched, and is rolled back", c.name)
	case known && !record.Same(baseline), !slices.ContainsFunc(s.everSent[c.name], record.Same), !s.completed.Has(record.Revision):
		s.complain("%s is sent %v, which is not its baseline", c.name, record.Variant)
	case c.reachable:
		s.checkSlot(c)
	}
}

func (s *storm) checkSlot(c *site) {
	plan := s.plans[c.stage]
	others := s.count(func(o *site) bool { return o != c && o.stage == c.stage && s.inFlight(o) })
	elsewhere := s.count(func(o *site) bool { return o.stage == c.stage && o.group != c.group && s.inFlight(o) })
	// A cluster that is in flight already, be it only soaking, adds nothing.
	finished := dispatchset.Parse(s.Rollout.Status.FinishedDispatches)
	holdsSlot := c.sent != nil && !c.sent.Install && c.sent.Failure == "" && !c.sent.Stopped && !finished.Contains(c.sent.Dispatch)
	windowFull := plan.kind == clusterv1alpha1.Progressive && others >= plan.concurrency
	otherGroupOpen := plan.kind == clusterv1alpha1.ProgressivePerGroup && elsewhere > 0
	if !holdsSlot && (windowFull || otherGroupOpen) {
		s.complain("%s starts with %d others in flight", c.name, others)
	}
}

func (s *storm) overBudget(stage int) bool {
	plan := s.plans[stage]
	failed := func(c *site) bool { return c.stage == stage && s.current(c) && c.sent.Failure != "" && !s.skipped(c) }
	return slices.ContainsFunc(s.sites, func(c *site) bool {
		shares := func(o *site) bool {
			return failed(o) && (plan.kind != clusterv1alpha1.ProgressivePerGroup || o.group == c.group)
		}
		return failed(c) && (plan.canary && c.group == 0 || s.count(shares) > plan.budget)
	})
}

func (s *storm) checkTurn(c *site) {
	stage, status := s.Stages[c.stage], s.last.Status
	if s.doubt || !c.reachable || !c.member {
		s.complain("%s starts, though it may not belong", c.name)
	}
	for i, plan := range s.plans {
		if s.overBudget(i) && (i != c.stage || plan.kind != clusterv1alpha1.All) {
			s.complain("%s starts over budget", c.name)
		}
	}
	for _, o := range s.sites {
		gated, earlier := s.Stages[o.stage].Gates != nil, o.stage == c.stage && o.group < c.group
		follows := o.stage < c.stage && stage.After != nil || earlier && (gated || o.group == 0 && s.plans[o.stage].canary)
		if follows && s.awaited(o) {
			s.complain("%s starts before %s is through", c.name, o.name)
		}
		unjudged := gated && s.current(o) && o.sent.Failure == "" && !s.skipped(o) && !s.gatesPassed[place{status.Attempt.ID, o.name}]
		if follows && unjudged {
			s.complain("%s starts before the gates have passed %s", c.name, o.name)
		}
	}
	if stage.Approval != "" && !slices.ContainsFunc(s.Approvals, func(approval v1alpha1.RolloutApproval) bool {
		a := approval.Spec
		return a.AttemptID == status.Attempt.ID && (a.Expedite || a.Stage == stage.Name && ptr.Deref(a.Group, c.group) == c.group)
	}) {
		s.complain("%s starts with no approval", c.name)
	}
}

func (s *storm) noteCompleted() {
	if completed := s.Rollout.Status.Completed; completed != nil && completed.Attempt.ID != s.lastCompleted {
		s.lastCompleted = completed.Attempt.ID
		s.completed.Insert(completed.RevisionName)
		clear(s.baselines)
	}
}

func (s *storm) checkStatus() {
	if s.unjudged {
		return
	}
	status := s.Rollout.Status
	finished := dispatchset.Parse(status.FinishedDispatches)
	s.noteCompleted()
	for _, c := range s.sites {
		switch {
		case c.sent == nil || c.sent.Failure != "" || !finished.Contains(c.sent.Dispatch):
		case !s.proved(c):
			s.complain("%s has finished with no proof", c.name)
		case c.sent.Attempt.ID == s.lastCompleted:
			s.baselines[c.name] = c.sent.Variant
		}
	}
	if status.Outcome == v1alpha1.OutcomeRolledBack {
		s.checkRolledBack()
	}
	for _, name := range slices.Concat(s.last.Obsolete, s.last.Unused) {
		for _, c := range s.sites {
			if c.sent != nil && c.sent.Revision == name || s.baselines[c.name].Revision == name {
				s.complain("revision %s is deleted, though %s needs it", name, c.name)
			}
		}
	}
}

func (s *storm) judgeEnd() (string, error) {
	status := s.Rollout.Status
	reason := condition.Current(status.Conditions).Reason
	ends := []string{v1alpha1.ReasonSucceeded, v1alpha1.ReasonHalted, v1alpha1.ReasonRolledBack, v1alpha1.ReasonRollbackStuck}
	switch {
	case !slices.Contains(ends, reason):
		s.complain("it ends as %s", reason)
	case status.SpecRevisionName != s.Wanted:
		s.complain("revision %s never starts", s.Wanted)
	case status.Outcome == v1alpha1.OutcomeHalted && s.Rollout.Spec.OnFailure == v1alpha1.FailureRollback && status.Completed != nil:
		s.complain("it is not rolled back")
	}
	for _, c := range s.sites {
		baseline, known := s.baselines[c.name]
		switch {
		case s.skipped(c), status.RollbackCause != "" && s.lost.Has(baseline.Revision):
		case status.RollbackCause != "" && known && !c.sent.Same(baseline):
			s.complain("%s is left off its baseline", c.name)
		case reason == v1alpha1.ReasonSucceeded && status.RollbackCause == "" && c.member && (!s.current(c) || c.sent.Inputs != c.inputs):
			s.complain("%s is left behind", c.name)
		}
	}
	return reason, s.broken
}
