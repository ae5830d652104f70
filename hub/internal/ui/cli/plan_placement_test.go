package cli_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

const groupByGroup = `apiVersion: fleetwave.io/v1alpha1
kind: FleetRollout
metadata: {name: store, namespace: apps}
spec:
  manifestWorkTemplate: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: config}}]}}
  placementRefs:
  - {name: prod, rolloutStrategy: {type: ProgressivePerGroup}}
`

func prodWith(spec string) string {
	return "---\napiVersion: cluster.open-cluster-management.io/v1beta1\nkind: Placement\n" +
		"metadata: {namespace: apps, name: prod}\nspec: {" + spec + "}\n"
}

func requiring(selector string) string {
	return "predicates: [{requiredClusterSelector: {" + selector + "}}]"
}

// newFleetShell has the bound sets east and west, and the set other, which is bound to another namespace.
func newFleetShell(t *testing.T, objects ...client.Object) *shell {
	add := func(name, set, env string, taints ...clusterv1.Taint) *clusterv1.ManagedCluster {
		parts := fixture.Cluster(name, map[string]string{clusterv1beta2.ClusterSetLabel: set, "env": env})
		objects = append(objects, parts...)
		cluster := parts[0].(*clusterv1.ManagedCluster)
		cluster.Spec.Taints = taints
		return cluster
	}
	anHourAgo := metav1.NewTime(time.Now().Add(-time.Hour))
	add("a", "east", "prod")
	add("b", "east", "prod", clusterv1.Taint{Key: "slow", Effect: clusterv1.TaintEffectPreferNoSelect})
	add("c", "west", "prod").Status.ClusterClaims = []clusterv1.ManagedClusterClaim{{Name: "region", Value: "north"}}
	add("d", "west", "test")
	add("full", "west", "prod", clusterv1.Taint{Key: "full", Effect: clusterv1.TaintEffectNoSelectIfNew})
	add("gpu", "west", "prod", clusterv1.Taint{Key: "gpu", Value: "yes", Effect: clusterv1.TaintEffectNoSelect, TimeAdded: anHourAgo})
	add("x", "other", "prod")
	for set, namespace := range map[string]string{"east": "apps", "west": "apps", "other": "elsewhere"} {
		objects = append(objects, &clusterv1beta2.ManagedClusterSet{ObjectMeta: metav1.ObjectMeta{Name: set}},
			&clusterv1beta2.ManagedClusterSetBinding{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: set}, Spec: clusterv1beta2.ManagedClusterSetBindingSpec{ClusterSet: set},
			})
	}
	return newShell(t, objects...)
}

// wavesIn returns each wave's group and clusters.
func wavesIn(page string) string {
	var waves []string
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "  wave ") {
			waves = append(waves, strings.Join(strings.Fields(line)[2:], " "))
		}
	}
	return strings.Join(waves, "; ")
}

func TestPlanWorksOutTheWavesOfAPlacementThatIsOnlyInTheFile(t *testing.T) {
	const (
		north  = "claimSelector: {matchExpressions: [{key: region, operator: In, values: [north]}]}"
		test   = "labelSelector: {matchLabels: {env: test}}"
		groups = `decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: 50%, decisionGroups: [
			{groupName: none, groupClusterSelector: {labelSelector: {matchLabels: {env: dev}}}},
			{groupName: canary, groupClusterSelector: {` + north + `}}]}}`
	)
	s := newFleetShell(t)
	for _, tc := range []struct{ spec, waves string }{
		{"", "group 0 a b c d"},
		{"clusterSets: [east, other]", "group 0 a b"},
		{requiring("labelSelector: {matchLabels: {env: prod}}"), "group 0 a b c"},
		{requiring(north), "group 0 c"},
		{requiring(north + ", " + test), ""},
		{"predicates: [{requiredClusterSelector: {" + north + "}}, {requiredClusterSelector: {" + test + "}}]", "group 0 c d"},
		{"tolerations: [{operator: Exists}]", "group 0 a b c d full gpu"},
		{`tolerations: [{key: gpu, value: "yes", tolerationSeconds: 86400}]`, "group 0 a b c d gpu"},
		{`tolerations: [{key: gpu, value: "yes", tolerationSeconds: 60}]`, "group 0 a b c d"},
		{`tolerations: [{key: gpu, value: "no"}, {key: gpu, operator: Exists, effect: NoSelectIfNew}]`, "group 0 a b c d"},
		{"numberOfClusters: 4, prioritizerPolicy: {mode: Exact}", "group 0 a b c d"},
		{"numberOfClusters: 0", ""},
		{groups, "canary c; group 1 a b; group 2 d"},
	} {
		s.stdin = groupByGroup + prodWith(tc.spec)
		page := s.ok("fleetwave plan -f -")
		s.Expect(page).To(says("Stage prod (worked out from the Placement in the file)", "In no stage", "for the fleet"), tc.spec)
		s.Expect(wavesIn(page)).To(Equal(tc.waves), tc.spec)
	}
	s.Expect(s.ok("fleetwave plan -o json -f -")).To(says(`"predicted": true`))
}

