package shape_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/pkg/shape"
)

func of(g *WithT, kind, spec string) shape.Shape {
	raw, err := yaml.YAMLToJSON([]byte("spec: {" + spec + "}"))
	g.Expect(err).NotTo(HaveOccurred())
	s, err := shape.Of(schema.ParseGroupKind(kind), raw)
	g.Expect(err).NotTo(HaveOccurred())
	return s
}

func TestOnlyAChangeThatKubernetesRefusesCounts(t *testing.T) {
	const (
		native, kruise = "StatefulSet.apps", "StatefulSet.apps.kruise.io"
		small          = "volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]"
		large          = "volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 2Gi}}}}]"
		asStored       = `podManagementPolicy: OrderedReady, volumeClaimTemplates: [{apiVersion: v1, kind: PersistentVolumeClaim,
			metadata: {name: data}, spec: {volumeMode: Filesystem, resources: {requests: {storage: 1024Mi}}}, status: {phase: Pending}}]`
	)
	for name, c := range map[string]struct {
		kind, from, to, field string
		newPods               bool
	}{
		"defaults":          {kind: native, from: small, to: asStored},
		"the template":      {kind: "Deployment.apps", to: "template: {metadata: {labels: {a: b}}}"},
		"a selector":        {kind: "DaemonSet.apps", to: "selector: {matchLabels: {a: b}}", field: shape.SelectorField},
		"the policy":        {kind: kruise, to: "podManagementPolicy: Parallel", field: shape.PodManagementPolicyField},
		"the Service":       {kind: native, to: "serviceName: peers", field: shape.ServiceNameField, newPods: true},
		"a claim's size":    {kind: native, from: small, to: large, field: shape.ClaimsField},
		"a claim more":      {kind: native, to: small, field: shape.ClaimsField, newPods: true},
		"a claim less":      {kind: native, from: small, field: shape.ClaimsField, newPods: true},
		"a claim in Kruise": {kind: kruise, to: small},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			from, to := of(g, c.kind, c.from), of(g, c.kind, c.to)
			g.Expect(from.SamePods(to)).To(Equal(!c.newPods))
			if c.field == "" {
				g.Expect(from.Changed(to)).To(BeEmpty())
			} else {
				g.Expect(from.Changed(to)).To(ConsistOf(c.field))
			}
		})
	}
}

func TestFittingChangesOnlyTheLabelsInTheWay(t *testing.T) {
	const old = "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web, track: old}}}"
	for selector, c := range map[string]struct {
		fitted, lost string
		keeps        bool
	}{
		"matchLabels: {tier: front}":                                        {"app=web,tier=front,track=old", "", true},
		"matchLabels: {app: shop}":                                          {"app=shop,track=old", "app=web", false},
		"matchExpressions: [{key: app, operator: In, values: [web, shop]}]": {"app=web,track=old", "", true},
		"matchExpressions: [{key: track, operator: DoesNotExist}]":          {"app=web", "track=old", true},
	} {
		t.Run(selector, func(t *testing.T) {
			g := NewWithT(t)
			next := of(g, "Deployment.apps", "selector: {"+selector+"}, template: {metadata: {labels: {app: shop, tier: front}}}")
			fitted := next.Fit(labels.Set{"app": "web", "track": "old"})
			g.Expect(labels.Set(fitted).String()).To(Equal(c.fitted))
			g.Expect(next.Selects(fitted)).To(BeTrue())
			g.Expect(next.KeepsPodsOf(of(g, "Deployment.apps", old))).To(Equal(c.keeps))
			g.Expect(next.TakesFromPodsOf(of(g, "Deployment.apps", old)).String()).To(Equal(c.lost))
		})
	}
}
