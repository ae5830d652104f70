package controller_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// testLabel has a test's namespace, on the policies that its controller is to see.
const testLabel = "example.com/test"

// govern creates a policy that selects the test's own clusters.
func (h *hub) govern(name, spec string) *v1alpha1.RolloutPolicy {
	h.t.Helper()
	own := map[string]string{testLabel: h.Namespace}
	for cluster := range h.clusters {
		h.label(cluster, testLabel, h.Namespace)
	}
	p := &v1alpha1.RolloutPolicy{
		ObjectMeta: metav1.ObjectMeta{Name: h.Namespace + "-" + name, Labels: own},
		Spec:       fixture.Decode[v1alpha1.RolloutPolicySpec](spec),
	}
	p.Spec.ClusterSelector = &metav1.LabelSelector{MatchLabels: own}
	h.create(p)
	// One controller has one cache, so any pass from now on knows of the policy and the labels.
	h.Eventually(h.statusOf).WithArguments(p).Should(HaveField("Clusters", BeEquivalentTo(len(h.clusters))))
	return p
}

func (h *hub) statusOf(p *v1alpha1.RolloutPolicy) v1alpha1.RolloutPolicyStatus {
	stored := &v1alpha1.RolloutPolicy{}
	h.Expect(admin.Get(h.ctx, client.ObjectKeyFromObject(p), stored)).To(Succeed())
	return stored.Status
}

// other is the test's share of the server, for another rollout in it.
func (h *hub) other(name string) *hub {
	reference := v1alpha1.RolloutReference{Namespace: h.Namespace, Name: name}
	return &hub{WithT: h.WithT, t: h.t, ctx: h.ctx, clusters: h.clusters, RolloutReference: reference}
}

// apart returns a rollout with no object in common with another's.
func (h *hub) apart(tag string) *v1alpha1.FleetRollout {
	rollout := fixture.Rollout(strings.Replace(fixture.Deployment(tag), "name: web", "name: "+h.Name, 1))
	rollout.Name = h.Name
	return rollout
}

func frozenFor(d time.Duration) string {
	until := time.Now().Add(d).UTC().Format(time.RFC3339)
	return fmt.Sprintf(`freezes: [{name: sale, from: "2020-01-01T00:00:00Z", until: %q}]`, until)
}

func TestAClusterStartsByItselfWhenAFreezeEnds(t *testing.T) {
	h := newHub(t, "a")
	p := h.govern("sale", frozenFor(4*time.Second))
	h.submit(plain("v1"), allAtOnce)
	h.await("v1", "a")
	h.Expect(time.Now()).To(BeTemporally(">=", p.Spec.Freezes[0].Until.Time))
}

func TestAZoneIsReadFromAnAnnotationAndANamespaceByItsLabels(t *testing.T) {
	h := newHub(t, "a")
	p := h.govern("always", `{windows: [{start: "* * * * *", duration: 1h}], timeZone: {fromAnnotation: example.com/zone},
		namespaceSelector: {matchExpressions: [{key: exempt, operator: DoesNotExist}]}}`)
	h.Expect(h.statusOf(p).UnknownZone.Clusters).To(ConsistOf(h.cluster("a")))
	h.submit(plain("v1"), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonBlocked, "its time zone is unknown: it has no annotation example.com/zone")
	h.expectNoWrites(time.Second)

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: h.Namespace}}
	h.change(namespace, func() { namespace.Labels["exempt"] = "true" })
	h.pass("v1", "a")
	h.change(namespace, func() { delete(namespace.Labels, "exempt") })
	h.Eventually(h.rollout).Should(HaveField("Status.ChangeControl", Not(BeNil())))
	h.submit(plain("v2"), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonBlocked, "revision 2")

	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: h.cluster("a")}}
	h.change(cluster, func() { metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, "example.com/zone", "Asia/Kolkata") })
	h.await("v2", "a")
	h.Eventually(h.statusOf).WithArguments(p).Should(HaveField("UnknownZone", BeNil()))
}

