package controller_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func soaking(soak time.Duration) string {
	return fmt.Sprintf(`{type: Progressive, progressive: {maxConcurrency: 1, minSuccessTime: %s}}`, soak)
}

func TestOldReportDoesNotPassTheNewRevision(t *testing.T) {
	h := newHub(t, "a", "b", "c")
	h.install(released("v1"))
	before := h.versions()

	h.submit(released("v2"), byGroup)
	h.expectOn("v2", "a")
	h.apply("a")
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "a: waiting for fleetwave-agent to report on attempt 2")
	impostor := v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded}
	impostor.Attempt = &v1alpha1.Attempt{Number: 2, ID: "another"}
	h.report("a", impostor)
	h.Consistently(h.versions).Should(And(HaveKeyWithValue("b", before["b"]), HaveKeyWithValue("c", before["c"])))

	h.pass("v2", "a")
	h.expectOn("v2", "a", "b")
}

func TestOldWorkStatusDoesNotPassTheNewRevision(t *testing.T) {
	h := newHub(t, "a", "b", "c")
	h.install(plain("v1"))
	h.submit(plain("v2"), byGroup)
	h.expectOn("v2", "a")
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "a: waiting for OCM's work agent")
	h.pass("v2", "a")
	h.expectOn("v2", "a", "b")
}

func TestSoakRunsFromHealthOnTheNewRevision(t *testing.T) {
	const soak = 2 * time.Second
	h := newHub(t, "a b")
	h.install(plain("v1"))
	h.expectNoWrites(soak)
	h.submit(plain("v2"), soaking(soak))
	h.expectOn("v2", "a")
	healthyAt := time.Now()
	h.pass("v2", "a")
	h.await("v2", "b")
	h.Expect(time.Since(healthyAt)).To(BeNumerically(">=", soak))
}

func TestNothingStartsOverBudgetAcrossARestart(t *testing.T) {
	h := newHub(t, "a b c d")
	h.submit(released("v1"), `{type: Progressive, progressive: {maxConcurrency: 1, maxFailures: 1}}`)
	h.fail("v1", "a", v1alpha1.FailureHold)
	h.fail("v1", "b", v1alpha1.FailureHold)
	h.expectState(stalled, v1alpha1.ReasonHalted, "2 failed, and maxFailures allows 1")

	// With the reports changed, only what the hub stored can keep it halted.
	h.stop()
	h.pass("v1", "a", "b")
	h.start(shortGrace)
	h.expectState(stalled, v1alpha1.ReasonHalted, "it has since become healthy")
	h.expectOn("v1", "a", "b")
}

func TestSoakEndsUnpromptedAcrossARestart(t *testing.T) {
	h := newHub(t, "a b")
	h.submit(plain("v1"), soaking(time.Hour))
	h.await("v1", "a")
	healthyAt := time.Now()
	h.pass("v1", "a")
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "a: healthy; soaking until")

	// Shortening the soak only now keeps it from ending under the first controller, however slow the machine.
	h.stop()
	soak := time.Since(healthyAt) + 3*time.Second
	h.submit(plain("v1"), soaking(soak))
	h.start(shortGrace)
	h.await("v1", "b")
	h.Expect(time.Since(healthyAt)).To(BeNumerically(">=", soak))
}

func TestOfflineClustersDoNotWidenTheWindow(t *testing.T) {
	const size, offline, window = 200, 10, 5
	names := numbered(size)
	h := idleHub(t, strings.Join(names, " "))
	for _, name := range names[:offline] {
		h.setAvailable(name, false)
	}
	h.start(shortGrace)
	h.submit(plain("v1"), `{type: Progressive, progressive: {maxConcurrency: 5, maxFailures: 50%}}`)

	// Only the test ends an update, and no work is deleted, so the number updating peaks just before some pass.
	passed := 0
	for next := range slices.Chunk(names[offline:], window-1) {
		wanted := min(passed+window, size-offline)
		h.Eventually(func() int {
			list := &metav1.PartialObjectMetadataList{
				TypeMeta: metav1.TypeMeta{APIVersion: "work.open-cluster-management.io/v1", Kind: "ManifestWorkList"},
			}
			h.Expect(admin.List(h.ctx, list, client.MatchingLabels(h.Labels()))).To(Succeed())
			h.Expect(len(list.Items)).To(BeNumerically("<=", wanted), "more than %d clusters are updating", window)
			return len(list.Items)
		}).Should(Equal(wanted))
		h.pass("v1", next...)
		passed += len(next)
	}
	h.expectState(ready, v1alpha1.ReasonSucceeded, "190 of 200 clusters succeeded, 10 unreachable")
}

func TestSilentClusterHoldsItsSlotAndThenFails(t *testing.T) {
	h := newHub(t, "a b")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.await("v2", "a")
	h.setAvailable("a", false)
	h.place("b")
	h.expectState(reconciling, v1alpha1.ReasonBlocked, "a: unreachable; it keeps its slot")
	h.expectOn("v2", "a")

	h.submit(released("v2"), `{type: Progressive, progressive: {maxConcurrency: 1, progressDeadline: 2s}}`)
	h.expectState(stalled, v1alpha1.ReasonHalted, "a: not healthy after 2s: unreachable")
	h.expectOn("v2", "a")
}

func TestPauseHoldsTheFleetAndTheReleaseInFlight(t *testing.T) {
	h := newHub(t, "a b")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.await("v2", "a")
	attempt := h.rollout().Status.Attempt

	h.edit(func(r *v1alpha1.FleetRollout) { r.Spec.Paused = true })
	h.expectState(reconciling, v1alpha1.ReasonPaused, "set spec.paused to false")
	h.Expect(h.release(h.work("a")).Spec.RolloutPlan.Paused).To(BeTrue())
	h.pass("v2", "a")
	h.expectState(reconciling, v1alpha1.ReasonPaused, "1 of 2 clusters succeeded")
	h.expectOn("v2", "a")

	h.edit(func(r *v1alpha1.FleetRollout) { r.Spec.Paused = false })
	h.await("v2", "b")
	h.Expect(h.release(h.work("b")).Spec).To(And(HaveField("RolloutPlan.Paused", false), HaveField("Fleet.Attempt", attempt)))
}

func TestRetryStartsOneNewAttemptAtTheSameRevision(t *testing.T) {
	h := newHub(t, "a b")
	h.submit(released("v1"), oneByOne)
	h.fail("v1", "a", v1alpha1.FailureRevert)
	id := h.rollout().Status.Attempt.ID
	h.expectState(stalled, v1alpha1.ReasonHalted, "fleetwave retry store -n "+h.Namespace+" --attempt "+id)

	h.annotate(v1alpha1.RetryAnnotation, id)
	h.Eventually(func() int64 { return h.release(h.work("a")).Spec.Fleet.Attempt.Number }).Should(BeEquivalentTo(2))
	h.pass("v1", "a", "b")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 1: 2 of 2")
	h.Expect(h.rollout().Status.Attempt.Number).To(BeEquivalentTo(2))
}
