package fleet_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

func TestStatusStaysSmallAndListsFailuresFirst(t *testing.T) {
	var names []string
	for i := range 3000 {
		names = append(names, fmt.Sprintf("cluster%04d", i))
	}
	w := installed(t, `{all: {maxFailures: 100%}}`, strings.Join(names, " "))
	w.release("v2")
	w.report(healthy, names[1000:2000]...)
	w.report(proof.Verdict{Outcome: proof.Failed, Message: strings.Repeat("é", 5000)}, names[2990:]...)

	status := w.Rollout.Status
	w.Expect(status.Summary).To(Equal(v1alpha1.ClusterCounts{Total: 3000, Progressing: 1990, Succeeded: 1000, Failed: 10}))
	w.Expect(status.FinishedDispatches).To(Equal("-4000+1000"))
	w.Expect(status.Clusters).To(HaveLen(20))
	w.Expect(status.Clusters[:10]).To(HaveEach(HaveField("State", v1alpha1.ClusterFailed)))
	raw, err := json.Marshal(status)
	w.Expect(err).NotTo(HaveOccurred())
	w.Expect(len(raw)).To(BeNumerically("<", 16<<10))
}

func TestStatusOfTenThousandScatteredClustersIsUnder32KB(t *testing.T) {
	var names, everyOther []string
	for i := range 10_000 {
		names = append(names, fmt.Sprintf("cluster%05d", i))
		if i%2 == 0 {
			everyOther = append(everyOther, names[i])
		}
	}
	w := installed(t, allAtOnce, strings.Join(names, " "))
	w.release("v2")
	w.report(healthy, everyOther...)
	raw, err := json.Marshal(w.Rollout.Status)
	w.Expect(len(raw), err).To(BeNumerically("<", 32_000))
}

func TestOnlyProgress(t *testing.T) {
	w := installed(t, `{type: Progressive, progressive: {maxConcurrency: 1, maxFailures: 1}}`, "a b c d")
	w.release("v2")
	for _, step := range []struct {
		verdict proof.Verdict
		cluster string
		want    bool
	}{{pending, "a", true}, {healthy, "a", true}, {broken, "b", false}, {healthy, "c", true}, {healthy, "d", false}} {
		before := w.Rollout.Status
		w.report(step.verdict, step.cluster)
		w.Expect(fleet.OnlyProgress(before, w.Rollout.Status)).To(Equal(step.want), "%+v", step)
	}
}

func TestMessages(t *testing.T) {
	for name, c := range map[string]struct {
		strategy               string
		event                  func(*world)
		state, reason, message string
	}{
		"moving": {oneByOne, func(w *world) { w.report(pending, "a") }, v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing,
			"revision 1: 0 of 2 clusters succeeded, 1 progressing, 1 waiting; a: 1 of 3 pods"},
		"halted": {oneByOne, func(w *world) { w.report(broken, "a") }, v1alpha1.ConditionStalled, v1alpha1.ReasonHalted,
			"revision 1 halted (stage prod: 1 failed, and maxFailures allows 0). a: web: CrashLoopBackOff. To go on, change the template, " +
				"or try again with: fleetwave retry web -n apps --attempt id1"},
		"the way out survives a long cause": {oneByOne, func(w *world) {
			w.report(proof.Verdict{Outcome: proof.Failed, Message: strings.Repeat("x", 2000)}, "a")
		}, v1alpha1.ConditionStalled, v1alpha1.ReasonHalted, "fleetwave retry web -n apps --attempt id1"},
		"within budget": {`{all: {maxFailures: 1}}`, func(w *world) { w.report(broken, "a"); w.report(healthy, "b") },
			v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "revision 1: 1 of 2 clusters succeeded, 1 failed"},
		"no success": {`{all: {maxFailures: 2}}`, func(w *world) { w.report(broken, "a", "b") },
			v1alpha1.ConditionStalled, v1alpha1.ReasonHalted, "revision 1 halted (succeeded on no cluster). a: web: CrashLoopBackOff"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.strategy, "a b")
			w.release("v1")
			c.event(w)
			w.expectState(c.state, c.reason, c.message)
		})
	}
}

func TestEmptyPlacementIsNotReady(t *testing.T) {
	w := newWorld(t, allAtOnce, "")
	w.release("v1")
	w.expectState(v1alpha1.ConditionReconciling, v1alpha1.ReasonNoClusters, "a ManagedClusterSetBinding exists in apps")
	w.Expect(w.Rollout.Status.Completed).To(BeNil())
}

func TestAStagesStatesSayWhichClustersTheyAreFor(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	w.addStage("later", allAtOnce, "b c")
	w.settle()
	w.Expect(w.Rollout.Status.Stages).To(HaveExactElements(
		HaveField("ClustersDigest", clusterstates.Digest([]string{"a", "b"})),
		HaveField("ClustersDigest", clusterstates.Digest([]string{"c"})),
	))
	w.Expect(clusterstates.Digest([]string{"a", "bc"})).NotTo(Equal(clusterstates.Digest([]string{"ab", "c"})))
}
