package cli_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// freezing is a hub that gives each new policy a status.
type freezing struct {
	client.Client
	user   string
	status string
	// blind fails the lists of clusters and namespaces, and slow answers them only after a minute.
	blind, slow bool
}

func (f *freezing) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	switch made := object.(type) {
	case *authenticationv1.SelfSubjectReview:
		if f.user == "" {
			return errors.New("the server is busy")
		}
		made.Status.UserInfo.Username = f.user
		return nil
	case *v1alpha1.RolloutPolicy:
		made.Status = fixture.Decode[v1alpha1.RolloutPolicyStatus](f.status)
	}
	return f.Client.Create(ctx, object, options...)
}

func (f *freezing) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	_, onlyNames := list.(*metav1.PartialObjectMetadataList)
	if onlyNames && f.blind {
		return errors.New("no role allows it")
	}
	if onlyNames && f.slow {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Minute):
		}
	}
	return f.Client.List(ctx, list, options...)
}

func newFreezingShell(t *testing.T, others ...client.Object) (*shell, *freezing) {
	apps := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "apps", Labels: map[string]string{"team": "shop"}}}
	s := newShell(t, slices.Concat(others, []client.Object{apps},
		fixture.Cluster("a", map[string]string{"env": "prod"}), fixture.Cluster("b", map[string]string{"env": "dev"}))...)
	hub := &freezing{Client: s.hub, user: "alice", status: `{clusters: 2, suspension: {paused: 3}}`}
	s.hub = hub
	return s, hub
}

func (s *shell) policies() []v1alpha1.RolloutPolicy {
	var list v1alpha1.RolloutPolicyList
	s.Expect(s.hub.List(s.t.Context(), &list)).To(Succeed())
	return list.Items
}

func TestAFreezeIsAPolicyOfItsOwnAndSaysWhatItSelects(t *testing.T) {
	s, hub := newFreezingShell(t)
	s.Expect(s.ok("fleetwave freeze fire --reason smoke")).To(Equal(
		`Frozen: policy fire selects every cluster (2 clusters now), for the rollouts of every namespace
To lift it: fleetwave thaw fire
Applied: in its 2 clusters, 3 releases paused, and confirmed
`))
	s.Expect(s.policies()).To(ConsistOf(And(
		HaveField("Labels", HaveKeyWithValue(v1alpha1.FreezeLabel, "true")),
		HaveField("Spec", v1alpha1.RolloutPolicySpec{Suspend: true, SuspendedBy: "alice", Reason: "smoke"}))))

	s.Expect(s.ok("fleetwave freeze --reason smoke --cluster-selector env!=dev --namespace-selector team=shop")).To(
		says("policy freeze-", "the clusters with env notin (dev) (1 cluster now)", "the namespaces with team in (shop)"))
	s.Expect(s.run("fleetwave freeze --reason smoke -n apps").Err).To(says("-n does not narrow a freeze"))

	hub.blind = true
	s.Expect(s.run("fleetwave freeze --reason smoke")).To(And(HaveField("Code", 0), HaveField("Err", says("could not check"))))
	hub.status = `{clusters: 0, suspension: {}}`
	s.Expect(s.run("fleetwave freeze typo --reason smoke --cluster-selector env=pord")).To(fails("matches no cluster", "fleetwave thaw typo"))
}

func TestAFreezeWithAMistakeIsNotMade(t *testing.T) {
	s, _ := newFreezingShell(t)
	for flags, phrase := range map[string]string{
		"":                                       "--reason must say why",
		"--reason " + strings.Repeat("ä", 201):   "--reason has 201 characters",
		"--reason x --cluster-selector env=pord": "no ManagedCluster matches env in (pord), so nothing is frozen",
		"--reason x --cluster-selector env=prod,env=dev":         "no ManagedCluster matches",
		"--reason x --namespace-selector team=ship":              "no Namespace matches",
		"--reason x --cluster-selector=":                         "it is empty",
		"--reason x --cluster-selector n>1":                      "cannot compare numbers",
		"--reason x --cluster-selector a=(":                      `for "--cluster-selector"`,
		"--reason x --cluster-selector env --cluster-selector a": "only once",
	} {
		s.Expect(s.run("fleetwave freeze " + flags)).To(fails(phrase))
	}
	s.Expect(s.policies()).To(BeEmpty())
}

