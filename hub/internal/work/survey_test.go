package work_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// surveyed returns the status that the next pass would write.
func (h *hub) surveyed() v1alpha1.FleetRolloutStatus {
	plan := h.plan()
	h.view().Survey(&plan.Decision, h.now)
	return plan.Status
}

// runs has each set, as in "1 on [1 2] [web:v1 web:v2]".
func (h *hub) runs() (all []string) {
	for _, set := range h.surveyed().Running.Sets {
		all = append(all, strings.ReplaceAll(fmt.Sprint(set.ClusterCount, " on ", set.Revisions, set.Images), "example.com/", ""))
	}
	return all
}

// observe has the work agent find a condition of each object that has it.
func (h *hub) observe(cluster, condition string, status metav1.ConditionStatus) {
	h.editWork(cluster, func(w *workv1.ManifestWork) {
		for _, m := range w.Status.ResourceStatus.Manifests {
			if c := meta.FindStatusCondition(m.Conditions, condition); c != nil {
				c.Status, c.Message = status, "so it is"
			}
		}
	})
}

func (h *hub) reportLive(cluster string, live v1alpha1.LiveWorkload) {
	outcome := v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded}
	outcome.Live = &live
	h.report(cluster, outcome)
}

func unreleased(tag string) *v1alpha1.FleetRollout { return fixture.Rollout(fixture.Deployment(tag)) }

func TestWhatBefallsAClusterAfterSuccessChangesOnlyItsHealth(t *testing.T) {
	for name, c := range map[string]struct {
		rollout *v1alpha1.FleetRollout
		event   func(*hub)
		health  v1alpha1.Health
		cause   string
	}{
		"released pods turn unready": {released("v1"), func(h *hub) {
			h.reportLive("b", v1alpha1.LiveWorkload{Health: v1alpha1.HealthDegraded, Message: "0 of 3 pods ready"})
		}, v1alpha1.HealthDegraded, "Deployment shop/web: 0 of 3 pods ready"},
		"other pods turn unready": {unreleased("v1"), func(h *hub) {
			h.observe("b", render.ConditionHealthy, metav1.ConditionFalse)
		}, v1alpha1.HealthDegraded, "Deployment shop/web: so it is"},
		"a workload is replaced": {unreleased("v1"), func(h *hub) {
			h.observe("b", render.ConditionCurrent, metav1.ConditionFalse)
		}, v1alpha1.HealthDrifted, "is not the one that was sent"},
		"its agent cannot read the workload": {released("v1"), func(h *hub) {
			h.reportLive("b", v1alpha1.LiveWorkload{Health: v1alpha1.HealthUnknown, Message: "forbidden"})
		}, v1alpha1.HealthUnknown, "Deployment shop/web: forbidden"},
		"its agent is removed": {released("v1"), func(h *hub) { delete(h.agents.AddOns, "b") }, v1alpha1.HealthUnknown, "fleetwave"},
		"it is cut off": {released("v1"), func(h *hub) {
			h.setReachable("b", metav1.ConditionUnknown)
		}, v1alpha1.HealthUnreachable, "available"},
		"it is cut off, and OCM drops it from the decisions": {released("v1"), func(h *hub) {
			h.setReachable("b", metav1.ConditionUnknown)
			h.selected.Delete("b")
		}, v1alpha1.HealthUnreachable, "available"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, "a", "b")
			h.install(c.rollout)
			for cluster := range h.works {
				h.reportLive(cluster, v1alpha1.LiveWorkload{Health: v1alpha1.HealthHealthy})
			}
			h.Expect(h.surveyed().Health.HealthCounts).To(Equal(v1alpha1.HealthCounts{Healthy: 2}))

			c.event(h)
			h.Expect(writes(h.pass())).To(BeEmpty())
			status := h.surveyed()
			h.Expect(status.Health.Healthy).To(BeEquivalentTo(1))
			h.Expect(status.Health.Clusters).To(ConsistOf(
				And(HaveField("Name", "b"), HaveField("Health", c.health), HaveField("Message", ContainSubstring(c.cause)))))
			h.Expect(meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady)).To(BeTrue())

			h.rollout.Status = status
			h.Expect(h.surveyed()).To(Equal(status), "nothing is left to write")
			h.Expect(status.Attempt.Number).To(BeEquivalentTo(1))
		})
	}
}

