package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// newBusyShell has apps/certs in flight on b, and waiting for a and c. other/dns waits for a slot.
func newBusyShell(t *testing.T, more ...client.Object) *shell {
	production := rulesNamed("production", localNights+`, budgets: [{maxClusters: 1, perLabel: region}], require: {approval: Once},
		freezes: [{name: sale, from: "2027-01-06T00:00:00Z", until: "2027-01-07T00:00:00Z", reason: Peak},
			{name: later, from: "2027-12-01T00:00:00Z", until: "2027-12-02T00:00:00Z"}]`)
	production.Status = fixture.Decode[v1alpha1.RolloutPolicyStatus](`{budgets: [{index: 0, value: Asia, limit: 1, inFlight: 1}],
		holders: [{cluster: b, rollout: {namespace: apps, name: certs}, state: Paused}], waiters: [{rollout: {namespace: other, name: dns}}]}`)
	certs := certsAt("WPW")
	certs.Status.Revision = 4
	certs.Status.Summary.Progressing = 1
	certs.Status.Clusters = []v1alpha1.ClusterDetail{{Name: "b", Stage: "prod", State: v1alpha1.ClusterProgressing}}
	certs.Status.Holds = fixture.Decode[[]v1alpha1.Hold](`[{kind: EarlierStage, stage: last, cause: stage prod},
		{kind: Closed, stage: prod, clusterCount: 1, clusters: [a], cause: closed for now},
		{kind: Dependency, stage: prod, clusterCount: 1, clusters: [c], cause: waits for rollout x}]`)
	dns := fixture.Decode[*v1alpha1.FleetRollout](`{metadata: {namespace: other, name: dns},
		status: {holds: [{kind: Budget, stage: prod, clusterCount: 1, clusters: [c], cause: waits for a slot}]}}`)
	return newShell(t, worldwide(append(more, production, certs, dns)...)...)
}

func TestScheduleShowsWhatIsOpenWhatIsInFlightAndWhoWaits(t *testing.T) {
	onMonday(t, func(t *testing.T) {
		s := newBusyShell(t)
		s.Expect(s.ok("fleetwave schedule")).To(And(HavePrefix(`From Mon 4 Jan 12:00 to Mon 11 Jan 12:00 UTC

Open
  b, c
    any rollout, under policy production, in Asia/Tokyo:
      now closed by policy production until Mon 22:00 Asia/Tokyo
      Mon 4 Jan 22:00 to Tue 5 Jan 04:00
      Tue 5 Jan 22:00 to Wed 6 Jan 04:00
      Thu 7 Jan 22:00 to Fri 8 Jan 04:00
  a
    any rollout, under policy production, in Europe/Berlin:
      now closed by policy production until Mon 22:00 Europe/Berlin
      Mon 4 Jan 22:00 to Tue 5 Jan 04:00
      Tue 5 Jan 22:00 to Wed 6 Jan 01:00
      Thu 7 Jan 01:00 to Thu 7 Jan 04:00
      Thu 7 Jan 22:00 to Fri 8 Jan 04:00
  s
    any rollout: open throughout

Policies
  production
    freeze sale, Wed 6 Jan 00:00 to Thu 7 Jan 00:00 UTC: Peak
    requires an approval
    slots taken: 1 of 1 with region=Asia
    held by: apps/certs on b (paused)
    next in turn: other/dns

In flight
  apps/certs, revision 4, on b

Waiting
  apps/certs
`), says("closed for now", "waits for rollout x", "  other/dns\n", "waits for a slot"), Not(says("stage last"))))

		s.Expect(s.ok("fleetwave schedule b --time-zone Asia/Kolkata --days 1")).To(
			says("From Mon 4 Jan 17:30 to Tue 5 Jan 17:30 Asia/Kolkata", "Mon 4 Jan 18:30 to Tue 5 Jan 00:30\n\n"))
		var schedule view.Schedule
		s.Expect(json.Unmarshal([]byte(s.ok("fleetwave schedule -o json")), &schedule)).To(Succeed())
		s.Expect(schedule.Calendars[0]).To(And(HaveField("Clusters", ConsistOf("b", "c")), HaveField("Zone", "Asia/Tokyo"),
			HaveField("Openings", ConsistOf(And(HaveField("Open", HaveLen(3)), HaveField("Closed.Kind", v1alpha1.HoldClosed))))))
	})
}

