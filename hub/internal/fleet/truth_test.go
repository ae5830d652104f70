package fleet_test

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// This file has the referee's rules for aborts, rollbacks and crashes.

func (s *storm) completedNumber() int64 {
	if completed := s.Rollout.Status.Completed; completed != nil {
		return completed.Attempt.Number
	}
	return 0
}

// withdrawn reports whether a cluster had not been sent a variant by the time that the fleet last completed.
func (s *storm) withdrawn(c *site, v fleet.Variant) bool {
	return !slices.ContainsFunc(s.everSent[c.name], func(sent fleet.Variant) bool {
		return sent.FirstSent <= s.completedNumber() && sent.Same(v)
	})
}

// checkRolledBack wants each cluster that may run something withdrawn to be named, and for a true reason.
func (s *storm) checkRolledBack() {
	named := map[string]v1alpha1.RollbackExceptionReason{}
	if exceptions := s.Rollout.Status.NotRolledBack; exceptions != nil {
		for _, c := range exceptions.Clusters {
			named[c.Name] = c.Reason
		}
	}
	for _, c := range s.sites {
		baseline, known := s.baselines[c.name]
		holds := map[v1alpha1.RollbackExceptionReason]bool{
			v1alpha1.ExceptionUnreachable: !c.reachable,
			v1alpha1.ExceptionSkipped:     s.skipped(c),
			v1alpha1.ExceptionNoBaseline:  !known || s.lost.Has(baseline.Revision),
			v1alpha1.ExceptionFailed:      s.current(c) && c.sent.Failure != "",
		}
		switch reason := named[c.name]; {
		case c.sent == nil && !c.member:
			// The same pass may have removed its work.
		case reason != "" && !holds[reason]:
			s.complain("%s is wrongly named as %s", c.name, reason)
		case reason == "" && slices.ContainsFunc(c.runs, func(v fleet.Variant) bool { return s.withdrawn(c, v) }):
			s.complain("%s is not named, and may run %v", c.name, c.runs)
		}
	}
}

func (s *storm) noteAbort() {
	if status := s.Rollout.Status; status.Outcome != v1alpha1.OutcomeCompleted && status.Attempt.Number > 0 {
		s.aborted, s.withdrawnAfter = status.Attempt, s.completedNumber()
	}
}

// checkAbort is for a hub at rest.
func (s *storm) checkAbort() {
	if s.unjudged {
		return
	}
	if s.Rollout.Status.LastAborted != s.aborted {
		s.complain("the abort of attempt %d is lost", s.aborted.Number)
	}
	for _, c := range s.sites {
		d := c.sent
		if d == nil || d.Rollback || d.Attempt.Number <= s.withdrawnAfter || d.Attempt.Number > s.aborted.Number {
			continue
		}
		if len(s.workloads) > 0 && d.answersIn != 0 && !d.paused {
			s.complain("%s goes on adding pods of attempt %d", c.name, d.Attempt.Number)
		}
	}
}

// checkWatched wants a crash to be a failure until the fleet has completed.
func (s *storm) checkWatched() {
	if s.unjudged {
		return
	}
	for _, c := range s.sites {
		if !s.current(c) || !c.sent.crashShown || s.Rollout.Status.Outcome == v1alpha1.OutcomeCompleted {
			continue
		}
		fails := func(o fleet.Order) bool { return o.Cluster == c.name && o.Record.Failure != "" }
		if !c.sent.Stopped && !slices.ContainsFunc(s.last.Orders, fails) {
			s.complain("%s crashes, and has not failed", c.name)
		}
	}
}
