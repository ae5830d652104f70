package cli_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

const seeSchedule = "fleetwave schedule --rollout store -n apps"

// heldShell has a rollout that waits for a reason, and no policy to read.
func heldShell(t *testing.T, reason, note string, edit func(*v1alpha1.FleetRollout)) *shell {
	objects, status := midRollout(3)
	status.Clusters = nil
	status.Stages[0].ClusterStates = "SSW"
	rollout := objects[0].(*v1alpha1.FleetRollout)
	fixture.Hold(rollout, reason, note)
	if edit != nil {
		edit(rollout)
	}
	return newShell(t, objects...)
}

func TestEveryCommandSaysWhatARolloutWaitsFor(t *testing.T) {
	const wait = "fleetwave wait store -n apps"
	for reason, c := range map[string]struct {
		phrases, next []string
	}{
		v1alpha1.ReasonClosed:       {[]string{"policy production until Mon 22:00 Europe/Berlin (peak)"}, []string{wait, seeSchedule}},
		v1alpha1.ReasonSuspended:    {[]string{"suspended by policy production (peak)", "of which 1 unconfirmed"}, []string{wait, seeSchedule}},
		v1alpha1.ReasonAwaitingSlot: {[]string{"a slot of policy production (peak)"}, []string{wait, seeSchedule}},
		v1alpha1.ReasonAwaitingDependency: {
			[]string{"waits for rollout platform/certs"}, []string{wait, "fleetwave status certs -n platform", "fleetwave status db -n apps"},
		},
	} {
		t.Run(reason, func(t *testing.T) {
			s := heldShell(t, reason, "peak", nil)
			s.Expect(s.ok("fleetwave status store -n apps")).To(And(says(c.phrases...), Not(says("at the latest"))))
			s.Expect(s.ok("fleetwave status store c0003 -n apps")).To(says("in its stage: c0003"))
			s.Expect(s.ok("fleetwave list -A")).To(And(says("HELD", reason), says(c.phrases...)))
			s.Expect(s.viewed()).To(And(HaveField("Next", c.next), HaveField("Awaits.Clusters", ConsistOf("c0003"))))
			for _, goal := range []string{"", " --revision 2"} {
				waited := s.run(wait + goal + " --timeout 1ms")
				s.Expect(waited).To(And(HaveField("Code", 3), HaveField("Err", says(c.phrases...))))
				s.Expect(strings.Count(waited.Err, "Held: ")).To(Equal(1))
				s.Expect(strings.Contains(waited.Err, "after this wait's --timeout")).To(Equal(reason == v1alpha1.ReasonClosed))
			}
		})
	}
}

func TestStatusShowsFloorsGlassAndDependencies(t *testing.T) {
	s := heldShell(t, v1alpha1.ReasonAwaitingDependency, "", func(r *v1alpha1.FleetRollout) {
		r.Status.Author = "alice"
		r.Status.Stages[0].Floors = fixture.Decode[*v1alpha1.StageFloors](`{policies: [production], approval: PerGroup, minSuccessTime: 90s}`)
		r.Status.Actions.BrokenGlass = fixture.Decode[*v1alpha1.BrokenGlass](
			`{by: bob, reason: "fire\e[2J\nNext: z", time: "2030-06-15T12:00:00Z"}`)
	})
	s.Expect(s.ok("fleetwave status store -n apps")).To(says(
		"\nGlass: broken by bob, Jun 15 12:00 UTC: fire\ufffd[2J Next: z\n",
		"\nUnder: policy production; the author is alice\n",
		"\nAfter: platform/certs (version=2), apps/db\n",
		"\n  under policy production, needs an approval of each group, and a soak of 1m30s\n"))
	viewed := s.viewed()
	s.Expect(viewed).To(And(HaveField("Author", "alice"), HaveField("BrokenGlass.By", "bob"), HaveField("DependsOn", HaveLen(2))))
	s.Expect(viewed.Stages[0].Floors.Approval).To(Equal(v1alpha1.ApprovePerGroup))
}

