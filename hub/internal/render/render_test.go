package render_test

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

var (
	store = fixture.Rollout().Reference()
	webID = workv1.ResourceIdentifier{Group: "apps", Resource: "deployments", Namespace: "shop", Name: "web"}
)

func content(g *WithT, rollout *v1alpha1.FleetRollout) *render.Content {
	c, err := parse(rollout)
	g.Expect(err).NotTo(HaveOccurred())
	c, err = c.Deliver("")
	g.Expect(err).NotTo(HaveOccurred())
	return c
}

func work(g *WithT, in render.Input, previous render.Work, option *workv1.DeleteOption) render.Work {
	in.Rollout = store
	in.Sent = previous
	in.Attempt = v1alpha1.Attempt{Number: 7, ID: "abc"}
	rendering, err := render.Render(in)
	g.Expect(err).NotTo(HaveOccurred())
	w, err := rendering.Work(previous, render.Keep, option, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return w
}

func firstWork(g *WithT, rollout *v1alpha1.FleetRollout) render.Work {
	return work(g, render.Input{Revision: content(g, rollout)}, render.Work{}, rollout.Spec.ManifestWorkTemplate.DeleteOption)
}

// upgraded renders again a work that has the rollout's objects under OCM's default strategy.
func upgraded(g *WithT, rollout *v1alpha1.FleetRollout) render.Work {
	return work(g, render.Input{Revision: content(g, rollout)}, render.Work{Spec: rollout.Spec.ManifestWorkTemplate}, nil)
}

func manifest(w render.Work, i int) string { return string(w.Spec.Workload.Manifests[i].Raw) }

func config(w render.Work, id workv1.ResourceIdentifier) workv1.ManifestConfigOption {
	merged, _ := render.ConfigFor(id, w.Spec.ManifestConfigs)
	return merged
}

func conditions(w render.Work, id workv1.ResourceIdentifier) (names []string) {
	for _, rule := range config(w, id).ConditionRules {
		names = append(names, rule.Condition)
	}
	return names
}

// If one of these changes, an upgrade rewrites every work of every fleet at once, outside the waves.
func TestRenderingIsFixed(t *testing.T) {
	g := NewWithT(t)
	plain := upgraded(g, fixture.Rollout(fixture.Deployment("v1")))
	other := upgraded(g, fixture.Releasing(fixture.Deployment("v1"), fixture.Object("PersistentVolumeClaim", "data", ""),
		`{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: db}}`,
		`{apiVersion: apps/v1, kind: DaemonSet, metadata: {namespace: shop, name: logs}}`))
	g.Expect(fixture.Decode[appsv1.Deployment](manifest(plain, 0)).Annotations).To(
		Equal(map[string]string{"fleetwave.io/content": "3b82da89a50ba4a3"}))
	g.Expect(plain.Hash()).To(Equal("9da406cb8ee18a1f"))
	g.Expect(other.Hash()).To(Equal("1dcd0466225fe5f1"))
}

func TestPlainWorkloadIsGatedOnItsOwnContent(t *testing.T) {
	g := NewWithT(t)
	w := firstWork(g, fixture.Rollout(edited("name: web", "name: web, annotations: {team: blue}")))
	sent := fixture.Decode[appsv1.Deployment](manifest(w, 0))
	g.Expect(sent.Annotations).To(HaveKeyWithValue("team", "blue"))
	g.Expect(sent.Spec).To(Equal(fixture.Decode[appsv1.Deployment](fixture.Deployment("v1")).Spec), "the stamp must restart nothing")
	g.Expect(conditions(w, webID)).To(Equal([]string{render.ConditionCurrent, render.ConditionHealthy, render.ConditionStuck}))
	g.Expect(config(w, webID).ConditionRules[0].CelExpressions).To(ConsistOf(HaveSuffix("== '%s'", sent.Annotations["fleetwave.io/content"])))
	g.Expect(w.Spec.ManifestConfigs).To(ConsistOf(HaveField("FeedbackScrapeType", workv1.FeedbackWatchType)))
}

func TestUsersOwnConfigIsHonoured(t *testing.T) {
	for strategy, want := range map[string][]string{
		"ServerSideApply": {render.ConditionCurrent, render.ConditionHealthy, render.ConditionStuck, "Warm"},
		// OCM never writes the stamp to such an object, so a rule that looked for it could not pass.
		"CreateOnly": {render.ConditionHealthy, render.ConditionStuck, "Warm"},
		"ReadOnly":   {render.ConditionHealthy, render.ConditionStuck, "Warm"},
	} {
		t.Run(strategy, func(t *testing.T) {
			g := NewWithT(t)
			rollout := fixture.Rollout(fixture.Deployment("v1"))
			own := fixture.Decode[workv1.ManifestConfigOption](`{
				resourceIdentifier: {group: apps, resource: deployments, namespace: "*", name: "w*"},
				feedbackRules: [{type: WellKnownStatus}], feedbackScrapeType: Poll,
				conditionRules: [{condition: Warm}], updateStrategy: {type: ` + strategy + `}}`)
			rollout.Spec.ManifestWorkTemplate.ManifestConfigs = []workv1.ManifestConfigOption{own}
			w := firstWork(g, rollout)
			g.Expect(conditions(w, webID)).To(Equal(want))
			g.Expect(config(w, webID).UpdateStrategy).To(Equal(own.UpdateStrategy))
			g.Expect(w.Spec.ManifestConfigs).To(
				HaveExactElements(HaveField("ResourceIdentifier", webID), own, HaveField("FeedbackScrapeType", workv1.FeedbackWatchType)))
		})
	}
}

func TestReleasedWorkloadStaysAtTheBaselineAndTheReleaseCarriesTheChange(t *testing.T) {
	g := NewWithT(t)
	version := func(tag string) *render.Content { return content(g, fixture.Releasing(fixture.Deployment(tag))) }
	live := []v1alpha1.Release{{WorkloadRef: fixture.Web, OnFailure: v1alpha1.FailureHold}}
	w := work(g, render.Input{Revision: version("v3"), Stable: version("v2"), Baseline: version("v1"), Releases: live, Paused: true},
		render.Work{}, nil)

	g.Expect(manifest(w, 0)).To(ContainSubstring("web:v1"))
	g.Expect(config(w, webID).UpdateStrategy.Type).To(Equal(workv1.UpdateStrategyTypeCreateOnly))
	g.Expect(conditions(w, webID)).To(BeEmpty())
	release := fixture.Decode[v1alpha1.BatchRelease](manifest(w, 1))
	g.Expect(release.ObjectMeta).To(And(HaveField("Namespace", "shop"), HaveField("Name", store.ReleaseName(fixture.Web))))
	g.Expect(string(release.Spec.Workload.Raw)).To(ContainSubstring("web:v3"))
	g.Expect(release.Spec).To(
		And(HaveField("OnFailure", v1alpha1.FailureHold), HaveField("RolloutPlan.Paused", true), HaveField("Fleet.Attempt.ID", "abc")))
	g.Expect(live[0].RolloutPlan.Paused).To(BeFalse(), "the FleetRollout must not be changed")
}

func TestTheRouteOfAReleaseTravelsLikeItsWorkload(t *testing.T) {
	g := NewWithT(t)
	version := func(host string) *render.Content {
		return content(g, fixture.Releasing(fixture.Deployment("v1"),
			`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {namespace: shop, name: front}, spec: {hostnames: [`+host+`]}}`))
	}
	id := workv1.ResourceIdentifier{Group: "gateway.networking.k8s.io", Resource: "httproutes", Namespace: "shop", Name: "front"}
	in := render.Input{Revision: version("new"), Baseline: version("old")}
	g.Expect(config(work(g, in, render.Work{}, nil), id).UpdateStrategy).To(BeNil())

	in.Releases = []v1alpha1.Release{{WorkloadRef: fixture.Web, Traffic: &v1alpha1.Traffic{HTTPRoute: "front", Service: "web"}}}
	w := work(g, in, render.Work{}, nil)
	g.Expect(config(w, id).UpdateStrategy.Type).To(Equal(workv1.UpdateStrategyTypeCreateOnly))
	g.Expect(manifest(w, 1)).To(ContainSubstring(`["old"]`))
	g.Expect(string(fixture.Decode[v1alpha1.BatchRelease](manifest(w, 2)).Spec.Route.Raw)).To(ContainSubstring(`["new"]`))

	withdrawn := render.Input{Revision: content(g, fixture.Rollout(manifest(w, 1))), HandingBack: []v1alpha1.WorkloadReference{fixture.Web}}
	g.Expect(config(work(g, withdrawn, w, nil), id).UpdateStrategy.Type).To(Equal(workv1.UpdateStrategyTypeCreateOnly))
}

func TestReleasesNameTheirSiblings(t *testing.T) {
	g := NewWithT(t)
	api := fixture.Web
	api.Name = "api"
	rollout := fixture.Releasing(fixture.Deployment("v1"), edited("name: web", "name: api"))
	rollout.Spec.Releases = append(rollout.Spec.Releases, v1alpha1.Release{WorkloadRef: api})
	w := firstWork(g, rollout)
	for i, sibling := range []v1alpha1.WorkloadReference{api, fixture.Web} {
		g.Expect(fixture.Decode[v1alpha1.BatchRelease](manifest(w, 2+i)).Spec.Fleet.Siblings).To(
			ConsistOf(v1alpha1.ReleaseReference{Namespace: "shop", Name: store.ReleaseName(sibling)}))
	}
}

func TestWorkloadReturnsToOCMOnlyOnceHandedBack(t *testing.T) {
	g := NewWithT(t)
	released := fixture.Releasing(fixture.Deployment("v1"))
	in := render.Input{
		Revision: content(g, fixture.Rollout(fixture.Deployment("v2"))), Stable: content(g, released),
		HandingBack: []v1alpha1.WorkloadReference{fixture.Web},
	}
	during := work(g, in, firstWork(g, released), nil)
	g.Expect(during.Spec.Workload.Manifests).To(HaveLen(1), "the BatchRelease must go at once")
	g.Expect(config(during, webID).UpdateStrategy.Type).To(Equal(workv1.UpdateStrategyTypeCreateOnly))

	in.HandingBack = nil
	after := work(g, in, during, nil)
	g.Expect(manifest(after, 0)).To(ContainSubstring("web:v2"))
	g.Expect(config(after, webID).UpdateStrategy.Type).To(Equal(workv1.UpdateStrategyTypeServerSideApply))
}
