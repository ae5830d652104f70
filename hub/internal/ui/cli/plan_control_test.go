package cli_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

const (
	inProd       = "clusterSelector: {matchLabels: {env: prod}}, "
	localNights  = inProd + `windows: [{start: "0 22 * * MON-THU", duration: 6h}], timeZone: {fromAnnotation: tz}`
	twoAtATime   = "rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 2, minSuccessTime: 1h}}"
	forTeamShop  = "namespaceSelector: {matchLabels: {team: shop}}, "
	forTeamOther = "namespaceSelector: {matchLabels: {team: other}}, "
)

// onMonday runs a test at noon UTC on 4 January 2027.
func onMonday(t *testing.T, test func(*testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, time.January, 4, 12, 0, 0, 0, time.UTC)))
		test(t)
	})
}

func policyYAML(name, spec string) string {
	return fmt.Sprintf("---\napiVersion: fleetwave.io/v1alpha1\nkind: RolloutPolicy\nmetadata: {name: %s}\nspec: {%s}\n", name, spec)
}

func rulesNamed(name, spec string) *v1alpha1.RolloutPolicy {
	return fixture.Decode[*v1alpha1.RolloutPolicy](policyYAML(name, spec))
}

// configYAML is a rollout whose clusters take no time but their soaks.
func configYAML(name, metadata, spec string) string {
	return fmt.Sprintf("---\napiVersion: fleetwave.io/v1alpha1\nkind: FleetRollout\nmetadata: {namespace: apps, name: %s, %s}\n"+
		"spec: {%s, manifestWorkTemplate: {workload: {manifests: [%s]}}}\n", name, metadata, spec, fixture.Object("ConfigMap", name, ""))
}

// worldwide has the Placement staging with s, and prod with a and b in one group and c in another. a is in Berlin, and b and c in Tokyo.
func worldwide(more ...client.Object) []client.Object {
	objects := slices.Concat(more, fixture.Placement("staging", []string{"s"}), fixture.Placement("prod", []string{"a", "b"}, []string{"c"}),
		fixture.Cluster("s", nil), []client.Object{fixture.Decode[*corev1.Namespace]("metadata: {name: apps, labels: {team: shop}}")})
	for name, zone := range map[string]string{"a": "Europe/Berlin", "b": "Asia/Tokyo", "c": "Asia/Tokyo"} {
		cluster := fixture.Cluster(name, map[string]string{"env": "prod", "region": zone[:4]})
		cluster[0].SetAnnotations(map[string]string{"tz": zone})
		objects = append(objects, cluster...)
	}
	return objects
}

// mayNotRead refuses some kinds of object or list. A list within a namespace is let through.
func (s *shell) mayNotRead(kinds ...string) {
	refusal := func(kind reflect.Type) error {
		if slices.Contains(kinds, kind.Elem().Name()) {
			return apierrors.NewForbidden(schema.GroupResource{Resource: kind.Elem().Name()}, "", errors.New("no role"))
		}
		return nil
	}
	s.hub = interceptor.NewClient(s.hub.(client.WithWatch), interceptor.Funcs{
		Get: func(ctx context.Context, hub client.WithWatch, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
			if err := refusal(reflect.TypeOf(object)); err != nil && key.Namespace != "apps" {
				return err
			}
			return hub.Get(ctx, key, object, options...)
		},
		List: func(ctx context.Context, hub client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
			if err := refusal(reflect.TypeOf(list)); err != nil && new(client.ListOptions).ApplyOptions(options).Namespace == "" {
				return err
			}
			return hub.List(ctx, list, options...)
		},
	})
}

// page runs a command, and closes up the columns of its output.
func (s *shell) page(line string) string {
	s.t.Helper()
	var page string
	for row := range strings.Lines(s.ok(line)) {
		page += strings.Join(strings.Fields(row), " ") + "\n"
	}
	return page
}

