package operate_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/operate"
)

// newFlooredHub has a policy with floors for every stage, none of which asks for an approval yet.
func newFlooredHub(t *testing.T, floors string) *hub {
	h := newStagedHub(t)
	h.edit(func(r *v1alpha1.FleetRollout) {
		stopAsking(r)
		r.Status.ChangeControl = &v1alpha1.ChangeControlStatus{Policies: []string{"night", "production"}}
		for _, stage := range r.Spec.PlacementRefs {
			own := fixture.Decode[*v1alpha1.StageFloors]("{policies: [production], " + floors + "}")
			r.Status.Stages = append(r.Status.Stages, v1alpha1.StageStatus{Name: stage.Name, Floors: own})
		}
	})
	return h
}

func expedited(r *v1alpha1.FleetRollout) { r.Status.Actions.ExpeditedBy = "bob" }

func TestAnApprovalMustFitTheStricterOfItsStageAndItsFloors(t *testing.T) {
	for name, c := range map[string]struct {
		floors    string
		expedited bool
		order     operate.Order
		refusal   string
	}{
		"a stage with none of its own": {floors: "approval: Once", order: approve("dev")},
		"only a soak":                  {floors: "minSuccessTime: 1m", order: approve("dev"), refusal: "needs no approval"},
		"a higher floor":               {floors: "approval: PerGroup", order: approve("staging"), refusal: "give --group"},
		"a group under it":             {floors: "approval: PerGroup", order: approveGroup("staging", 0)},
		"a lower floor":                {floors: "approval: Once", order: approve("prod"), refusal: "give --group"},
		"expedited down to the floor":  {floors: "approval: Once", expedited: true, order: approve("prod")},
		"expedited, and a group":       {floors: "approval: Once", expedited: true, order: approveGroup("prod", 1), refusal: "approved once"},
		"expedited with no floor":      {floors: "minSuccessTime: 1m", expedited: true, order: approve("prod"), refusal: "bob has expedited"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newFlooredHub(t, c.floors)
			h.edit(func(r *v1alpha1.FleetRollout) { setReason(r, v1alpha1.ConditionReconciling, v1alpha1.ReasonClosed) })
			if c.expedited {
				h.edit(expedited)
			}
			if c.refusal == "" {
				h.Expect(h.give(c.order)).To(end(operate.Applied, "is approved"))
				h.Expect(h.approvals()).To(HaveLen(1))
			} else {
				h.Expect(h.give(c.order)).To(end(operate.Refused, c.refusal))
				h.Expect(h.approvals()).To(BeEmpty())
			}
		})
	}
}

func TestAJoinersInstallCanBeApprovedWhateverTheAttemptHasComeTo(t *testing.T) {
	for name, change := range map[string]func(*v1alpha1.FleetRollout){
		"complete":     complete,
		"rolling back": rollBackOnAbort,
		"rolled back":  func(r *v1alpha1.FleetRollout) { r.Status.Outcome = v1alpha1.OutcomeRolledBack },
		"expedited":    expedited,
	} {
		t.Run(name, func(t *testing.T) {
			h := newStagedHub(t)
			h.edit(stopAsking)
			h.edit(change)
			h.edit(func(r *v1alpha1.FleetRollout) {
				r.Status.Holds = fixture.Decode[[]v1alpha1.Hold](`[
					{kind: InstallApproval, stage: dev, cause: it waits for another's approval, lift: {name: approve, argument: dev}}]`)
			})
			h.Expect(h.give(approve("staging"))).To(HaveField("Outcome", operate.Refused))
			h.Expect(h.give(approve("dev"))).To(end(operate.Pending, "it waits for another's approval"))
			h.afterWrite = h.editing(func(r *v1alpha1.FleetRollout) { r.Status.Holds = nil })
			h.Expect(h.give(approve(""))).To(end(operate.Applied, "stage dev is approved"))
		})
	}
}

