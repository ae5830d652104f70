package fleet_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

// expectNotBack expects a rollback that names cluster a, and no other.
func (w *world) expectNotBack(reason v1alpha1.RollbackExceptionReason) {
	w.t.Helper()
	w.Expect(w.Rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeRolledBack))
	w.Expect(w.Rollout.Status.NotRolledBack).To(Equal(&v1alpha1.NotRolledBack{
		Total: 1, Clusters: []v1alpha1.RollbackException{{Name: "a", Reason: reason}},
	}))
}

func TestARollbackNamesEachClusterThatIsNotBack(t *testing.T) {
	// Each starts with a through v2, and b in the middle of it.
	for name, c := range map[string]struct {
		before, during func(*world)
		reason         v1alpha1.RollbackExceptionReason
	}{
		"cut off": {before: func(w *world) { w.setReachable("a", false) }, reason: v1alpha1.ExceptionUnreachable},
		"skipped": {during: func(w *world) { w.act(v1alpha1.SkipAnnotation, "a") }, reason: v1alpha1.ExceptionSkipped},
		"its record is lost": {reason: v1alpha1.ExceptionNoBaseline, before: func(w *world) {
			w.Clusters["a"] = fleet.Cluster{Reachable: true, Unusable: "its record is incomplete"}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := installed(t, oneByOne, "a b")
			w.report(healthy, w.release("v2")...)
			if c.before != nil {
				c.before(w)
			}
			w.Expect(w.act(v1alpha1.AbortAnnotation)).To(ConsistOf("b"))
			if c.during != nil {
				c.during(w)
			}
			w.Expect(w.Rollout.Status.NotRolledBack).To(BeNil())
			w.report(healthy, "b")
			w.expectNotBack(c.reason)
			w.expectState(stalled, v1alpha1.ReasonRolledBack, fmt.Sprintf("; not back: a (%s). Cause: aborted", c.reason))
		})
	}
}

func TestAClusterWhoseBaselineIsGoneIsPausedAndNamed(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.workloads = web
	w.release("v2")
	delete(w.Revisions, "v1")
	w.Expect(w.act(v1alpha1.AbortAnnotation)).To(BeEmpty())
	w.expectNotBack(v1alpha1.ExceptionNoBaseline)
	w.expectDetail("a", v1alpha1.ClusterSkipped, "its releases are paused")
	w.Expect(w.order("a").Paused).To(BeTrue())
}

func TestARollbackIsNotOverWhileAClusterThatHasReturnedGoesBack(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.release("v2")
	w.setReachable("a", false)
	w.act(v1alpha1.AbortAnnotation)
	w.expectNotBack(v1alpha1.ExceptionUnreachable)

	w.setReachable("a", true)
	w.expectState(reconciling, v1alpha1.ReasonRollingBack, "a: 1 of 3 pods")
	w.report(healthy, "a")
	w.expectState(stalled, v1alpha1.ReasonRolledBack, "1 of 1 touched clusters are back on their baselines. Cause")
	w.Expect(w.Rollout.Status.NotRolledBack).To(BeNil())
}

func TestARollbackWaitsForALeaverWhoseAgentIsAway(t *testing.T) {
	w := newWorld(t, oneByOne, "a b")
	w.workloads = web
	w.finish(w.release("v1"))
	w.report(healthy, w.release("v2")...)
	w.edit("a", func(c *fleet.Cluster) { c.NoAgent = "its agent is not available" })
	w.place("b")
	w.finish(w.act(v1alpha1.AbortAnnotation))
	w.expectState(reconciling, v1alpha1.ReasonRollingBack, "a: its agent is not available. To go past it: fleetwave skip web a")
}

func TestAClusterThatRecoversInARollbackGetsTheBaselinesOtherObjectsFirst(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.release("v2")
	w.act(v1alpha1.AbortAnnotation)
	w.report(proof.Verdict{Outcome: proof.Failed, Message: "no progress", Reverts: true}, "a")
	w.expectNotBack(v1alpha1.ExceptionFailed)
	w.edit("a", func(c *fleet.Cluster) { c.Verdict = healthy })
	w.plan()
	w.Expect(w.order("a")).To(And(HaveField("Record.Reverted", false), HaveField("Changed", true)))
	w.Expect(w.last.Status.Outcome).To(BeEmpty())
}

func TestTheExceptionsToARollbackAreBounded(t *testing.T) {
	var names []string
	for i := range 500 {
		names = append(names, fmt.Sprintf("c%03d", i))
	}
	w := installed(t, allAtOnce, strings.Join(names, " "))
	w.release("v2")
	delete(w.Revisions, "v1")
	w.act(v1alpha1.AbortAnnotation)
	w.Expect(w.Rollout.Status.NotRolledBack).To(And(HaveField("Total", int32(500)), HaveField("Clusters", HaveLen(20))))
	w.expectState(stalled, v1alpha1.ReasonRolledBack, "c002 (NoBaseline), and 497 more. Cause")
}

func TestARollbackGivesTheCauseAndNotHowTheRevertStood(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.release("v2")
	w.report(proof.Verdict{Outcome: proof.Failed, Message: "web: OOMKilled; reverting: 3 of 4", Cause: "web: OOMKilled", Reverts: true}, "a")
	w.expectState(stalled, v1alpha1.ReasonHalted, "a: web: OOMKilled; reverting: 3 of 4")
	w.finish(w.act(v1alpha1.AbortAnnotation))
	w.expectState(stalled, v1alpha1.ReasonRolledBack, "a: web: OOMKilled. To go on")
}
