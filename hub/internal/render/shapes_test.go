package render_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

func TestAServiceKeepsThePodsOfBothSelectors(t *testing.T) {
	for shared, bridge := range map[string]string{"part: shop": "part=shop 80", "": ""} {
		g := NewWithT(t)
		before := []string{pods("web", shared, ""), service("s", "app: web", "80")}
		renamed := strings.NewReplacer("app: web", "name: web").Replace
		from := content(g, fixture.Releasing(before...))
		to := content(g, fixture.Releasing(renamed(before[0]), renamed(before[1])))
		on := clusterOn(g, from)
		on.send(render.Input{Revision: to, Stable: from}, from)
		if bridge == "" {
			g.Expect(on.bridges.Hazard).To(MatchError(ContainSubstring("first release a label that both can keep")))
			continue
		}
		g.Expect(on.bridges.Hazard).NotTo(HaveOccurred())
		g.Expect(on.front("s")).To(Equal(bridge))
	}
}

func TestOnlyAReleaseThatOptsInNeedsANewAgentAndARollbackNever(t *testing.T) {
	g := NewWithT(t)
	features := func(rollout *v1alpha1.FleetRollout, haste render.Haste) []string {
		rendering, err := render.Render(render.Input{Revision: content(g, rollout), Haste: haste})
		g.Expect(err).NotTo(HaveOccurred())
		return rendering.ReleaseFeatures()
	}
	rollout := fixture.Rollout(fixture.Deployment("v1"))
	rollout.Spec.ReleaseDefaults = &v1alpha1.ReleaseDefaults{}
	g.Expect(features(rollout, render.Unhurried)).To(BeEmpty())
	rollout.Spec.ReleaseDefaults.OnImmutableChange = v1alpha1.ImmutableChangeRecreate
	g.Expect(features(rollout, render.Unhurried)).To(ContainElement("BatchRelease.spec.onImmutableChange=Recreate"))
	g.Expect(features(rollout, render.RollingBack)).To(BeEmpty())
}

func TestAWorkloadIsReleasedBeforeItsImmutableFieldsChange(t *testing.T) {
	g := NewWithT(t)
	unreleased := content(g, fixture.Rollout(fixture.Deployment("v1")))
	reshaped := content(g, fixture.Releasing(strings.ReplaceAll(fixture.Deployment("v1"), "app: web", "app: shop")))
	g.Expect(reshaped.BridgesFrom(unreleased)).To(HaveField("Hazard", MatchError(ContainSubstring("first release it with that unchanged"))))
	g.Expect(content(g, fixture.Releasing(fixture.Deployment("v2"))).BridgesFrom(unreleased)).To(HaveField("Hazard", BeNil()))
}