func TestAnApprovalThatWouldNotCountAsAnothersIsRefused(t *testing.T) {
	// The attempt is of v2, so a spec with v3 has been undone.
	for _, c := range []struct{ spec, author, annotated, refusal string }{
		{"v2", "alice", "bob", "under policy production, the author may not approve stage dev, and you, alice, are the author"},
		{"v2", "bob", "alice", "fleetwave.io/author names you"},
		{"v2", "bob", "", "must first run: fleetwave author store -n apps"},
		{"v2", "bob", "bob", ""},
		{"v3", "bob", "alice", ""},
		{"v3", "", "bob", "an undo by annotation has no author"},
	} {
		h := newFlooredHub(t, "approval: Once, approverNotAuthor: true")
		h.edit(func(r *v1alpha1.FleetRollout) {
			r.Status.SpecRevisionName = c.spec
			r.Status.Author = c.author
			r.Annotations = map[string]string{v1alpha1.AuthorAnnotation: c.annotated}
		})
		if c.refusal == "" {
			h.Expect(h.give(approve("dev"))).To(HaveField("Outcome", operate.Applied))
		} else {
			h.Expect(h.give(approve("dev"))).To(end(operate.Refused, c.refusal))
			h.Expect(h.approvals()).To(BeEmpty())
		}
	}
}

func TestAnExpediteSaysWhatPoliciesStillAsk(t *testing.T) {
	h := newFlooredHub(t, "approval: Once, approverNotAuthor: true, minSuccessTime: 10m")
	h.afterWrite = h.editing(expedited)
	h.Expect(h.give(expedite)).To(And(
		end(operate.Applied, "expedited, but any windows, freezes, budgets and floors of policies night, production still hold"),
		end(operate.Applied, "stage dev needs an approval, not by the author, and a soak of 10m0s")))

	h.edit(func(r *v1alpha1.FleetRollout) { r.Status.Actions.BrokenGlass = &v1alpha1.BrokenGlass{By: "carol"} })
	h.Expect(h.give(expedite)).To(HaveField("Message", "attempt two is expedited"))
}

var breakGlass = operate.Order{Action: operate.ActionBreakGlass, Reason: "checkout is down"}

func (h *hub) exemptions() []v1alpha1.RolloutExemption {
	var list v1alpha1.RolloutExemptionList
	h.Expect(h.stored.List(h.ctx, &list)).To(Succeed())
	return list.Items
}

func TestTheGlassIsBrokenOnceTheStatusRecordsIt(t *testing.T) {
	h := newFlooredHub(t, "approval: Once")
	now := time.Now().Truncate(time.Second)
	recording := func(name func(client.Object) string, at time.Time) func(client.Object) error {
		return func(made client.Object) error {
			made.SetCreationTimestamp(metav1.NewTime(now))
			h.edit(func(r *v1alpha1.FleetRollout) {
				r.Status.Actions.BrokenGlass = &v1alpha1.BrokenGlass{Exemption: name(made), Time: metav1.NewTime(at)}
			})
			return nil
		}
	}
	another := func(client.Object) string { return "another" }
	h.Expect(h.give(breakGlass)).To(end(operate.Pending, "break-glass is on record"))
	h.afterWrite = recording(another, now.Add(-time.Minute))
	h.Expect(h.give(breakGlass)).To(HaveField("Outcome", operate.Pending), "an earlier one may not pass a stop switch")
	h.afterWrite = recording(another, now.Add(time.Second))
	h.Expect(h.give(breakGlass)).To(HaveField("Outcome", operate.Applied))
	h.afterWrite = recording(client.Object.GetName, now)
	h.Expect(h.give(breakGlass)).To(end(operate.Applied, "the glass is broken for attempt two"))
	h.afterWrite = h.editing(startAttemptThree)
	h.Expect(h.give(breakGlass)).To(beRefused(v1alpha1.RefusedAttemptOver, "attempt three has begun"))

	want := v1alpha1.RolloutExemptionSpec{Rollout: "store", AttemptID: "two", Reason: "checkout is down", ExemptedBy: "alice"}
	h.Expect(h.exemptions()).To(And(HaveLen(5), HaveEach(HaveField("Spec", want))))
}

