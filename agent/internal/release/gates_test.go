package release_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

func everyHook() []v1alpha1.RolloutWebhook {
	return []v1alpha1.RolloutWebhook{
		{Type: v1alpha1.FinalizeRolloutHook, Name: "end"}, {Type: v1alpha1.PostBatchRolloutHook, Name: "post"},
		{Type: v1alpha1.PreBatchRolloutHook, Name: "pre"}, {Type: v1alpha1.InitializeRolloutHook, Name: "begin"},
	}
}

// answering gives one outcome to the hook or metric of a name, and Good to all else.
func answering(name string, outcome v1alpha1.GateOutcome) func(gate.Call) v1alpha1.GateOutcome {
	return func(call gate.Call) v1alpha1.GateOutcome {
		if !call.Preflight && (len(call.Hooks) > 0 && call.Hooks[0].Name == name || len(call.Metrics) > 0 && call.Metrics[0].Name == name) {
			return outcome
		}
		return v1alpha1.GateGood
	}
}

func (m *model) minutes(n int) {
	for range n {
		m.after(time.Minute)
	}
}

func TestHooksAreCalledInTheirPhases(t *testing.T) {
	m := tenPods()
	m.plan().RolloutWebhooks = everyHook()
	m.plan().RolloutBatches = batches("0")
	m.plan().RolloutBatches[0].BatchRolloutWebhooks = []v1alpha1.RolloutWebhook{{Type: v1alpha1.PreBatchRolloutHook, Name: "own"}}
	m.submit("v2")
	m.settle()
	NewWithT(t).Expect(m.called).To(Equal([]string{
		"begin initializing 0", "pre batchInitializing 1", "own batchInitializing 1", "post batchFinalizing 1",
		"pre batchInitializing 2", "post batchFinalizing 2", "end finalising 0",
	}))
}

func TestOneStepRunsItsGatesOnce(t *testing.T) {
	g, m := NewWithT(t), newModel(3, workload.Pace{Strategy: v1alpha1.Recreate})
	m.plan().RolloutWebhooks = everyHook()[1:2]
	m.plan().RolloutBatches[1].BatchRolloutWebhooks = []v1alpha1.RolloutWebhook{{Type: v1alpha1.PostBatchRolloutHook, Name: "own"}}
	m.submit("v2")
	m.settle()
	g.Expect(m.called).To(Equal([]string{"post batchFinalizing 1", "own batchFinalizing 1"}), "Recreate stands for every batch")

	m.called = nil
	m.submit("v2")
	m.settle()
	g.Expect(m.called).To(Equal([]string{"post batchFinalizing 1"}), "no batch runs if no pod changes")
}

func TestAHookThatNeverPassesFailsAtTheDeadlineAndBlocksNoRevert(t *testing.T) {
	for hook, created := range map[string]int{"begin": 0, "pre": 0, "post": 1, "end": 10} {
		for _, outcome := range []v1alpha1.GateOutcome{v1alpha1.GateError, ""} {
			g, m := NewWithT(t), tenPods()
			m.plan().RolloutWebhooks = everyHook()
			m.answer = answering(hook, outcome)
			m.submit("v2")
			m.settle()
			m.minutes(9)
			g.Expect(m.message()).To(And(HavePrefix("Progressing"), ContainSubstring("hook "+hook)))
			m.minutes(1)
			g.Expect(m.message()).To(And(HavePrefix("GateFailed"), HaveSuffix("given up after 10m0s; reverted to the stable revision")))
			g.Expect(m.set("v2").created).To(BeEquivalentTo(created))
			g.Expect(m.pods()).To(Equal(pods{"v1": 10}))
		}
	}
}

func TestFinalizeHooksHearOfEveryEnd(t *testing.T) {
	g, m := NewWithT(t), pausedAtFive()
	m.plan().RolloutWebhooks = everyHook()[:1]
	m.answer = answering("end", v1alpha1.GateError)
	m.submit("broken")
	m.settle()
	m.after(deadline)
	m.submit("v3")
	m.settle()
	m.br.DeletionTimestamp = &metav1.Time{}
	m.br.Finalizers = []string{v1alpha1.ReleaseFinalizer}
	for next := m.decide(); next.Unfinished; next = m.decide() {
		m.carryOut(next)
		m.start(10)
	}
	g.Expect(m.called).To(Equal([]string{"end rolloutAbandoning 0", "end rolloutFailing 0", "end RolloutDeletingState 0"}))
}

