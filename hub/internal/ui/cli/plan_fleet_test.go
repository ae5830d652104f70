package cli_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
)

func storeAt(tag string) string { return strings.Replace(store, "web:v2", "web:"+tag, 1) }

func storesPlacements() []client.Object {
	return slices.Concat(fixture.Placement("staging", []string{"s"}), fixture.Placement("prod", []string{"a"}, []string{"z"}))
}

// newStoreShell has a hub with v2 in the spec, and the revisions 1 and 2. The status names those V1 and V2.
func newStoreShell(t *testing.T, status string) *shell {
	g := NewWithT(t)
	objects := storesPlacements()
	for i, tag := range []string{"v1", "v2"} {
		stored, err := revision.Of(fixture.Decode[*v1alpha1.FleetRollout](storeAt(tag)))
		g.Expect(err).NotTo(HaveOccurred())
		stored.Spec.Revision = int64(i + 1)
		objects = append(objects, stored)
		status = strings.ReplaceAll(status, strings.ToUpper(tag), stored.Name)
	}
	documents, err := input.Read([]string{"-"}, strings.NewReader(store))
	g.Expect(err).NotTo(HaveOccurred())
	defaulted, err := input.Typed(documents[0])
	g.Expect(err).NotTo(HaveOccurred())
	live := defaulted.(*v1alpha1.FleetRollout)
	live.Status = fixture.Decode[v1alpha1.FleetRolloutStatus]("{attempt: {number: 3, id: x7k2m9qv4d}, " + status + "}")
	s := newShell(t, append(objects, live)...)
	s.stdin = store
	return s
}

const (
	triesV1   = "specRevisionName: V2, revision: 1, revisionName: V1, "
	triesV2   = "specRevisionName: V2, revision: 2, revisionName: V2, "
	reachedV1 = "completed: {revision: 1, revisionName: V1}, "
	reachedV2 = "completed: {revision: 2, revisionName: V2}, "
)

func TestPlanSaysWhatRunsAndWhatReleasesARevisionThatWasTakenBack(t *testing.T) {
	const (
		undo  = "To release it: fleetwave undo store 2 -n apps --attempt x7k2m9qv4d\n"
		retry = "To release it: fleetwave retry store -n apps --attempt x7k2m9qv4d\n"
	)
	for _, tc := range []struct{ status, runs, next string }{
		{triesV1 + reachedV1 + "outcome: Completed", "after an undo, the fleet runs revision 1;", undo},
		{triesV1 + reachedV2, "after an undo, the fleet is on its way to revision 1;", undo},
		{triesV1 + reachedV1 + "rollbackCause: Request, outcome: RolledBack", "after an undo, the fleet runs revision 1;", undo},
		{triesV2 + reachedV1 + "rollbackCause: Failure, outcome: RolledBack", "But the fleet runs revision 1;", retry},
		{triesV2 + reachedV1 + "rollbackCause: Abort", "the fleet is going back to revision 1;", retry},
		{triesV2 + reachedV1 + "rollbackCause: Abort, outcome: RolledBack, notRolledBack: {total: 2}", "except for 2 of its clusters", retry},
		{triesV2 + reachedV1 + "outcome: Halted", "the fleet has halted on its way to revision 2;", retry},
	} {
		s := newStoreShell(t, tc.status)
		s.Expect(s.ok("fleetwave plan -f -")).To(And(says("applying it changes nothing", tc.runs, tc.next), Not(says("unchanged"))), tc.status)
	}
}

func TestPlanAfterAnUndoSaysWhatRunsWhateverTheFileChanges(t *testing.T) {
	s := newStoreShell(t, triesV1+reachedV1+"outcome: Completed")
	s.Expect(s.ok("fleetwave plan -o json -f -")).To(says(`"change": "None"`, `"revision": 1`, `"next": "fleetwave undo store 2 `))
	s.stdin = strings.Replace(store, "maxConcurrency: 2", "maxConcurrency: 3", 1)
	s.Expect(s.ok("fleetwave plan -f -")).To(says("keeps its revision", "the fleet runs revision 1", "fleetwave undo store 2"))
	s.stdin = storeAt("v3")
	s.Expect(s.ok("fleetwave plan -f -")).To(
		And(says("gets a new revision", "the fleet runs revision 1; the diff is from the hub's spec"), Not(says("To release it"))))
}

func TestPlanCallsASpecUnchangedIfTheFleetRunsItOrIsOnItsWay(t *testing.T) {
	for _, status := range []string{
		triesV2 + reachedV2 + "outcome: Completed",
		triesV2 + reachedV1,
		triesV1 + reachedV2 + "rollbackCause: Failure, outcome: RolledBack",
		"specRevisionName: V1, revision: 1, revisionName: V1, outcome: Halted",
	} {
		s := newStoreShell(t, status)
		s.Expect(s.ok("fleetwave plan -f -")).To(HavePrefix("FleetRollout apps/store is unchanged\n\n"), status)
	}
}

func TestPlanDoesNotTakeANewWorkloadForAFirstInstall(t *testing.T) {
	const agent = `      - {apiVersion: apps/v1, kind: DaemonSet, metadata: {namespace: shop, name: logs},
          spec: {selector: {matchLabels: {app: logs}}, template: {metadata: {labels: {app: logs}}}}}
`
	s := newShell(t, storesPlacements()...)
	s.stdin = store + "      - " + fixture.Object("ConfigMap", "config", "")
	s.Expect(s.ok("fleetwave plan -f -")).To(And(HavePrefix("FleetRollout apps/store is new\n"), says(
		"What plan cannot see", "Where a workload does not run yet", "Where it runs, applying takes it over and replaces what differs",
		"Deployment shop/web, in the batches above", "Any other new manifest overwrites")))

	s = newStoreShell(t, triesV2+reachedV2+"outcome: Completed")
	s.stdin = storeAt("v3")
	s.Expect(s.ok("fleetwave plan -f -")).NotTo(says("cannot see"))
	s.stdin += agent
	s.Expect(s.ok("fleetwave plan -f -")).To(
		And(says("DaemonSet shop/logs, whole, by its own update strategy"), Not(MatchRegexp("web, in the batches|Any other"))))
}

func TestPlanWarnsOfAHoldAndOfProtectionThatTheFileLacks(t *testing.T) {
	s := newStoreShell(t, triesV2+reachedV2+"outcome: Completed, actions: {holdsRevisions: true}")
	live := &v1alpha1.FleetRollout{}
	s.Expect(s.hub.Get(t.Context(), client.ObjectKey{Namespace: "apps", Name: "store"}, live)).To(Succeed())
	live.Spec.DeletionProtection = true
	s.Expect(s.hub.Update(t.Context(), live)).To(Succeed())
	s.Expect(s.ok("fleetwave plan -f - -n apps")).To(says("starts only after fleetwave resume", "has spec.deletionProtection, and this file"))
}
