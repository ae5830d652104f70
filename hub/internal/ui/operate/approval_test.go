package operate_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/operate"
)

var expedite = operate.Order{Action: operate.ActionExpedite}

// newStagedHub has the stages dev, staging and prod. Group 0 of prod waits for its approval, and groups 1 and 2 follow.
// The only cluster of group 3 belongs to staging.
func newStagedHub(t *testing.T) *hub {
	prod := fixture.Placement("prod", []string{"a"}, []string{"b"}, []string{"c"}, []string{"s"})
	h := newHub(t, append(prod, fixture.Placement("staging", []string{"s"})...)...)
	h.edit(func(r *v1alpha1.FleetRollout) {
		r.Spec.PlacementRefs = fixture.Decode[[]v1alpha1.Stage](
			`[{name: dev}, {name: staging, approval: Once}, {name: prod, approval: PerGroup}]`)
		r.Status.SuggestedActions = []v1alpha1.OperatorAction{{Name: "approve", AttemptID: "two", Argument: "prod", Group: new(int32(0))}}
	})
	return h
}

func approve(stage string) operate.Order {
	return operate.Order{Action: v1alpha1.ActionApprove, Stage: stage}
}

func approveGroup(stage string, group int32) operate.Order {
	return operate.Order{Action: v1alpha1.ActionApprove, Stage: stage, Group: &group}
}

func stopAsking(r *v1alpha1.FleetRollout) { r.Status.SuggestedActions = nil }

func (h *hub) approvals() []v1alpha1.RolloutApproval {
	var list v1alpha1.RolloutApprovalList
	h.Expect(h.stored.List(h.ctx, &list)).To(Succeed())
	return list.Items
}

func TestAnApprovalIsForTheGroupThatWaits(t *testing.T) {
	h := newStagedHub(t)
	h.Expect(h.give(approve(""))).To(end(operate.Pending, "approve is on record"))
	h.afterWrite = h.editing(stopAsking)
	h.Expect(h.give(approve("prod"))).To(end(operate.Applied, "group 0 of stage prod is approved"))
	want := v1alpha1.RolloutApprovalSpec{Rollout: "store", AttemptID: "two", Stage: "prod", Group: new(int32(0)), ApprovedBy: "alice"}
	h.Expect(h.approvals()).To(ConsistOf(HaveField("Spec", want), HaveField("Spec", want)))
}

func TestAnApprovalCanBeGivenAheadOfItsTurn(t *testing.T) {
	h := newStagedHub(t)
	h.Expect(h.give(approveGroup("prod", 2))).To(end(operate.Applied, "group 2 of stage prod is approved"))
	h.Expect(h.give(approve("staging"))).To(end(operate.Applied, "stage staging is approved"))
	h.Expect(h.approvals()).To(HaveLen(2))
}

func TestAnExpediteWaitsForTheHub(t *testing.T) {
	h := newStagedHub(t)
	h.Expect(h.give(expedite)).To(end(operate.Pending, "expedite is on record"))
	h.afterWrite = h.editing(func(r *v1alpha1.FleetRollout) { r.Status.Actions.ExpeditedBy = "alice" })
	h.Expect(h.give(expedite)).To(end(operate.Applied, "attempt two is expedited"))
	h.Expect(h.approvals()).To(HaveEach(HaveField("Spec.Expedite", true)))
}

func TestAnApprovalMustFitItsStage(t *testing.T) {
	h := newStagedHub(t)
	h.edit(stopAsking)
	for phrase, order := range map[string]operate.Order{
		"0 stages wait for approval":     approve(""),
		`no stage "qa"`:                  approve("qa"),
		"stage dev needs no approval":    approve("dev"),
		"approved once, with no --group": approveGroup("staging", 0),
		"give --group":                   approve("prod"),
	} {
		h.Expect(h.give(order)).To(beRefused(v1alpha1.RefusedNotPossible, phrase))
	}
	h.Expect(h.approvals()).To(BeEmpty())
}

func TestAnApprovalOfAGroupThatTheStageLacksIsRefused(t *testing.T) {
	h := newStagedHub(t)
	for _, group := range []int32{7, 3, -1} {
		phrase := fmt.Sprintf("stage prod has no group %d; its groups are 0, 1, 2", group)
		h.Expect(h.give(approveGroup("", group))).To(beRefused(v1alpha1.RefusedNotPossible, phrase))
	}
	h.edit(func(r *v1alpha1.FleetRollout) { r.Spec.PlacementRefs[0].Approval = v1alpha1.ApprovePerGroup })
	h.Expect(h.give(approveGroup("dev", 0))).To(beRefused(v1alpha1.RefusedNotPossible, "stage dev has no cluster"))
	h.Expect(h.approvals()).To(BeEmpty())
}

func TestAnAttemptThatHasEndedTakesNoApproval(t *testing.T) {
	for phrase, change := range map[string]func(*v1alpha1.FleetRollout){
		"is complete":            complete,
		"has halted":             func(r *v1alpha1.FleetRollout) { r.Status.Outcome = v1alpha1.OutcomeHalted },
		"has ended":              func(r *v1alpha1.FleetRollout) { r.Status.Outcome = v1alpha1.OutcomeRolledBack },
		"restored from a backup": restore,
	} {
		h := newStagedHub(t)
		h.edit(stopAsking)
		h.edit(change)
		h.Expect(h.give(approve("staging"))).To(end(operate.Refused, phrase))
		h.Expect(h.give(expedite)).To(end(operate.Refused, phrase))
		h.Expect(h.approvals()).To(BeEmpty())
	}
}

func TestARollbackAndAnExpeditedAttemptTakeNoApproval(t *testing.T) {
	for phrase, change := range map[string]func(*v1alpha1.FleetRollout){
		"is a rollback":     rollBackOnAbort,
		"bob has expedited": func(r *v1alpha1.FleetRollout) { r.Status.Actions.ExpeditedBy = "bob" },
	} {
		h := newStagedHub(t)
		h.edit(change)
		h.Expect(h.give(approve("staging"))).To(beRefused(v1alpha1.RefusedNotPossible, phrase))
		h.Expect(h.approvals()).To(BeEmpty())
	}
}

func TestALatecomerToACompletedAttemptCanBeApproved(t *testing.T) {
	h := newStagedHub(t)
	h.edit(complete)
	h.edit(func(r *v1alpha1.FleetRollout) {
		setReason(r, v1alpha1.ConditionReconciling, v1alpha1.ReasonAwaitingApproval)
	})
	h.afterWrite = h.editing(stopAsking)
	h.Expect(h.give(approve(""))).To(HaveField("Outcome", operate.Applied))
}

func TestAnApprovalThatANewAttemptOvertakesIsRefused(t *testing.T) {
	h := newStagedHub(t)
	h.beforeWrite = h.editing(startAttemptThree)
	h.Expect(h.give(approve(""))).To(beRefused(v1alpha1.RefusedAttemptOver, "attempt three has begun"))
}
