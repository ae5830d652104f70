package changecontrol

import (
	"slices"
	"time"

	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// floorOf returns the highest floors among the policies that select any cluster of a stage.
func (w *world) floorOf(r *rollout, st *stage, glass time.Time) (highest floor) {
	for _, p := range w.rules {
		selected := func(at *place) bool { return at.stage == st && r.lists(at) && p.selects(at.site) }
		if !glass.IsZero() || !p.binds(r) || !slices.ContainsFunc(r.places, selected) {
			continue
		}
		if highest.approval != v1alpha1.ApprovePerGroup && p.floor.approval != "" {
			highest.approval = p.floor.approval
		}
		highest.notAuthor = highest.notAuthor || p.floor.notAuthor
		highest.soak = max(highest.soak, p.floor.soak)
	}
	return highest
}

// approved reports whether an approval meets a floor. Any for its stage will do for an install.
func (r *rollout) approved(p *place, f floor, install bool) bool {
	return slices.ContainsFunc(r.approvals, func(given v1alpha1.RolloutApproval) bool {
		spec := given.Spec
		forGroup := install || f.approval == v1alpha1.ApproveOnce || spec.Group != nil && *spec.Group == p.group
		byAnother := !f.notAuthor || spec.ApprovedBy != author && r.Annotations[v1alpha1.AuthorAnnotation] != ""
		return spec.AttemptID == r.Status.Attempt.ID && spec.Stage == p.stage.name && forGroup && byAnother
	})
}

// everyDependency reports whether each exists, has its labels, and passes a test in a cluster.
func (w *world) everyDependency(r *rollout, c *site, test func(*rollout, *place) bool) bool {
	for _, entry := range r.Spec.DependsOn {
		other := w.find(entry.Name)
		if other == nil || entry.MatchLabels != nil && entry.MatchLabels["version"] != other.wanted || !test(other, other.places[c.index]) {
			return false
		}
	}
	return true
}

// runsItsSpec is the least that a dependency must have done.
func runsItsSpec(r *rollout, p *place) bool {
	return p.work.healthy() && p.work.record.Revision == r.wanted && (p.work.passed || r.Status.RollbackCause != "")
}

// hasSucceeded is the most that can be asked of one.
func hasSucceeded(r *rollout, p *place) bool {
	status := &r.Status
	sentBack := status.RollbackCause == v1alpha1.RollbackOnRequest && status.Outcome != ""
	standing := sentBack || status.RollbackCause == "" && status.Outcome != v1alpha1.OutcomeHalted && r.hasAttempt(p)
	return standing && status.RevisionName == r.wanted && r.awaits(p) && runsItsSpec(r, p) && p.work.passed && p.work.over
}

func (w *world) inCycle(r *rollout) bool {
	for open, i := []*rollout{r}, 0; i < len(open); i++ {
		for _, entry := range open[i].Spec.DependsOn {
			switch other := w.find(entry.Name); {
			case other == r:
				return true
			case other != nil && !slices.Contains(open, other):
				open = append(open, other)
			}
		}
	}
	return false
}

// unfinishedBefore returns a cluster that the rollout's own strategy puts before another, and that is still to be waited for.
func (r *rollout) unfinishedBefore(p *place) *place {
	st := p.stage
	for _, other := range r.places {
		earlierGroup := other.group < p.group && (st.kind == clusterv1alpha1.ProgressivePerGroup || st.canary && other.group == 0)
		comesFirst := other.stage == st.after || other.stage == st && earlierGroup
		if comesFirst && r.awaits(other) && (!r.hasAttempt(other) || !other.work.over) {
			return other
		}
	}
	return nil
}

// waveHasRoom is for a cluster that is not in flight.
func (r *rollout) waveHasRoom(p *place) bool {
	moving := 0
	for _, other := range r.places {
		if other.stage == p.stage && r.inWave(other) {
			moving++
		}
	}
	return p.stage.kind != clusterv1alpha1.Progressive || moving < p.stage.concurrency
}
