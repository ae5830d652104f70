package render_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

func secretOf(name string, size int) string {
	return fixture.Object("Secret", name, "stringData: {k: "+strings.Repeat("x", size)+"}")
}

func crdWith(description, pattern int) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: toys.example.com},
		spec: {versions: [{name: v1, schema: {openAPIV3Schema: {description: %s, properties: {
			description: {type: string, description: gone, pattern: %s},
			sizes: {items: {description: gone, anyOf: [{description: gone}]}, default: {description: stays}}}}}}]}}`,
		strings.Repeat("x", description), strings.Repeat("x", pattern))
}

func TestWhatNoNumberOfWorksCouldTakeIsRefusedByName(t *testing.T) {
	const limit = render.MaxManifestBytes
	for want, rollout := range map[string]*v1alpha1.FleetRollout{
		"Secret shop/key comes to 512":                           fixture.Rollout(secretOf("key", limit)),
		"the release of Deployment shop/web comes to 512":        fixture.Releasing(fixture.Deployment(strings.Repeat("x", limit-400))),
		"CustomResourceDefinition toys.example.com comes to 512": fixture.Rollout(crdWith(limit, limit)),
	} {
		g := NewWithT(t)
		rendering, err := render.Render(render.Input{Revision: content(g, rollout)})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(rendering.Work(render.Work{}, render.Keep, nil, nil)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestACRDLosesItsDescriptionsOnlyIfItMust(t *testing.T) {
	g := NewWithT(t)
	sent := func(manifest string) string {
		return string(firstWork(g, fixture.Rollout(manifest)).Spec.Workload.Manifests[0].Raw)
	}
	g.Expect(strings.Count(sent(crdWith(500_000, 1)), "gone")).To(Equal(3))
	g.Expect(sent(crdWith(600_000, 1))).To(ContainSubstring(`"openAPIV3Schema":{"properties":{"description":{"pattern":"x","type":"string"},` +
		`"sizes":{"default":{"description":"stays"},"items":{"anyOf":[{}]}}}}`))
}

func TestKeptObjectsLoseTheirContentOnlyToSaveASecondWork(t *testing.T) {
	g := NewWithT(t)
	previous := firstWork(g, fixture.Rollout(secretOf("old", 300_000)))
	after := func(manifests ...string) render.Work {
		return work(g, render.Input{Revision: content(g, fixture.Rollout(manifests...))}, previous, nil)
	}
	g.Expect(after(secretOf("a", 300_000)).FitsOneWork()).To(BeTrue())
	split := after(secretOf("a", 300_000), secretOf("b", 300_000))
	g.Expect(split.FitsOneWork()).To(BeFalse())
	g.Expect(len(split.Spec.Workload.Manifests[2].Raw)).To(BeNumerically(">", 300_000))
}
