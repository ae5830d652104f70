package controller_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestRollbackWritesOnlyToTouchedClustersAndThenRests(t *testing.T) {
	h := newHub(t, "a b c")
	h.install(released("v1"))
	h.expectOn("v1", "a", "b", "c")
	untouched := h.versions()["c"]
	bad := fixture.Releasing(fixture.Deployment("v2"), account)
	bad.Spec.OnFailure = v1alpha1.FailureRollback
	h.submit(bad, oneByOne)
	h.pass("v2", "a")
	h.fail("v2", "b", v1alpha1.FailureRevert)
	h.pass("v1", "b", "a")
	h.expectState(stalled, v1alpha1.ReasonRolledBack, "2 of 2")
	h.Eventually(h.works).Should(HaveEach(HaveField("Spec.Workload.Manifests", HaveLen(2))), "what only v2 had is pruned")
	h.Expect(h.versions()).To(HaveKeyWithValue("c", untouched))
	h.expectNoWrites(time.Second)
}

func TestPauseIsKeptInTheStatus(t *testing.T) {
	h := newHub(t, "a b")
	h.submit(plain("v1"), oneByOne)
	h.await("v1", "a")
	h.annotate(v1alpha1.PauseAnnotation, h.rollout().Status.Attempt.ID)
	h.Eventually(h.rollout).Should(And(HaveField("Annotations", BeEmpty()), HaveField("Status.Actions.Paused", true)))
	h.pass("v1", "a")
	h.expectOn("v1", "a")
	h.annotate(v1alpha1.ResumeAnnotation, h.rollout().Status.Attempt.ID)
	h.expectOn("v1", "a", "b")
}

func TestOldRevisionsAreDeleted(t *testing.T) {
	h := newHub(t, "a")
	for i := 1; i <= 6; i++ {
		rollout := plain(fmt.Sprint("v", i))
		rollout.Spec.RevisionHistoryLimit = new(int32(2))
		h.submit(rollout, allAtOnce)
		h.pass(fmt.Sprint("v", i), "a")
		h.expectState(ready, v1alpha1.ReasonSucceeded, fmt.Sprint("revision ", i))
	}
	h.Eventually(h.revisions).Should(And(HaveLen(3), HaveEach(HaveField("Spec.Revision", BeNumerically(">=", 4)))))
}

func TestAMistakeForTheLastClusterTouchesNone(t *testing.T) {
	h := newHub(t, "a z")
	h.install(plain("v1"))
	h.label("z", "size", "small")
	wrong := plain("v2")
	wrong.Spec.Overrides = fixture.Decode[[]v1alpha1.Override](`[{clusterSelector: {matchLabels: {size: small}}, target: {kind: Deployment},
		patch: [{op: remove, path: /spec/absent}]}]`)
	h.restart()
	h.submit(wrong, oneByOne)
	h.expectState(stalled, v1alpha1.ReasonInvalidSpec, h.cluster("z")+": spec.overrides[0].patch[0]: does not apply to Deployment shop/web")

	cyclic := plain("v2")
	cyclic.Spec.PlacementRefs[0].After = []string{"prod"}
	h.submit(cyclic, oneByOne)
	h.expectState(stalled, v1alpha1.ReasonInvalidSpec, "spec.placementRefs[0].after")
	h.expectOn("v1", "a", "z")
}
