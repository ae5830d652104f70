package fleet_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func allowing(maxFailures string) string {
	return "{type: Progressive, progressive: {maxConcurrency: 1, maxFailures: " + maxFailures + "}}"
}

func (w *world) editStrategy(strategy string) []string {
	w.Stages[0].Strategy = w.parse(strategy)
	w.Rollout.Generation++
	return w.settle()
}

// haltedByGoneClusters was halted by a and b, which have since been deleted with their works.
func haltedByGoneClusters(t *testing.T) *world {
	w := installed(t, allowing("1"), "a b c d")
	w.report(broken, w.report(broken, w.release("v2")...)...)
	delete(w.Clusters, "a")
	delete(w.Clusters, "b")
	w.Expect(w.place("c d")).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonHalted, "2 failed, and maxFailures allows 1")
	return w
}

func TestAHaltOutlastsClustersThatJoin(t *testing.T) {
	w := installed(t, allowing("25%"), "a b c d")
	w.report(broken, w.report(broken, w.release("v2")...)...)
	w.Expect(w.finish(w.place("a b c d joiner"))).To(Equal([]string{"joiner"}), "only its install")
	w.expectState(stalled, v1alpha1.ReasonHalted, "2 failed, and maxFailures allows 1). a: web")
	w.Expect(w.editStrategy(allowing("25%"))).To(BeEmpty())
	w.Expect(w.editStrategy(allowing("50%"))).To(ConsistOf("c"))
}

func TestNoUnrelatedEditOrSkipEndsAHalt(t *testing.T) {
	w := haltedByGoneClusters(t)
	w.Expect(w.editStrategy("{type: Progressive, progressive: {maxConcurrency: 2, maxFailures: 1}}")).To(BeEmpty())
	w.Expect(append(w.setPaused(true), w.setPaused(false)...)).To(BeEmpty())
	w.Expect(w.act(v1alpha1.SkipAnnotation, "d")).To(BeEmpty())
	w.Stages[0].Name = "renamed"
	w.Expect(w.editStrategy(allowing("1"))).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonHalted, "2 failed")
	w.Expect(w.Rollout.Status.Halt.Clusters).To(ConsistOf("a", "b"))
}

func TestEachDocumentedWayEndsAHaltWhoseClustersHaveGone(t *testing.T) {
	for name, wayOn := range map[string]func(*world) []string{
		"a new revision":    func(w *world) []string { return w.release("v3") },
		"a retry":           func(w *world) []string { return w.act(v1alpha1.RetryAnnotation) },
		"a skip":            func(w *world) []string { return w.act(v1alpha1.SkipAnnotation, "b") },
		"a higher budget":   func(w *world) []string { return w.editStrategy(allowing("2")) },
		"a share of before": func(w *world) []string { return w.editStrategy(allowing("50%")) },
	} {
		t.Run(name, func(t *testing.T) {
			w := haltedByGoneClusters(t)
			w.Expect(wayOn(w)).To(ConsistOf("c"))
			w.Expect(w.Rollout.Status.Halt).To(BeNil())
		})
	}
}

func TestAHaltThatAnOlderHubStoredStands(t *testing.T) {
	w := haltedByGoneClusters(t)
	w.Rollout.Status.Halt = nil
	w.Expect(w.editStrategy(allowing("1"))).To(BeEmpty())
	w.expectState(stalled, v1alpha1.ReasonHalted, "2 failed, and maxFailures allows 1")
	w.Expect(w.act(v1alpha1.RetryAnnotation)).To(ConsistOf("c"))
}

func TestAHaltRemembersAGoneClusterWhileAnotherStillBreaches(t *testing.T) {
	w := installed(t, "{type: Progressive, progressive: {maxConcurrency: 2}}", "a b c")
	w.report(broken, w.release("v2")...)
	delete(w.Clusters, "a")
	w.place("b c")
	w.Expect(w.act(v1alpha1.SkipAnnotation, "b")).To(BeEmpty())
	w.Expect(w.Rollout.Status.Halt.Clusters).To(ConsistOf("a"))
	w.Expect(w.act(v1alpha1.SkipAnnotation, "a")).To(ConsistOf("c"))
}

func TestASkipUnderARestoredHubCountsAgainstAHalt(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.report(broken, w.release("v2")...)
	w.Leads = farAhead("a")
	w.settle()
	w.Expect(w.act(v1alpha1.SkipAnnotation, "a")).To(ConsistOf("b"))
}

func TestAnOlderHubsHaltGetsItsFactsWhereTheyStillShow(t *testing.T) {
	w := installed(t, allowing("1"), "a")
	w.report(broken, w.release("v2")...)
	before := w.Rollout.Status.DeepCopy()
	w.Rollout.Status.Halt = nil
	w.settle()
	w.Expect(w.Rollout.Status).To(And(HaveField("Halt", before.Halt), HaveField("Failure", before.Failure)))
	w.Expect(before.Halt.Cause).To(Equal(v1alpha1.HaltNoneSucceeded))
}
