package render_test

import (
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
)

func TestFatesSayWhatADeletionTakesAndLeaves(t *testing.T) {
	g := NewWithT(t)
	rollout := fixture.Releasing(
		`{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`, fixture.Deployment("v1"),
		fixture.Object("PersistentVolumeClaim", "data", ""), fixture.Object("ConfigMap", "theirs", ""))
	rollout.Spec.ManifestWorkTemplate.ManifestConfigs = fixture.Decode[[]workv1.ManifestConfigOption](
		`[{resourceIdentifier: {resource: configmaps, namespace: shop, name: theirs}, updateStrategy: {type: ReadOnly}}]`)
	stored, err := revision.Of(rollout)
	g.Expect(err).NotTo(HaveOccurred())
	content, err := render.Parse(stored)
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(content.Fates(nil)).To(Equal([]render.Fate{
		{Object: "Namespace shop", Stays: true},
		{Object: "Deployment shop/web"},
		{Object: "PersistentVolumeClaim shop/data", Stays: true},
		{Object: "ConfigMap shop/theirs", Stays: true},
	}))
	g.Expect(content.Fates(&workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan})).To(
		HaveEach(HaveField("Stays", true)))
	g.Expect(content.Fates(&workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeForeground})).To(Equal([]render.Fate{
		{Object: "Namespace shop", Takes: "everything in it"},
		{Object: "Deployment shop/web"},
		{Object: "PersistentVolumeClaim shop/data", Takes: "its data, unless its volume is retained"},
		{Object: "ConfigMap shop/theirs"},
	}))
}
