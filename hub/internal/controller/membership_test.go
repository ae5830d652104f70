package controller_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestLatePageDeletesAndMovesNothing(t *testing.T) {
	names := numbered(150)
	h := idleHub(t, strings.Join(names, " "))
	h.start(time.Minute)
	h.install(plain("v1"))
	h.submit(plain("v2"), `{type: Progressive, progressive: {maxConcurrency: 2}}`)
	h.expectOn("v2", "c001", "c002")
	before := h.works()

	// The newcomer pushes c100 off the first page, so the pages still add up to the Placement's count.
	names = slices.Insert(names, 0, "a")
	h.writePage(0, 0, names[:pageSize])
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "1 skipped")
	h.expectNoWrites(time.Second)
	h.place(strings.Join(names, " "))
	h.Eventually(h.rollout).Should(HaveField("Status.Summary", v1alpha1.ClusterCounts{Total: 151, Progressing: 2, Waiting: 149}))

	h.expectOn("v2", "c001", "c002")
	after := h.works()
	for name, work := range before {
		h.Expect(after).To(HaveKeyWithValue(name, And(HaveField("UID", work.UID), HaveField("Generation", work.Generation))))
	}
}

func TestMissingDecisionsRemoveNothing(t *testing.T) {
	everyone := strings.Join(numbered(20), " ")
	h := newHub(t, everyone)
	h.install(plain("v1"))
	before := h.versions()

	h.stop()
	h.deletePages()
	h.decisionsFail.Store(true)
	h.start(shortGrace)
	h.Eventually(h.refusals.Load).ShouldNot(BeZero())
	h.expectNoWrites(shortGrace)

	h.decisionsFail.Store(false)
	h.expectState(reconciling, v1alpha1.ReasonMembershipUncertain, "its status counts 20 clusters, but its decisions list 0")
	h.expectNoWrites(2 * shortGrace)
	h.place(everyone)
	h.expectState(ready, v1alpha1.ReasonSucceeded, "20 of 20")
	h.Expect(h.versions()).To(Equal(before))
}

func TestJoinerAndLeaverMidRollout(t *testing.T) {
	h := idleHub(t, "a", "b", "c leaver")
	h.start(time.Minute)
	h.install(released("v1"))
	h.submit(released("v2"), byGroup)
	h.pass("v2", "a")
	h.await("v2", "b")

	h.place("a joiner", "b", "c")
	h.Eventually(h.rollout).Should(HaveField("Status.Clusters", ContainElement(And(
		HaveField("Name", h.cluster("leaver")), HaveField("State", v1alpha1.ClusterSkipped)))))
	h.pass("v1", "joiner")
	h.expectOn("v2", "a", "b")
	h.pass("v2", "b")
	h.expectOn("v2", "a", "b", "joiner")
	h.pass("v2", "joiner", "c")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "4 of 5 clusters succeeded, 1 skipped")
	h.expectOn("v1", "leaver")
}

func TestLeaverLosesItsWorkAfterTheGracePeriod(t *testing.T) {
	h := newHub(t, "a b")
	h.install(plain("v1"))
	leftAt := time.Now()
	h.place("a")
	h.Eventually(h.works).Should(And(HaveLen(1), HaveKey("a")))
	h.Expect(time.Since(leftAt)).To(BeNumerically(">=", shortGrace))
	h.expectState(ready, v1alpha1.ReasonSucceeded, "1 of 1")
	h.expectEvent("Normal", "ClusterRemoved", "b: left the Placement")
}

func TestBrokenPlacementStallsAndRemovesNothing(t *testing.T) {
	h := newHub(t, "a b")
	h.install(plain("v1"))
	before := h.versions()

	h.deletePages()
	placement := h.placement()
	h.setStatus(placement, func() {
		placement.Status.NumberOfSelectedClusters = 0
		placement.Status.DecisionGroups = nil
		meta.SetStatusCondition(&placement.Status.Conditions, condition(clusterv1beta1.PlacementConditionMisconfigured, true, 1))
	})
	h.expectState(stalled, v1alpha1.ReasonInvalidPlacement, "spec.placementRefs[0].name: Placement prod is misconfigured")
	h.delete(placement)
	h.expectState(stalled, v1alpha1.ReasonInvalidPlacement, "spec.placementRefs[0].name: there is no Placement prod")
	h.Consistently(h.versions, 2*shortGrace).Should(Equal(before))
}

func TestWorkThatCannotBeWrittenIsNamedAndRetried(t *testing.T) {
	h := idleHub(t, "a")
	// A cluster can be selected before OCM has made its namespace.
	h.clusters["b"] = true
	h.setAvailable("b", true)
	h.place("a b")
	h.start(shortGrace)
	h.submit(plain("v1"), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonBlocked, "b: writing its ManifestWork")
	h.pass("v1", "a")

	h.clusters["b"] = false
	h.register("b")
	h.pass("v1", "b")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "2 of 2")
}