func TestTheStopSwitchEndsAPassThatIsUnderWay(t *testing.T) {
	var names []string
	for i := range 2 * 8 {
		names = append(names, fmt.Sprint("c", i))
	}
	h := newHub(t, strings.Join(names, " "))
	p := h.govern("switch", `{}`)
	h.submit(released("v1"), allAtOnce)
	h.await("v1", "c0")
	h.expectState(reconciling, v1alpha1.ReasonProgressing, "16 progressing")

	// The revision and the attempt are stored first, and then as many works at once as the hub ever writes.
	const beforeWorks = 2
	var writes atomic.Int64
	thrown := make(chan struct{})
	h.beforeWrite.Store(new(func() error {
		if n := writes.Add(1); n > beforeWorks && n <= beforeWorks+8 {
			<-thrown
		}
		return t.Context().Err()
	}))
	h.submit(released("v2"), allAtOnce)
	h.Eventually(writes.Load).Should(BeEquivalentTo(beforeWorks + 8))
	h.change(p, func() { p.Spec.Suspend = true })
	h.Eventually(h.statusOf).WithArguments(p).Should(HaveField("Suspension", HaveValue(HaveField("PendingRollouts", BeEquivalentTo(1)))))
	close(thrown)

	h.Eventually(h.statusOf).WithArguments(p).Should(HaveField("Suspension.SuspendedReleases",
		v1alpha1.SuspendedReleases{Paused: 16, Unconfirmed: 16}))
	h.Expect(h.rollout().Status.Summary.Progressing).To(BeNumerically("<=", 8))
	h.expectPaused("c0")
}

func TestABudgetHoldsOverRolloutsThatBeginAtOnceAndOverARestart(t *testing.T) {
	h := newHub(t, "a")
	p := h.govern("one", `maxRolloutsPerCluster: 1`)
	h.stop()
	rollouts := []*hub{h.other("blue"), h.other("green"), h.other("red")}
	for _, r := range rollouts {
		r.submit(r.apart("v1"), allAtOnce)
	}
	h.start(shortGrace)
	waiters := func() []v1alpha1.SlotWaiter { return h.statusOf(p).Waiters }
	h.Eventually(h.statusOf).WithArguments(p).Should(And(HaveField("Holders", HaveLen(1)), HaveField("Waiters", HaveLen(2))))
	holder, queue := h.other(h.statusOf(p).Holders[0].Rollout.Name), waiters()
	first, second := h.other(queue[0].Rollout.Name), h.other(queue[1].Rollout.Name)
	first.expectState(reconciling, v1alpha1.ReasonAwaitingSlot, "held by "+h.Namespace+"/"+holder.Name)
	second.expectState(reconciling, v1alpha1.ReasonAwaitingSlot, "held by "+h.Namespace+"/"+holder.Name)

	h.stop()
	holder.pass("v1", "a")
	h.start(shortGrace)
	first.await("v1", "a")
	second.expectState(reconciling, v1alpha1.ReasonAwaitingSlot, "held by "+h.Namespace+"/"+first.Name)
	h.Expect(second.works()).To(BeEmpty())

	h.delete(first.rollout())
	second.await("v1", "a")
	h.Eventually(waiters).Should(BeEmpty())
}

func TestABudgetHoldsAndLosesNoSlotWhileWritesFail(t *testing.T) {
	h := newHub(t, "a b")
	h.govern("one", `budgets: [{maxClusters: 1}]`)
	var writes atomic.Int64
	h.beforeWrite.Store(new(func() error {
		if writes.Add(1)%3 == 0 {
			return errors.New("the test refuses this write")
		}
		return nil
	}))
	h.submit(plain("v1"), allAtOnce)
	h.expectOn("v1", "a")
	h.pass("v1", "a", "b")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "2 of 2")
}

