package render_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

func TestRevisionsShareALargeManifestOnlyWhereItIsTheSame(t *testing.T) {
	g := NewWithT(t)
	page := `{apiVersion: v1, kind: ConfigMap, metadata: {name: page}, data: {html: ` + strings.Repeat("x", 5000) + `}}`
	in := func(namespace string) *render.Content {
		revision := &v1alpha1.FleetRevision{Spec: v1alpha1.FleetRevisionSpec{TargetNamespace: namespace}}
		revision.Spec.ManifestWorkTemplate.Workload.Manifests = fixture.Manifests(page)
		content, err := render.Parse(revision)
		g.Expect(err).NotTo(HaveOccurred())
		return content
	}
	first, other, second := in("shop"), in("bank"), in("shop")
	g.Expect(second.Manifests()[0]).To(BeIdenticalTo(first.Manifests()[0]))
	g.Expect(first.Manifests()[0].GetNamespace()).To(Equal("shop"))
	g.Expect(other.Manifests()[0].GetNamespace()).To(Equal("bank"))
}
