package changecontrol

import (
	"cmp"
	"slices"
	"time"

	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

// checkPlan judges a decision by the world as it was when it was made.
func (s *simulation) checkPlan(r *rollout) {
	r.pass.glass = glassOf(r)
	var superseded siteSet
	for _, seat := range r.pass.Seats {
		p := r.placeOf(seat.Cluster)
		if seat.Started && p.work.inFlight() && !p.work.record.Install {
			superseded |= p.alone()
		}
		if p.work != nil {
			s.checkSeat(r, p, seat)
		}
		if seat.State == v1alpha1.ClusterSkipped && r.lists(p) && !r.skips(p) && !r.hasAttempt(p) && r.Status.RollbackCause == "" {
			s.complain(r, "%s is skipped, though nobody has asked for that", p.name)
		}
	}
	turns := map[*stage]int{}
	for _, order := range r.pass.writes {
		if p := r.placeOf(order.Cluster); order.Start {
			s.checkStart(r, p, order.Record, superseded.has(p.site))
			if !order.Record.Install && !order.Record.Rollback {
				turns[p.stage]++
			}
		}
	}
	for st, starting := range turns {
		s.checkConcurrency(r, st, starting, superseded)
	}
	for _, p := range r.places {
		if r.pass.Completion != nil && r.awaits(p) && (!r.hasAttempt(p) || !p.work.over) {
			s.complain(r, "completes without %s", p.name)
		}
	}
}

// checkSeat takes the hub's word that a flight is over, if that can be so.
func (s *simulation) checkSeat(r *rollout, p *place, seat fleet.Seat) {
	w := p.work
	glass := r.pass.glass
	overdue := !w.healthy() && s.now.Sub(seat.Record.Since) >= time.Hour
	w.stalled = !p.reachable || r.Spec.Paused || r.skips(p) || s.switchHolds(r, p, glass) || overdue
	floorEnds := cmp.Or(seat.Record.HealthySince, seat.Record.Since).Add(s.floorOf(r, p.stage, glass).soak)
	w.owesSoak = r.hasAttempt(p) && r.Status.RollbackCause == "" && s.now.Before(floorEnds)
	switch {
	case w.over || seat.Started || seat.InFlight:
	case seat.Finished && !w.healthy():
		s.complain(r, "%s finishes with no proof", p.name)
	case seat.Finished && r.hasAttempt(p) && !w.record.Install && !w.record.Rollback:
		least := s.floorOf(r, p.stage, glass).soak
		s.reachIf(least > 0, "soak floor")
		if soaked := s.now.Sub(w.answerAt); soaked < least {
			s.complain(r, "%s soaks for %s, below a floor", p.name, soaked)
		}
	case seat.Record.Failure != "" && (!w.answered || w.fate != proof.Failed):
		s.reach("deadline")
		deadline := cmp.Or(p.stage.deadline, 10*time.Minute)
		if s.switchHolds(r, p, glass) || w.record.Suspended || s.now.Sub(w.runsFrom) < deadline {
			s.complain(r, "%s misses a deadline that should not have run", p.name)
		}
	}
	// No wave judges a skipped cluster, so its flight ends with its health, or with the soak of a floor.
	w.over = seat.Started || !seat.InFlight || r.skips(p) && w.healthy() && p.reachable && !w.owesSoak
	s.reachIf(r.skips(p) && !w.over, "skipped in flight")
	w.passed = w.passed || seat.Finished
	if seat.Record.Failure != "" && r.hasAttempt(p) {
		r.failedIn = r.Status.Attempt.Number
	}
}

// switchHolds reports whether a stop switch holds what a cluster was sent. The glass is not broken for an earlier attempt.
func (s *simulation) switchHolds(r *rollout, p *place, glass time.Time) bool {
	if !r.hasAttempt(p) && !p.work.record.Install {
		glass = time.Time{}
	}
	return !p.work.record.Rollback && s.closure(r, p.site, s.now, glass) == stopSwitch
}

func (s *simulation) checkStart(r *rollout, p *place, record fleet.Record, superseded bool) {
	s.reach("start")
	glass := r.pass.glass
	hasRoom := superseded || s.hasRoom(r, p.site, s.inFlight)
	if record.Rollback {
		s.reachIf(s.closure(r, p.site, s.now, glass) != "", "rollback while closed")
		s.reachIf(!hasRoom, "rollback without a slot")
		if r.Status.RollbackCause == "" || !slices.Contains(p.had, record.Revision) {
			s.complain(r, "%s is sent %s as a rollback, which it is not", p.name, record.Revision)
		}
		return
	}

	switch {
	case record.Handover && (!p.identical || p.work != nil):
		s.complain(r, "%s starts as a handover, which it is not", p.name)
	case record.Handover:
		s.reachIf(!hasRoom, "handover without a slot")
	case !hasRoom && glass.IsZero():
		s.complain(r, "%s starts over a budget", p.name)
	default:
		unfreed := func(_ *rule, other *rollout) siteSet { return s.inFlight(&rule{}, other) }
		s.reachIf(hasRoom && !superseded && !s.hasRoom(r, p.site, unfreed), "start in a freed slot")
		r.pass.takes |= p.alone()
	}
	if !s.everyDependency(r, p.site, runsItsSpec) || s.inCycle(r) {
		s.complain(r, "%s starts before its dependencies", p.name)
	}
	f := s.floorOf(r, p.stage, glass)
	if f.approval != "" && !r.approved(p, f, record.Install) {
		s.complain(r, "%s starts without the approval that a floor asks for", p.name)
	}
	if first := r.unfinishedBefore(p); first != nil && !record.Install {
		s.complain(r, "%s starts before %s has finished", p.name, first.name)
	}

	s.reachIf(record.Install, "install")
	s.reachIf(p.work != nil && r.Status.Outcome == v1alpha1.OutcomeCompleted, "returner")
	s.reachIf(p.work != nil && p.work.record.Revision == record.Revision && p.work.record.Inputs != record.Inputs, "changed inputs")
	s.reachIf(superseded, "superseded in flight")
	s.reachIf(f.approval != "", "start on an approval floor")
	s.noteStart(r, p)
}

// noteStart counts the situations of a start that is no rollback.
func (s *simulation) noteStart(r *rollout, p *place) {
	s.reachIf(len(r.Spec.DependsOn) > 0, "start after a dependency")
	s.reachIf(p.stage.canary && p.group > 0, "start after a mandatory group")
	s.reachIf(p.stage.after != nil, "start after a stage")
	s.reachIf(s.closure(r, p.site, s.now, time.Time{}) != "", "start through broken glass")
	for _, rule := range s.rules {
		if rule.binds(r) && rule.selects(p.site) && len(rule.windows) > 0 && rule.closure(p.site, s.now) == "" {
			s.reach("start in a window")
			zone := rule.location(p.site)
			s.reachIf(s.now.Add(-day/2).In(zone).IsDST() != s.now.Add(day/2).In(zone).IsDST(), "start on a day when the clocks change")
		}
	}
	for _, other := range r.places[:p.index] {
		s.reachIf(r.lists(other) && !r.hasAttempt(other) && s.closure(r, other.site, s.now, r.pass.glass) != "", "start past a closed cluster")
	}
	for _, other := range s.rollouts {
		s.reachIf(other != r && other.pass != nil && other.pass.takes != 0, "two passes with starts")
	}
}

// checkConcurrency is there because a budget can put other clusters in a wave than the strategy has picked.
func (s *simulation) checkConcurrency(r *rollout, st *stage, starting int, superseded siteSet) {
	moving, reused := 0, 0
	for _, p := range r.places {
		switch {
		case p.stage != st:
		case superseded.has(p.site):
			reused++
		case r.inWave(p):
			moving++
		}
	}
	if st.kind == clusterv1alpha1.Progressive && starting > reused && moving+starting > st.concurrency {
		s.complain(r, "%s has %d clusters in flight, over its maxConcurrency", st.name, moving+starting)
	}
}

// checkWrite judges a write by the clock and the policies as they are when it is made.
func (s *simulation) checkWrite(r *rollout, p *place, pass *pass, order fleet.Order) {
	var change string
	switch {
	case order.Remove:
		s.reach("removal")
		change = "is removed"
	case order.Record.Rollback:
	case order.Start:
		change = "starts"
	case order.Refresh && order.Prune && p.work.leftovers:
		s.reach("pruning")
		change = "is pruned"
	}
	s.reachIf(order.Record.Suspended, "paused by a stop switch")
	if why := s.closure(r, p.site, s.now, pass.glass); change != "" && why != "" {
		s.complain(r, "%s %s %s", p.name, change, why)
	}
}
