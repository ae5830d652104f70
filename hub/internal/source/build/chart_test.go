package build_test

import (
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
)

func TestATemplateSeesTheReleaseAndNothingOfTheMachine(t *testing.T) {
	g := NewWithT(t)
	given := release()
	given.APIVersions = []string{"example.com/v1"}
	result, err := build.Builder{}.Chart(t.Context(), shop(t, files{
		"Chart.yaml": chartFile("shop") + "kubeVersion: '>=1.33.0'",
		"motd.txt":   "\ufeffhello",
		"templates/a.yaml": configMap("a",
			`release: {{ with .Release }}{{ .Name }} {{ .Namespace }} {{ .IsInstall }} {{ .IsUpgrade }} {{ .Revision }}{{ end }}`,
			`kube: {{ .Capabilities.KubeVersion.Version }}`,
			`apis: {{ range list "apps/v1" "example.com/v1" "example.com/v2" }}{{ $.Capabilities.APIVersions.Has . }} {{ end }}`,
			`lookup: {{ lookup "v1" "Secret" "store" "a" | toJson | quote }}`,
			`host: {{ getHostByName "localhost" | quote }}`,
			`file: {{ .Files.Get "motd.txt" }}`),
	}), given)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(dataOf(t, result.Manifests[0])).To(Equal(files{
		"release": "web store true false 1", "kube": "v1.33.4-gke.100", "apis": "true true false", "lookup": "{}", "host": "", "file": "hello",
	}))
	g.Expect(result.Unstable).To(BeEmpty())
}

func TestLayersMergeAsHelmMergesFiles(t *testing.T) {
	result := rendered(t, files{
		"values.yaml": "{map: {a: 1, b: 1, c: 1}, list: [1, 2], gone: 1, runs: 0}",
		// The change to the values must not reach the second rendering.
		"templates/a.yaml": `{{ $_ := set .Values "runs" (add1 .Values.runs) }}` + configMap("a", "all: {{ toJson .Values | quote }}"),
	}, plain("{map: {b: 2, c: 2}, list: [3]}"), plain(""), plain(`{"map": {"c": 3}, "gone": null}`))
	g := NewWithT(t)
	g.Expect(dataOf(t, result.Manifests[0])["all"]).To(MatchJSON(`{"map": {"a": 1, "b": 2, "c": 3}, "list": [3], "runs": 1}`))
	g.Expect(result.Unstable).To(BeEmpty())
}

func crd(name, scope string) string {
	return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, " +
		"metadata: {name: " + name + "}, spec: {scope: " + scope + "}}"
}

func TestSubchartsFollowTheirConditionsTagsAliasesAndImports(t *testing.T) {
	g := NewWithT(t)
	content := files{
		"Chart.yaml": chartFile("shop") + `dependencies:
- {name: db, version: 1.0.0, alias: orders, import-values: [{child: service, parent: imported}]}
- {name: db, version: 1.0.0, alias: users, condition: users.enabled}
- {name: cache, version: 1.0.0, tags: [fast]}`,
		"values.yaml":      "{global: {zone: east}, users: {enabled: false}, tags: {fast: false}}",
		"templates/a.yaml": configMap("shop", "port: {{ .Values.imported.port | quote }}"),
		"charts/db-1.0.0.tgz": string(packed(t, "db/", files{
			"Chart.yaml":       chartFile("db"),
			"values.yaml":      "service: {port: 5432}",
			"crds/tables.yaml": crd("tables.example.com", "Namespaced"),
			"templates/a.yaml": configMap("{{ .Chart.Name }}-{{ .Values.global.zone }}"),
		}).Data),
		"charts/cache/Chart.yaml":       chartFile("cache"),
		"charts/cache/crds/keys.yaml":   crd("keys.example.com", "Namespaced"),
		"charts/cache/templates/a.yaml": configMap("cache"),
	}
	result := rendered(t, content)
	g.Expect(names(t, result)).To(Equal([]string{"CustomResourceDefinition tables.example.com", "ConfigMap orders-east", "ConfigMap shop"}))
	g.Expect(dataOf(t, result.Manifests[2])).To(Equal(files{"port": "5432"}))

	content["crds/own.yaml"] = crd("tables.example.com", "Cluster")
	result = rendered(t, content, plain("{users: {enabled: true}, tags: {fast: true}}"))
	g.Expect(names(t, result)).To(Equal([]string{
		"CustomResourceDefinition keys.example.com", "CustomResourceDefinition tables.example.com",
		"ConfigMap cache", "ConfigMap orders-east", "ConfigMap shop", "ConfigMap users-east",
	}))
	g.Expect(string(result.Manifests[1])).To(ContainSubstring(`"scope":"Cluster"`))
}

