package release_test

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

type pods = map[string]int32

func tenPods() *model { return newModel(10, workload.Pace{Strategy: v1alpha1.IncreaseFirst, Step: 3}) }

// pausedAtFive has released v2 as far as the second batch, which then pauses for an hour.
func pausedAtFive() *model {
	m := tenPods()
	m.br.Spec.RolloutPlan.RolloutBatches[1].Pause = &metav1.Duration{Duration: time.Hour}
	m.submit("v2")
	m.settle()
	return m
}

// states runs a release to its end, and returns each state that was stored.
func (m *model) states() (states []string) {
	for range 50 {
		m.carryOut(m.decide())
		m.start(10)
		states = append(states, string(m.br.Status.RollingState)+" "+string(m.br.Status.BatchRollingState))
	}
	return slices.Compact(states)
}

func TestAReleasePassesThroughEachState(t *testing.T) {
	m := tenPods()
	m.br.Spec.RolloutPlan.RolloutBatches = nil
	m.submit("v2")
	NewWithT(t).Expect(m.states()).To(Equal([]string{
		"locatingTargetApp ", "verifyingSpec ", "initializing ",
		"rollingInBatches batchInitializing", "rollingInBatches batchInRolling", "rollingInBatches batchVerifying",
		"rollingInBatches batchFinalizing", "rollingInBatches batchReady", "finalising batchReady", "rolloutSucceed batchReady",
	}))
}

func TestNothingIsWrittenAtRest(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	before := m.br.Status
	m.set("v1").ready = 4
	*m.now = m.now.Add(24 * time.Hour)
	g.Expect(m.decide()).To(Equal(release.Decision{Status: before, Event: release.WorkloadNormalState}))
}

func TestAPauseEndsUnpromptedAndDoesNotUseUpTheDeadline(t *testing.T) {
	g, m := NewWithT(t), pausedAtFive()
	g.Expect(m.after(59 * time.Minute).RecheckAfter).To(Equal(time.Minute))
	g.Expect(m.pods()).To(Equal(pods{"v1": 5, "v2": 5}))

	m.set("v2").ready = 4
	m.decide()
	g.Expect(m.decide().RecheckAfter).To(Equal(deadline))
	g.Expect(m.settle().RecheckAfter).To(Equal(time.Hour), "the pause starts again")
	m.after(time.Hour)
	g.Expect(m.message()).To(Equal("Succeeded: released in 3 batches"))
}

func TestAPodThatKeepsCrashingUsesUpTheDeadline(t *testing.T) {
	m := pausedAtFive()
	for range 4 {
		m.set("v2").ready = 4
		m.decide()
		*m.now = m.now.Add(deadline / 3)
		m.decide()
		m.after(time.Minute)
	}
	NewWithT(t).Expect(m.message()).To(And(ContainSubstring("batch 2 of 3: no progress for 10m0s"), ContainSubstring("reverted")))
}

func TestPausedStopsTheDeadlineButNotARevert(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.submit("broken")
	m.settle()
	m.br.Spec.RolloutPlan.Paused = true
	m.after(time.Hour)
	g.Expect(m.message()).To(HavePrefix("Paused: paused in batch 1 of 3"))

	m.br.Spec.RolloutPlan.Paused = false
	g.Expect(m.settle().RecheckAfter).To(Equal(deadline))
	*m.now = m.now.Add(deadline)
	g.Expect(m.decide().Status.RollingState).To(Equal(v1alpha1.RolloutFailing))
	m.br.Spec.RolloutPlan.Paused = true
	m.settle()
	g.Expect(m.pods()).To(Equal(pods{"v1": 10}))
}

func TestShrinkingThePlanTakesNoPodBack(t *testing.T) {
	m := pausedAtFive()
	m.br.Spec.RolloutPlan.RolloutBatches[1].Replicas = m.br.Spec.RolloutPlan.RolloutBatches[0].Replicas
	m.settle()
	NewWithT(t).Expect(m.pods()).To(Equal(pods{"v1": 5, "v2": 5}))
}

