package preview_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/preview"
)

func TestAnAppliedCRDNeedsARightThatOnlyTheAddOnGrants(t *testing.T) {
	g := NewWithT(t)
	const converted = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: mice.example.com},
		spec: {conversion: {strategy: Webhook, webhook: {clientConfig: {service: {name: hook}}}}}}`
	g.Expect(preview.Of(fixture.Rollout(converted))).To(And(
		HaveField("Applied", ConsistOf(HaveField("Keeps", "an injected caBundle"))),
		HaveField("ClusterRole.Rules", ConsistOf(HaveField("Resources", ConsistOf("customresourcedefinitions"))))))
	g.Expect(preview.Of(fixture.Releasing(converted, fixture.Deployment("v1")))).To(HaveField("ClusterRole", BeNil()))
}
