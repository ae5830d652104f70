package controller_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func secret(size int) string {
	return fixture.Object("Secret", "key", "stringData: {k: "+strings.Repeat("x", size)+"}")
}

func TestARevertAndARollbackFitThoughBothRevisionsTogetherWouldNot(t *testing.T) {
	h := newHub(t, "a")
	h.install(fixture.Releasing(fixture.Deployment("v1"), filler("one", 300_000)))
	h.submit(fixture.Releasing(fixture.Deployment("v2"), filler("one", 1), filler("two", 300_000)), allAtOnce)
	h.fail("v2", "a", v1alpha1.FailureRevert)
	h.expectState(stalled, v1alpha1.ReasonHalted, "revision 2")
	h.Eventually(func() int { return len(h.work("a").Spec.Workload.Manifests[1].Raw) }).Should(BeNumerically(">", 300_000))

	h.annotate(v1alpha1.AbortAnnotation, h.rollout().Status.Attempt.ID)
	h.pass("v1", "a")
	h.expectState(stalled, v1alpha1.ReasonRolledBack, "1 of 1")
}
