package fleet

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/action"
	"github.com/fleetwave/fleetwave/hub/internal/deadlock"
)

// hold is why a stage starts no cluster. The reason is the rollout's, if nothing else moves.
type hold struct {
	reason, message string
	// approval is the one that would lift it, if any would.
	approval *v1alpha1.OperatorAction
}

// CheckStages refuses an `after` that could never be met.
func CheckStages(stages []v1alpha1.Stage) error {
	path, waitsFor := field.NewPath("spec", "placementRefs"), make([][]int, len(stages))
	for i, stage := range stages {
		for j, name := range stage.After {
			other := slices.IndexFunc(stages, func(s v1alpha1.Stage) bool { return s.Name == name })
			if other < 0 {
				return field.Invalid(path.Index(i).Child("after").Index(j), name, "spec.placementRefs has no such stage")
			}
			waitsFor[i] = append(waitsFor[i], other)
		}
	}
	if i := deadlock.Find(waitsFor); i >= 0 {
		return field.Invalid(path.Index(i).Child("after"), stages[i].After, "stage "+stages[i].Name+" would wait for itself")
	}
	return nil
}

// adjustStages gives each stage its entry in the status, and the strategy that this attempt follows.
func (p *planner) adjustStages() {
	stored := p.Status.Stages
	p.Stages, p.holds, p.Status.Stages = slices.Clone(p.Stages), make([]hold, len(p.Stages)), make([]v1alpha1.StageStatus, len(p.Stages))
	for i := range p.Stages {
		stage, status := &p.Stages[i], &p.Status.Stages[i]
		if j := slices.IndexFunc(stored, func(s v1alpha1.StageStatus) bool { return s.Name == stage.Name }); j >= 0 {
			*status = stored[j]
		}
		status.Name, status.Wave, status.WaitsFor, status.Summary = stage.Name, "", "", v1alpha1.ClusterCounts{}
		if p.rollsBack() {
			stage.Strategy, stage.After, stage.Approval, stage.Gates = stage.Strategy.ForRollback(), nil, "", nil
		} else if p.expedited() {
			stage.Strategy.Soak, stage.Approval = 0, ""
		}
	}
}

// holdStages works out what stands before each stage's wave.
func (p *planner) holdStages() {
	if p.rollsBack() {
		return
	}
	runs := p.membershipKnown() && !p.paused() && p.breach() == ""
	checked := true
	for i := range p.Stages {
		checked = p.preflight(i, runs) && checked
	}
	for i := range p.Stages {
		if p.holds[i].message == "" && !checked {
			p.holds[i] = hold{message: "the gates of another stage to be checked"}
		} else if checked {
			p.runGates(i, runs)
		}
	}
	for i, stage := range p.Stages {
		for _, name := range stage.After {
			if h := p.before(i, name); h.message != "" && p.holds[i].message == "" && p.waves[i].Wave != "" {
				p.holds[i] = h
			}
		}
		if p.holds[i].message == "" && len(p.waves[i].Start) > 0 {
			p.approve(i)
		}
	}
}

// tally counts a stage's clusters that have ended their turn in this attempt.
func (p *planner) tally(stage int) (passed, failed int) {
	for _, m := range p.members {
		switch {
		case m.stage != stage:
		case m.skipped, p.onAttempt(m) && m.finished:
			passed++
		case p.onAttempt(m) && m.record.Failure != "":
			failed++
		}
	}
	return passed, failed
}

// before says how the stage of some name, or one that it comes after, keeps another from starting.
func (p *planner) before(waiting int, name string) hold {
	begun := slices.ContainsFunc(p.members, func(m *member) bool { return p.onAttempt(m) && m.record.Stage == p.Stages[waiting].Name })
	seen := make([]bool, len(p.Stages))
	for names := []string{name}; len(names) > 0; names = names[1:] {
		i := slices.IndexFunc(p.Stages, func(s Stage) bool { return s.Name == names[0] })
		if i < 0 || seen[i] {
			continue
		}
		switch passed, failed := p.tally(i); {
		case p.waves[i].Wave != "" || p.holds[i].message != "":
			return hold{message: "stage " + names[0]}
		case passed > 0:
		case failed > 0:
			p.stranded = fmt.Sprintf("stage %s succeeded on no cluster", names[0])
			return hold{message: "stage " + names[0]}
		case p.Stages[i].AllowEmpty:
			p.Status.Stages[i].WaitsFor = "nothing: it has no reachable cluster, and allowEmpty passes it over"
		case !begun:
			return hold{reason: v1alpha1.ReasonBlocked, message: fmt.Sprintf("stage %s, which has no reachable cluster; check its Placement, or set allowEmpty", names[0])}
		}
		seen[i], names = true, append(names, p.Stages[i].After...)
	}
	return hold{}
}

// indexUsedAt returns when other clusters last started under the index of a stage's open group, if that has yet to
// begin. OCM has then renumbered the groups, and an approval from before was not meant for this one.
func (p *planner) indexUsedAt(stage int) (last time.Time) {
	open := p.waves[stage].Open
	for _, m := range p.members {
		switch {
		case !p.onAttempt(m) || m.record.Stage != p.Stages[stage].Name || m.record.Group.GroupIndex != open.GroupIndex:
		case m.staged && m.stage == stage && m.group == open && m.record.Group == open:
			return time.Time{}
		case m.record.Since.After(last):
			last = m.record.Since
		}
	}
	return last
}

// approve holds a stage that is about to start clusters, unless that is approved.
func (p *planner) approve(i int) {
	stage := p.Stages[i]
	wanted := v1alpha1.OperatorAction{Name: action.Approve, AttemptID: p.Status.Attempt.ID, Argument: stage.Name}
	what, usedAt := "approval", time.Time{}
	switch stage.Approval {
	case v1alpha1.ApprovePerGroup:
		wanted.Group, what = &p.waves[i].Open.GroupIndex, fmt.Sprint("approval of group ", p.waves[i].Open.GroupIndex)
		usedAt = p.indexUsedAt(i)
	case v1alpha1.ApproveOnce:
	default:
		return
	}
	if by := p.approver(func(a *v1alpha1.RolloutApproval) bool {
		return a.Spec.Stage == stage.Name && ptr.Equal(a.Spec.Group, wanted.Group) && (usedAt.IsZero() || a.CreationTimestamp.After(usedAt))
	}); by != "" {
		p.Status.Stages[i].ApprovedBy = by
		return
	}
	p.holds[i] = hold{v1alpha1.ReasonAwaitingApproval, what + ": " + action.CLI(p.Rollout.Reference(), wanted), &wanted}
}
