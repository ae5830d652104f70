package fleet_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// chain has the stages prod, middle and last, each after the one before.
func chain(t *testing.T, first, middle, last string) *world {
	w := newWorld(t, allAtOnce, first)
	w.addStage("middle", allAtOnce, middle)
	w.addStage("last", allAtOnce, last)
	w.Stages[1].After, w.Stages[2].After = []string{"prod"}, []string{"middle"}
	return w
}

func (w *world) grant(approval v1alpha1.RolloutApprovalSpec) {
	approval.AttemptID, approval.ApprovedBy = w.Rollout.Status.Attempt.ID, "lead"
	meta := metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(w.now)}
	w.Approvals = append(w.Approvals, v1alpha1.RolloutApproval{ObjectMeta: meta, Spec: approval})
}

func (w *world) approve(approval v1alpha1.RolloutApprovalSpec) []string {
	w.grant(approval)
	return w.settle()
}

// answerGates replies to the calls that are under way.
func (w *world) answerGates(outcome v1alpha1.GateOutcome) []string {
	w.Expect(w.last.Calls).NotTo(BeEmpty())
	w.Replies = map[string]gate.Reply{}
	for _, call := range w.last.Calls {
		w.Replies[call.ID] = gate.Reply{Outcome: outcome, Message: "as told"}
	}
	return w.settle()
}

func TestCheckStagesRefusesWhatCouldNeverStart(t *testing.T) {
	g := NewWithT(t)
	stages := []v1alpha1.Stage{{Name: "a", After: []string{"c"}}, {Name: "b", After: []string{"a"}}, {Name: "c"}}
	g.Expect(fleet.CheckStages(stages)).To(Succeed())
	stages[2].After = []string{"b"}
	g.Expect(fleet.CheckStages(stages)).To(MatchError(And(
		ContainSubstring("spec.placementRefs[0].after"), ContainSubstring("would wait for itself"))))
	stages[2].After = []string{"d"}
	g.Expect(fleet.CheckStages(stages)).To(MatchError(ContainSubstring(`spec.placementRefs[2].after[0]: Invalid value: "d"`)))
}

func TestAClusterWithNoStageLabelGoesLastOrNotAtAll(t *testing.T) {
	w := chain(t, "a", "b", "")
	w.Clusters["unlabelled"] = fleet.Cluster{Reachable: true}
	w.Expect(w.finish(w.release("v1"))).To(Equal([]string{"a", "b"}))

	w.decide(2, "a b unlabelled")
	w.finish(w.settle())
	w.Expect(w.finish(w.release("v2"))).To(Equal([]string{"a", "b", "unlabelled"}))
}

func TestAnEmptyStageBlocksUnlessItIsAllowed(t *testing.T) {
	w := chain(t, "a", "", "c")
	w.Expect(w.finish(w.release("v1"))).To(Equal([]string{"a"}))
	w.expectState(reconciling, v1alpha1.ReasonBlocked, "stage last waits for stage middle, which has no reachable cluster")
	w.Stages[1].AllowEmpty = true
	w.Expect(w.settle()).To(ConsistOf("c"))
	w.Expect(w.Rollout.Status.Stages[1].WaitsFor).To(ContainSubstring("allowEmpty passes it over"))

	w = chain(t, "", "", "c")
	w.Stages[1].AllowEmpty = true
	w.Expect(w.release("v1")).To(BeEmpty())
	w.expectState(reconciling, v1alpha1.ReasonBlocked, "stage prod, which has no reachable cluster")
}

func TestAStageThatSucceededNowhereOpensNothing(t *testing.T) {
	w := chain(t, "a", "b", "c")
	w.Stages[0].Strategy = w.parse(`{type: All, all: {maxFailures: 100%}}`)
	w.Expect(w.report(broken, w.release("v1")...)).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonHalted, "stage prod succeeded on no cluster")
}

func TestAnApprovalIsForOneGroupOrStageOfOneAttempt(t *testing.T) {
	w := installed(t, oneByOne, "a b", "c")
	w.Stages[0].Approval = v1alpha1.ApprovePerGroup
	w.Expect(append(w.release("v2"), w.approve(v1alpha1.RolloutApprovalSpec{Stage: "prod"})...)).To(BeEmpty())
	w.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "fleetwave approve web prod --group 0 -n apps --attempt id2")
	w.Expect(w.finish(w.approve(v1alpha1.RolloutApprovalSpec{Stage: "prod", Group: new(int32(0))}))).To(Equal([]string{"a", "b"}))
	w.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "approval of group 1")
	w.Expect(w.Rollout.Status.Stages[0].ApprovedBy).To(Equal("lead"))

	w.Stages[0].Approval = v1alpha1.ApproveOnce
	w.Expect(w.release("v3")).To(BeEmpty())
	w.Expect(w.finish(w.approve(v1alpha1.RolloutApprovalSpec{Stage: "prod"}))).To(Equal([]string{"a", "b", "c"}))
}

