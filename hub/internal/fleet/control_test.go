package fleet_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

const (
	// A world begins on a Friday at noon, UTC.
	nights      = `windows: [{start: "0 22 * * *", duration: 2h}]`
	untilNight  = 10 * time.Hour
	onlyA       = `clusterSelector: {matchLabels: {name: a}}`
	stopSwitch  = `{suspend: true, suspendedBy: ops, reason: incident}`
	withTimeout = `{type: Progressive, progressive: {maxConcurrency: 1, progressDeadline: 5m}}`
)

// govern puts the rollout under policies that are named p1, p2 and so on. Each cluster has its name as a label.
func (w *world) govern(specs ...string) []string {
	objects := make([]v1alpha1.RolloutPolicy, len(specs))
	for i, spec := range specs {
		objects[i].ObjectMeta = metav1.ObjectMeta{Name: fmt.Sprint("p", i+1), Generation: 1, CreationTimestamp: metav1.NewTime(w.now)}
		w.Expect(yaml.UnmarshalStrict([]byte(spec), &objects[i].Spec)).To(Succeed())
	}
	rules := budget.Rules{Book: policy.NewBook(objects), Clusters: map[string]*clusterv1.ManagedCluster{}}
	for _, name := range []string{"a", "b", "c", "d"} {
		rules.Clusters[name] = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"name": name}}}
	}
	w.Policies = rules.Book.Bind(policy.Subject{}, rules.Clusters)
	w.Slots = nil
	if rules.Book.HasSlots() {
		ledger := budget.NewLedger()
		w.Slots = func(claim budget.Claim) budget.Grant {
			grant, _ := ledger.Settle(rules, w.Rollout.Reference(), policy.Subject{}, claim, w.now)
			return grant
		}
	}
	return w.settle()
}

func (w *world) breakGlass() []string {
	w.Exemptions = append(w.Exemptions, v1alpha1.RolloutExemption{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("glass", len(w.Exemptions)), CreationTimestamp: metav1.NewTime(w.now)},
		Spec:       v1alpha1.RolloutExemptionSpec{AttemptID: w.Rollout.Status.Attempt.ID, ExemptedBy: "chief", Reason: "hotfix"},
	})
	return w.settle()
}

func TestOpenClustersGoPastAClosedOneWhichRunsNoDeadline(t *testing.T) {
	w := installed(t, withTimeout, "a b")
	w.govern(`{reason: quiet hours, ` + onlyA + `, ` + nights + `}`)
	w.Expect(w.finish(w.release("v2"))).To(ConsistOf("b"))
	w.expectState(reconciling, v1alpha1.ReasonClosed, "a: closed by policy p1 until Fri 22:00 UTC (quiet hours)")
	w.Expect(w.last.RecheckAfter).To(Equal(untilNight))
	w.Expect(w.Rollout.Status.Holds).To(ConsistOf(
		And(HaveField("Kind", v1alpha1.HoldClosed), HaveField("Policy", "p1"), HaveField("Lift", BeNil()))))

	w.Expect(w.after(untilNight - time.Second)).To(BeEmpty())
	w.Expect(w.finish(w.after(time.Second))).To(ConsistOf("a"))
	w.expectState(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, "2 of 2")
}

func TestAPlanExpiresWhenTheWindowOfAClusterThatItStartsCloses(t *testing.T) {
	w := installed(t, allAtOnce, "a")
	w.govern(nights)
	w.release("v2")
	w.now = w.now.Add(untilNight)
	w.plan()
	w.Expect(w.last.Expires).To(BeTemporally("==", w.now.Add(2*time.Hour)))
}

func TestARollbackGoesThroughEveryKindOfHold(t *testing.T) {
	for _, spec := range []string{nights, stopSwitch, `budgets: [{maxClusters: 1}]`, `require: {approval: PerGroup, minSuccessTime: 1h}`} {
		w := installed(t, allAtOnce, "a b")
		w.release("v2")
		w.govern(spec)
		w.Expect(w.finish(w.act(v1alpha1.AbortAnnotation))).To(ConsistOf("a", "b"), spec)
		w.expectState(v1alpha1.ConditionStalled, v1alpha1.ReasonRolledBack, "")
	}
}

func TestAClosedClusterNeitherJoinsNorLeavesNorIsPruned(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	w.release("v2")
	w.edit("b", func(c *fleet.Cluster) { c.Leftovers = true })
	w.govern(nights)
	w.report(healthy, "a", "b")
	w.Expect(w.order("b").Prune).To(BeFalse())
	w.expectDetail("b", v1alpha1.ClusterSucceeded, "keeps what the revision has dropped while closed by policy p1")

	w.Expect(w.place("b c")).To(BeEmpty())
	w.after(2 * grace)
	w.Expect(w.sent()).To(HaveKey("a"))
	w.expectDetail("a", v1alpha1.ClusterSucceeded, "it keeps its work while closed by policy p1")

	w.Expect(w.after(untilNight - 2*grace)).To(ConsistOf("c"))
	w.Expect(w.sent()).NotTo(HaveKey("a"))
	w.Expect(w.order("b").Prune).To(BeTrue())
}

func TestAFailureUnderAllStopsTheClustersThatAPolicyHasHeldBack(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	w.govern(`budgets: [{maxClusters: 1}]`)
	w.Expect(w.release("v2")).To(ConsistOf("a"))
	w.Expect(w.report(broken, "a")).To(BeEmpty())
	w.expectState(v1alpha1.ConditionStalled, v1alpha1.ReasonHalted, "")
}

