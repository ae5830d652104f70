package changecontrol

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
)

// disturb lets one thing happen, whatever the hub is doing.
func (s *simulation) disturb() {
	r := oneOf(s, s.rollouts...)
	switch s.random.IntN(10) {
	case 0, 1, 2:
		s.operate(r)
	case 3, 4:
		s.changeFleet(r)
	case 5, 6, 7:
		s.changePolicies(r)
	case 8:
		s.changeRollouts(r)
	case 9:
		s.restart(oneOf(s, 0, 0, 4*tick))
	}
}

// operate is what a rollout's own team does.
func (s *simulation) operate(r *rollout) {
	switch s.random.IntN(14) {
	case 0, 1, 2:
		s.editSpec(r, r.revise)
	case 3:
		s.editSpec(r, func() { r.submit("v0") })
	case 4, 5:
		s.editSpec(r, func() { r.Spec.Paused = !r.Spec.Paused })
	case 6, 7:
		s.annotate(r, v1alpha1.AbortAnnotation, "")
	case 8:
		s.annotate(r, oneOf(s, v1alpha1.RetryAnnotation, v1alpha1.UndoAnnotation), "/1")
	case 9, 10:
		i := slices.IndexFunc(r.places, func(p *place) bool { return p.work.inFlight() || s.oneIn(4) })
		s.annotate(r, v1alpha1.SkipAnnotation, "/"+r.places[max(0, i)].name)
	case 11:
		s.approve(r, v1alpha1.RolloutApprovalSpec{Expedite: true, ApprovedBy: approver})
	case 12, 13:
		s.tell("%s: the glass is broken", r.Name)
		r.exemptions = append(r.exemptions, v1alpha1.RolloutExemption{
			ObjectMeta: s.created(fmt.Sprint("glass", len(r.exemptions))),
			Spec:       v1alpha1.RolloutExemptionSpec{AttemptID: r.Status.Attempt.ID, ExemptedBy: approver, Reason: "outage"},
		})
		s.wake(r, 0)
	}
}

func (s *simulation) changeFleet(r *rollout) {
	p := oneOf(s, r.places...)
	if i := slices.IndexFunc(r.places, func(p *place) bool { return !p.member }); i >= 0 && s.oneIn(2) {
		p = r.places[i]
	}
	if !p.member || s.oneIn(3) {
		p.member = !p.member || p.anchor
		s.tell("%s: %s is a member: %t", r.Name, p.name, p.member)
		r.decided = nil
		s.wake(r, 0)
		return
	}
	// No controller can know of a change that comes between its read and its write.
	s.finishPasses()
	switch s.random.IntN(6) {
	case 0:
		p.env = oneOf(s, envs...)
	case 1:
		p.region = oneOf(s, regions...)
	case 2:
		p.zone = s.randomZone()
	default:
		p.reachable = !p.reachable
	}
	s.tell("%+v", *p.site)
	s.clustersChanged()
}

func (s *simulation) changePolicies(r *rollout) {
	if len(s.rules) == 0 {
		s.addRule(s.randomRule())
		s.tell("%+v", *s.rules[0])
		return
	}
	i := s.random.IntN(len(s.rules))
	p := s.rules[i]
	switch event := s.random.IntN(10); {
	case !p.thrownAt.IsZero() && event < 5:
		p.thrownAt = time.Time{}
	case event < 3:
		p.thrownAt = s.now.Truncate(time.Second)
	case event == 3:
		s.addRule(&rule{env: oneOf(s, "", "prod"), thrownAt: s.now.Truncate(time.Second)})
		p = s.rules[len(s.rules)-1]
	case event == 4:
		s.tell("%s is deleted", p.name)
		s.rules = slices.Delete(s.rules, i, i+1)
	case event < 7:
		name := p.name
		*p = *s.randomRule()
		p.name = name
	default:
		s.free(p, r)
	}
	s.tell("%+v", *p)
	s.policiesChanged()
}

// free frees all of a rollout's slots, and mostly has it paused so that this counts.
func (s *simulation) free(p *rule, r *rollout) {
	p.free(r)
	if len(p.freed) > 0 && !s.oneIn(3) {
		s.editSpec(r, func() { r.Spec.Paused = true })
	}
}

func (p *rule) free(r *rollout) {
	for _, at := range r.places {
		if at.work.inFlight() {
			p.freed = append(slices.Clone(p.freed), slotOf(r, at))
		}
	}
}

func (s *simulation) changeRollouts(r *rollout) {
	switch event := s.random.IntN(5); {
	case len(s.unborn) > 0:
		r, s.unborn = s.unborn[0], s.unborn[1:]
		s.rollouts = append(s.rollouts, r)
		s.editSpec(r, func() {})
	case event == 0 && len(s.rollouts) > 1:
		s.tell("%s is deleted", r.Name)
		s.editSpec(r, func() {})
		s.rollouts = slices.DeleteFunc(s.rollouts, func(other *rollout) bool { return other == r })
		s.amendLedger(r, (*budget.Ledger).Forget)
	case event == 1:
		s.editSpec(r, func() { r.dependOn(oneOf(s, s.rollouts...), false) })
	case event == 2:
		s.editSpec(r, func() { r.Spec.DependsOn = nil })
	case !s.now.Before(s.hub.upAt):
		// Until its next pass, the ledger counts it under its old labels.
		s.finishPasses()
		r.Labels = map[string]string{"tier": oneOf(s, tiers...), "version": r.wanted}
		s.tell("%s: %v", r.Name, r.Labels)
		s.edited(r)
		s.plan(r)
	}
}
