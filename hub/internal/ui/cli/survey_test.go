package cli_test

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

func rolloutIn(objects []client.Object) *v1alpha1.FleetRollout {
	return objects[0].(*v1alpha1.FleetRollout)
}

func TestClustersThatFallIllAfterSuccessAreShownAsTheyAre(t *testing.T) {
	s := newShell(t, fixture.Unwell()...)
	s.Expect(s.ok("fleetwave status store -n apps")).To(Equal(`apps/store  Succeeded  revision 2, attempt x7k2m9qv4d
Why:  4 of 4 clusters succeeded
Runs: 4 clusters: revision 2 (example.com/web:v2)
Now:  1 of 4 clusters are healthy, 1 degraded, 1 drifted, 1 unreachable; b: Deployment shop/web: 0 of 10 pods ready

b  Degraded  Deployment shop/web: 0 of 10 pods ready
  [XXXXXXXXXXXXXXXXXXXX]  web: 0/10 pods, batch 1/1
c  Drifted  Service shop/web does not exist
d  Unreachable  last heard Jun 15 12:00 UTC

prod  [####################]  4/4
`))
	s.Expect(s.ok("fleetwave status store a d -n apps")).To(HaveSuffix(`
a  Succeeded  in stage prod
  runs revision 2 (example.com/web:v2)
  last heard Jun 15 13:00 UTC

d  Unreachable  last heard Jun 15 12:00 UTC
  last known to run revision 2 (example.com/web:v2)
`))
	s.Expect(s.ok("fleetwave list -n apps")).To(says("1 degraded, 1 drifted, 1 unreachable  example.com/web:v2"))
	s.Expect(s.viewed().Stages[0].Unplaced).To(Equal([]view.Member{
		{Name: "d", State: v1alpha1.ClusterSucceeded, Health: v1alpha1.HealthUnreachable, Revisions: []int64{2}},
	}))
}

func TestWithoutItsLeaseTheStatusSaysSinceWhenAClusterIsUnreachable(t *testing.T) {
	s := newShell(t, slices.DeleteFunc(fixture.Unwell(), func(o client.Object) bool {
		_, isLease := o.(*coordinationv1.Lease)
		return isLease
	})...)
	s.Expect(s.ok("fleetwave status store -n apps")).To(says("d  Unreachable  not heard since before Jun 15 12:05 UTC"))
}

func TestHealthIsUnknownWhileTheHubControllerIsNotRunning(t *testing.T) {
	s := newShell(t, append(fixture.RolledBack(), fixture.HubLease("fleetwave-system", "", time.Now()))...)
	s.Expect(s.ok("fleetwave list -n apps")).To(And(says(" unknown "), Not(says("healthy"))))
	s.Expect(s.ok("fleetwave status store -n apps")).To(says("Now:  not known; when fleetwave-hub last ran, 2 of 2 clusters are healthy"))
}

func TestHistoryAndPlanWarnThatTheHubControllerIsNotRunning(t *testing.T) {
	s := newStoreShell(t, triesV2+reachedV2+"outcome: Completed")
	commands := []string{"fleetwave history store -n apps", "fleetwave plan -f -"}
	for _, command := range commands {
		s.Expect(s.run(command).Err).NotTo(says("is not running"), command)
	}
	s.Expect(s.hub.Create(t.Context(), fixture.HubLease("fleetwave-system", "", time.Now()))).To(Succeed())
	for _, command := range commands {
		s.Expect(s.run(command)).To(And(HaveField("Code", 0), HaveField("Err", says("fleetwave-hub is not running"))), command)
	}
}

func TestEachClusterShowsItsOwnRevisionAfterTwoHalts(t *testing.T) {
	objects := fixture.HaltedTwice()
	for number, tag := range []string{"v1", "v2", "v3"} {
		stored, err := revision.Of(fixture.Releasing(fixture.Deployment(tag)))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		stored.Spec.Revision = int64(number + 1)
		objects = append(objects, stored)
	}
	s := newShell(t, objects...)
	s.Expect(s.ok("fleetwave status store -n apps")).To(says(
		"Runs: b: revision 1 (example.com/web:v1)\nRuns: a: revision 2 (example.com/web:v2)\n"))
	s.Expect(s.ok("fleetwave list -n apps")).To(MatchRegexp(`store +1,2 +Halted .* example.com/web:v1,example.com/web:v2\n`))
	s.Expect(s.ok("fleetwave history store -n apps")).To(MatchRegexp(`CLUSTERS\n1 .* 1\n2 .* 1\n3 .* 0\n$`))
	s.Expect(s.viewed().Running).To(HaveExactElements(
		And(HaveField("Revisions", []int64{1}), HaveField("Images", []string{"example.com/web:v1"}), HaveField("Clusters", []string{"b"})),
		And(HaveField("Revisions", []int64{2}), HaveField("Images", []string{"example.com/web:v2"}), HaveField("Clusters", []string{"a"}))))
}

