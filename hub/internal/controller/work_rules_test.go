package controller

import (
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

func TestAWorkWhoseRulesTheHubsOCMDroppedProvesNothing(t *testing.T) {
	g := NewWithT(t)
	rules := []workv1.ConditionRule{{Condition: "C"}}
	ruled := workv1.ManifestWorkSpec{ManifestConfigs: []workv1.ManifestConfigOption{{ConditionRules: rules}}}
	work := &sentWork{ManifestWork: &workv1.ManifestWork{Spec: *ruled.DeepCopy()}}
	work.state.describe(composed{Work: render.Work{Spec: ruled}})
	healthy := proof.Verdict{Outcome: proof.Healthy}
	g.Expect(work.qualify(healthy, nil)).To(Equal(healthy))

	work.Spec.ManifestConfigs[0].ConditionRules = nil
	g.Expect(work.qualify(healthy, nil)).To(And(HaveField("Outcome", proof.Pending), HaveField("Message", ContainSubstring("upgrade OCM"))))
}