func TestScheduleKeepsToTheClustersTheNamespaceOrTheRolloutThatIsNamed(t *testing.T) {
	s := newBusyShell(t)
	for arguments, want := range map[string][2]string{
		"a":                       {"closed for now", "Tokyo|In flight|held by|rollout x|for a slot"},
		"b":                       {"revision 4, on b", "Berlin|Waiting"},
		"c":                       {"waits for a slot", "In flight|closed for now"},
		"s":                       {"Nothing is in flight, and nothing waits.", "production"},
		"-n other":                {"for rollouts in namespace other", "In flight|closed for now"},
		"-n other -A":             {"closed for now", "in namespace"},
		"-n apps --rollout certs": {"for FleetRollout apps/certs", "open throughout|for a slot"},
	} {
		s.Expect(s.ok("fleetwave schedule "+arguments)).To(And(says(want[0]), Not(MatchRegexp(want[1]))), arguments)
	}
	for arguments, mistake := range map[string]string{
		"z":                         "there is no ManagedCluster z",
		"s -n apps --rollout certs": "FleetRollout apps/certs does not select s",
		"--rollout nothing":         `"nothing" not found`,
		"--days 0":                  "--days must be from 1 to 92",
		"--time-zone Berlin":        `"Berlin" is no IANA zone`,
	} {
		s.Expect(s.run("fleetwave schedule " + arguments)).To(fails(mistake))
	}
}

func TestScheduleSaysWhichRolloutsAPolicyIsFor(t *testing.T) {
	onMonday(t, func(t *testing.T) {
		s := newBusyShell(t, rulesNamed("audit", forTeamOther+"suspend: true"),
			rulesNamed("first", `rolloutSelector: {matchLabels: {version: "1"}}, windows: [{start: "0 0 * * FRI", duration: 1h}]`))
		const (
			theirs = "rollouts in namespaces with team=other, under policies audit, production: suspended by policy audit\n"
			firsts = "rollouts with version=1, under policies first, production, in UTC:\n"
			friday = "now closed by policy first until Fri 00:00 UTC\nFri 8 Jan 00:00 to Fri 8 Jan 01:00\n"
		)
		s.Expect(s.page("fleetwave schedule a")).To(says("any rollout but those below, under policy production", theirs+firsts+friday,
			"needs them all open", "audit, for rollouts in namespaces with team=other\n"))
		s.Expect(s.page("fleetwave schedule a -n apps")).To(And(says(firsts), Not(says("audit"))))
		s.Expect(s.page("fleetwave schedule a -n apps --rollout certs")).To(
			says("a\nthis rollout, under policies first, production, in UTC:\n" + friday))
		s.mayNotRead("Namespace")
		s.Expect(s.page("fleetwave schedule a -n apps")).To(says(theirs, "you may not read namespace apps"))
	})
}

func TestSchedulePutsFaultsFirst(t *testing.T) {
	for spec, cause := range map[string]string{
		"timeZone: {name: Mars}":                                                   "until its owner mends it",
		`windows: [{start: "0 0 * 2 MON#5", duration: 1h}]`:                        "whose windows never open",
		`windows: [{start: "0 0 * * *", duration: 1h}], timeZone: {fromClaim: tz}`: "its time zone is unknown",
	} {
		s := newBusyShell(t, rulesNamed("p", "clusterSelector: {matchExpressions: [{key: env, operator: DoesNotExist}]}, "+spec))
		s.Expect(s.ok("fleetwave schedule")).To(MatchRegexp("Open\n  s\n    any rollout, under policy p: closed by policy p, .*" + cause))
	}
}

