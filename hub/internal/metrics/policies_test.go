package metrics_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/metrics"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
)

var changeControlNames = []string{
	"fleetwave_rollout_clusters_held", "fleetwave_rollout_held_until_timestamp_seconds", "fleetwave_rollout_pauses_unconfirmed",
	"fleetwave_rollout_glass_broken", "fleetwave_policy_valid", "fleetwave_policy_suspended", "fleetwave_policy_pauses_unconfirmed",
	"fleetwave_policy_clusters_in_flight", "fleetwave_policy_budget_use_ratio", "fleetwave_policy_idle_slots",
	"fleetwave_policy_waiting_rollouts",
}

// changeControlSeries leaves out the names' first word, and the labels that name the rollout.
func changeControlSeries(g Gomega, object client.Object) (series []string) {
	collector := metrics.Collector(fake.NewClientBuilder().WithScheme(input.Scheme()).WithObjects(object).Build())
	g.Expect(testutil.CollectAndLint(collector)).To(BeEmpty())
	text, err := testutil.CollectAndFormat(collector, expfmt.TypeTextPlain, changeControlNames...)
	g.Expect(err).NotTo(HaveOccurred())
	shorten := strings.NewReplacer("fleetwave_", "", `,rollout="store",rollout_namespace="apps"`, "", "\n", "")
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "#") {
			series = append(series, shorten.Replace(line))
		}
	}
	return series
}

func TestWhatARolloutWaitsFor(t *testing.T) {
	for name, c := range map[string]struct {
		status string
		want   []string
	}{
		"no policy": {status: `holds: [{kind: Unreachable, clusterCount: 4}, {kind: Approval}]`},
		"a floor, which holds a stage and no single cluster": {status: `holds: [{kind: UnknownAuthor, policy: prod}]`},
		"windows in several stages": {
			`holds: [{kind: Closed, policy: prod, clusterCount: 1}, {kind: Closed, policy: prod, clusterCount: 2, until: "1970-01-01T00:02:00Z"},
				{kind: Closed, policy: prod, clusterCount: 4, until: "1970-01-01T00:01:00Z"}, {kind: Closed, policy: prod, clusterCount: 8},
				{kind: Budget, policy: prod, clusterCount: 16}, {kind: Budget, policy: all, clusterCount: 32}]`,
			[]string{
				`rollout_clusters_held{kind="Closed",policy="prod"} 15`, `rollout_held_until_timestamp_seconds{kind="Closed",policy="prod"} 60`,
				`rollout_clusters_held{kind="Budget",policy="prod"} 16`, `rollout_clusters_held{kind="Budget",policy="all"} 32`,
			},
		},
		"another rollout": {`holds: [{kind: Dependency, clusterCount: 3}]`, []string{`rollout_clusters_held{kind="Dependency",policy=""} 3`}},
		"a joiner under a floor": {
			`holds: [{kind: InstallApproval, clusterCount: 1}]`, []string{`rollout_clusters_held{kind="InstallApproval",policy=""} 1`},
		},
		"a stop switch": {
			`changeControl: {suspensions: [{policy: stop, paused: 5, unconfirmed: 2}]}`, []string{`rollout_pauses_unconfirmed{policy="stop"} 2`},
		},
		"broken glass": {
			`actions: {brokenGlass: {by: me}}`, []string{`rollout_glass_broken{rollout="store",rollout_namespace="apps"} 1`},
		},
		"an exemption that has ended": {status: `actions: {brokenGlass: {by: me, ended: true}}`},
	} {
		t.Run(name, func(t *testing.T) {
			g, rollout := NewWithT(t), fixture.Rollout()
			rollout.Status = fixture.Decode[v1alpha1.FleetRolloutStatus]("{" + c.status + "}")
			g.Expect(changeControlSeries(g, rollout)).To(ConsistOf(c.want))
		})
	}
}

func TestHowAPolicyStands(t *testing.T) {
	const running = `policy_suspended{policy="prod"} 0`
	for name, c := range map[string]struct {
		policy string
		want   []string
	}{
		"not seen yet": {`spec: {}`, []string{running}},
		"invalid": {
			`status: {conditions: [{type: Ready, status: "False", reason: InvalidSpec}]}`,
			[]string{running, `policy_valid{policy="prod",reason="InvalidSpec"} 0`},
		},
		"suspended": {
			`spec: {suspend: true}, status: {conditions: [{type: Ready, status: "True", reason: Suspended}], suspension: {unconfirmed: 3}}`,
			[]string{
				`policy_suspended{policy="prod"} 1`, `policy_valid{policy="prod",reason="Suspended"} 1`, `policy_pauses_unconfirmed{policy="prod"} 3`,
			},
		},
		"with budgets": {
			`spec: {budgets: [{maxClusters: 10}, {maxClusters: 50%, perLabel: region}, {maxClusters: 1, perLabel: rack}]},
			status: {clustersInFlight: 3, waiters: [{}, {}],
				budgets: [{index: 1, value: eu, limit: 2, inFlight: 2}, {index: 1, value: us, limit: 4, inFlight: 1}, {limit: 10, inFlight: 3}],
				holders: [{state: Silent}, {state: Silent, freed: true}, {state: Moving}, {state: Moving}]}`,
			[]string{
				running, `policy_clusters_in_flight{policy="prod"} 3`, `policy_waiting_rollouts{policy="prod"} 2`,
				`policy_budget_use_ratio{budget="0",policy="prod"} 0.3`, `policy_budget_use_ratio{budget="1",policy="prod"} 1`,
				`policy_budget_use_ratio{budget="2",policy="prod"} 0`,
				`policy_idle_slots{policy="prod",state="Paused"} 0`, `policy_idle_slots{policy="prod",state="Silent"} 1`,
				`policy_idle_slots{policy="prod",state="Stuck"} 0`,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, policy := NewWithT(t), fixture.Decode[*v1alpha1.RolloutPolicy]("{metadata: {name: prod}, "+c.policy+"}")
			g.Expect(changeControlSeries(g, policy)).To(ConsistOf(c.want))
		})
	}
}
