package fleet_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestAStagesGatesStayOnShowUntilTheNextGroupIsJudged(t *testing.T) {
	w := installed(t, allAtOnce, "a", "b")
	w.Stages[0].Gates = &v1alpha1.FleetGates{CanaryMetric: []v1alpha1.CanaryMetric{{Name: "checkouts", PassAfter: 1}}}
	shown := func() []v1alpha1.GateStatus { return w.Rollout.Status.Stages[0].Gates }
	preflight := HaveField("Type", v1alpha1.PreflightGate)
	passedAfter := func(group int32) v1alpha1.GateStatus {
		return v1alpha1.GateStatus{PassedAfterGroup: &group, GateResult: v1alpha1.GateResult{
			Type: v1alpha1.MetricGate, Name: "checkouts", LastOutcome: v1alpha1.GateGood, Message: "as told", Good: 1,
		}}
	}
	w.release("v2")
	w.finish(w.answerGates(v1alpha1.GateGood))
	w.after(time.Minute)
	started := w.answerGates(v1alpha1.GateGood)
	w.Expect(started).To(ConsistOf("b"))
	w.Expect(shown()).To(ConsistOf(preflight, passedAfter(0)))

	w.finish(started)
	w.Expect(shown()).To(ConsistOf(preflight, And(HaveField("PassedAfterGroup", BeNil()), HaveField("Good", BeZero()))))
	w.expectState(reconciling, v1alpha1.ReasonProgressing, "the gates after group 1: metric checkouts: 0 of 1 good samples")

	w.after(time.Minute)
	w.answerGates(v1alpha1.GateGood)
	w.Expect(w.Rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeCompleted))
	w.Expect(shown()).To(ConsistOf(preflight, passedAfter(1)))

	w.release("v3")
	w.Expect(shown()).To(ConsistOf(preflight))
}