func TestAClusterRunsWhatItsAgentSaysAfterTwoHalts(t *testing.T) {
	h := newHub(t, "a", "b")
	h.install(released("v1"))
	first := h.rollout.Status.RevisionName
	h.submit(released("v2"), oneByOne)
	h.settle()
	second := h.rollout.Status.RevisionName
	h.succeed("a")
	h.fail("b")
	h.settle()
	h.submit(released("v3"), oneByOne)
	h.settle()
	h.fail("a")
	for cluster, pods := range map[string]v1alpha1.LivePods{
		"a": {RevisionName: second, Images: []string{"web:v2"}}, "b": {RevisionName: first, Images: []string{"web:v1"}},
	} {
		h.reports[cluster].Status.Releases[0].Live = &v1alpha1.LiveWorkload{Health: v1alpha1.HealthHealthy, Pods: []v1alpha1.LivePods{pods}}
	}
	h.settle()
	h.Expect(h.rollout.Status).To(And(HaveField("Outcome", v1alpha1.OutcomeHalted), HaveField("Revision", int64(3))))
	h.Expect(h.runs()).To(Equal([]string{"1 on [1] [web:v1]", "1 on [2] [web:v2]"}))
	h.Expect(h.surveyed().Stages[0].ClusterSets).To(Equal("BA"))
}

func TestAWorkloadWithNoReleaseMayRunBothRevisionsUntilItsPodsAreUpdated(t *testing.T) {
	h := newHub(t, "a", "b")
	h.install(unreleased("v1"))
	h.submit(unreleased("v2"), oneByOne)
	h.settle()
	h.Expect(h.runs()).To(Equal([]string{"1 on [1] [web:v1]", "1 on [1 2] [web:v1 web:v2]"}))
	h.succeed("a", "b")
	h.Expect(h.runs()).To(Equal([]string{"2 on [2] [web:v2]"}))
}

func TestAWorkloadThatIsNeverUpdatedIsNotSaidToRunTheNewImage(t *testing.T) {
	h := newHub(t, "a")
	for _, tag := range []string{"v1", "v2"} {
		rollout := unreleased(tag)
		rollout.Spec.ManifestWorkTemplate.ManifestConfigs = fixture.Decode[[]workv1.ManifestConfigOption](
			`[{resourceIdentifier: {group: apps, resource: deployments, namespace: shop, name: web}, updateStrategy: {type: CreateOnly}}]`)
		h.install(rollout)
	}
	h.Expect(h.runs()).To(Equal([]string{"1 on [2] []"}))
}

func TestOnlyItsOwnerSaysWhatASharedWorkloadRuns(t *testing.T) {
	e, _, blue, green := pair(t, unreleased("v1"), unreleased("v1"))
	blue.submit(unreleased("v2"), allAtOnce)
	e.rest()
	e.Expect(blue.runs()).To(Equal([]string{"1 on [2] [web:v2]"}))
	e.Expect(green.runs()).To(Equal([]string{"1 on [1] []"}))
}

func TestAnObjectOnADetourIsNotDegraded(t *testing.T) {
	h := newHub(t, "a")
	h.install(fixture.Rollout(strings.Replace(fixture.Deployment("v1"), "name: web, image", "env: [{name: A}], name: web, image", 1)))
	h.submit(unreleased("v1"), allAtOnce)
	h.settle()
	h.apply("a")
	rules := h.works["a"].Spec.ManifestConfigs[0].ConditionRules
	i := slices.IndexFunc(rules, func(rule workv1.ConditionRule) bool { return render.IsDetour(rule.Condition) })
	h.observe("a", rules[i].Condition, metav1.ConditionFalse)
	h.Expect(proof.Examine(h.works["a"], nil, proof.Expected{}).Health).To(Equal(v1alpha1.HealthUnknown))
}

func TestARollbackKeepsTheClusterThatFailedWithItsBatchAndItsGates(t *testing.T) {
	h := newHub(t, "a", "b")
	h.install(released("v1"))
	h.submit(released("v2"), allAtOnce)
	h.settle()
	h.fail("b")
	breach := v1alpha1.GateResult{Name: "errors", LastOutcome: v1alpha1.GateBreach, Values: []string{"0.004", "0.25"}}
	release := &h.reports["b"].Status.Releases[0]
	release.CurrentBatch, release.TotalBatches, release.Gates = 1, 3, []v1alpha1.GateResult{breach}
	h.settle()
	h.abort()

	view := h.view()
	facts, start := view.NextAttempt(h.given())
	status := start.Status(facts.Facts, "id3", 2, h.now)
	view.CarryOver(&status, facts)
	h.Expect(status.FailedAttempt.Clusters).To(Equal([]v1alpha1.FailedCluster{{
		Name: "b", Stage: "prod", Message: "web: not Ready", Release: "web", Batch: 2, TotalBatches: 3, Gates: []v1alpha1.GateResult{breach},
	}}))

	h.rollout.Status = status
	h.settle()
	h.succeed("a", "b")
	h.Expect(h.rollout.Status).To(And(HaveField("Outcome", v1alpha1.OutcomeRolledBack), HaveField("FailedAttempt", status.FailedAttempt)))
}
