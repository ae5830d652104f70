package release_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyTheStatesInWhichAReleaseActsOrWaitsAreStored(t *testing.T) {
	m := tenPods()
	m.strides, m.plan().RolloutBatches = true, nil
	m.submit("v2")
	NewWithT(t).Expect(m.states()).To(Equal([]string{
		"initializing ", "rollingInBatches batchInRolling", "rollingInBatches batchFinalizing", "finalising batchReady", "rolloutSucceed batchReady",
	}))
}

func TestStridesCallTheSameHooksAsSingleSteps(t *testing.T) {
	called := map[bool][]string{}
	for _, strides := range []bool{false, true} {
		m := pausedAtFive()
		m.strides, m.plan().RolloutWebhooks, m.plan().RolloutBatches[1].Pause = strides, everyHook(), nil
		m.submit("v3")
		m.settle()
		called[strides] = m.called
	}
	NewWithT(t).Expect(called[true]).To(And(Equal(called[false]), ContainElement(HavePrefix("end rolloutAbandoning"))))
}