func TestAClusterWithRoomTakesThePlaceOfOneWithNone(t *testing.T) {
	w := installed(t, `{type: Progressive, progressive: {maxConcurrency: 2}}`, "a b c d")
	w.govern(`{clusterSelector: {matchExpressions: [{key: name, operator: In, values: [a, b]}]}, budgets: [{maxClusters: 1}]}`)
	w.Expect(w.release("v2")).To(ConsistOf("a", "c"))
	w.Expect(w.report(healthy, "c")).To(ConsistOf("d"))
	w.Expect(w.report(healthy, "d")).To(BeEmpty())
	w.expectDetail("b", v1alpha1.ClusterWaiting, "waits for a slot of policy p1, which allows 1 cluster at a time; held by apps/web on a")
	w.Expect(w.report(healthy, "a")).To(ConsistOf("b"))
	w.Expect(w.Rollout.Status.ChangeControl.AwaitsSlotSince).To(BeNil())
}

func TestAHandoverOfTheSameContentTakesNoSlot(t *testing.T) {
	w := newWorld(t, allAtOnce, "a b c")
	w.edit("a", func(c *fleet.Cluster) { c.Unchanged = true })
	w.Wanted = "v1"
	w.Expect(w.govern(`budgets: [{maxClusters: 1}]`)).To(ConsistOf("a", "b"))
	w.Expect(w.report(healthy, "b")).To(ConsistOf("c"))
}

func TestTheStopSwitchPausesWhatIsInFlightAndStopsItsDeadline(t *testing.T) {
	w := installed(t, withTimeout, "a b")
	w.release("v2")
	w.govern(stopSwitch)
	w.Expect(w.order("a").Paused).To(BeTrue())
	w.expectState(reconciling, v1alpha1.ReasonSuspended, "suspended by policy p1 (ops: incident)")
	w.Expect(w.Rollout.Status.ChangeControl.Suspensions).To(ConsistOf(HaveField("Unconfirmed", BeEquivalentTo(1))))
	w.report(pending, "a")
	w.Expect(w.Rollout.Status.ChangeControl.Suspensions).To(ConsistOf(
		v1alpha1.RolloutSuspension{Policy: "p1", SuspendedReleases: v1alpha1.SuspendedReleases{Paused: 1}}))

	w.after(time.Hour)
	w.Expect(w.Rollout.Status.Summary.Failed).To(BeZero())
	w.govern()
	w.Expect(w.order("a").Paused).To(BeFalse())
	w.Expect(w.Rollout.Status.ChangeControl).To(BeNil())
	w.expectTimeoutIn(5 * time.Minute)
}

func TestTheGlassIsForOneAttemptAndEndsWithIt(t *testing.T) {
	w := installed(t, allAtOnce, "a")
	w.govern(nights, stopSwitch, `require: {approval: Once, minSuccessTime: 1h}`)
	w.release("v2")
	w.Expect(w.approve(v1alpha1.RolloutApprovalSpec{Expedite: true})).To(BeEmpty())
	w.Expect(w.breakGlass()).To(BeEmpty(), "the switch may have come later in that second")
	w.after(time.Second)
	w.Expect(w.finish(w.breakGlass())).To(ConsistOf("a"))
	w.Expect(w.Rollout.Status.Actions.BrokenGlass).To(And(HaveField("By", "chief"), HaveField("Ended", true)))
	w.Expect(w.place("a b")).To(BeEmpty())

	w.after(time.Minute)
	w.Expect(w.finish(w.breakGlass())).To(ConsistOf("b"))
	w.Expect(w.release("v3")).To(BeEmpty())
}

func TestALaterStopSwitchStopsAnAttemptWhoseGlassIsBroken(t *testing.T) {
	w := installed(t, oneByOne, "a b")
	w.govern(nights)
	w.release("v2")
	w.Expect(w.breakGlass()).To(ConsistOf("a"))
	w.after(time.Second)
	w.govern(nights, stopSwitch)
	w.Expect(w.order("a").Paused).To(BeTrue())
	w.Expect(w.report(healthy, "a")).To(BeEmpty())
}

func TestTheGlassOfAFixDoesNotResumeTheAttemptBeforeIt(t *testing.T) {
	w := installed(t, allAtOnce, "a b")
	w.release("v2")
	w.govern(stopSwitch)
	w.Stages[0].Approval = v1alpha1.ApproveOnce
	w.release("v3")
	w.after(time.Second)
	w.Expect(w.breakGlass()).To(BeEmpty())
	w.Expect(w.last.Orders).To(HaveEach(HaveField("Paused", true)))
}

func TestASlotThatWouldNeverEndCanBeFreed(t *testing.T) {
	for state, cause := range map[string]func(*world){
		"(stuck)":  func(w *world) { w.act(v1alpha1.SkipAnnotation, "a") },
		"(silent)": func(w *world) { w.after(5 * time.Minute) },
	} {
		w := installed(t, allAtOnce, "a b")
		w.govern(`budgets: [{maxClusters: 1}]`)
		w.release("v2")
		cause(w)
		w.expectDetail("b", v1alpha1.ClusterWaiting, "held by apps/web on a "+state)
		w.Expect(w.report(healthy, "a")).To(ConsistOf("b"))
	}
}

func TestAPlanThatOnlyPrunesExpiresWithTheWindow(t *testing.T) {
	w := installed(t, allAtOnce, "a")
	w.govern(`{` + nights + `}`)
	w.edit("a", func(c *fleet.Cluster) { c.Leftovers = true })
	w.after(untilNight)
	w.Expect(w.order("a").Prune).To(BeTrue())
	w.Expect(w.last.Expires).To(BeTemporally("==", w.now.Add(2*time.Hour)))
}
