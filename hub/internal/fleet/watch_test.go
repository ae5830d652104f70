package fleet_test

import (
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

func TestAFinishedClusterWhoseNewPodsCrashCountsAgainstTheBudget(t *testing.T) {
	w := installed(t, oneByOne, "a b c")
	w.report(healthy, w.release("v2")...)
	w.report(pending, "a")
	w.Expect(w.Rollout.Status.Summary.Succeeded).To(BeEquivalentTo(1), "a blip does not count")

	w.report(crashed, "a")
	w.Expect(w.report(healthy, "b", "a")).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonHalted, "1 failed, and maxFailures allows 0). a: web: OOMKilled")
	w.Expect(w.finish(w.act(v1alpha1.AbortAnnotation))).To(Equal([]string{"a", "b"}))
	w.Expect(w.sent()).To(HaveEach("v1"))
}

func TestACrashThatComesWithTheLastSuccessKeepsTheFleetFromCompleting(t *testing.T) {
	w := rollingBack(t, oneByOne, "a b")
	w.report(healthy, w.release("v2")...)
	first, last := w.Clusters["a"], w.Clusters["b"]
	first.Verdict, last.Verdict = crashed, healthy
	w.Clusters["a"], w.Clusters["b"] = first, last
	w.finish(w.settle())
	w.expectState(stalled, v1alpha1.ReasonRolledBack, "a: web: OOMKilled")
}

func TestACrashWithinBudgetStopsNothing(t *testing.T) {
	w := installed(t, `{type: Progressive, progressive: {maxConcurrency: 1, maxFailures: 1}}`, "a b c")
	w.report(healthy, w.release("v2")...)
	w.report(crashed, "a")
	w.finish([]string{"b"})
	w.expectState(ready, v1alpha1.ReasonSucceeded, "2 of 3 clusters succeeded, 1 failed")
}

func TestACrashCountsNeitherAfterCompletionNorAgainstALaterAttempt(t *testing.T) {
	w := rollingBack(t, oneByOne, "a b")
	w.Expect(w.report(crashed, "b")).To(BeEmpty())
	w.expectState(ready, v1alpha1.ReasonSucceeded, "2 of 2")
	w.Expect(w.finish(w.release("v2"))).To(Equal([]string{"a", "b"}))
	w.expectState(ready, v1alpha1.ReasonSucceeded, "revision 2: 2 of 2")
}

func TestACrashAtTheEndOfTheSoakFailsTheCluster(t *testing.T) {
	w := timed(t)
	w.report(healthy, "a")
	w.now = w.now.Add(time.Hour)
	w.Expect(w.report(crashed, "a")).To(BeEmpty())
	w.expectDetail("a", v1alpha1.ClusterFailed, "OOMKilled")
}

// soakEnds lets the first of two clusters go up and down through a soak of an hour, and reports whether the second starts
// within a day.
func soakEnds(t *testing.T, dip proof.Verdict, up, down func() time.Duration) bool {
	w := installed(t, `{type: Progressive, progressive: {maxConcurrency: 1, progressDeadline: 10m, minSuccessTime: 1h}}`, "a b")
	w.release("v2")
	for end := w.now.Add(24 * time.Hour); w.now.Before(end); w.after(down()) {
		w.report(healthy, "a")
		if len(w.after(up())) > 0 {
			return true
		}
		w.report(dip, "a")
	}
	return false
}

func TestASoakEndsUnderDipsOnlyIfTheyAreRareAndOfUnknownCause(t *testing.T) {
	unready := proof.Verdict{Outcome: proof.Pending, Message: "1 of 3 pods", Unavailable: true}
	for seed := range uint64(20) {
		g, random := NewWithT(t), rand.New(rand.NewPCG(seed, 0))
		seconds := func(least, most int) func() time.Duration {
			return func() time.Duration { return time.Duration(least+random.IntN(most-least)) * time.Second }
		}
		g.Expect(soakEnds(t, pending, seconds(300, 1200), seconds(5, 60))).To(BeTrue(), "evictions, seed %d", seed)
		g.Expect(soakEnds(t, pending, seconds(5, 600), seconds(160, 300))).To(BeFalse(), "a crash loop, seed %d", seed)
		g.Expect(soakEnds(t, unready, seconds(300, 1200), seconds(5, 60))).To(BeFalse(), "pods that turn unready, seed %d", seed)
	}
}