func TestPlanGivesTheEarliestTimesUnderPolicies(t *testing.T) {
	const (
		mandatory = "rolloutStrategy: {type: Progressive, progressive: {minSuccessTime: 1h, mandatoryDecisionGroups: [{groupIndex: 0}]}}"
		opens     = "; waits for policy p to open\n"
	)
	// Tokyo opens at 13:00 UTC, and Berlin at 21:00.
	for _, tc := range []struct {
		name, policy, stage string
		times               []string
	}{
		{"open clusters go past a closed one", localNights, twoAtATime, []string{
			"under policy p\nstaging, wave 1 Mon 4 Jan 12:00\nprod, wave 1 Mon 4 Jan 13:00, and its last cluster Mon 4 Jan 21:00" + opens +
				"prod, wave 2 Mon 4 Jan 13:00" + opens + "finish Mon 4 Jan 22:00\n",
		}},
		{"a mandatory group goes first", localNights, mandatory, []string{"prod, wave 2 Tue 5 Jan 13:00" + opens + "finish Tue 5 Jan 14:00\n"}},
		{"a freeze that begins midway", `freezes: [{name: f, from: "2027-01-04T12:30:00Z", until: "2028-03-01T00:00:00Z"}]`, twoAtATime,
			[]string{"prod, wave 1 Mon 4 Jan 12:00\nprod, wave 2 Wed 1 Mar 2028 00:00" + opens + "finish Wed 1 Mar 2028 01:00\n"}},
		{"a budget", "budgets: [{maxClusters: 25%}]", twoAtATime,
			[]string{"Mon 4 Jan 12:00, and its last cluster Mon 4 Jan 13:00; waits for a slot of policy p\n", "finish Mon 4 Jan 15:00"}},
		{"regions, and a soak under All", inProd + "budgets: [{maxClusters: 1, perLabel: region}], require: {minSuccessTime: 2h}",
			"", []string{"Under policy p it needs a soak of 2h0m0s.", "its last cluster Mon 4 Jan 14:00", "finish Mon 4 Jan 16:00"}},
		{"a floor below the stage's own soak", inProd + "require: {minSuccessTime: 1m}", twoAtATime, []string{"finish Mon 4 Jan 14:00"}},
		{"an approval of each group divides a wave", inProd + "require: {approval: PerGroup}", "",
			[]string{"wave 1 group 0 a b\nwave 2 group 1 c\nUnder policy p it needs an approval of each group."}},
		{"this namespace", forTeamShop + "suspend: true, reason: Outage", "",
			[]string{"staging, wave 1 no time\ns: suspended by policy p (Outage)\nprod, wave 1 no time\n", "finish no time: s: suspended"}},
		{"one region suspended", "clusterSelector: {matchLabels: {region: Euro}}, suspend: true", twoAtATime,
			[]string{"prod, wave 1 Mon 4 Jan 12:00\na: suspended by policy p\nprod, wave 2 Mon 4 Jan 12:00\nfinish no time: a: suspended"}},
		{"an invalid policy", inProd + "timeZone: {name: Mars}", "",
			[]string{"finish no time: a, b, c: closed by policy p, until its owner mends"}},
		{"an unknown zone", strings.TrimPrefix(localNights, inProd), "",
			[]string{"no time: s: closed by policy p, since its time zone is unknown"}},
		{"no window", `windows: [{start: "0 0 * 2 MON#5", duration: 1h}]`, "",
			[]string{"no time: s: closed by policy p, whose windows never open"}},
		{"no author", inProd + "require: {approval: Once, approverNotAuthor: true}", "",
			[]string{"prod, wave 1 no time\nfinish no time: stage prod needs an approver who is not the author", "Warning: it names no author"}},
	} {
		onMonday(t, func(t *testing.T) {
			s := newShell(t, worldwide(rulesNamed("p", tc.policy))...)
			s.stdin = configYAML("shop", "", "placementRefs: [{name: staging}, {name: prod, after: [staging], "+tc.stage+"}]")
			s.Expect(s.page("fleetwave plan -f -")).To(says(tc.times...), tc.name)
		})
	}
}

