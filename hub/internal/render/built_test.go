package render_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

const cacheWorkload = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: cache}, spec: {selector: {matchLabels: {app: cache}},
	template: {metadata: {labels: {app: cache}}, spec: {containers: [{name: cache, image: "example.com/cache:v1"}]}}}}`

func rawManifests(texts ...string) (raw []json.RawMessage) {
	for _, manifest := range fixture.Manifests(texts...) {
		raw = append(raw, manifest.Raw)
	}
	return raw
}

func chartRevision(overrides string) *v1alpha1.FleetRevision {
	return &v1alpha1.FleetRevision{Spec: fixture.Decode[v1alpha1.FleetRevisionSpec](`{targetNamespace: shop, overrides: ` + overrides + `,
		references: {source: {helm: {chart: shop}}, releaseDefaults: {}}}`)}
}

func TestEachClusterGetsTheObjectsAndReleasesOfItsOwnRendering(t *testing.T) {
	g := NewWithT(t)
	content, err := render.ParseBuilt(chartRevision(`[
		{target: {kind: Deployment, name: cache}, patch: [{op: add, path: /metadata/labels, value: {site: "{{ cluster.name }}"}}]},
		{clusterSelector: {matchLabels: {size: large}}, helmValues: {cache: true}}]`), &render.Built{
		Manifests:  rawManifests(fixture.Deployment("v1"), cacheWorkload, `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`),
		Renderings: map[render.ChartInputs][]int{"kube=v1.33.0": {0, 2}, "kube=v1.33.0&overrides=1": {0, 1, 2}},
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(content.Workloads()).To(HaveLen(2))
	with := func(cluster string) (*render.Content, error) {
		inputs, err := content.InputsFor(fixture.Decode[*clusterv1.ManagedCluster](cluster))
		g.Expect(err).NotTo(HaveOccurred())
		return content.With(inputs)
	}

	small, err := with(`{metadata: {name: a}, status: {version: {kubernetes: v1.33.0}}}`)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(small.Workloads()).To(ConsistOf(fixture.Web))
	g.Expect(small.Manifests()).To(HaveExactElements(HaveField("GetKind()", "Namespace"), HaveField("GetName()", "web")))

	large, err := with(`{metadata: {name: b, labels: {size: large}}, status: {version: {kubernetes: v1.33.0}}}`)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(large.Workloads()).To(HaveLen(2))
	g.Expect(large.Manifests()[2]).To(And(HaveField("GetLabels()", HaveKeyWithValue("site", "b")), HaveField("GetNamespace()", "shop")))

	g.Expect(with(`{metadata: {name: c}, status: {version: {kubernetes: v1.34.0}}}`)).Error().To(
		MatchError(render.NotRenderedError{Inputs: "kube=v1.34.0"}))
}

func TestAMistakeNamesWhereItsObjectIsWritten(t *testing.T) {
	secret, nameless := fixture.Object("Secret", "pager", ""), `{apiVersion: v1, kind: Service, metadata: {}}`
	for message, given := range map[string]struct{ template, config, source []string }{
		"Secret shop/pager is in both spec.manifestsFrom[0] and spec.source": {config: []string{secret}, source: []string{secret}},
		"spec.source: Service shop/: metadata.name: Required value":          {source: []string{nameless}},
		"spec.manifestWorkTemplate.workload.manifests[1].metadata.name": {
			config: []string{secret}, template: []string{cacheWorkload, nameless},
		},
	} {
		revision := chartRevision("[]")
		revision.Spec.ManifestWorkTemplate.Workload.Manifests = fixture.Manifests(given.template...)
		_, err := render.ParseBuilt(revision, &render.Built{Config: rawManifests(given.config...), Manifests: rawManifests(given.source...)})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(message)))
	}
	overrides := fixture.Decode[[]v1alpha1.Override](`[{helmValues: {a: 1}}]`)
	NewWithT(t).Expect(render.ParseOverrides(overrides, nil)).Error().To(MatchError(ContainSubstring("spec.overrides[0].helmValues")))
}

func TestAnArtifactCannotHaveAnObjectTwice(t *testing.T) {
	revision := chartRevision("[]")
	revision.Spec.References.Source = &v1alpha1.Source{OCI: &v1alpha1.OCISource{}}
	NewWithT(t).Expect(render.ParseBuilt(revision, &render.Built{
		Manifests:  rawManifests(fixture.Object("ConfigMap", "web", "data: {a: b}"), `{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}`),
		Renderings: map[render.ChartInputs][]int{"": {0, 1}},
	})).Error().To(MatchError("spec.source has ConfigMap shop/web twice; keep one of them"))
}

func TestNamesMadeFromSecretContentAreSalted(t *testing.T) {
	g := NewWithT(t)
	job := `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}}`
	secret := `{apiVersion: v1, kind: Secret, metadata: {name: key, annotations: {fleetwave.io/versioned: "true"}}, stringData: {a: b}}`
	reader := `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web, envFrom: [{secretRef: {name: key}}]}]}}}}`
	names := func(salt string, secretValues bool) (jobName, copyName string) {
		built := &render.Built{Manifests: rawManifests(job, reader), Config: rawManifests(secret), Salt: salt, SecretValues: secretValues}
		content, err := render.ParseBuilt(chartRevision("[]"), built)
		g.Expect(err).NotTo(HaveOccurred())
		content, err = content.Deliver(content.AllCopies())
		g.Expect(err).NotTo(HaveOccurred())
		return content.Manifests()[1].GetName(), content.Manifests()[3].GetName()
	}
	for _, secretValues := range []bool{false, true} {
		firstJob, firstCopy := names("one", secretValues)
		secondJob, secondCopy := names("two", secretValues)
		g.Expect(firstCopy).To(And(HavePrefix("key-"), Not(Equal(secondCopy))))
		renamed := firstJob != secondJob
		g.Expect(renamed).To(Equal(secretValues), "a Job that holds no secret keeps its name, and so does not run again")
	}
}