func TestADeletionWaitsForAClosedClusterUnlessTheGlassIsBroken(t *testing.T) {
	h := newHub(t, "a")
	h.install(plain("v1"))
	h.govern("sale", frozenFor(time.Hour))
	h.delete(h.rollout())
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "waiting to remove it from 1 of 1 clusters; "+h.cluster("a")+": closed by policy")
	h.Expect(h.works()).To(HaveLen(1))

	h.Expect(h.as("break-glass").client.Create(h.ctx, &v1alpha1.RolloutExemption{
		ObjectMeta: metav1.ObjectMeta{Namespace: h.Namespace, Name: "now"},
		Spec: v1alpha1.RolloutExemptionSpec{
			Rollout: h.Name, AttemptID: h.rollout().Status.Attempt.ID, Reason: "leak", ExemptedBy: "break-glass",
		},
	})).To(Succeed())
	h.expectGone()
	h.expectEvent(corev1.EventTypeWarning, "GlassBroken", "leak")
}

func TestADependentFollowsItsDependencyClusterByCluster(t *testing.T) {
	h := newHub(t, "a b")
	base := h.other("base")
	dependent := plain("v1")
	dependent.Spec.DependsOn = []v1alpha1.Dependency{{Name: base.Name, MatchLabels: map[string]string{"version": "1"}}}
	h.submit(dependent, allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonAwaitingDependency, "waits for rollout base, which does not exist")
	base.submit(base.apart("v1"), oneByOne)
	base.pass("v1", "a")
	h.expectState(reconciling, v1alpha1.ReasonAwaitingDependency, "which does not have the label version=1")

	base.edit(func(r *v1alpha1.FleetRollout) { r.Labels = map[string]string{"version": "1"} })
	h.expectOn("v1", "a")
	base.edit(func(r *v1alpha1.FleetRollout) { r.Spec.DependsOn = []v1alpha1.Dependency{{Name: h.Name}} })
	h.expectState(stalled, v1alpha1.ReasonDependencyCycle, "store -> base -> store")
	base.edit(func(r *v1alpha1.FleetRollout) { r.Spec.DependsOn = nil })
	base.pass("v1", "b")
	h.expectOn("v1", "a", "b")
}

func TestTheStopSwitchPausesTheReleasesOfARolloutWhoseDeletionWaits(t *testing.T) {
	h := newHub(t, "a")
	h.submit(released("v1"), allAtOnce)
	h.await("v1", "a")
	p := h.govern("sale", frozenFor(time.Hour))
	h.delete(h.rollout())
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "closed by policy")

	h.change(p, func() { p.Spec.Suspend = true })
	h.expectPaused("a")
	h.Eventually(h.statusOf).WithArguments(p).Should(HaveField("Suspension", HaveValue(And(
		HaveField("SuspendedReleases", v1alpha1.SuspendedReleases{Paused: 1, Unconfirmed: 1}), HaveField("PendingRollouts", BeZero())))))
	h.expectNoWrites(time.Second)
	h.delete(p)
	h.expectGone()
}

func TestADeletionThatWaitsStopsNoRollback(t *testing.T) {
	h := newHub(t, "a b")
	h.install(released("v1"))
	h.submit(released("v2"), oneByOne)
	h.pass("v2", "a")
	h.await("v2", "b")
	p := h.govern("sale", frozenFor(time.Hour))
	h.delete(h.rollout())
	h.delete(h.placement())
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "closed by policy")

	h.create(&v1alpha1.RolloutRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: h.Namespace, Name: "abort"},
		Spec: v1alpha1.RolloutRequestSpec{
			Rollout: h.Name, AttemptID: h.rollout().Status.Attempt.ID, Action: v1alpha1.ActionAbort, RequestedBy: "admin",
		},
	})
	h.pass("v1", "b")
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "rolling back revision 2: 1 of 2")
	h.pass("v1", "a")
	h.Eventually(h.rollout).Should(HaveField("Status.Outcome", v1alpha1.OutcomeRolledBack))
	h.submit(released("v3"), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "closed by policy")
	h.expectOn("v1", "a", "b")
	h.expectNoWrites(2 * time.Second)

	h.change(p, func() { p.Spec.ClusterSelector.MatchLabels["keeps"] = "it" })
	h.expectGone()
}