func TestASlowListDoesNotHoldUpAFreeze(t *testing.T) {
	onMonday(t, func(t *testing.T) {
		s, hub := newFreezingShell(t)
		hub.slow = true
		start := time.Now()
		s.Expect(s.ok("fleetwave freeze --reason smoke --namespace-selector team=shop")).To(HavePrefix("Frozen"))
		s.Expect(time.Since(start)).To(BeNumerically("<", 5*time.Second))
	})
}

func TestAFreezeThatFailsBeforeItsWriteSaysThatNothingIsFrozen(t *testing.T) {
	s, hub := newFreezingShell(t)
	hub.user = ""
	s.Expect(s.run("fleetwave freeze --reason smoke")).To(fails("nothing is frozen", "the server is busy"))
}

func TestAFreezeThatIsNotConfirmedStaysAndSaysWhatIsKnown(t *testing.T) {
	for status, phrase := range map[string]string{
		`{observedGeneration: -1}`:                               "the hub is not known to have seen it",
		`{clusters: 2, suspension: {pendingRollouts: 2}}`:        "the hub has yet to stop 2 rollouts; see",
		`{clusters: 2, suspension: {paused: 3, unconfirmed: 1}}`: "3 releases told to pause, of which 1 unconfirmed",
	} {
		s, hub := newFreezingShell(t)
		hub.status = status
		s.Expect(s.run("fleetwave freeze --reason smoke --timeout 0")).To(And(
			HaveField("Code", 3), HaveField("Out", Not(says("Applied"))), HaveField("Err", says(phrase))))
		s.Expect(s.policies()).To(HaveLen(1))
	}
	s, hub := newFreezingShell(t, fixture.HubLease("fleetwave-system", "", time.Now()))
	hub.status = `{observedGeneration: -1}`
	s.Expect(s.run("fleetwave freeze --reason smoke --timeout 0").Err).To(says("may not be paused", "fleetwave-hub is not running"))
}

func TestTwoPeopleFreezeUnderOneNameAndEachThawsOnlyTheirOwn(t *testing.T) {
	s, hub := newFreezingShell(t)
	s.ok("fleetwave freeze fire --reason smoke")
	hub.user = "bob"
	s.Expect(s.run("fleetwave freeze fire --reason flames")).To(And(HaveField("Code", 0), HaveField("Err", says("so yours is fire-"))))
	s.Expect(s.run("fleetwave thaw fire")).To(fails("not yours", "alice: smoke", "--force"))
	s.Expect(s.ok("fleetwave thaw")).To(says("Thawed: no longer suspended by policy fire-", "Still suspended by policy fire (alice: smoke)"))
	s.Expect(s.run("fleetwave thaw --force")).To(fails("bob has no freeze", "policy fire (alice: smoke)"))
	s.Expect(s.policies()).To(ConsistOf(HaveField("Name", "fire")))

	s.Expect(s.ok("fleetwave thaw fire --force")).To(says("(alice: smoke)", "No other policy is suspended"))
	s.Expect(s.policies()).To(BeEmpty())
}

func TestAThawDoesNotGuessAndDeletesOnlyFreezes(t *testing.T) {
	s, _ := newFreezingShell(t,
		fixture.Decode[*v1alpha1.RolloutPolicy](`{metadata: {name: production}, spec: {suspend: true, suspendedBy: alice}}`),
		fixture.Decode[*v1alpha1.RolloutPolicy](
			`{metadata: {name: kept, labels: {fleetwave.io/freeze: "true"}, finalizers: [example.com/keep]}, spec: {suspend: true}}`))
	s.Expect(s.run("fleetwave thaw")).To(fails("alice has no freeze", "policy production"))
	s.Expect(s.run("fleetwave thaw production --force")).To(fails("lacks the label", "set spec.suspend to false"))
	s.Expect(s.run("fleetwave thaw other")).To(fails(`no policy "other"`))
	s.Expect(s.run("fleetwave thaw kept --force")).To(fails("holds until its finalizers are gone"))
	s.ok("fleetwave freeze one --reason smoke")
	s.ok("fleetwave freeze two --reason flames")
	s.Expect(s.run("fleetwave thaw")).To(fails("alice has 2 freezes", "policy one", "policy two"))
	s.Expect(s.policies()).To(HaveLen(4))
}

