package release_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestBatchPartitionHoldsWithNoDeadline(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.submit("v2")
	for _, step := range []struct{ partition, updated int32 }{{0, 1}, {1, 5}, {0, 5}} {
		m.plan().BatchPartition = &step.partition
		m.settle()
		m.after(24 * time.Hour)
		g.Expect(m.pods()).To(Equal(pods{"v1": 10 - step.updated, "v2": step.updated}))
		g.Expect(m.message()).To(And(HavePrefix("Paused"), ContainSubstring("raise or remove it")))
	}
	m.plan().BatchPartition = ptr.To[int32](2)
	m.settle()
	g.Expect(m.br.Status).To(And(
		HaveField("RollingState", v1alpha1.RolloutSucceed), HaveField("TargetGeneration", "v2"),
		HaveField("LastAppliedPodTemplateIdentifier", "v2")))
}

func TestBatchPartitionHoldsBackAllOfOneStep(t *testing.T) {
	g, m := NewWithT(t), newModel(10, workload.Pace{Strategy: v1alpha1.Recreate})
	m.plan().BatchPartition = ptr.To[int32](1)
	m.submit("v2")
	m.settle()
	m.after(time.Hour)
	g.Expect(m.pods()).To(Equal(pods{"v1": 10}))
	g.Expect(m.br.Status.LastAppliedPodTemplateIdentifier).To(Equal("v1"))

	m.plan().BatchPartition = nil
	m.settle()
	g.Expect(m.pods()).To(Equal(pods{"v2": 10}))
}

func TestInstanceIntervalMovesOnePodAtATime(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.plan().RolloutBatches[1].InstanceInterval = 3600
	m.submit("v2")
	for updated := int32(2); updated < 5; updated++ {
		g.Expect(m.settle().RecheckAfter).To(Equal(time.Hour))
		m.after(time.Hour - time.Second)
		g.Expect(m.pods()).To(Equal(pods{"v1": 10 - updated, "v2": updated}))
		*m.now = m.now.Add(time.Second)
	}
	m.settle()
	g.Expect(m.message()).To(HavePrefix("Succeeded"))
}

func TestTargetSizeAloneResizesInBatches(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.plan().RolloutBatches = batches("20%")
	for _, step := range []struct{ size, first int32 }{{20, 12}, {5, 17}} {
		original := m.size
		m.plan().TargetSize = &step.size
		m.plan().BatchPartition = ptr.To[int32](0)
		m.settle()
		g.Expect(m.pods()).To(Equal(pods{"v1": step.first}))
		g.Expect(m.br.Status).To(And(HaveField("RolloutOriginalSize", original), HaveField("RolloutTargetSize", step.size)))
		m.plan().BatchPartition = nil
		m.settle()
		g.Expect(m.pods()).To(Equal(pods{"v1": step.size}))
	}

	m.plan().TargetSize = ptr.To[int32](15)
	m.plan().BatchPartition = ptr.To[int32](0)
	m.settle()
	m.order(v1alpha1.AbortAnnotation)
	m.settle()
	g.Expect(m.pods()).To(Equal(pods{"v1": 5}))
}

func TestPromoteSkipsBatchesAndGates(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.plan().RolloutWebhooks = everyHook()[:2]
	m.answer = answering("post", "")
	m.plan().CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors"}}
	m.plan().BatchPartition = ptr.To[int32](0)
	m.submit("v2")
	m.settle()
	m.order(v1alpha1.PromoteAnnotation)
	m.settle()
	g.Expect(m.message()).To(Equal("Succeeded: released by promotion"))
	g.Expect(m.called).To(Equal([]string{"end finalising 0"}))

	m.submit("v3")
	m.settle()
	g.Expect(m.pods()).To(Equal(pods{"v2": 9, "v3": 1}), "the annotation named the last release")
}

func TestAbortWinsFromEveryState(t *testing.T) {
	for _, template := range []string{"v2", "broken"} {
		for _, promoted := range []bool{false, true} {
			for steps := 1; steps < 80; steps++ {
				m := tenPods()
				m.br.Spec.OnFailure = v1alpha1.FailureHold
				m.br.Spec.RollbackInBatches = true
				m.plan().RolloutWebhooks = everyHook()
				m.submit(template)
				for range steps {
					m.carryOut(m.decide())
					m.start(10)
					*m.now = m.now.Add(deadline / 40)
					if promoted {
						m.order(v1alpha1.PromoteAnnotation)
					}
				}
				if m.stable() == template {
					break
				}
				from := m.br.Status.ReleaseProgress
				m.plan().Paused = true
				m.order(v1alpha1.AbortAnnotation)
				m.settle()
				NewWithT(t).Expect(m.pods()).To(Equal(pods{"v1": 10}), "from %+v", from)
				NewWithT(t).Expect(m.br.Status).To(And(
					HaveField("RollingState", v1alpha1.RolloutFailed), HaveField("Failure.Reason", v1alpha1.ReasonAborted)))
			}
		}
	}
}

