package fleet

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// end is how an attempt has ended, if it has.
type end struct {
	outcome   v1alpha1.AttemptOutcome
	completed *v1alpha1.RevisionAttempt
	// complete is true if no cluster is waited for now. A latecomer makes a completed attempt incomplete for a while, but
	// does not change its outcome.
	complete bool
	// halt is the hold that has stopped it, or nil.
	halt          *hold
	notRolledBack *v1alpha1.NotRolledBack
}

func endOf(s situation, holds holds, members members) end {
	a := s.attempt
	if a.rollsBack() {
		return endOfRollback(a, s.waves, members)
	}
	stageHeld := slices.ContainsFunc(holds, func(h hold) bool { return h.Stage != "" })
	over := holds.membershipKnown() && s.waves.done() && !stageHeld
	passed := slices.ContainsFunc(members, a.passedOn)
	tried := slices.ContainsFunc(members, func(m *member) bool { return a.sentTo(m) || m.skipped })

	e := end{completed: a.completed, halt: holds.ofKind(v1alpha1.HoldHalted).first()}
	// An older hub has left only the text of its halt, so facts are better where there are some.
	onlyText := e.halt != nil && e.halt.earlier && s.facts.Rollout.Status.Halt == nil
	if (e.halt == nil || onlyText) && over && tried && !passed {
		e.halt = new(halting(a, noneSucceeded(a, members, "")))
	}
	if e.halt == nil && over && passed {
		e.complete = true
		e.completed = new(a.RevisionAttempt)
	}
	switch {
	case e.completed != nil && e.completed.Attempt == a.Attempt:
		e.outcome = v1alpha1.OutcomeCompleted
	case e.halt != nil:
		e.outcome = v1alpha1.OutcomeHalted
	}
	return e
}