func TestPlanShowsTheWavesOfWhatCreateHasWritten(t *testing.T) {
	s := newFleetShell(t)
	s.stdin = s.ok("fleetwave create -n apps --max-concurrency 3 -f " + s.file("web.yaml", fixture.Deployment("v1")))
	s.Expect(wavesIn(s.ok("fleetwave plan -f -"))).To(Equal("group 0 a b c; group 0 d"))
}

func TestPlanCountsTheBindingsThatComeInTheFile(t *testing.T) {
	s := newFleetShell(t)
	s.stdin = strings.ReplaceAll(groupByGroup+prodWith(""), "namespace: apps", "namespace: team")
	s.Expect(s.ok("fleetwave plan -f -")).To(says("no ManagedClusterSet is bound to namespace team"))
	s.stdin += "---\n{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, " +
		"metadata: {namespace: team, name: other}, spec: {clusterSet: other}}"
	s.Expect(wavesIn(s.ok("fleetwave plan -f -"))).To(Equal("group 0 x"))
}

func TestPlanFollowsAPlacementThatTheFileChanges(t *testing.T) {
	s := newFleetShell(t, slices.Concat(fixture.Placement("prod", []string{"a", "full"}), fixture.Placement("rest", []string{"a", "c"}))...)
	twoStages := groupByGroup + "  - {name: rest}\n"
	s.stdin = twoStages + prodWith("")
	s.Expect(wavesIn(s.ok("fleetwave plan -f -"))).To(Equal("group 0 a full; group 0 c"), "unchanged, so as OCM has decided")
	s.stdin = twoStages + prodWith("clusterSets: [west]")
	s.Expect(wavesIn(s.ok("fleetwave plan -f -"))).To(Equal("group 0 c d full; group 0 a"))
	s.stdin = twoStages + prodWith("numberOfClusters: 1")
	s.Expect(s.ok("fleetwave plan -f -")).To(says("a full\n", "differs from the hub's, whose waves are shown, since OCM's prioritizers"))
}

func TestPlanSaysWhatItCannotWorkOutOfAPlacement(t *testing.T) {
	s := newFleetShell(t)
	for _, tc := range []struct{ spec, phrase string }{
		{"numberOfClusters: 2", "OCM's prioritizers choose which 2 of the 4 clusters"},
		{"sortBy: Score, decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: 2}}", "prioritizers decide which clusters share"},
		{requiring(`celSelector: {celExpressions: ["true"]}`), "only OCM can evaluate the CEL in its spec.predicates[0]"},
		{"spreadPolicy: {spreadConstraints: [{topologyKey: env, topologyKeyType: Label}]}", "spec.spreadPolicy"},
	} {
		s.stdin = groupByGroup + prodWith(tc.spec)
		s.Expect(s.ok("fleetwave plan -f -")).To(
			And(says("Its waves are not known", tc.phrase, "apply it alone"), Not(MatchRegexp("wave 1|In no stage|for the fleet"))))
	}

	s.hub = interceptor.NewClient(s.hub.(client.WithWatch), interceptor.Funcs{
		List: func(ctx context.Context, hub client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
			if _, ofSets := list.(*clusterv1beta2.ManagedClusterSetList); ofSets {
				return apierrors.NewForbidden(clusterv1beta2.Resource("managedclustersets"), "", errors.New("no role"))
			}
			return hub.List(ctx, list, options...)
		},
	})
	s.stdin = groupByGroup + prodWith("")
	s.Expect(s.ok("fleetwave plan -f -")).To(says("Its waves are not known", "you may not list", "fleetwave-cluster-viewer"))
}

func TestPlanNamesAMistakeInAPlacement(t *testing.T) {
	s := newFleetShell(t)
	for _, tc := range []struct{ spec, field string }{
		{requiring("labelSelector: {matchExpressions: [{key: env, operator: In}]}"), "predicates[0].requiredClusterSelector.labelSelector"},
		{"tolerations: [{value: a}]", "tolerations[0].key"},
		{"decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: half}}", "decisionStrategy.groupStrategy.clustersPerDecisionGroup"},
	} {
		s.stdin = groupByGroup + prodWith(tc.spec)
		s.Expect(s.run("fleetwave plan -f -")).To(fails("Placement prod: spec." + tc.field + ": "))
	}
}
