package dependency_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/dependency"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

var (
	store = fixture.Rollout()
	certs = v1alpha1.Dependency{Name: "certs", Namespace: "platform", MatchLabels: map[string]string{"version": "2"}}
)

const waits = "waits for rollout platform/certs, "

// observed is at revision 2, with a stage for a and b, and one for c that selects b too. Its messages are not for other teams.
func observed(first, second string) dependency.Observed {
	rollout := fixture.Decode[*v1alpha1.FleetRollout](fmt.Sprintf(`{
		metadata: {namespace: platform, name: certs, generation: 3, labels: {version: "2"}},
		status: {observedGeneration: 3, attempt: {number: 2}, revision: 2, revisionName: two, specRevisionName: two,
			failure: private, headline: private, clusters: [{name: a, message: private}],
			stages: [{name: private, clusterStates: %q, clustersDigest: %q}, {clusterStates: %q, clustersDigest: %q}]}}`,
		first, clusterstates.Digest([]string{"a", "b"}), second, clusterstates.Digest([]string{"c"})))
	return dependency.Observed{Rollout: rollout, Decisions: []wave.Decisions{
		{{GroupIndex: 0}: sets.New("b"), {GroupIndex: 1}: sets.New("a")}, {{}: sets.New("b", "c")},
	}}
}

func TestEachClusterWaitsForItsOwnSuccess(t *testing.T) {
	for _, tc := range []struct {
		first, second, cluster, awaited string
		stuck                           bool
	}{
		{"SW", "W", "a", "", false},
		{"FS", "W", "b", "", false},
		{"SF", "S", "c", "", false},
		{"SW", "S", "b", waits + "which has yet to succeed here", false},
		{"PS", "S", "a", waits + "which has yet to succeed here", false},
		{"KS", "S", "a", waits + "which has yet to succeed here", false},
		{"US", "S", "a", waits + "which has yet to succeed here", false},
		{"FS", "S", "a", waits + "which has failed here", true},
		{"XS", "S", "a", waits + "which was skipped here", true},
		{"S2", "S", "d", waits + "which does not select this cluster", true},
		{"S9", "S", "a", waits + "which has yet to succeed here", false},
	} {
		g := NewWithT(t)
		progress := dependency.Of(store, certs, observed(tc.first, tc.second))
		g.Expect(progress.Awaited(tc.cluster)).To(Equal(tc.awaited), "%v", tc)
		g.Expect(progress.Stuck(tc.cluster)).To(Equal(tc.stuck), "%v", tc)
	}
}

func TestSomeStatesCountInNoClusterAndShowNothingElse(t *testing.T) {
	const (
		notBegun  = "which has yet to begin its current revision"
		unsettled = "which has yet to settle which clusters it selects"
	)
	for _, tc := range []struct {
		change func(*dependency.Observed)
		why    string
	}{
		{func(o *dependency.Observed) { o.Rollout = nil }, "which does not exist"},
		{func(o *dependency.Observed) { o.Rollout.Labels = nil }, "which does not have the label version=2"},
		{func(o *dependency.Observed) { o.Rollout.Labels["version"] = "private" }, "which does not have the label version=2"},
		{func(o *dependency.Observed) { o.Rollout.DeletionTimestamp = &o.Rollout.CreationTimestamp }, "which is being deleted"},
		{func(o *dependency.Observed) { o.Rollout.Generation++ }, notBegun},
		{func(o *dependency.Observed) { o.Rollout.Status.SpecPending = true }, notBegun},
		{func(o *dependency.Observed) { o.Rollout.Status.Attempt.Number = 0 }, notBegun},
		{func(o *dependency.Observed) { o.Rollout.Status.Outcome = v1alpha1.OutcomeHalted }, "which has halted"},
		{func(o *dependency.Observed) { o.Rollout.Status.RollbackCause = v1alpha1.RollbackOnAbort }, "which is rolling back"},
		{func(o *dependency.Observed) {
			o.Rollout.Status.RollbackCause = v1alpha1.RollbackOnFailure
			o.Rollout.Status.Outcome = v1alpha1.OutcomeRolledBack
		}, "which has been rolled back"},
		{func(o *dependency.Observed) { o.Rollout.Status.RevisionName = "one" }, "whose current revision has been undone"},
		{func(o *dependency.Observed) { o.Decisions = o.Decisions[:1] }, unsettled},
		{func(o *dependency.Observed) { o.Decisions[1] = nil }, unsettled},
		{func(o *dependency.Observed) { o.Decisions[1] = wave.Decisions{{}: sets.New("d")} }, unsettled},
	} {
		g := NewWithT(t)
		o := observed("S2", "S")
		tc.change(&o)
		progress := dependency.Of(store, certs, o)
		g.Expect(progress.Awaited("a")).To(Equal(waits + tc.why))
		g.Expect(progress.Stuck("a")).To(Equal(tc.why != notBegun && tc.why != unsettled), tc.why)
	}
}

