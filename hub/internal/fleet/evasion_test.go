package fleet_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

const oneSlot = `budgets: [{maxClusters: 1}]`

func TestASkipCutsNoFloorsSoakShort(t *testing.T) {
	for name, c := range map[string]struct {
		strategy, policy string
		verdict          proof.Verdict
	}{
		"of a cluster that soaks":      {oneByOne, `{}`, healthy},
		"of one that has just started": {withTimeout, `{}`, pending},
		"of one that holds a slot":     {allAtOnce, oneSlot, healthy},
	} {
		t.Run(name, func(t *testing.T) {
			w := installed(t, c.strategy, "a b")
			w.govern(`require: {minSuccessTime: 10m}`, c.policy)
			w.Expect(w.release("v2")).To(ConsistOf("a"))
			w.report(c.verdict, "a")
			w.Expect(w.act(v1alpha1.SkipAnnotation, "a")).To(BeEmpty())
			w.expectState(reconciling, v1alpha1.ReasonProgressing, "a: skipped by an operator; under policy p1 it counts as soaking until")
			w.Expect(w.after(10*time.Minute - time.Second)).To(BeEmpty())
			w.Expect(w.last.RecheckAfter).To(Equal(time.Second))
			w.Expect(w.after(time.Second)).To(ConsistOf("b"))
			w.Expect(w.Rollout.Status.Summary.Failed).To(BeZero())
		})
	}
}

func TestAShortDeadlineFreesNoSlotWhileTheReleaseGoesOn(t *testing.T) {
	for name, c := range map[string]struct {
		policy  string
		verdict proof.Verdict
		after   time.Duration
	}{
		"one that stays pending":     {`{}`, pending, 10 * time.Minute},
		"one that becomes healthy":   {`{}`, healthy, 0},
		"one that then fails":        {`{}`, broken, 0},
		"one with a soak as a floor": {`require: {minSuccessTime: 20m}`, healthy, 20 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			w := installed(t, `{type: All, all: {progressDeadline: 1s, maxFailures: "100%"}}`, "a b")
			w.govern(oneSlot, c.policy)
			w.Expect(w.release("v2")).To(ConsistOf("a"))
			w.Expect(w.after(time.Second)).To(BeEmpty())
			w.expectDetail("b", v1alpha1.ClusterWaiting, "held by apps/web on a (stuck)")
			started := w.report(c.verdict, "a")
			if c.after > 0 {
				w.Expect(started).To(BeEmpty())
				w.Expect(w.after(c.after - 2*time.Second)).To(BeEmpty())
				w.Expect(w.last.RecheckAfter).To(Equal(time.Second))
				started = w.after(time.Second)
			}
			w.Expect(started).To(ConsistOf("b"))
		})
	}
}

func TestNoRolloutKeepsASlotForEverThatCannotBeFreed(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	w.govern(oneSlot)
	w.release("v2")
	// That is all that the hub sees of a plan that waits at its batchPartition or for a hook.
	w.report(pending, "a")
	w.Expect(w.last.RecheckAfter).To(Equal(time.Hour))
	w.after(time.Hour)
	w.expectDetail("b", v1alpha1.ClusterWaiting, "held by apps/web on a (stuck)")
}

func TestTheStopSwitchPausesAReleaseThatGoesOnBesideAFailedJob(t *testing.T) {
	failedJob := proof.Verdict{Outcome: proof.Failed, Message: "Job shop/seed has failed; a retry runs it again"}
	reverting := proof.Verdict{Outcome: proof.Failed, Message: "web: not Ready", Release: "web", Reverts: true}
	w := installed(t, allAtOnce, "a")
	w.release("v2")
	w.govern(stopSwitch)
	// Each write to the work hides the Job's failure until the cluster has applied that write.
	for _, verdict := range []proof.Verdict{failedJob, pending, failedJob} {
		w.report(verdict, "a")
		w.Expect(w.order("a").Paused).To(BeTrue())
	}
	w.report(reverting, "a")
	w.Expect(w.order("a")).To(And(HaveField("Paused", false), HaveField("Record.Reverted", true)))
}