func TestGlassThatWouldFreeNothingOrTheWrongAttemptIsNotBroken(t *testing.T) {
	for phrase, change := range map[string]func(*v1alpha1.FleetRollout){
		"is complete, so there is nothing to exempt": complete,
		"a rollback, which no policy delays":         rollBackOnAbort,
		"restored from a backup":                     restore,
		"has halted":                                 func(r *v1alpha1.FleetRollout) { r.Status.Outcome = v1alpha1.OutcomeHalted },
		"no policy binds store":                      func(r *v1alpha1.FleetRollout) { r.Status.ChangeControl = nil },
		"would break for revision 2":                 func(r *v1alpha1.FleetRollout) { r.Status.SpecPending = true },
		"or give --attempt two":                      func(r *v1alpha1.FleetRollout) { r.Status.ObservedGeneration = -1 },
	} {
		h := newFlooredHub(t, "approval: Once")
		h.edit(change)
		h.Expect(h.give(breakGlass)).To(end(operate.Refused, phrase))
		h.Expect(h.exemptions()).To(BeEmpty())
	}

	h := newFlooredHub(t, "approval: Once")
	h.edit(func(r *v1alpha1.FleetRollout) { r.Status.SpecPending = true })
	named := breakGlass
	named.AttemptID = "two"
	h.Expect(h.give(named)).To(HaveField("Outcome", operate.Pending))
	h.beforeWrite = failing(errForbidden)
	_, err := h.operator().Give(h.ctx, store, named)
	h.Expect(err).To(MatchError(ContainSubstring("needs the role fleetwave-break-glass")))
}

func TestTheGlassCanBeBrokenForWhatAPolicyHoldsOutsideTheWaves(t *testing.T) {
	for _, change := range []func(*v1alpha1.FleetRollout){complete, rollBackOnAbort} {
		h := newFlooredHub(t, "approval: Once")
		h.edit(change)
		h.edit(func(r *v1alpha1.FleetRollout) { r.Status.Holds = []v1alpha1.Hold{{Kind: v1alpha1.HoldDependency}} })
		h.Expect(h.give(breakGlass)).To(HaveField("Outcome", operate.Refused))
		h.edit(func(r *v1alpha1.FleetRollout) {
			r.Status.Holds = []v1alpha1.Hold{{Kind: v1alpha1.HoldClosed, Policy: "night"}}
		})
		h.Expect(h.give(breakGlass)).To(HaveField("Outcome", operate.Pending))
	}

	h := newFlooredHub(t, "approval: Once")
	h.edit(rollBackOnAbort)
	h.edit(func(r *v1alpha1.FleetRollout) { r.Finalizers = []string{v1alpha1.RolloutFinalizer} })
	h.Expect(h.stored.Delete(h.ctx, h.rollout())).To(Succeed())
	h.Expect(h.give(breakGlass)).To(HaveField("Outcome", operate.Pending))
	h.afterWrite = h.editing(func(r *v1alpha1.FleetRollout) { r.Finalizers = nil })
	h.Expect(h.give(breakGlass)).To(end(operate.Applied, "the deletion of store has ended"))
}

func TestADetachNamesItsAuthorOnlyWhereThereWasOne(t *testing.T) {
	for _, c := range []struct{ before, after map[string]string }{
		{nil, nil},
		{map[string]string{v1alpha1.AuthorAnnotation: "bob", "a": "b"}, map[string]string{v1alpha1.AuthorAnnotation: "alice", "a": "b"}},
	} {
		h := newHub(t)
		h.edit(func(r *v1alpha1.FleetRollout) {
			r.Annotations = c.before
			r.Finalizers = []string{v1alpha1.RolloutFinalizer}
		})
		h.Expect(h.operator().Detach(h.ctx, h.rollout())).To(Succeed())
		h.Expect(h.rollout()).To(And(Satisfy(operate.Orphans), HaveField("Annotations", Equal(c.after))))
	}
}

func TestAnActionThatAStopSwitchWillHoldSaysSo(t *testing.T) {
	const held = "but it starts no cluster that is suspended by policy fire; if it cannot wait: fleetwave break-glass store -n apps"
	undo := operate.Order{Action: v1alpha1.ActionUndo, Revision: 1}
	for _, order := range []operate.Order{undo, {Action: v1alpha1.ActionRetry}, {Action: v1alpha1.ActionResume}} {
		h := newFlooredHub(t, "approval: Once")
		h.afterWrite = h.logging(yes)
		h.Expect(h.give(order)).To(HaveField("Message", yes.Message))

		h.edit(func(r *v1alpha1.FleetRollout) {
			r.Status.ChangeControl.Suspensions = []v1alpha1.RolloutSuspension{{Policy: "fire"}}
		})
		h.Expect(h.give(order)).To(end(operate.Applied, held))
		h.Expect(h.give(pause)).To(HaveField("Message", yes.Message))

		h.edit(func(r *v1alpha1.FleetRollout) { r.Status.RollbackCause = v1alpha1.RollbackOnRequest })
		h.Expect(h.give(order)).To(HaveField("Message", yes.Message))
	}
}