func TestASpecThatHasGoneBackCountsWhereItsRevisionRunsAlone(t *testing.T) {
	g := NewWithT(t)
	o := observed("RR", "N")
	status := &o.Rollout.Status
	status.RollbackCause = v1alpha1.RollbackOnRequest
	status.Outcome = v1alpha1.OutcomeRolledBack
	status.Running = fixture.Decode[*v1alpha1.FleetRunning]("{sets: [{revisions: [2]}, {revisions: [2, 3]}]}")
	status.Stages[0].ClusterSets = clusterstates.Sets.Format([]int{0, 1})
	status.Stages[1].ClusterSets = clusterstates.Sets.Format([]int{0})
	progress := dependency.Of(store, certs, o)
	g.Expect([]string{progress.Awaited("a"), progress.Awaited("b"), progress.Awaited("c")}).
		To(Equal([]string{"", waits + "which has yet to succeed here", ""}))
}

func TestARolloutThatIsAboutToBeAppliedHasSucceededNowhere(t *testing.T) {
	g := NewWithT(t)
	progress := dependency.Ahead(store, certs, certs.MatchLabels, sets.New("a"))
	g.Expect(progress.Awaited("a")).To(Equal(waits + "which has yet to succeed here"))
	g.Expect(progress.Awaited("b")).To(Equal(waits + "which does not select this cluster"))
	g.Expect(dependency.Ahead(store, certs, certs.MatchLabels, nil).Stuck("b")).To(BeFalse())
	g.Expect(dependency.Ahead(store, certs, nil, nil).Awaited("a")).To(HaveSuffix("label version=2"))
}

func TestACycleIsNamedAsFarAsItsOwnNamespaceNamesIt(t *testing.T) {
	reference := func(name string) v1alpha1.RolloutReference {
		namespace, name, _ := strings.Cut(name, "/")
		return v1alpha1.RolloutReference{Namespace: namespace, Name: name}
	}
	for edges, cycle := range map[string]string{
		"x/a>x/b":                                 "",
		"x/a>x/b x/a>x/c x/b>x/d x/c>x/d":         "",
		"x/a>x/b x/b>x/c x/c>x/b":                 "",
		"x/a>y/a":                                 "",
		"x/a>x/a":                                 "a -> a",
		"x/a>x/b x/b>x/c x/c>x/a":                 "a -> b -> c -> a",
		"x/a>x/b x/b>x/c x/c>x/a x/a>x/c":         "a -> c -> a",
		"x/a>y/b y/b>x/a":                         "a -> y/b -> a",
		"x/a>y/b y/b>y/c y/c>z/d z/d>x/e x/e>x/a": "a -> y/b -> rollouts of other namespaces -> e -> a",
	} {
		rollouts := map[v1alpha1.RolloutReference]*v1alpha1.FleetRollout{}
		for edge := range strings.FieldsSeq(edges) {
			first, second, _ := strings.Cut(edge, ">")
			from, to := reference(first), reference(second)
			if rollouts[from] == nil {
				rollouts[from] = fixture.Decode[*v1alpha1.FleetRollout](fmt.Sprintf("metadata: {namespace: %q, name: %s}", from.Namespace, from.Name))
			}
			entry := v1alpha1.Dependency{Name: to.Name}
			if to.Namespace != from.Namespace {
				entry.Namespace = to.Namespace
			}
			rollouts[from].Spec.DependsOn = append(rollouts[from].Spec.DependsOn, entry)
		}
		found := dependency.Cycle(rollouts[reference("x/a")], func(r v1alpha1.RolloutReference) *v1alpha1.FleetRollout { return rollouts[r] })
		NewWithT(t).Expect(strings.TrimPrefix(found, "spec.dependsOn has a cycle: ")).To(Equal(cycle), edges)
	}
}
