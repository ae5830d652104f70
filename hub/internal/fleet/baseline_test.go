package fleet_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

func TestStableAndBaseline(t *testing.T) {
	reverted := proof.Verdict{Outcome: proof.Failed, Message: "no progress", Reverts: true}
	// Each history starts with the canary a on v2, and the fleet on v1.
	for name, c := range map[string]struct {
		history          func(*world)
		stable, baseline string
	}{
		"in flight":          {func(*world) {}, "v1", "v1"},
		"the canary passed":  {func(w *world) { w.report(healthy, "a") }, "v2", "v1"},
		"the fleet did":      {func(w *world) { w.report(healthy, w.report(healthy, "a")...) }, "v2", "v2"},
		"the canary crashed": {func(w *world) { w.report(healthy, "a"); w.report(crashed, "a") }, "v2", "v1"},
		"superseded":         {func(w *world) { w.release("v3") }, "v1", "v1"},
		"reverted, then v3":  {func(w *world) { w.report(reverted, "a"); w.release("v3") }, "v1", "v1"},
		"only the canary passed, then v3": {func(w *world) {
			w.report(broken, w.report(healthy, "a")...)
			w.release("v3")
		}, "v2", "v1"},
		"the fleet completed without it": {func(w *world) {
			w.Stages[0].Strategy = w.parse(`{type: Progressive, progressive: {maxConcurrency: 1, maxFailures: 1}}`)
			w.report(reverted, "a")
			w.report(healthy, "b")
			w.expectState(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "1 failed")
		}, "v1", "v1"},
		"the agent finished what the hub gave up on": {func(w *world) {
			w.release("v3")
			w.report(proof.Verdict{Outcome: proof.Failed, Message: "no progress", Reverts: true, Stable: "v2"}, "a")
		}, "v2", "v1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := installed(t, oneByOne, "a b")
			w.release("v2")
			c.history(w)
			w.Expect(w.order("a").Record).To(And(HaveField("Stable.Revision", c.stable), HaveField("Baseline.Revision", c.baseline)))
		})
	}
}

func TestPruneWaitsForTheFleet(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.report(healthy, w.release("v2")...)
	w.Expect(w.last.Orders).To(HaveEach(HaveField("Prune", false)))
	w.report(healthy, "b")
	w.Expect(w.last.Orders).To(HaveEach(HaveField("Prune", true)))
}

func TestWithdrawnReleaseIsHandedBackBeforeTheClusterPasses(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.Revisions["v1"] = fleet.Revision{CompletedAttempt: 1, Workloads: web}
	w.edit("a", func(c *fleet.Cluster) { c.Reported = web })
	w.Expect(w.report(healthy, w.release("v2")...)).To(BeEmpty())
	w.expectDetail("a", v1alpha1.ClusterProgressing, "waiting for fleetwave-agent to hand back Deployment apps/web")

	w.edit("a", func(c *fleet.Cluster) { c.Reported = nil })
	w.Expect(w.settle()).To(ConsistOf("b"))
	w.Expect(w.order("a").Record.HandingBack).To(BeEmpty())
}
