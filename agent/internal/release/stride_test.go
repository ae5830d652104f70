package release_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyTheStatesInWhichAReleaseActsOrWaitsAreStored(t *testing.T) {
	m := tenPods()
	m.strides = true
	m.plan().RolloutBatches = nil
	m.submit("v2")
	NewWithT(t).Expect(m.states()).To(Equal([]string{
		"initializing ", "rollingInBatches batchInRolling", "rollingInBatches batchFinalizing",
		"finalising batchReady", "rolloutSucceed batchReady",
	}))
}

func TestStridesCallTheSameHooksAsSingleSteps(t *testing.T) {
	called := map[bool][]string{}
	for _, strides := range []bool{false, true} {
		m := pausedAtFive()
		m.strides = strides
		m.plan().RolloutWebhooks = everyHook()
		m.plan().RolloutBatches[1].Pause = nil
		m.submit("v3")
		m.settle()
		called[strides] = m.called
	}
	NewWithT(t).Expect(called[true]).To(And(Equal(called[false]), ContainElement(HavePrefix("end rolloutAbandoning"))))
}