func TestOnlyObjectsAreTakenFromWhatAChartPrints(t *testing.T) {
	NewWithT(t).Expect(names(t, rendered(t, files{
		"templates/NOTES.txt":   "Thanks: for: installing",
		"templates/_parts.tpl":  "not: a: manifest",
		"templates/empty.yaml":  "# nothing\n---\n",
		"templates/joined.yaml": "\n  \n---" + configMap("b") + "--- # next\n" + configMap("a") + "---\n" + configMap("a"),
		"templates/list.yaml":   "{apiVersion: v1, kind: NamespaceList, items: [{metadata: {name: z, annotations: null}}]}",
	}))).To(Equal([]string{"Namespace z", "ConfigMap a", "ConfigMap b"}))
}

func TestHooksGetTheirMoments(t *testing.T) {
	g := NewWithT(t)
	result := rendered(t, files{"templates/hooks.yaml": `
{apiVersion: v1, kind: Pod, metadata: {generateName: migrate-, annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-weight: "-2"}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: probe, annotations: {helm.sh/hook: test}}}`})
	g.Expect(names(t, result)).To(Equal([]string{"Job migrate"}))
	g.Expect(decoded[batchv1.Job](t, result.Manifests[0]).Annotations).To(And(
		HaveKeyWithValue(v1alpha1.WhenAnnotation, "pre-upgrade"), HaveKeyWithValue(v1alpha1.OrderAnnotation, "-2")))
	g.Expect(result.Notes).To(ContainElement("shop/templates/hooks.yaml: Pod probe: left out, as a Helm hook for test"))
}

func TestAChartThatCannotBeRenderedNamesTheCause(t *testing.T) {
	const file = "templates/a.yaml"
	for _, c := range []struct {
		content files
		cause   source.Cause
		phrase  string
	}{
		{files{file: "\n{{ nope }}"}, source.BuildFailed, `(shop/templates/a.yaml:2): function "nope" not defined`},
		{files{file: `{{ env "HOME" }}`}, source.BuildFailed, `function "env" not defined`},
		{files{file: "\n\n{{ .Values.a.b }}"}, source.BuildFailed, "shop/templates/a.yaml:3:"},
		{files{"templates/NOTES.txt": `{{ required "set a host" .Values.host }}`}, source.BuildFailed, "NOTES.txt:1:3): set a host"},
		{files{file: "a: b\nc: d: e"}, source.BuildFailed, "what shop/templates/a.yaml gives is no manifest: document 1: yaml: line 2"},
		{files{file: "a: b"}, source.BuildFailed, "apiVersion and kind"},
		{files{file: "{apiVersion: v1, kind: Pod}"}, source.BuildFailed, "no metadata.name"},
		{files{file: "{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {a: 1}}}"}, source.BuildFailed, "put it in quotes"},
		{files{file: configMap("a"), "templates/b.yaml": configMap("a", "b: c")}, source.BuildFailed, "ConfigMap a is also in shop/" + file},
		{files{}, source.BuildFailed, "gives no object"},
		{files{"Chart.yaml": chartFile("shop") + "kubeVersion: <1.30"}, source.BuildFailed, "needs Kubernetes <1.30, and the cluster has v1.33"},
		{files{"Chart.yaml": chartFile("shop") + "type: library"}, source.InvalidArchive, "is a library"},
		{files{"Chart.yaml": chartFile("shop") + "dependencies: [{name: db}]"}, source.InvalidArchive, "lacks its subchart db"},
		{files{"Chart.yaml": "{apiVersion: v9, name: shop, version: 1.0.0}"}, source.InvalidArchive, "apiVersion v9"},
		{files{"Chart.yaml": "name: shop"}, source.InvalidArchive, "version is required"},
		{files{"../../up": ""}, source.InvalidArchive, "outside"},
		{files{"values.schema.json": "{"}, source.BuildFailed, "shop/values.schema.json is no JSON"},
		{files{"values.schema.json": `{"type": 1}`}, source.BuildFailed, "shop/values.schema.json is no valid schema"},
	} {
		t.Run(c.phrase, func(t *testing.T) {
			t.Parallel()
			_, err := render(t, c.content)
			NewWithT(t).Expect(err).To(beFault(c.cause, c.phrase))
		})
	}
}

func TestAReleaseThatHelmWouldRefuseIsRefused(t *testing.T) {
	for phrase, given := range map[string]build.Release{
		`name "Web"`:          {Name: "Web"},
		`"new" is no version`: {Name: "web", KubeVersion: "new"},
	} {
		_, err := build.Builder{}.Chart(t.Context(), shop(t, files{}), given)
		NewWithT(t).Expect(err).To(beFault(source.InvalidReference, phrase))
	}
}
