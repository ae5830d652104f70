package fleet

import (
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// awaitsApproval holds each stage that would start clusters now, unless that is approved.
func awaitsApproval(s situation, others holds) holds {
	var found holds
	for i, stage := range s.attempt.stages {
		needed := approvalNeeded(s, i, others)
		if needed == nil || approverOf(s, i, needed) != "" {
			continue
		}
		h := stageHold(v1alpha1.HoldApproval, stage.Name, v1alpha1.ReasonAwaitingApproval, "approval")
		h.Lift = needed
		if needed.Group != nil {
			h.Cause = fmt.Sprint("approval of group ", *needed.Group)
		}
		floor := &s.attempt.floors[i]
		h.Cause = floor.wordApproval(h.Cause)
		if floor.lacksAuthor != "" {
			h = stageHold(v1alpha1.HoldUnknownAuthor, stage.Name, v1alpha1.ReasonAwaitingApproval, floor.lacksAuthor)
		}
		found = append(found, *h)
	}
	return found
}

// approvalNeeded returns the one that a stage's next start rests on, or nil. Nobody should have to stay up for a window to give it.
func approvalNeeded(s situation, i int, holds holds) *v1alpha1.OperatorAction {
	stage := s.attempt.stages[i]
	next := s.waves.stages[i]
	if stage.Approval == "" || len(holds.onStage(stage.Name)) > 0 || len(next.Start) == 0 && !heldByControl(s, i) {
		return nil
	}
	needed := s.attempt.suggest(v1alpha1.ActionApprove, stage.Name)
	switch stage.Approval {
	case v1alpha1.ApproveOnce:
		return needed
	case v1alpha1.ApprovePerGroup:
		needed.Group = new(next.Open.GroupIndex)
		return needed
	default:
		return nil
	}
}

// approverOf returns who has given an approval, or "".
func approverOf(s situation, stage int, needed *v1alpha1.OperatorAction) string {
	var usedAt time.Time
	if needed.Group != nil {
		usedAt = indexUsedAt(s, stage)
	}
	return s.facts.approver(func(given *v1alpha1.RolloutApproval) bool {
		fresh := usedAt.IsZero() || given.CreationTimestamp.After(usedAt)
		return given.Spec.Stage == needed.Argument && ptr.Equal(given.Spec.Group, needed.Group) && fresh && s.attempt.floors[stage].counts(given)
	})
}

// approver returns who gave an approval for this attempt that passes a test, or "".
func (f Facts) approver(test func(*v1alpha1.RolloutApproval) bool) string {
	for i := range f.Approvals {
		if given := &f.Approvals[i]; given.Spec.AttemptID == f.Rollout.Status.Attempt.ID && test(given) {
			return given.Spec.ApprovedBy
		}
	}
	return ""
}

// indexUsedAt returns when other clusters last started under the index of a stage's open group, if that has yet to
// begin. OCM has then renumbered the groups, and an approval from before was not meant for this one.
func indexUsedAt(s situation, stage int) time.Time {
	open := s.waves.stages[stage].Open
	var last time.Time
	for _, m := range s.members {
		switch {
		case !s.attempt.sentTo(m) || m.record.Stage != s.attempt.stages[stage].Name || m.record.Group.GroupIndex != open.GroupIndex:
		case m.staged && m.stage == stage && m.group == open && m.record.Group == open:
			return time.Time{}
		case m.record.Since.After(last):
			last = m.record.Since
		}
	}
	return last
}