func TestExpediteDropsSoaksAndApprovalsAndKeepsConcurrency(t *testing.T) {
	w := installed(t, `{type: Progressive, progressive: {maxConcurrency: 1, minSuccessTime: 1h}}`, "a b")
	w.Stages[0].Approval = v1alpha1.ApproveOnce
	w.release("v2")
	w.Expect(w.approve(v1alpha1.RolloutApprovalSpec{Expedite: true})).To(ConsistOf("a"))
	w.Expect(w.order("a").Expedited).To(BeTrue())
	w.Expect(w.report(healthy, "a")).To(ConsistOf("b"))
	w.Expect(w.release("v3")).To(BeEmpty())
}

func TestFleetGatesStandAfterEachGroup(t *testing.T) {
	w := rollingBack(t, allAtOnce, "a", "b", "c")
	w.Stages[0].Gates = &v1alpha1.FleetGates{
		CanaryMetric:    []v1alpha1.CanaryMetric{{Name: "checkouts", PassAfter: 1, FailAfter: 1}},
		RolloutWebhooks: []v1alpha1.RolloutWebhook{{Type: v1alpha1.PostGroupHook, Name: "smoke"}},
	}
	w.Expect(append(w.release("v2"), w.answerGates(v1alpha1.GateError)...)).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonInvalidSpec, "spec.placementRefs[0].gates: as told")
	w.after(time.Second)
	w.Expect(w.finish(w.answerGates(v1alpha1.GateGood))).To(Equal([]string{"a"}))

	w.after(time.Minute)
	w.Expect(w.answerGates(v1alpha1.GateGood)).To(BeEmpty())
	w.expectState(reconciling, v1alpha1.ReasonProgressing, "the gates after group 0: post-group hook smoke")
	w.Expect(w.finish(w.answerGates(v1alpha1.GateGood))).To(Equal([]string{"b"}))

	w.after(time.Minute)
	w.Expect(w.last.Calls).To(ConsistOf(HaveField("Scope", And(
		HaveField("UpdatedClusters", ConsistOf("a", "b")), HaveField("GroupClusters", ConsistOf("b"))))))
	w.Expect(w.finish(w.answerGates(v1alpha1.GateBreach))).To(Equal([]string{"a", "b"}))
	w.expectState(stalled, v1alpha1.ReasonRolledBack, "Cause: stage prod: the gates after group 1: metric checkouts")
	w.Expect(w.sent()).To(HaveEach("v1"))
}

func TestRenumberedGroupsInheritNoGateAndNoApproval(t *testing.T) {
	w := installed(t, byGroup, "canary", "b c")
	w.Stages[0].Approval = v1alpha1.ApprovePerGroup
	w.Stages[0].Gates = &v1alpha1.FleetGates{RolloutWebhooks: []v1alpha1.RolloutWebhook{{Type: v1alpha1.PostGroupHook, Name: "smoke"}}}
	first := v1alpha1.RolloutApprovalSpec{Stage: "prod", Group: new(int32(0))}
	w.release("v2")
	w.answerGates(v1alpha1.GateGood)
	w.finish(w.approve(first))

	w.setReachable("canary", false)
	w.Expect(append(w.place("b c"), w.answerGates(v1alpha1.GateGood)...)).To(BeEmpty())
	w.expectState(reconciling, v1alpha1.ReasonAwaitingApproval, "group 0")
	w.after(time.Second)
	w.Expect(w.finish(w.approve(first))).To(ConsistOf("b", "c"))
	w.Expect(w.last.Calls).To(ConsistOf(HaveField("Scope.GroupClusters", ConsistOf("b", "c"))))
}

func TestGatesLetNoGroupFollowOneThatFailed(t *testing.T) {
	w := installed(t, allAtOnce, "a", "b")
	w.Stages[0].Gates = &v1alpha1.FleetGates{}
	w.Expect(w.report(broken, w.release("v2")...)).To(BeEmpty())
}

func TestOnlyItsOwnStartsShowThatAStageWasOpened(t *testing.T) {
	w := chain(t, "", "b c", "")
	w.release("v1")
	w.Expect(w.act(v1alpha1.SkipAnnotation, "b")).To(BeEmpty())

	w = chain(t, "canary", "canary b", "")
	w.release("v1")
	w.Expect(w.place("")).To(BeEmpty())
}
