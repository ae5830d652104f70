package changecontrol

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// backoff is the longest that the controller waits after an error.
const backoff = 10 * time.Second

// pass is a reconcile between its plan and its writes.
type pass struct {
	fleet.Decision
	plannedAt, writesAt time.Time
	// version is the rollout's, and changes the hub's, when it planned.
	version, changes int
	// writes are the orders that change a work.
	writes []fleet.Order

	// glass is when the exemption that it may act on was made, or zero. takes has the clusters in which it would take a slot.
	glass time.Time
	takes siteSet
}

// begin may fail before it has planned.
func (s *simulation) begin(r *rollout) {
	r.wakeAt = time.Time{}
	if !s.calm && s.oneIn(60) {
		s.stumble(r)
		return
	}
	s.plan(r)
	if len(r.pass.writes) > 0 && !s.calm && s.oneIn(8) {
		r.pass.writesAt = s.now.Add(oneOf(s, time.Second, tick))
	}
}

func (s *simulation) plan(r *rollout) {
	s.reach("pass")
	s.hub.passes++
	if s.hub.passes > maxPasses {
		s.complain(r, "the hub never comes to rest")
	}
	facts := s.factsOf(r)
	s.addControl(r, &facts)
	if s.bug.misreads != nil {
		s.bug.misreads(&facts)
	}
	s.startAttempt(r, facts)
	p := &pass{Decision: fleet.Plan(facts, s.now), plannedAt: s.now, writesAt: s.now, version: r.version, changes: s.hub.changes}
	s.survey(r, &p.Decision)
	if s.bug.decides != nil {
		s.bug.decides(&p.Decision, s.now)
	}
	for _, order := range p.Orders {
		w := r.placeOf(order.Cluster).work
		if order.Start || order.Changed || order.Remove || order.Refresh && (order.Paused != w.paused || order.Prune && w.leftovers) {
			p.writes = append(p.writes, order)
		}
	}
	r.pass = p
	if s.trace != nil {
		state := condition.Current(p.Status.Conditions)
		s.tell("%s plans %d writes; %s: %s", r.Name, len(p.writes), state.Reason, state.Message)
	}
	s.checkPlan(r)
}

func (s *simulation) startAttempt(r *rollout, facts fleet.Facts) {
	start := fleet.Next(facts)
	if start == nil {
		return
	}
	if _, exists := r.revisions[start.Revision]; !exists {
		r.revisions[start.Revision] = fleet.Revision{Number: int64(len(r.revisions) + 1), Workloads: r.workloads}
	}
	r.Status = start.Status(facts, fmt.Sprint("id", r.Status.Attempt.Number+1), r.revisions[start.Revision].Number, s.now)
	s.tell("%s begins attempt %d at %s, rollback %q", r.Name, r.Status.Attempt.Number, start.Revision, start.Rollback)
	s.stored(r)
}

// finish makes a pass's writes in the order of the controller's apply. In the storm any may fail, or be the hub's last.
func (s *simulation) finish(r *rollout) {
	p := r.pass
	r.pass = nil
	if p.Completion != nil && !s.writeStatus(r, p, p.Completion) {
		return
	}
	s.random.Shuffle(len(p.writes), func(i, j int) { p.writes[i], p.writes[j] = p.writes[j], p.writes[i] })
	slices.SortStableFunc(p.writes, func(a, b fleet.Order) int { return r.urgency(b) - r.urgency(a) })
	failed := false
	for _, order := range p.writes {
		urgency := r.urgency(order)
		if urgency == 0 && s.overtaken(p) {
			s.wake(r, time.Millisecond)
			return
		}
		lost := !s.calm && s.oneIn(30)
		// A write whose reply is lost has been made all the same.
		if !lost || s.oneIn(2) {
			s.writeWork(r, p, order)
		}
		s.reachIf(lost, "lost write")
		failed = failed || lost
		if lost && s.oneIn(4) {
			s.restart(0)
			return
		}
		if lost && urgency > 0 {
			break
		}
	}
	switch {
	case len(p.writes) > 0 && !s.calm && s.oneIn(40):
		s.stumble(r)
	case !s.writeStatus(r, p, &p.Status):
	case failed:
		s.stumble(r)
	case p.RecheckAfter > 0:
		s.wake(r, max(0, p.plannedAt.Add(p.RecheckAfter).Sub(s.now)))
	}
}

