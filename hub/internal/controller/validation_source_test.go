package controller_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	emptyTemplate = "manifestWorkTemplate: {}"
	chartSource   = `source: {helm: {chart: "oci://example.com/shop", version: 1.0.0, releaseName: web, values: {a: 1}, apiVersions: [a/v1],
		valuesFrom: [{kind: Secret, name: values, key: k}], generatedValues: Keep}, secretRef: {name: login}}`
	artifactSource = `source: {oci: {url: "oci://example.com/shop:v1", path: prod}, insecure: true}`
	copiedConfig   = `manifestsFrom: [{kind: ConfigMap, name: flags, as: {name: settings, namespace: shop}}]`
	valuesOverride = chartSource + `, overrides: [{helmValues: {b: 2}}]`
)

func sourceMistakes() (mistakes []mistake) {
	const helm = "spec.source.helm"
	for content, edits := range map[string][]mistake{
		chartSource: {
			{"helm: {", `oci: {url: "oci://example.com/a:v1"}, helm: {`, "spec.source: Invalid"},
			{"oci://example.com/shop", "shop", helm + ": Invalid"},
			{"version:", `repository: "https://example.com", version:`, helm + ": Invalid"},
			{`"oci://example.com/shop"`, `shop, repository: "ftp://example.com"`, helm + ".repository"},
			{"/shop", "/" + long(1024), helm + ".chart"},
			{"version: 1.0.0, ", "", helm + ".version: Required"},
			{"1.0.0", `""`, helm + ".version"},
			{"web", long(53), helm + ".releaseName"},
			{"{a: 1}", "[1]", helm + ".values"},
			{"Keep", "Rotate", helm + ".generatedValues"},
			{"kind: Secret", "kind: Pod", helm + ".valuesFrom[0].kind"},
			{"name: values", "name: other/values", helm + ".valuesFrom[0].name"},
			{"name: login", `name: ""`, "spec.source.secretRef.name"},
			tooMany("valuesFrom", "{kind: Secret, name: a}", 16, helm+".valuesFrom"),
			tooMany("apiVersions", "a/v1", 64, helm+".apiVersions"),
		},
		artifactSource: {
			{artifactSource, "source: {}", "give one of helm and oci"},
			{"oci://", "https://", "spec.source.oci.url"},
			{"prod", long(1024), "spec.source.oci.path"},
		},
		copiedConfig: {
			{"kind: ConfigMap, ", "", "spec.manifestsFrom[0].kind: Required"},
			{"flags", "other/flags", "spec.manifestsFrom[0].name"},
			{"settings", "Settings", "spec.manifestsFrom[0].as.name"},
			{"shop", "a.b", "spec.manifestsFrom[0].as.namespace"},
			tooMany("manifestsFrom", "{kind: Secret, name: a}", 64, "spec.manifestsFrom"),
		},
		valuesOverride: {
			{"{b: 2}", "text", "spec.overrides[0].helmValues"},
			{"helmValues: {b: 2}", "clusterSelector: {}", "give helmValues, or target and patch"},
			{"helmValues:", "target: {kind: Service}, helmValues:", "target and patch go together"},
			{"helmValues: {b: 2}", "patch: [{op: remove, path: /a}]", "target and patch go together"},
		},
	} {
		for _, edit := range edits {
			mistakes = append(mistakes, mistake{emptyTemplate, strings.Replace(content, edit.from, edit.to, 1), edit.field})
		}
	}
	return mistakes
}

func TestARolloutWithReferencesNeedsNoTemplate(t *testing.T) {
	h := idleHub(t)
	inRepository := `source: {helm: {repository: "https://example.com", chart: shop, version: 1.0.0}}`
	for _, content := range []string{chartSource, inRepository, artifactSource, copiedConfig, valuesOverride} {
		rollout := h.object("FleetRollout", emptyTemplate, content)
		h.Expect(admin.Create(h.ctx, rollout, client.FieldValidation("Strict"))).To(Succeed())
		h.Expect(admin.Delete(h.ctx, rollout)).To(Succeed())
	}

	protected := h.object("FleetRollout", emptyTemplate, copiedConfig+", deletionProtection: true")
	h.create(protected)
	h.Eventually(func() error { return admin.Delete(h.ctx, protected, client.DryRunAll) }).Should(
		MatchError(ContainSubstring("spec.deletionProtection is true")))
}