func TestScheduleSaysWhatItMayNotRead(t *testing.T) {
	for kind, want := range map[string][2]string{
		"RolloutPolicyList":  {"you may not list RolloutPolicies", "Open|Policies\n.*production"},
		"ManagedClusterList": {"you may not list ManagedClusters", "Open"},
		"FleetRolloutList":   {"rollouts outside namespace apps are left out", "for a slot"},
	} {
		s := newBusyShell(t)
		s.mayNotRead(kind)
		s.Expect(s.ok("fleetwave schedule -A -n apps")).To(And(says(want[0], "closed for now"), Not(MatchRegexp(want[1]))), kind)
	}
}

func TestScheduleIsShortForManyClustersZonesAndWindows(t *testing.T) {
	objects := []client.Object{rulesNamed("p", `timeZone: {fromAnnotation: tz}, windows: [{start: "* * * * *", duration: 1s}]`)}
	for i := range 540 {
		cluster := fixture.Cluster(fmt.Sprintf("c%03d", i), nil)[0]
		cluster.SetAnnotations(map[string]string{"tz": fmt.Sprintf("Etc/GMT%+d", i%27-14)})
		objects = append(objects, cluster)
	}
	s := newShell(t, objects...)
	page := s.ok("fleetwave schedule")
	s.Expect(page).To(says("c000, c027, c054, c081, c108 and 15 more\n", "and over 193 more\n", "and 17 more groups of clusters"))
	s.Expect(strings.Count(page, "\n")).To(BeNumerically("<", 125))
}

func TestScheduleGroupsTheClustersOfAZoneWhereverTheyHaveItFrom(t *testing.T) {
	nights := `windows: [{start: "0 22 * * *", duration: 6h}], timeZone: {name: Europe/Berlin, fromAnnotation: tz}`
	s := newShell(t, worldwide(rulesNamed("p", nights))...)
	s.Expect(s.ok("fleetwave schedule")).To(says("  a, s\n    any rollout, under policy p, in Europe/Berlin", "  b, c\n"))
}

func TestScheduleHasADeletionThatWaits(t *testing.T) {
	const message = "waiting to remove it from 1 of 3 clusters; a: closed by policy p"
	certs := certsAt("WPW")
	certs.Status.Summary.Progressing = 1
	certs.Finalizers = []string{v1alpha1.RolloutFinalizer}
	certs.DeletionTimestamp = new(metav1.Now())
	condition.Set(&certs.Status.Conditions, 0, v1alpha1.ConditionReconciling, v1alpha1.ReasonDeleting, message)
	s := newShell(t, worldwide(certs)...)
	for _, command := range []string{"fleetwave schedule", "fleetwave schedule a"} {
		s.Expect(s.ok(command)).To(And(says("Waiting\n  apps/certs\n    being deleted: "+message), Not(says("In flight"))))
	}
	s.Expect(s.ok("fleetwave schedule s")).To(says("nothing waits"))
}

func TestScheduleNamesTheRolloutsThatHaveBrokenTheGlass(t *testing.T) {
	certs := certsAt("WWW")
	certs.Status.Actions.BrokenGlass = &v1alpha1.BrokenGlass{By: "bob", Reason: "fire"}
	s := newShell(t, worldwide(certs, rulesNamed("p", "suspend: true"))...)
	s.Expect(s.ok("fleetwave schedule -n apps --rollout certs")).To(says("  apps/certs: bob has broken the glass (fire)\n"))
	certs.Status.Actions.BrokenGlass.Ended = true
	s.Expect(s.hub.Update(t.Context(), certs)).To(Succeed())
	s.Expect(s.ok("fleetwave schedule")).NotTo(says("glass"))
}

func TestAReasonOfSeveralLinesIsToldInOne(t *testing.T) {
	s := newShell(t, worldwide(rulesNamed("p", `suspend: true, reason: "fire\nwarning: in the hall\n"`))...)
	s.Expect(s.ok("fleetwave schedule -o json")).To(says(`"cause": "suspended by policy p (fire warning: in the hall)"`))
}