// urgency is 0 for the writes that wait for the pauses and the failures.
func (r *rollout) urgency(order fleet.Order) int {
	switch w := r.placeOf(order.Cluster).work; {
	case order.Record.Failure != "" && w.record.Failure == "":
		return 1
	case order.Record.Suspended && !w.record.Suspended:
		return 2
	default:
		return 0
	}
}

// overtaken is the opposite of the controller's stillHolds.
func (s *simulation) overtaken(p *pass) bool {
	changed, expired := p.changes != s.hub.changes, !p.Expires.IsZero() && !s.now.Before(p.Expires)
	s.reachIf(changed, "overtaken by a policy")
	s.reachIf(expired, "overtaken by a closing")
	return changed || expired
}

func (s *simulation) stumble(r *rollout) {
	s.tell("%s: its pass fails", r.Name)
	r.overheard.stumbled = true
	s.amendLedger(r, (*budget.Ledger).Stumble)
	s.wake(r, backoff)
}

// writeStatus is false after a conflict.
func (s *simulation) writeStatus(r *rollout, p *pass, status *v1alpha1.FleetRolloutStatus) bool {
	if !equality.Semantic.DeepEqual(&r.Status, status) {
		if p.version != r.version {
			s.reach("conflict")
			s.wake(r, 100*time.Millisecond)
			return false
		}
		r.Status = *status
		r.markCompleted()
		s.stored(r)
		p.version = r.version
	}
	r.overheard.storedTurn = r.overheard.turn
	if r.attendAt.IsZero() && slices.ContainsFunc(status.SuggestedActions, asksPeople) {
		r.attendAt = s.now.Truncate(tick).Add(tick)
	}
	return true
}

func (r *rollout) markCompleted() {
	if completed := r.Status.Completed; completed != nil {
		revision := r.revisions[completed.RevisionName]
		revision.CompletedAttempt = completed.Attempt.Number
		r.revisions[completed.RevisionName] = revision
	}
}

func (s *simulation) writeWork(r *rollout, p *pass, order fleet.Order) {
	at := r.placeOf(order.Cluster)
	if s.trace != nil {
		s.tell("%s writes to %s: start %t, remove %t, paused %t, prune %t, attempt %d, %s, install %t, rollback %t, failure %q",
			r.Name, at.name, order.Start, order.Remove, order.Paused, order.Prune, order.Record.Attempt.Number, order.Record.Revision,
			order.Record.Install, order.Record.Rollback, order.Record.Failure)
	}
	s.checkWrite(r, at, p, order)
	s.wake(r, 0)
	switch {
	case order.Remove:
		at.work = nil
		return
	case order.Start:
		next := &work{fate: proof.Healthy, answerAt: s.now.Truncate(tick).Add(oneOf(s, tick, tick, 2*tick)), runsFrom: p.plannedAt}
		next.leftovers = at.work != nil && s.oneIn(6)
		if !order.Record.Rollback && s.random.IntN(100) < r.badLuck {
			next.fate = proof.Failed
			// With no deadline, silence rightly holds a slot for ever.
			if at.stage.deadline > 0 && s.oneIn(2) {
				next.fate = proof.Pending
			}
		}
		at.work = next
		at.had = append(at.had, order.Record.Revision)
	case at.work.record.Suspended && !order.Record.Suspended:
		at.work.runsFrom = p.plannedAt
	}
	at.work.record = &order.Record
	if order.Refresh {
		at.work.paused = order.Paused
		at.work.leftovers = at.work.leftovers && !order.Prune
	}
}