func TestPlanSaysWhatEachClusterRunsAfterAHalt(t *testing.T) {
	s := newStoreShell(t, triesV2+reachedV1+`outcome: Halted, running: {revisions: "1,2", sets: [
		{revisions: [1], images: ["web:v1"], clusterCount: 2}, {revisions: [1, 2], images: ["web:v1", "web:v2"], clusterCount: 1}]}`)
	s.Expect(s.ok("fleetwave plan -f -")).To(says(
		"Runs: 2 clusters: revision 1 (web:v1)\nRuns: 1 cluster: revisions 1 and 2 (web:v1, web:v2)\n"))
}

func TestTheFailureOutlastsTheRollback(t *testing.T) {
	const failure = `b  Failed on revision 2  web: metric errors was breached
  web: failed in batch 2/3
  metric errors: Breach 0.004 0.25 (allowed: at most 0.01)
`
	objects := fixture.RolledBack()
	s := newShell(t, objects...)
	s.Expect(s.ok("fleetwave status store -n apps")).To(says(failure))
	s.Expect(s.ok("fleetwave status store b -n apps")).To(HaveSuffix(failure + "  runs revision 1 (example.com/web:v1)\n"))
	s.Expect(s.ok("fleetwave list -n apps")).To(MatchRegexp(`store +1 +RolledBack .* 2/2 back .* example.com/web:v1\n`))

	failed := rolloutIn(objects).Status.FailedAttempt
	failed.Stage, failed.Gates, failed.Clusters = "prod", failed.Clusters[0].Gates, nil
	s.Expect(newShell(t, objects...).ok("fleetwave status store -n apps")).To(says(
		"revision 2 failed the gates of stage prod\n  metric errors: Breach 0.004 0.25"))
}

func TestUnderAnOlderHubListShowsTheBaselineAfterARollback(t *testing.T) {
	objects, status := midRollout(3)
	status.RollbackCause, status.Completed = v1alpha1.RollbackOnAbort, &v1alpha1.RevisionAttempt{Revision: 1}
	s := newShell(t, objects...)
	s.Expect(s.ok("fleetwave list -n apps")).To(MatchRegexp(`store +1 `))
}

func TestTheBarIsThatOfTheWorkloadWhichTheCauseIsAbout(t *testing.T) {
	objects := fixture.HaltedTwice()
	s := newShell(t, objects...)
	s.Expect(s.ok("fleetwave status store -n apps")).To(And(says("web: batch 1 of 3: not Ready\n", "web: 0/10 pods"), Not(says("api"))))

	cluster := &rolloutIn(objects).Status.Clusters[0]
	cluster.Message, cluster.Release = "Job shop/migrate has failed", ""
	s.Expect(newShell(t, objects...).ok("fleetwave status store -n apps")).To(And(says(cluster.Message), Not(says(" pods"))))
}

func TestImagesThatTheStatusHasNoRoomForAreWorkedOutForOneCluster(t *testing.T) {
	objects := fixture.Unwell()
	rollout := rolloutIn(objects)
	rollout.Spec.Overrides = fixture.Decode[[]v1alpha1.Override](`[{target: {kind: Deployment},
		patch: [{op: replace, path: /spec/template/spec/containers/0/image, value: "{{ cluster.name }}.example.com/web:v2"}]}]`)
	stored, err := revision.Of(rollout)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	rollout.Status.RevisionName = stored.Name
	rollout.Status.Running.Sets[0].Images, rollout.Status.Running.Sets[0].ImagesOmitted = nil, true
	s := newShell(t, append(objects, stored, fixture.Cluster("a", nil)[0])...)
	s.Expect(s.ok("fleetwave status store a c -n apps")).To(says(
		"  runs revision 2 (a.example.com/web:v2)\n", "  runs revision 2 (too many different images to list)\n"))
}
