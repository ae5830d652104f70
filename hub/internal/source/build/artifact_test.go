package build_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
)

func artifactAt(t *testing.T, path string, content files) (build.Result, error) {
	return build.Builder{}.Artifact(t.Context(), packed(t, "", content), path)
}

func TestPlainManifestsAreReadAsPeopleSaveThem(t *testing.T) {
	g := NewWithT(t)
	content := files{
		"app/b + c.yaml":   "\ufeff" + strings.ReplaceAll(configMap("c")+"---\n"+configMap("b"), "\n", "\r\n"),
		"app/more/z.json":  `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "z", "uid": "1"}, "status": {"phase": "Active"}}`,
		"app/README.md":    "no: mani: fest",
		"app/.ci/job.yaml": "no: mani: fest",
		"other.yml":        configMap("other"),
	}
	for path, want := range map[string][]string{
		"":          {"Namespace z", "ConfigMap b", "ConfigMap c", "ConfigMap other"},
		"./app/":    {"Namespace z", "ConfigMap b", "ConfigMap c"},
		"/app/more": {"Namespace z"},
	} {
		result, err := artifactAt(t, path, content)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(names(t, result)).To(Equal(want))
		g.Expect(string(result.Manifests[0])).To(Equal(`{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"z"}}`))
	}
}

func TestAnOverlayIsBuiltOnItsBase(t *testing.T) {
	g := NewWithT(t)
	result, err := artifactAt(t, "overlays/production", files{
		"base/kustomization.yaml": "resources: [web.yaml]",
		"base/web.yaml":           configMap("web", "size: small"),
		"overlays/production/kustomization.yaml": `{resources: [../../base], namePrefix: prod-, patches: [{path: size.yaml}],
			secretGenerator: [{name: key, files: [key.txt], options: {disableNameSuffixHash: true}}]}`,
		"overlays/production/size.yaml": configMap("web", "size: large"),
		"overlays/production/key.txt":   "abc",
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(names(t, result)).To(Equal([]string{"ConfigMap prod-web", "Secret prod-key"}))
	g.Expect(dataOf(t, result.Manifests[0])).To(Equal(files{"size": "large"}))
	g.Expect(dataOf(t, result.Manifests[1])).To(Equal(files{"key.txt": "YWJj"}))
}

func TestAnArtifactMayBeLargerThanWhatTheCLIReads(t *testing.T) {
	g := NewWithT(t)
	large := `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "` + strings.Repeat("x", 9<<20) + `"}}`
	// The race detector multiplies the memory.
	result, err := build.Builder{Memory: 2 << 30}.Artifact(t.Context(), packed(t, "", files{"a.json": large}), "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(len(result.Manifests[0])).To(BeNumerically(">", 9<<20))
}

func TestAKustomizationReachesNothingOutsideTheArtifact(t *testing.T) {
	g := NewWithT(t)
	host, requests := countingServer(t, configMap("remote"))
	path := fileWith(t, configMap("outside"))
	for kustomization, phrase := range map[string]string{
		`resources: ["http://user:hunter2@` + host + `/a.yaml"]`:   "kustomization.yaml: resources: an entry is remote",
		`resources: ["` + path + `"]`:                              "is outside the source",
		`resources: ["../../..` + path + `"]`:                      "is outside the source",
		`resources: [..]`:                                          "is outside the source",
		`configMapGenerator: [{name: a, files: ["` + path + `"]}]`: "is outside the source",
		`helmCharts: [{name: shop}]`:                               "runs no other program",
		`transformers: [patched]`:                                  "asks for a download",
	} {
		_, err := artifactAt(t, "", files{
			"kustomization.yaml": kustomization,
			"patched/patch.yaml": "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: local.yaml}",
			"patched/kustomization.yaml": `{resources: [patch.yaml], patches: [{target: {name: a},
				patch: '[{"op": "replace", "path": "/path", "value": "http://` + host + `/a.yaml"}]'}]}`,
		})
		g.Expect(err).To(beFault(source.ReachesOut, phrase), kustomization)
		g.Expect(err.Error()).NotTo(ContainSubstring("hunter2"))
	}
	g.Expect(requests.Load()).To(BeZero())
}

func TestAnArtifactThatCannotBeBuiltNamesTheCause(t *testing.T) {
	const generated = "generators: [a.yaml]"
	for _, c := range []struct {
		path    string
		content files
		cause   source.Cause
		phrase  string
	}{
		{"gone", files{"a.yaml": configMap("a")}, source.NotFound, "no path gone"},
		{"../up", files{"a.yaml": configMap("a")}, source.InvalidReference, "leaves the artifact"},
		{"", files{"README.md": "hello"}, source.BuildFailed, "no Kubernetes object"},
		{"", files{"a.yaml": "a: b\nc: d: e"}, source.BuildFailed, "a.yaml: document 1: yaml: line 2"},
		{"", files{"a.yaml": "a: &a [*a]"}, source.OverLimit, "nested more than 100 levels"},
		{"", files{"base/kustomization.yaml": ""}, source.BuildFailed, "base below it has; give the path"},
		{"", files{"kustomization.yaml": "resources: [gone.yaml]"}, source.BuildFailed, "gone.yaml"},
		{"", files{"kustomization.yaml": generated, "a.yaml": "{apiVersion: example.com/v1, kind: Maker, metadata: {name: a}}"},
			source.BuildFailed, "external plugins disabled"},
		{"", files{"kustomization.yaml": generated, "a.yaml": "{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: a}}"},
			source.BuildFailed, "--enable-helm"},
	} {
		t.Run(c.phrase, func(t *testing.T) {
			t.Parallel()
			_, err := artifactAt(t, c.path, c.content)
			NewWithT(t).Expect(err).To(beFault(c.cause, c.phrase))
		})
	}
}

func TestNoFaultShowsAValueOfAnArtifactsSecret(t *testing.T) {
	g := NewWithT(t)
	for _, content := range []files{
		{"kustomization.yaml": "secretGenerator: [{name: a, literals: [password=hunter2, oops]}]"},
		{"kustomization.yaml": "secretGenerator: [{name: a, envs: [a.env]}]", "a.env": "password=hunter2\xe9"},
		{"a.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {password: *hunter2 }}"},
	} {
		_, err := artifactAt(t, "", content)
		g.Expect(err).To(beFault(source.BuildFailed, "run fleetwave create -f"))
		g.Expect(err.Error()).NotTo(ContainSubstring("hunter2"))
	}
}