func TestPlanUnderAPolicyThatHoldsNothingFinishesInTheShortestDuration(t *testing.T) {
	onMonday(t, func(t *testing.T) {
		s := newShell(t, worldwide()...)
		s.stdin = store
		alone := s.ok("fleetwave plan -f -")
		s.Expect(alone).To(And(says("26m0s for the fleet"), Not(says("Earliest"))))
		s.Expect(s.ok("fleetwave plan -o json -f -")).NotTo(MatchRegexp("times|earliest|floors|policies|dependencies"))
		s.Expect(s.hub.Create(t.Context(), rulesNamed("others", forTeamOther+"suspend: true"))).To(Succeed())
		s.Expect(s.ok("fleetwave plan -f -")).To(Equal(alone))

		s.Expect(s.hub.Create(t.Context(), rulesNamed("p", "maxRolloutsPerCluster: 1"))).To(Succeed())
		s.Expect(s.page("fleetwave plan -f - --time-zone Asia/Kolkata")).To(says("times in Asia/Kolkata", "finish Mon 4 Jan 17:56\n"))
		s.Expect(s.ok("fleetwave plan -o json -f -")).To(
			says(`"earliestFinish": "2027-01-04T12:26:00Z"`, `"earliestStart": "2027-01-04T12:14:00Z"`))
	})
}

func TestPlanTakesPoliciesAndNamespacesFromTheFilesBeforeTheHubs(t *testing.T) {
	onMonday(t, func(t *testing.T) {
		s := newShell(t, worldwide(rulesNamed("p", "suspend: true"), rulesNamed("q", forTeamOther+"suspend: true"))...)
		s.stdin = configYAML("shop", "annotations: {fleetwave.io/author: kim}", "placementRefs: [{name: prod}]") +
			policyYAML("p", localNights+", require: {approval: Once, approverNotAuthor: true}")
		s.Expect(s.page("fleetwave plan -f -")).To(says("finish Mon 4 Jan 21:00", "\n\nRolloutPolicy p is valid, and selects 3 of 4 clusters\n"))
		s.stdin += "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: apps, labels: {team: other}}\n"
		s.Expect(s.page("fleetwave plan -f -")).To(says("suspended by policy q"))
	})
}

func TestPlanSaysWhichPoliciesItCouldNotTakeIntoAccount(t *testing.T) {
	for kind, phrases := range map[string][]string{
		"RolloutPolicyList":  {"under policy mine\n", "nor the policies that"},
		"Namespace":          {"namespaceSelector could not be taken into account, since you may not read namespace apps", "nor the policies"},
		"ManagedClusterList": {"RolloutPolicies could not be taken into account, since you may not read ManagedClusters"},
	} {
		s := newShell(t, worldwide(rulesNamed("p", forTeamShop+"suspend: true"))...)
		s.mayNotRead(kind)
		s.stdin = configYAML("shop", "", "placementRefs: [{name: prod}]") + policyYAML("mine", localNights)
		s.Expect(s.ok("fleetwave plan -f -")).To(And(says(phrases...), Not(says("suspended"))), kind)
	}
}

func TestPlanNamesAPolicysOwnMistakes(t *testing.T) {
	const days = `windows: [{start: "0 9 * * *", duration: 8h}], timeZone: {fromAnnotation: tz}`
	s := newShell(t, worldwide(rulesNamed("nights", localNights), rulesNamed("theirs", forTeamOther+"timeZone: {name: Mars}"))...)
	for spec, mistake := range map[string]string{
		`windows: [{start: "0 22 * * 1-2-3", duration: 1h}]`: `spec.windows[0].start: Invalid value: "0 22 * * 1-2-3"`,
		`windows: [{start: "0 22 * * *", duration: 1d}]`:     "spec.windows[0].duration",
		"timeZone: {name: Europe/Berln}":                     "spec.timeZone.name",
		"clusterSelector: {matchLabels: {env: 'a b'}}":       "spec.clusterSelector",
		"budgets: [{maxClusters: 0}]":                        "spec.budgets[0].maxClusters",
		"require: {approval: Once}, rolloutSelector: {}":     "cannot stand beside require",
		"window: []": "unknown field spec.window",
	} {
		s.Expect(s.run("fleetwave plan --offline -f " + s.file("p.yaml", policyYAML("p", spec)))).To(fails("p.yaml: ", mistake))
	}
	for spec, warning := range map[string]string{
		inProd + days: "a, b, c: closed by policies nights and p, which leave it no window",
		days:          "s: closed by policy p, since its time zone is unknown: it has no annotation tz",
		`windows: [{start: "0 22 * * *", duration: 1h}, {start: "0 0 * 2 MON#5", duration: 1h}]`: "spec.windows[1] does not open",
		`freezes: [{name: old, from: "2020-01-01T00:00:00Z", until: "2020-01-02T00:00:00Z"}]`:    "freeze old is over",
		"budgets: [{maxClusters: 1, perLabel: regoin}]":                                          "none of its clusters has the label regoin",
		"clusterSelector: {matchLabels: {env: production}}":                                      "it selects no cluster",
		"suspend: true": "applying it stops the rollouts",
	} {
		onMonday(t, func(t *testing.T) {
			s := &shell{WithT: NewWithT(t), t: t, hub: s.hub, stdin: policyYAML("p", spec)}
			s.Expect(s.ok("fleetwave plan -f -")).To(says("RolloutPolicy p is valid", warning))
		})
	}
	s.stdin = policyYAML("nights", inProd+days)
	s.Expect(s.ok("fleetwave plan -f -")).To(Equal("RolloutPolicy nights is valid, and selects 3 of 4 clusters\n"))
}