func TestFreeAndBreakGlassTakeTheirArguments(t *testing.T) {
	objects, _ := midRollout(3)
	fixture.Hold(objects[0].(*v1alpha1.FleetRollout), v1alpha1.ReasonClosed, "nights only")
	s, _ := newFreezingShell(t, append(objects, fixture.Decode[*v1alpha1.RolloutPolicy](`{metadata: {name: production},
		spec: {maxRolloutsPerCluster: 1},
		status: {holders: [{cluster: a, rollout: {namespace: apps, name: store}, attemptID: x, state: Paused, freed: true}]}}`))...)
	s.Expect(s.ok("fleetwave free production a --rollout apps/store")).To(HavePrefix("Applied: policy production does not count apps/store"))
	s.Expect(s.run("fleetwave free production a --rollout store")).To(fails("must be NAMESPACE/NAME"))
	s.Expect(s.run("fleetwave free production a --rollout apps/web")).To(fails("free was refused"))
	s.Expect(s.run("fleetwave break-glass store -n apps")).To(fails("--reason must say why"))
	s.Expect(s.run("fleetwave break-glass store -n apps --reason fire --attempt older")).To(fails("attempt older is over"))
	s.Expect(s.run("fleetwave break-glass store -n apps --reason fire --timeout 0")).To(And(
		HaveField("Code", 3), HaveField("Err", says("break-glass is on record"))))
}

func TestTheAuthorCanBeNamedInAFileOrOnTheHub(t *testing.T) {
	s, _ := newFreezingShell(t, fixture.Rollout(fixture.Deployment("v1")))
	s.stdin = "---\n" + fixture.Object("ConfigMap", "flags", "")
	s.Expect(s.ok("fleetwave create shop -f -")).NotTo(says(v1alpha1.AuthorAnnotation))
	s.Expect(s.ok("fleetwave create shop -f - --author flux")).To(says("fleetwave.io/author: flux"))
	s.Expect(s.ok("fleetwave create shop -f - --author me")).To(says("fleetwave.io/author: alice"))

	set := s.file("set.yaml", `{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet,
		metadata: {name: web, namespace: apps, annotations: {fleetwave.io/author: bob}},
		spec: {placementRefs: [{name: prod}], manifestWorkTemplate: {workload: {manifests: [`+fixture.Deployment("v1")+`]}}}}`)
	s.Expect(s.ok("fleetwave convert --author flux -f " + set)).To(And(says("fleetwave.io/author: flux"), Not(says("bob"))))
	s.Expect(s.ok("fleetwave convert --author me -f " + set)).To(says("fleetwave.io/author: alice"))

	s.Expect(s.ok("fleetwave author store -n apps")).To(Equal("apps/store has the annotation fleetwave.io/author=alice\n"))
	rollout := fixture.Rollout()
	s.Expect(s.hub.Get(t.Context(), client.ObjectKeyFromObject(rollout), rollout)).To(Succeed())
	s.Expect(rollout.Annotations).To(Equal(map[string]string{v1alpha1.AuthorAnnotation: "alice"}))
	s.Expect(rollout.Spec.ManifestWorkTemplate.Workload.Manifests).To(HaveLen(1))

	s.hub = nil
	s.Expect(s.run("fleetwave create shop -f - --author me")).To(fails("--author me: no cluster is configured"))
	s.Expect(s.run("fleetwave convert --author me -f " + set)).To(fails("--author me: no cluster is configured"))
}