func TestRollbackInBatchesFollowsThePlanOverThePodsThatNeedIt(t *testing.T) {
	for trigger, begin := range map[string]func(*model){
		"a failure":           func(m *model) { m.invalid = "refused" },
		"the stable template": func(m *model) { m.submit("v1") },
	} {
		g, m := NewWithT(t), pausedAtFive()
		m.br.Spec.RollbackInBatches = true
		m.plan().RolloutBatches[0].Pause = &metav1.Duration{Duration: time.Hour}
		begin(m)
		m.settle()
		for _, stable := range []int32{6, 8} {
			g.Expect(m.pods()).To(Equal(pods{"v1": stable, "v2": 10 - stable}), trigger)
			m.after(59 * time.Minute)
			g.Expect(m.message()).To(ContainSubstring("reverting: batch"), trigger)
			m.after(time.Minute)
		}
		g.Expect(m.pods()).To(Equal(pods{"v1": 10}), trigger)
		g.Expect(m.set("v1").created).To(BeEquivalentTo(5), trigger)
		g.Expect(m.held).To(BeFalse(), trigger)
	}
}

func TestWaitResumeWaitsForTheWorkloadAfterTheHandBack(t *testing.T) {
	for policy, want := range map[v1alpha1.FinalizingPolicy]v1alpha1.RollingState{
		"": v1alpha1.RolloutSucceed, v1alpha1.FinalizeWaitResume: v1alpha1.Finalising,
	} {
		g, m := NewWithT(t), newModel(10, workload.Pace{Strategy: v1alpha1.IncreaseFirst, Step: 3, Tolerated: 2})
		m.br.Spec.FinalizingPolicy = policy
		m.submit("v2")
		for m.stable() != "v2" {
			m.carryOut(m.decide())
			m.start(10)
		}
		m.set("v2").ready = 7
		for range 5 {
			m.carryOut(m.decide())
		}
		g.Expect(m.held).To(BeFalse())
		g.Expect(m.br.Status.RollingState).To(Equal(want))
		m.set("v2").ready = 8
		g.Expect(m.decide().Status.RollingState).To(Equal(v1alpha1.RolloutSucceed))
	}
}

func TestEachWorkloadEventAndItsReaction(t *testing.T) {
	for event, c := range map[release.Event]struct {
		change  func(*model, *release.Facts)
		message string
	}{
		release.WorkloadNormalState: {func(*model, *release.Facts) {}, "batch 1 of 3: 1 of 1 pods ready"},
		release.WorkloadUnknownState: {func(_ *model, f *release.Facts) {
			*f = release.Facts{Unknown: "timeout"}
		}, "cannot read the workload: timeout"},
		release.WorkloadHasGone:          {func(_ *model, f *release.Facts) { f.Missing = true }, "looking for"},
		release.WorkloadStillReconciling: {func(_ *model, f *release.Facts) { f.Reconciling = true }, "batch 1 of 3"},
		release.WorkloadReplicasChanged:  {func(_ *model, f *release.Facts) { f.Size = 20 }, "batch 1 of 3: 1 of 2 pods ready"},
		release.WorkloadPodTemplateChanged: {func(m *model, f *release.Facts) {
			m.submit("v3")
			*f = m.facts()
		}, "abandoning"},
		release.WorkloadRollbackInBatch: {func(m *model, f *release.Facts) {
			m.submit("v1")
			*f = m.facts()
		}, "abandoning"},
	} {
		g, m := NewWithT(t), tenPods()
		m.plan().RolloutBatches = batches("10%", "40%")
		m.submit("v2")
		for m.br.Status.BatchRollingState != v1alpha1.BatchVerifying {
			m.carryOut(m.decide())
			m.start(10)
		}
		facts := m.facts()
		c.change(m, &facts)
		next := release.Step(&m.br, facts, *m.now)
		m.br.Status = next.Status
		g.Expect(next.Event).To(Equal(event))
		g.Expect(m.message()).To(ContainSubstring(c.message))
		if passed := next.Status.BatchRollingState == v1alpha1.BatchFinalizing; passed != (event == release.WorkloadNormalState) {
			t.Errorf("%s: the batch is %s", event, next.Status.BatchRollingState)
		}
	}
}
