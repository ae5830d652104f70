package controller_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (h *hub) expectEvent(eventType, reason, note string) {
	h.t.Helper()
	h.Eventually(func() (found []eventsv1.Event, err error) {
		var list eventsv1.EventList
		err = admin.List(h.ctx, &list, client.InNamespace(h.Namespace))
		return list.Items, err
	}).Should(ContainElement(And(
		HaveField("Regarding.Name", h.Name), HaveField("Type", eventType), HaveField("Reason", reason),
		HaveField("Note", ContainSubstring(note)))))
}

func TestKstatusNeverReadsAnUnseenRolloutAsHealthy(t *testing.T) {
	h := idleHub(t, "a")
	h.submit(plain("v1"), allAtOnce)
	h.Expect(h.rollout().Status).To(Equal(v1alpha1.FleetRolloutStatus{ObservedGeneration: -1}))
	h.start(shortGrace)
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "0 of 1")
	h.pass("v1", "a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "1 of 1")
}

func TestEventsTellOfEachWaveAndFailure(t *testing.T) {
	h := newHub(t, "a", "b c")
	h.install(released("v1"))
	h.submit(released("v2"), byGroup)
	h.pass("v2", "a")
	h.fail("v2", "b", v1alpha1.FailureRevert)
	h.fail("v2", "c", v1alpha1.FailureRevert)

	h.expectEvent("Normal", "AttemptStarted", "revision 1: starting attempt 1")
	h.expectEvent("Normal", "Succeeded", "revision 1: 3 of 3 clusters succeeded")
	h.expectEvent("Normal", "AttemptStarted", "revision 2: starting attempt 2")
	h.expectEvent("Normal", "WaveOpened", "revision 2: stage prod: group 0, 1 of 2")
	h.expectEvent("Normal", "WaveOpened", "revision 2: stage prod: group 1, 2 of 2")
	h.expectEvent("Warning", "ClusterFailed", "b: web: batch 1 of 3: v2 is not Ready")
	h.expectEvent("Warning", "ClusterFailed", "c: web: batch 1 of 3: v2 is not Ready")
	h.expectEvent("Warning", "Halted", "revision 2 halted")
}

func TestPlainUpdateCostsOneWorkAndOneStatusWritePerCluster(t *testing.T) {
	h := newHub(t, "a b c")
	h.install(plain("v1"))
	h.submit(plain("v2"), oneByOne)
	h.expectOn("v2", "a")
	before := h.writes.Load()
	h.pass("v2", "a")
	h.expectOn("v2", "a", "b")
	h.Expect(h.writes.Load() - before).To(BeEquivalentTo(2))
}

func TestNothingIsWrittenAtRest(t *testing.T) {
	h := newHub(t, "a b")
	h.install(released("v1"))
	h.expectNoWrites(time.Second)

	h.submit(released("v2"), oneByOne)
	h.fail("v2", "a", v1alpha1.FailureRevert)
	h.expectState(stalled, v1alpha1.ReasonHalted, "v2 is not Ready")
	h.expectNoWrites(time.Second)
}