func TestTheWaitThatIsToldOfIsTheFirstToOpenAndNeverAStaleOne(t *testing.T) {
	s := heldShell(t, v1alpha1.ReasonClosed, "peak", func(r *v1alpha1.FleetRollout) {
		r.Status.Holds = append(r.Status.Holds, fixture.Decode[[]v1alpha1.Hold](`[
			{kind: Closed, stage: prod, clusterCount: 4, clusters: [a, b, c], cause: sooner, until: "2031-06-15T12:00:00Z"},
			{kind: Closed, stage: later, clusterCount: 1, clusters: [d], cause: soonest, until: "2030-06-15T12:00:00Z"}]`)...)
	})
	s.Expect(s.ok("fleetwave list -A")).To(HaveSuffix("a, b, c and 1 more: sooner; none opens earlier\n"))

	s = heldShell(t, v1alpha1.ReasonClosed, "peak", func(r *v1alpha1.FleetRollout) { r.Generation++ })
	s.Expect(s.ok("fleetwave list -A")).To(And(says("Unseen"), Not(says("HELD"))))
}

func TestTheNextCommandMeetsAFloor(t *testing.T) {
	const author, approve = "fleetwave author store -n apps", "fleetwave approve store prod -n apps --attempt x"
	const install = `[{kind: InstallApproval, stage: prod, lift: {name: approve, argument: prod, attemptID: x}}]`
	for _, c := range []struct{ state, reason, holds, want string }{
		{v1alpha1.ConditionReconciling, v1alpha1.ReasonAwaitingApproval, `[{kind: UnknownAuthor, stage: prod}]`, author},
		{v1alpha1.ConditionReconciling, v1alpha1.ReasonAwaitingApproval, install, approve},
		{v1alpha1.ConditionStalled, v1alpha1.ReasonRolledBack, install, approve},
		{v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, `[{kind: InvalidPolicy, policy: p}]`, seeSchedule},
	} {
		s := heldShell(t, v1alpha1.ReasonClosed, "", func(r *v1alpha1.FleetRollout) {
			condition.Set(&r.Status.Conditions, 0, c.state, c.reason, "so it is")
			r.Status.Holds = fixture.Decode[[]v1alpha1.Hold](c.holds)
		})
		s.Expect(s.viewed().Next).To(ContainElement(c.want))
	}

	s := heldShell(t, v1alpha1.ReasonClosed, "", func(r *v1alpha1.FleetRollout) {
		condition.Set(&r.Status.Conditions, 0, v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, "so it is")
		r.Spec.Paused = true
		r.Annotations = map[string]string{v1alpha1.AuthorAnnotation: "bob"}
	})
	s.Expect(s.viewed().Next).To(HaveExactElements(author, HavePrefix("kubectl patch")))
}

func TestDeleteSaysThatAClosedClusterKeepsTheApplication(t *testing.T) {
	const note = "Under policy production, a closed cluster keeps these until it opens"
	rollout := fixture.Rollout(fixture.Deployment("v1"))
	stored, err := revision.Of(rollout)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	rollout.Status.RevisionName = stored.Name
	s := newShell(t, append(fixture.Placement("prod", []string{"a"}), rollout, stored)...)
	s.Expect(s.ok("fleetwave delete store -n apps --dry-run")).To(And(says("Deployment"), Not(says("closed"))))
	fixture.Hold(rollout, v1alpha1.ReasonSuspended, "fire")
	s.Expect(s.hub.Update(t.Context(), rollout)).To(Succeed())
	s.Expect(s.ok("fleetwave delete store -n apps --dry-run")).To(says(note))
}

func TestAWaitForAFileEndsWhenADependencyInItFails(t *testing.T) {
	shop := configYAML("shop", "", "placementRefs: [{name: prod}], dependsOn: [{name: certs}]")
	certs := configYAML("certs", "", "placementRefs: [{name: prod}]")
	onHub := func(text, state, reason string) *v1alpha1.FleetRollout {
		rollout := fixture.Decode[*v1alpha1.FleetRollout](text)
		stored, err := revision.Of(rollout)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		rollout.Status.RevisionName = stored.Name
		rollout.Status.SpecRevisionName = stored.Name
		rollout.Status.Attempt = v1alpha1.Attempt{Number: 1, ID: "x"}
		condition.Set(&rollout.Status.Conditions, 0, state, reason, "so it is")
		return rollout
	}
	s := newShell(t, onHub(shop, v1alpha1.ConditionReconciling, v1alpha1.ReasonAwaitingDependency),
		onHub(certs, v1alpha1.ConditionStalled, v1alpha1.ReasonHalted))
	for _, files := range []string{certs + shop, shop + certs, shop + strings.Replace(certs, "}], ", "}], dependsOn: [{name: shop}], ", 1)} {
		s.stdin = files
		s.Expect(s.run("fleetwave wait -f - --timeout 0")).To(And(HaveField("Code", 2), HaveField("Err", says("certs has failed"))))
	}
}