func TestAStuckRevertRemovesNoServingPod(t *testing.T) {
	g, m := NewWithT(t), pausedAtFive()
	m.invalid = "spec.workload: refused"
	for range 30 {
		m.carryOut(m.decide())
		*m.now = m.now.Add(time.Minute)
	}
	g.Expect(m.message()).To(ContainSubstring("the revert is stuck: 5 of 10 stable pods ready"))
	g.Expect(m.set("v2").ready).To(BeEquivalentTo(5))

	m.settle()
	g.Expect(m.pods()).To(Equal(pods{"v1": 10}))
}

func TestALowerAttemptIsIgnored(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.submit("v2")
	m.settle()
	m.submit("v0")
	m.br.Spec.Fleet.Attempt.Number = 1
	m.settle()
	g.Expect(m.message()).To(HavePrefix("StaleAttempt: ignoring attempt 1, since this cluster has seen attempt 2"))
	g.Expect(m.pods()).To(Equal(pods{"v2": 10}))
}

func TestAFailedRevisionIsTriedAgainOnlyByANewAttempt(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.submit("broken")
	m.settle()
	m.after(deadline)
	m.uid = "second"
	m.after(time.Hour)
	g.Expect(m.set("broken").created).To(BeEquivalentTo(1))

	m.submit("broken")
	m.settle()
	g.Expect(m.pods()).To(Equal(pods{"v1": 10, "broken": 1}))
}

func TestARecreatedWorkloadVoidsTheSuccess(t *testing.T) {
	m := tenPods()
	m.uid = "second"
	NewWithT(t).Expect(m.decide().Status.RollingState).To(Equal(v1alpha1.LocatingTargetApp))
}

func TestAnInvalidSiblingMovesNoPod(t *testing.T) {
	g, web, api := NewWithT(t), tenPods(), tenPods()
	web.siblings = []*model{api}
	api.siblings = []*model{web}
	api.invalid = "spec.workload: refused"
	web.submit("v2")
	api.submit("v2")
	web.settle()
	g.Expect(web.message()).To(ContainSubstring("to be verified"))

	api.settle()
	web.settle()
	g.Expect(web.message()).To(HavePrefix(v1alpha1.ReasonSiblingFailed))
	g.Expect(web.set("v2").created).To(BeZero())
}

func TestDeletionWaitsForTheStableRevision(t *testing.T) {
	g, m := NewWithT(t), pausedAtFive()
	m.br.DeletionTimestamp = &metav1.Time{Time: *m.now}
	g.Expect(m.decide()).To(And(HaveField("Unfinished", true), HaveField("Status.RollingState", v1alpha1.RolloutDeleting)))
	g.Expect(m.settle().Unfinished).To(BeFalse())
	g.Expect(m.pods()).To(Equal(pods{"v1": 10}))
	g.Expect(m.held).To(BeFalse())
}

func TestTheManifestHashIsTheSameInEveryBuild(t *testing.T) {
	var br v1alpha1.BatchRelease
	br.Spec.Workload.Raw = []byte("{}")
	NewWithT(t).Expect(attempt.ManifestHash(&br)).To(Equal("44136fa355b3678a"))
}

func TestScalingDoesNotPutOffTheDeadline(t *testing.T) {
	m := tenPods()
	m.submit("broken")
	m.settle()
	for _, size := range []int32{11, 10, 11} {
		m.size = size
		m.after(deadline / 3)
	}
	NewWithT(t).Expect(m.message()).To(ContainSubstring("reverted"))
}

func TestRecreateWaitsOutTheLongestPause(t *testing.T) {
	g, m := NewWithT(t), newModel(3, workload.Pace{Strategy: v1alpha1.Recreate})
	m.br.Spec.RolloutPlan.RolloutBatches[0].Pause = &metav1.Duration{Duration: time.Hour}
	m.submit("v2")
	g.Expect(m.settle().RecheckAfter).To(Equal(time.Hour))

	m.invalid = "spec.workload: refused"
	for range 10 {
		m.carryOut(m.decide())
	}
	g.Expect(m.message()).To(HaveSuffix("back on the stable revision, with 0 of 3 stable pods ready"))
}
