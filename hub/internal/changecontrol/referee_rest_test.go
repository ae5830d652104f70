package changecontrol

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/diff"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// checkRest is for a hub that has had nothing to do for a while. Whoever still waits must then have a cause.
func (s *simulation) checkRest() {
	for _, r := range s.rollouts {
		s.checkHolds(r)
		s.checkPauses(r)
		s.checkRollback(r)
		s.checkIdle(r)
	}
	if s.oneIn(6) {
		s.probe(oneOf(s, s.rollouts...))
	}
}

// probe gives a rollout a pass that nothing has asked for. If that would write, a wake-up is missing or the hub never rests.
func (s *simulation) probe(r *rollout) {
	if r.paused() && r.Status.RollbackCause != "" {
		// A soak that ends there renumbers the groups in the status's wave, one pass late.
		return
	}
	attempt := r.Status.Attempt
	s.tell("%s is probed", r.Name)
	s.plan(r)
	if len(r.pass.writes) > 0 || r.Status.Attempt != attempt || !equality.Semantic.DeepEqual(&r.Status, &r.pass.Status) {
		s.tell("%s", diff.Diff(r.Status, r.pass.Status))
		s.complain(r, "writes at rest")
	}
	r.pass = nil
}

func ofCalendar(kind v1alpha1.HoldKind) bool {
	return kind == v1alpha1.HoldClosed || kind == v1alpha1.HoldSuspended || kind == v1alpha1.HoldInvalidPolicy ||
		kind == v1alpha1.HoldUnknownZone || kind == v1alpha1.HoldNoWindow
}

func (s *simulation) checkHolds(r *rollout) {
	glass := glassOf(r)
	for _, h := range r.Status.Holds {
		s.reach("hold " + string(h.Kind))
		if h.Kind == v1alpha1.HoldDependencyCycle && !s.inCycle(r) {
			s.complain(r, "tells of a cycle that it is not in")
		}
		opens := h.Kind != v1alpha1.HoldClosed || int(h.ClusterCount) > len(h.Clusters)
		for _, name := range h.Clusters {
			c := r.placeOf(name).site
			switch {
			case ofCalendar(h.Kind) && s.closure(r, c, s.now, glass) == "":
				s.complain(r, "%s waits as %s, though it is open", name, h.Kind)
			case h.Kind == v1alpha1.HoldBudget && s.hasRoom(r, c, s.inFlight):
				s.complain(r, "%s waits for a slot, though there is one", name)
			case h.Kind == v1alpha1.HoldDependency && s.everyDependency(r, c, hasSucceeded):
				s.complain(r, "%s waits for dependencies that have succeeded", name)
			}
			opens = opens || s.closure(r, c, h.Until.Time, glass) == ""
		}
		if !opens {
			s.complain(r, "%v will not be open at %s, as its status says", h.Clusters, h.Until)
		}
	}
}

func (s *simulation) checkPauses(r *rollout) {
	for _, p := range r.places {
		if !p.work.inFlight() {
			continue
		}
		switch held := s.switchHolds(r, p, glassOf(r)); {
		case held && !p.work.paused && !p.work.answered:
			s.complain(r, "%s goes on under a stop switch", p.name)
		case !held && p.work.paused && !r.paused():
			s.complain(r, "%s stays paused for no cause", p.name)
		}
	}
}

func (s *simulation) checkRollback(r *rollout) {
	status := &r.Status
	hasBaseline := status.Completed != nil && status.Completed.Attempt != status.Attempt
	due := status.Outcome == v1alpha1.OutcomeHalted && r.Spec.OnFailure == v1alpha1.FailureRollback && hasBaseline
	underWay := status.RollbackCause != "" && status.Outcome == ""
	moving := slices.ContainsFunc(r.places, func(p *place) bool { return p.work.inFlight() && !p.work.paused })
	if !r.paused() && (due || underWay && !moving) {
		s.complain(r, "its rollback waits")
	}
}