// certsAt has the states of a, b and c.
func certsAt(states string) *v1alpha1.FleetRollout {
	certs := fixture.Decode[*v1alpha1.FleetRollout](configYAML("certs", "labels: {version: '1'}", "placementRefs: [{name: prod}]"))
	certs.Status.Attempt.Number = 1
	digest := clusterstates.Digest([]string{"a", "b", "c"})
	certs.Status.Stages = []v1alpha1.StageStatus{{Name: "prod", ClusterStates: states, ClustersDigest: digest}}
	return certs
}

func TestPlanShowsWhereEachDependencyStands(t *testing.T) {
	const (
		oneByOne = "rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 1, minSuccessTime: 1h}}"
		second   = "{name: certs, matchLabels: {version: '2'}}"
	)
	newCerts := func(spec string) string {
		return strings.Replace(configYAML("certs", "labels: {version: '2'}", spec), "name: certs}", "name: certs2}", 1)
	}
	for _, tc := range []struct {
		name, states, entry, files string
		phrases                    []string
	}{
		{"on its way", "SPW", "{name: certs}", "", []string{
			"apps/certs: has succeeded in 1 cluster\nb, c: waits for rollout certs, which has yet to succeed here\n", "finish Mon 4 Jan 15:00",
		}},
		{"failed in one", "SFS", "{name: certs}", "", []string{"finish no time: b: waits for rollout certs, which has failed here"}},
		{"missing", "SSS", "{name: dns}", "", []string{"apps/dns\nevery cluster: waits for rollout dns, which does not exist", "finish no time"}},
		{"another version", "SSS", second, "", []string{"apps/certs with version=2\nevery cluster: ", "does not have the label version=2"}},
		{"not to be read", "SSS", "{name: dns, namespace: net}", "", []string{"net/dns: its state is not known, since you may not read it"}},
		{"only relabelled in the files", "SSS", second, configYAML("certs", "labels: {version: '2'}", "placementRefs: [{name: prod}]"),
			[]string{"apps/certs with version=2, in these files: has succeeded in 3 clusters\n", "finish Mon 4 Jan 15:00"}},
		{"a pipeline in the files", "SSS", second, newCerts("placementRefs: [{name: prod, " + oneByOne + "}]"), []string{
			"in these files\na, b, c: waits for rollout certs, which has yet to succeed here",
			"prod, wave 1 Mon 4 Jan 13:00; waits for its dependencies\n", "finish Mon 4 Jan 16:00",
		}},
		{"elsewhere in the files", "SSS", second, newCerts("placementRefs: [{name: staging}]"),
			[]string{"a, b, c: waits for rollout certs, which does not select this cluster", "finish no time"}},
		{"stuck in the files", "SSS", second, newCerts("placementRefs: [{name: prod}], dependsOn: [{name: dns}]"),
			[]string{"finish no time: a: waits for rollout apps/certs, which has no time here"}},
	} {
		onMonday(t, func(t *testing.T) {
			s := newShell(t, worldwide(certsAt(tc.states))...)
			s.mayNotRead("FleetRollout")
			s.stdin = configYAML("shop", "", "placementRefs: [{name: prod, "+oneByOne+"}], dependsOn: ["+tc.entry+"]") + tc.files
			s.Expect(s.page("fleetwave plan -f -")).To(says(tc.phrases...), tc.name)
		})
	}
}

