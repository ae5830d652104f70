package controller_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func TestAClusterThatCannotBeRenderedIsNamedAndStopsNoOthersRevertOrRollback(t *testing.T) {
	h := newHub(t, "a b c")
	h.install(fixture.Releasing(fixture.Deployment("v1"), service("old")))
	v2 := fixture.Releasing(fixture.Deployment("v2"), service("new"), filler("page", 300_000))
	// With this, the ConfigMap is too large for a work. No cluster has the label when the attempt is checked.
	v2.Spec.Overrides = fixture.Decode[[]v1alpha1.Override](`[{clusterSelector: {matchLabels: {size: large}}, target: {kind: ConfigMap},
		patch: [{op: add, path: /metadata/annotations, value: {note: ` + strings.Repeat("x", 220_000) + `}}]}]`)
	h.submit(v2, `{type: Progressive, progressive: {maxConcurrency: 1, maxFailures: 1}}`)
	h.await("v2", "a")
	h.label("b", "size", "large")
	h.restart()

	h.pass("v2", "a")
	h.expectOn("v2", "a", "c")
	h.expectState(stalled, v1alpha1.ReasonInvalidSpec, h.cluster("b")+": spec.manifestWorkTemplate.workload.manifests: Invalid value")
	h.Expect(h.rollout().Status.Clusters).To(ContainElement(And(
		HaveField("Name", h.cluster("b")), HaveField("State", v1alpha1.ClusterWaiting), HaveField("Message", ContainSubstring("comes to")))))

	h.fail("v2", "c", v1alpha1.FailureRevert)
	h.Eventually(h.sent).WithArguments("c").Should(HaveKeyWithValue("Service", ContainSubstring(`"old"`)))
	h.expectState(stalled, v1alpha1.ReasonInvalidSpec, h.cluster("b"))
	h.annotate(v1alpha1.AbortAnnotation, h.rollout().Status.Attempt.ID)
	h.pass("v1", "c", "a")
	h.expectState(stalled, v1alpha1.ReasonRolledBack, "2 of 2")
}
