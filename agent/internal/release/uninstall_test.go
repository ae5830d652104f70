package release_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestUninstallingAtAnyStepLeavesOneRevisionAndNoHold(t *testing.T) {
	g := NewWithT(t)
	for _, template := range []string{"v2", "broken"} {
		for steps := range 45 {
			m := tenPods()
			m.br.Spec.OnFailure = v1alpha1.FailureHold
			m.br.Spec.RollbackInBatches = true
			m.submit(template)
			for range steps {
				m.carryOut(m.decide())
				m.start(10)
			}
			m.uninstalling = true
			m.submit("v3")
			g.Expect(m.settle().Unfinished).To(BeFalse(), "%s after %d steps", template, steps)
			g.Expect(m.held).To(BeFalse())
			g.Expect(m.pods()).To(Or(Equal(pods{"v1": 10}), Equal(pods{"v2": 10})))

			m.uninstalling = false
			m.settle()
			g.Expect(m.pods()).To(Equal(pods{"v3": 10}), "the next agent takes up what was left")
		}
	}
}

func TestUninstallingSaysWhyAReleaseWasReverted(t *testing.T) {
	m := pausedAtFive()
	m.uninstalling = true
	m.settle()
	NewWithT(t).Expect(m.message()).To(Equal("Aborted: aborted, since the agent was uninstalled; reverted to the stable revision"))
}