func TestPlanFailsOnACycleWithOrWithoutAHub(t *testing.T) {
	certs := certsAt("SSS")
	certs.Spec.DependsOn = []v1alpha1.Dependency{{Name: "shop"}}
	s := newShell(t, worldwide(certs)...)
	s.stdin = configYAML("shop", "", "placementRefs: [{name: prod}], dependsOn: [{name: certs, matchLabels: {version: '1'}}]")
	cycle := fails("FleetRollout apps/shop: spec.dependsOn has a cycle: shop -> certs -> shop")
	s.Expect(s.run("fleetwave plan -f -")).To(And(cycle, HaveField("Out", says("no time: spec.dependsOn has a cycle"))))
	s.Expect(s.ok("fleetwave plan --offline -f -")).To(And(says("not known, since there is no hub to ask"), Not(says("Earliest"))))
	s.stdin += configYAML("certs", "", "placementRefs: [{name: prod}], dependsOn: [{name: shop}]")
	s.Expect(s.run("fleetwave plan --offline -f -")).To(And(cycle, HaveField("Out", says("does not have the label version=1"))))
}

func TestPlanWarnsOfPoliciesThatItMayNotListOnlyIfOneIsKnownToBindTheNamespace(t *testing.T) {
	certs := certsAt("SSS")
	s := newShell(t, worldwide(certs)...)
	s.stdin = configYAML("shop", "", "placementRefs: [{name: prod}]")
	withTheRight := s.ok("fleetwave plan -f -")
	s.mayNotRead("RolloutPolicyList")
	s.Expect(s.ok("fleetwave plan -f -")).To(Equal(withTheRight))

	certs.Status.ChangeControl = &v1alpha1.ChangeControlStatus{Policies: []string{"nights"}}
	s.Expect(s.hub.Update(t.Context(), certs)).To(Succeed())
	s.Expect(s.ok("fleetwave plan -f -")).To(says("the hub's RolloutPolicies, such as nights, could not be taken into account"))
}

func TestPlanKnowsThatNoPolicyDelaysARevertOfAnUnfinishedAttempt(t *testing.T) {
	const attemptOfV1 = "completed: {revision: 1, revisionName: V1, attempt: {number: 1, id: first}}"
	s := newStoreShell(t, triesV2+attemptOfV1)
	stop := rulesNamed("p", "suspend: true, require: {approval: Once, approverNotAuthor: true}")
	s.Expect(s.hub.Create(t.Context(), stop)).To(Succeed())
	s.stdin = storeAt("v3")
	s.Expect(s.ok("fleetwave plan -f -")).To(And(says("suspended by policy p"), Not(says("is a rollback"))))
	s.stdin = storeAt("v1")
	s.Expect(s.ok("fleetwave plan -f -")).To(And(says("is a rollback"), Not(MatchRegexp("suspended|no time|needs an approval|no author"))))
}

func TestPlanGivesAPausedRolloutNoTime(t *testing.T) {
	s := newShell(t, worldwide(rulesNamed("p", localNights))...)
	s.stdin = configYAML("shop", "", "paused: true, placementRefs: [{name: prod}]")
	s.Expect(s.page("fleetwave plan -f -")).To(says("prod, wave 1 no time\nfinish no time: spec.paused is true"))
}

func TestPlanWarnsOfAChangeThatWouldKeepAnotherAuthorsName(t *testing.T) {
	const warning = "names kim as its author"
	spec := "placementRefs: [{name: prod}]"
	live := fixture.Decode[*v1alpha1.FleetRollout](configYAML("shop", "annotations: {fleetwave.io/author: kim}", spec))
	s := newShell(t, worldwide(live)...)
	s.stdin = configYAML("shop", "", spec+", paused: true")
	s.Expect(s.ok("fleetwave plan -f -")).To(says(warning))
	s.stdin = configYAML("shop", "annotations: {fleetwave.io/author: lee}", spec+", paused: true")
	s.Expect(s.ok("fleetwave plan -f -")).NotTo(says(warning))
}