// checkIdle looks for a cluster that nothing keeps from its turn. It goes by the hub's word on halts and approvals.
func (s *simulation) checkIdle(r *rollout) {
	if r.paused() || r.Status.Halt != nil || r.Status.RollbackCause != "" || s.inCycle(r) {
		return
	}
	glass := glassOf(r)
	for _, p := range r.places {
		if !r.awaits(p) || r.hasAttempt(p) || p.work.inFlight() || !r.waveHasRoom(p) {
			continue
		}
		st := p.stage
		inOrder := st.after != nil || st.canary || st.kind == clusterv1alpha1.ProgressivePerGroup || st.approval == v1alpha1.ApprovePerGroup ||
			slices.ContainsFunc(s.rules, func(p *rule) bool { return p.floor.approval == v1alpha1.ApprovePerGroup })
		unapproved := r.holds(v1alpha1.HoldApproval, v1alpha1.HoldUnknownAuthor, v1alpha1.HoldInstallApproval)
		if inOrder && p.group > 0 || st.after != nil || unapproved {
			continue
		}
		waveIsFree := st.kind != clusterv1alpha1.ProgressivePerGroup || !slices.ContainsFunc(r.places, func(other *place) bool {
			return other.stage == st && r.inWave(other)
		})
		hasRoom := !glass.IsZero() || s.hasRoom(r, p.site, s.inFlight)
		if waveIsFree && hasRoom && s.closure(r, p.site, s.now, glass) == "" && s.everyDependency(r, p.site, hasSucceeded) {
			s.complain(r, "%s could start, and does not", p.name)
		}
	}
}

func (r *rollout) holds(kinds ...v1alpha1.HoldKind) bool {
	return slices.ContainsFunc(r.Status.Holds, func(h v1alpha1.Hold) bool { return slices.Contains(kinds, h.Kind) })
}

// checkEnd reports whether every rollout has come as far as it ever can.
func (s *simulation) checkEnd() bool {
	if slices.ContainsFunc(s.rollouts, func(r *rollout) bool { return s.leftToDo(r) != "" }) {
		return false
	}
	for _, r := range s.rollouts {
		reason := condition.Current(r.Status.Conditions).Reason
		s.reach("end " + reason)
		if reason == v1alpha1.ReasonSucceeded && !glassOf(r).IsZero() {
			s.complain(r, "its glass stays broken, though it has ended")
		}
		s.probe(r)
		if s.complaint != "" {
			break
		}
	}
	return true
}

// leftToDo returns "" for a rollout that has ended, or that cannot. It is for the calm.
func (s *simulation) leftToDo(r *rollout) string {
	status := &r.Status
	switch {
	case slices.ContainsFunc(r.places, func(p *place) bool { return p.work.inFlight() && !r.skips(p) }):
		return "a cluster is in flight"
	case !r.attendAt.IsZero(), r.holds(v1alpha1.HoldBudget):
		return "it waits for an approval or a slot"
	case status.RollbackCause != "" && status.Outcome == "":
		return "it is rolling back"
	case s.inCycle(r), s.stuckOnDependency(r), r.holds(v1alpha1.HoldUnknownAuthor) && status.RevisionName != r.wanted:
		// An undo by annotation has no author.
		return ""
	case status.SpecRevisionName != r.wanted:
		return "its revision has not begun"
	case status.Halt != nil && r.failedIn != status.Attempt.Number && !status.Actions.Aborted && len(status.Actions.SkippedClusters) == 0:
		return "it has halted with no failure"
	case status.Halt != nil, status.RollbackCause != "":
		return ""
	case status.Outcome != v1alpha1.OutcomeCompleted:
		return "it has not completed"
	}
	for _, p := range r.places {
		switch {
		case r.skips(p):
		case !p.member && p.work != nil:
			return p.name + " has left, and keeps its work"
		case p.member && (!r.hasAttempt(p) || p.work.record.Inputs != r.inputs(p)):
			return p.name + " lacks the attempt"
		case p.member && p.work.passed && p.work.leftovers:
			return p.name + " keeps what the revision has dropped"
		}
	}
	return ""
}

// stuckOnDependency is true if a cluster waits for one, and none waits only for its window. The dependency is judged by itself.
func (s *simulation) stuckOnDependency(r *rollout) bool {
	return r.holds(v1alpha1.HoldDependency) && !slices.ContainsFunc(r.places, func(p *place) bool {
		return r.awaits(p) && !r.hasAttempt(p) && s.everyDependency(r, p.site, hasSucceeded) && s.closure(r, p.site, s.now, time.Time{}) != ""
	})
}