func TestANewRevisionInheritsNoResult(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.plan().RolloutWebhooks = everyHook()[2:]
	m.plan().CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors", PassAfter: 5}}
	m.submit("v2")
	m.settle()
	m.minutes(4)
	g.Expect(m.message()).To(ContainSubstring("batch 1 of 3: metric errors: 4 of 5 good samples"))

	m.called = nil
	m.submit("v3")
	m.settle()
	m.minutes(1)
	g.Expect(m.message()).To(ContainSubstring("batch 1 of 3: metric errors: 1 of 5 good samples"))
	g.Expect(m.called).To(Equal([]string{"begin initializing 0", "pre batchInitializing 1"}))
}

func TestMetricsMayOutlastTheDeadlineAndGoOnThroughAPause(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.plan().CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors", PassAfter: 15}}
	m.plan().RolloutBatches[0].Pause = &metav1.Duration{Duration: time.Hour}
	m.submit("v2")
	m.settle()
	m.minutes(20)
	g.Expect(m.message()).To(HaveSuffix("batch 1 of 3: ready; pausing for 1h0m0s"))

	m.answer = answering("errors", v1alpha1.GateBreach)
	m.minutes(2)
	g.Expect(m.message()).To(And(
		HavePrefix("GateFailed: batch 1 of 3: metric errors: 2 samples were bad"), HaveSuffix("reverted to the stable revision")))
	g.Expect(m.br.Status.BatchRollingState).To(Equal(v1alpha1.BatchVerifyFailed))
}

func TestAnEmptyBatchsMetricsWaitForUpdatedPods(t *testing.T) {
	m := tenPods()
	m.plan().RolloutBatches = batches("0", "1")
	m.plan().RolloutBatches[0].CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors"}}
	m.submit("v2")
	m.settle()
	NewWithT(t).Expect(m.message()).To(HaveSuffix("batch 2 of 3: metric errors: 0 of 3 good samples"))
}

func TestAGateThatCannotRunStallsBeforeAnyPodChanges(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.plan().RolloutBatches[2].CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors"}}
	m.answer = func(gate.Call) v1alpha1.GateOutcome { return v1alpha1.GateError }
	m.submit("v2")
	m.settle()
	g.Expect(m.message()).To(Equal("InvalidSpec: as told"))
	g.Expect(m.br.Status.Failure).To(BeNil())

	m.after(deadline)
	g.Expect(m.message()).To(HaveSuffix("given up after 10m0s; no pod was changed"))
	g.Expect(m.set("v2").created).To(BeZero())
}

func TestAScaleToZeroPassesNoMetric(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.plan().CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors"}}
	m.answer = answering("errors", v1alpha1.GateError)
	m.submit("v2")
	m.settle()
	m.scale(0)
	m.minutes(20)
	g.Expect(m.message()).To(HaveSuffix("its metrics wait for pods"))

	m.scale(10)
	m.minutes(2)
	g.Expect(m.pods()).To(Equal(pods{"v1": 9, "v2": 1}))
}

func TestABatchThatGrowsRunsItsHooksAgain(t *testing.T) {
	for cause, grow := range map[string]func(*model){
		"an edit": func(m *model) { m.plan().RolloutBatches[1].Replicas = batches("80%")[0].Replicas },
		"a scale from zero": func(m *model) {
			m.scale(0)
			m.settle()
			m.scale(10)
		},
	} {
		g, m := NewWithT(t), tenPods()
		m.plan().RolloutWebhooks = everyHook()[1:2]
		m.plan().BatchPartition = new(int32(1))
		m.submit("v2")
		m.settle()
		m.answer = answering("post", v1alpha1.GateError)
		grow(m)
		m.settle()
		g.Expect(m.message()).To(HaveSuffix("batch 2 of 3: post-batch-rollout hook post: as told"), cause)
	}
}

func TestPausedAndBatchPartitionHoldAReleaseThatWaitsForAHook(t *testing.T) {
	for _, c := range []struct {
		hook v1alpha1.HookType
		hold func(*v1alpha1.RolloutPlan)
	}{
		{v1alpha1.PreBatchRolloutHook, func(plan *v1alpha1.RolloutPlan) { plan.BatchPartition = new(int32(0)) }},
		{v1alpha1.FinalizeRolloutHook, func(plan *v1alpha1.RolloutPlan) { plan.Paused = true }},
	} {
		g, m := NewWithT(t), tenPods()
		m.plan().RolloutWebhooks = []v1alpha1.RolloutWebhook{{Type: c.hook, Name: "approval"}}
		m.answer = func(call gate.Call) v1alpha1.GateOutcome {
			if call.Preflight || call.Scope.Batch == 1 {
				return v1alpha1.GateGood
			}
			return v1alpha1.GateError
		}
		m.submit("v2")
		m.settle()
		before := m.pods()
		c.hold(m.plan())
		m.minutes(20)
		m.answer = nil
		m.minutes(1)
		g.Expect(m.message()).To(HavePrefix("Paused"), c.hook)
		g.Expect(m.pods()).To(Equal(before))
	}
}
