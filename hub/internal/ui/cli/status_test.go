package cli_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

func TestStatusShowsProblemsFirst(t *testing.T) {
	s := newShell(t, fixture.MidRollout(3, "metric error-rate was breached")...)
	s.Expect(s.ok("fleetwave status store -n apps")).To(Equal(`apps/store  Progressing  revision 2, attempt x7k2m9qv4d
Why:  revision 2: 1 of 3 clusters succeeded, 1 failed, 1 progressing
Next: fleetwave wait store -n apps

c0002  Failed  web: metric error-rate was breached
  [########............]  web: 4/10 pods, batch 2/3, 25% of traffic
  metric error-rate: Breach 0.004 0.09 0.12
c0003  Progressing  web: batch 2 of 3: metric error-rate: 2 of 3 good samples
  [########............]  web: 4/10 pods, batch 2/3, 25% of traffic
  metric error-rate: Good 0.002 0.004

prod  [########XXXXXX>>>>>>]  1/3  1 failed, 1 progressing
  wave: 1 at a time
`))
	s.Expect(s.ok("fleetwave status store c0001 -n apps")).To(HaveSuffix("\nc0001  Succeeded  in stage prod\n"))
	s.Expect(s.run("fleetwave status store c9 -n apps")).To(fails(`"c9" not found`))
	s.Expect(s.ok("fleetwave list -A")).To(MatchRegexp(`\napps +store +2 +Progressing +\[#+X+>+\] +1/3 `))
}

func TestStatusStaysOneScreenAt5000Clusters(t *testing.T) {
	objects := fixture.MidRollout(5000, "it broke")
	status := &objects[0].(*v1alpha1.FleetRollout).Status
	for i := range 31 {
		status.Stages = append(status.Stages, v1alpha1.StageStatus{Name: fmt.Sprint("later", i), WaitsFor: "stage prod"})
	}
	s := newShell(t, objects...)
	page := s.ok("fleetwave status store -n apps")
	s.Expect(strings.Count(page, "\n")).To(BeNumerically("<", 24), page)
	s.Expect(page).To(MatchRegexp(`(?s)\nc1667  Failed  web: it broke.*and \d+ more;.*` +
		`prod +\[#+X>\.+\]  1666/5000.*group 16 +\[#+X>+\]  66/100  1 failed.*more rows`))

	var all view.Rollout
	s.Expect(json.Unmarshal([]byte(s.ok("fleetwave status store -n apps -o json")), &all)).To(Succeed())
	s.Expect(all.Stages[0].Groups).To(HaveLen(50))
	s.Expect(all.Stages[0].Groups[16].Clusters[66]).To(Equal(view.Member{Name: "c1667", State: v1alpha1.ClusterFailed}))
}

func TestClustersThatSwapStagesBehindTheHubsBackGetNoOthersState(t *testing.T) {
	objects, status := midRollout(3)
	rollout := objects[0].(*v1alpha1.FleetRollout)
	rollout.Spec.PlacementRefs = append(rollout.Spec.PlacementRefs, v1alpha1.Stage{Name: "late"})
	status.Stages[0].ClustersDigest = clusterstates.Digest([]string{"c0001", "c0002", "c0003"})
	status.Stages = append(status.Stages, v1alpha1.StageStatus{
		Name:           "late",
		Summary:        v1alpha1.ClusterCounts{Total: 1, Waiting: 1},
		ClusterStates:  "W",
		ClustersDigest: clusterstates.Digest([]string{"c0000"}),
	})
	withStages := func(prod []string, late string) *shell {
		placements := slices.Concat(fixture.Placement("prod", prod), fixture.Placement("late", []string{late}))
		return newShell(t, append(placements, rollout.DeepCopy())...)
	}

	s := withStages([]string{"c0003", "c0002", "c0001"}, "c0000")
	s.Expect(s.ok("fleetwave status store c0000 c0001 -n apps")).To(says("c0000  Waiting  in stage late", "c0001  Succeeded  in stage prod"))

	s = withStages([]string{"c0000", "c0002", "c0003"}, "c0001")
	s.Expect(s.viewed().Stages).To(HaveEach(HaveField("Groups", BeEmpty())))
	for _, swapped := range []string{"c0000", "c0001"} {
		s.Expect(s.run("fleetwave status store -n apps " + swapped)).To(fails("are changing, so " + swapped + " cannot be shown"))
	}
	s.Expect(s.ok("fleetwave status store -n apps")).To(says("c0002  Failed  web: it broke", "1/3  1 failed"))
	s.Expect(s.ok("fleetwave status store c0002 -n apps")).To(says("c0002  Failed  web: it broke"))
}

func TestAClusterCannotSendTerminalEscapes(t *testing.T) {
	s := newShell(t, fixture.MidRollout(3, "a\x1b[2J\u009b31m\r\a\u202e\x7f\nNext: z")...)
	for _, format := range []string{"", "-o json", "-o yaml"} {
		page := s.ok("fleetwave status store -n apps " + format)
		s.Expect(strings.IndexFunc(page, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })).To(Equal(-1), "%q", page)
		s.Expect(page).To(And(ContainSubstring("Next: z"), Not(ContainSubstring("\nNext: z"))))
	}
}

func TestWatchPrintsEachChangeOnce(t *testing.T) {
	objects := fixture.MidRollout(3, "failed")
	s := newShell(t, objects...)
	rollout := objects[0].(*v1alpha1.FleetRollout)
	out := s.start("fleetwave status store -n apps --watch")
	s.Eventually(out).Should(gbytes.Say("revision 2, attempt"))
	s.Consistently(out, 1200*time.Millisecond).ShouldNot(gbytes.Say("attempt"))
	rollout.Generation++
	s.Expect(s.hub.Update(t.Context(), rollout)).To(Succeed())
	s.Eventually(out, 10*time.Second).Should(gbytes.Say("fleetwave-hub has not seen this spec"))
}
