package changecontrol

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

const (
	// patience is how long the policies' owner leaves their windows in force, once all is calm.
	patience = 2 * day
	// restsFor is longer than any delay that the controller puts on a pass that is due.
	restsFor  = 30 * time.Second
	maxPasses = 20_000
)

// run plays a storm of events, and then a calm in which every rollout has to end.
func (s *simulation) run() {
	s.describe()
	s.restart(0)
	for range 3 + s.random.IntN(8) {
		// No two events are in the same second, which is all that a timestamp tells.
		if s.runUntil(s.now.Add(oneOf(s, time.Second, time.Minute, tick, tick, 2*tick, 6*tick))) {
			return
		}
		s.disturb()
	}
	if s.runUntil(s.now.Add(oneOf(s, tick, time.Hour))) {
		return
	}
	s.calmDown()
	if s.runUntil(s.now.Add(patience)) {
		return
	}
	for _, p := range s.rules {
		p.windows = nil
	}
	s.policiesChanged()
	if s.runUntil(s.now.Add(patience)) {
		return
	}
	for _, r := range s.rollouts {
		if left := s.leftToDo(r); left != "" {
			s.complain(r, "never finishes: %s", left)
		}
	}
}

// runUntil moves the clock from each thing that is due to the next. It reports whether the case is over.
func (s *simulation) runUntil(end time.Time) bool {
	for s.complaint == "" && s.now.Before(end) {
		s.answer()
		s.work()
		next, hubBusy := s.nextDue(end)
		if !hubBusy && next.Sub(s.now) > restsFor {
			s.now = next.Add(-time.Millisecond)
			s.checkRest()
			if s.calm && s.checkEnd() {
				return true
			}
		}
		s.now = next
	}
	return s.complaint != ""
}

// nextDue also reports whether the hub is down, is in a pass or is about to be.
func (s *simulation) nextDue(end time.Time) (next time.Time, hubBusy bool) {
	next = end
	due := func(t time.Time) {
		if !t.IsZero() && t.Before(next) {
			next = t
		}
	}
	for _, r := range s.rollouts {
		due(r.attendAt)
		if r.pass != nil {
			due(r.pass.writesAt)
		} else {
			due(s.hub.readyAt(r))
		}
		hubBusy = hubBusy || r.pass != nil
		for _, p := range r.places {
			if p.willAnswer() {
				due(p.work.answerAt)
			}
		}
	}
	if next.Before(s.now) {
		next = s.now
	}
	return next, hubBusy || s.now.Before(s.hub.upAt)
}

// answer lets the clusters and the approvers have their say.
func (s *simulation) answer() {
	for _, r := range s.rollouts {
		for _, p := range r.places {
			if p.willAnswer() && !s.now.Before(p.work.answerAt) {
				s.tell("%s: %s answers %v", r.Name, p.name, p.work.fate)
				p.work.answered = true
				p.work.answerAt = s.now
				s.wake(r, 0)
			}
		}
		if !r.attendAt.IsZero() && !s.now.Before(r.attendAt) {
			r.attendAt = time.Time{}
			s.attend(r)
		}
	}
}

func asksPeople(action v1alpha1.OperatorAction) bool {
	return action.Name == string(v1alpha1.ActionApprove) || action.Name == string(v1alpha1.ActionConfirmRemoval)
}

// attend does what a status suggests. In the storm, the author may try to approve.
func (s *simulation) attend(r *rollout) {
	for _, action := range r.Status.SuggestedActions {
		switch v1alpha1.Action(action.Name) {
		case v1alpha1.ActionApprove:
			by := approver
			if !s.calm && s.oneIn(3) {
				by = author
			}
			s.approve(r, v1alpha1.RolloutApprovalSpec{Stage: action.Argument, Group: action.Group, ApprovedBy: by})
		case v1alpha1.ActionConfirmRemoval:
			s.annotate(r, v1alpha1.ConfirmRemovalAnnotation, "/"+action.Argument)
		}
	}
}

func (s *simulation) approve(r *rollout, spec v1alpha1.RolloutApprovalSpec) {
	s.tell("%s: %s approves %q, expedite %t", r.Name, spec.ApprovedBy, spec.Stage, spec.Expedite)
	spec.AttemptID = r.Status.Attempt.ID
	r.approvals = append(r.approvals, v1alpha1.RolloutApproval{ObjectMeta: s.created(""), Spec: spec})
	s.wake(r, 0)
}

func (s *simulation) created(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.NewTime(s.now.Truncate(time.Second))}
}

func (s *simulation) annotate(r *rollout, annotation, argument string) {
	s.tell("%s: %s%s", r.Name, annotation, argument)
	r.Annotations[annotation] = r.Status.Attempt.ID + argument
	s.edited(r)
}

// calmDown mends what would hold a rollout for ever, and wakes nobody that it does not have to.
func (s *simulation) calmDown() {
	s.tell("calm")
	s.finishPasses()
	s.calm = true
	for _, p := range s.rules {
		if p.typo != "" || !p.thrownAt.IsZero() {
			p.typo = ""
			p.thrownAt = time.Time{}
			s.policiesChanged()
		}
	}
	for _, c := range s.sites {
		if known := slices.Contains(zoneNames, c.zone); !c.reachable || !known {
			c.reachable = true
			c.zone = oneOf(s, zoneNames...)
			s.clustersChanged()
		}
	}
	for _, r := range s.rollouts {
		silent := func(p *place) bool { return p.work.inFlight() && p.work.fate == proof.Pending }
		if r.Annotations[v1alpha1.SkipAnnotation] != "" && slices.ContainsFunc(r.places, silent) {
			// A skipped cluster runs no deadline.
			for _, p := range s.rules {
				p.free(r)
			}
			s.policiesChanged()
		}
		if r.Spec.Paused || r.Annotations[v1alpha1.AuthorAnnotation] == "" {
			r.Spec.Paused = false
			r.Annotations[v1alpha1.AuthorAnnotation] = author
			s.editSpec(r, func() {})
		}
	}
}

func (s *simulation) describe() {
	if s.trace == nil {
		return
	}
	for _, c := range s.sites {
		s.tell("%+v", *c)
	}
	for _, p := range s.rules {
		s.tell("%+v", *p)
	}
	for _, r := range slices.Concat(s.rollouts, s.unborn) {
		s.tell("%s/%s %v, %s, %s, after %v", r.Namespace, r.Name, r.Labels, r.Spec.OnFailure, r.Spec.OnNewRevision, r.Spec.DependsOn)
		for _, p := range r.places {
			s.tell("  %s: member %t, group %d of %+v", p.name, p.member, p.group, *p.stage)
		}
	}
}
