package cli_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

// folder takes the content of each file by its path.
func (s *shell) folder(files map[string]string) string {
	root := s.t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		s.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		s.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	}
	return root
}

func overlaid() map[string]string {
	return map[string]string{
		"base/kustomization.yaml": "resources:\n- web.yaml\n",
		"base/web.yaml":           blockStyle(fixture.Deployment("v1")) + "---\n" + blockStyle(fixture.Object("ServiceAccount", "web", "")),
		"base/unlisted.yaml":      blockStyle(fixture.Object("ConfigMap", "unlisted", "")),
		"prod/size.yaml":          "- op: replace\n  path: /spec/replicas\n  value: 8\n",
		"prod/kustomization.yaml": `resources: [../base]
namePrefix: prod-
images: [{name: example.com/web, newTag: v2}]
patches: [{path: size.yaml, target: {kind: Deployment}}]
configMapGenerator: [{name: config, namespace: shop, literals: ["upstream=https://example.com/api"]}]
`,
	}
}

func TestCreateBuildsAKustomizeFolder(t *testing.T) {
	s := newShell(t)
	root := s.folder(overlaid())
	rollout, r := s.created("-f " + root + "/prod")
	s.Expect(rollout.Name).To(Equal("prod-web"))
	s.Expect(r.Out).To(And(says("example.com/web:v2", "replicas: 8", "name: prod-config-"), Not(says("unlisted"))))
	s.Expect(r.Out).To(MatchRegexp("(?s)kind: ServiceAccount.*kind: ConfigMap.*kind: Deployment"), "in kubectl's order")
	s.Expect(s.ok("fleetwave create -f " + root + "/prod/kustomization.yaml")).To(Equal(r.Out))
}

func TestPlanBuildsAKustomizeFolder(t *testing.T) {
	s := newShell(t)
	root := s.folder(map[string]string{"kustomization.yml": "resources: [store.yaml]\nnamespace: team\n", "store.yaml": store})
	s.Expect(s.ok("fleetwave plan --offline -f " + root)).To(says("FleetRollout team/store is valid"))
}

func TestAKustomizeFolderAsPeopleSaveItWorksLikeACleanOne(t *testing.T) {
	s := newShell(t)
	want := s.ok("fleetwave create -f " + s.folder(overlaid()) + "/prod")
	for _, end := range []string{"\r", "\r\n"} {
		files := overlaid()
		for name, content := range files {
			files[name] = "\ufeff" + strings.ReplaceAll(content, "\n", end)
		}
		s.Expect(s.ok("fleetwave create -f " + s.folder(files) + "/prod")).To(Equal(want))
	}
}

func TestAGeneratorsDataIsKeptByteForByte(t *testing.T) {
	s := newShell(t)
	const data = "\xff\xfe: [\r\n\r"
	root := s.folder(map[string]string{"kustomization.yaml": "secretGenerator: [{name: key, files: [key.yaml]}]", "key.yaml": data})
	s.Expect(s.ok("fleetwave create -f " + root)).To(says("key.yaml: " + base64.StdEncoding.EncodeToString([]byte(data))))
}

func TestAKustomizationThatCannotBeBuiltNamesTheCause(t *testing.T) {
	s := newShell(t)
	s.Expect(s.run("fleetwave create -f " + s.folder(overlaid()))).To(fails("base below it has; give -f each folder"))
	s.stdin = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [web.yaml]\n"
	s.Expect(s.run("fleetwave create -f -")).To(fails("give -f that folder"))
	for kustomization, phrase := range map[string]string{
		"resources: [gone.yaml]":        "gone.yaml: no such file",
		"resorces: [web.yaml]":          `kustomization.yaml: invalid Kustomization: json: unknown field "resorces"`,
		"resources: [../base/web.yaml]": "is not in or below",
		"helmCharts: [{name: shop}]":    "helmCharts: fleetwave runs no other program",
	} {
		files := overlaid()
		files["prod/kustomization.yaml"] = kustomization
		s.Expect(s.run("fleetwave create -f " + s.folder(files) + "/prod")).To(fails("prod: ", phrase))
	}
}

func TestAKustomizeBuildRunsNoPlugin(t *testing.T) {
	s := newShell(t)
	root := s.folder(map[string]string{
		"kustomization.yaml": "generators: [plugin.yaml]",
		"plugin.yaml": `{apiVersion: example.com/v1, kind: Maker, metadata: {name: a,
			annotations: {config.kubernetes.io/function: "exec: {path: ./make.sh}"}}}`,
		"make.sh": "#!/bin/sh\ntouch \"$0.ran\"\n",
	})
	s.Expect(os.Chmod(root+"/make.sh", 0o700)).To(Succeed())
	s.Expect(s.run("fleetwave create -f " + root)).To(fails("external plugins disabled"))
	s.Expect(root + "/make.sh.ran").NotTo(BeAnExistingFile())
}

func TestAKustomizeBuildDownloadsNothing(t *testing.T) {
	s := newShell(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	// With no git to run, even a broken check reaches only that server.
	t.Setenv("PATH", "")
	host := server.Listener.Addr().String()
	withURL := strings.NewReplacer("URL", server.URL+"/shop/web", "HOST", host)
	const builtin = `{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: "URL"}`
	for _, kustomization := range []string{
		`resources: ["URL"]`,
		`resources: ["git::URL?ref=v1"]`,
		`resources: ["ssh://git@HOST/shop/web"]`,
		`resources: ["git@HOST/shop/web"]`,
		`bases: ["URL"]`,
		`components: ["URL"]`,
		`crds: ["URL"]`,
		`configurations: ["URL"]`,
		`openapi: {path: "URL"}`,
		`patches: [{path: "URL"}]`,
		`patchesJson6902: [{path: "URL", target: {name: a}}]`,
		`patchesStrategicMerge: ["URL"]`,
		`replacements: [{path: "URL"}]`,
		`configMapGenerator: [{name: a, files: ["key=URL"]}]`,
		`secretGenerator: [{name: a, envs: ["URL"]}]`,
		`generators: ["URL"]`,
		`validators: ["URL"]`,
		`transformers: [builtin.yaml]`,
		`transformers: ['` + builtin + `']`,
	} {
		root := s.folder(map[string]string{
			"kustomization.yaml":      "resources: [base]",
			"base/kustomization.yaml": withURL.Replace(kustomization),
			"base/builtin.yaml":       withURL.Replace(builtin),
		})
		s.Expect(s.run("fleetwave create -f "+root)).To(fails(host, "is remote", "kubectl kustomize"), kustomization)
	}
	s.Expect(requests.Load()).To(BeZero())
}

func TestAKustomizeFolderThatSwellsIsRefused(t *testing.T) {
	s := newShell(t)
	aliases := thingInYAML + repeated(100_000, 900)
	for _, tc := range []struct{ kustomization, thing, phrase string }{
		{"resources: [thing.yaml]", aliases, "thing.yaml: document 1: the input is larger than 8 MiB once"},
		{"patches: [{path: thing.yaml}]", aliases, "thing.yaml: document 1: the input is larger than 8 MiB once"},
		{fmt.Sprintf("patches: [{patch: %q}]", aliases), "", "patches: document 1: the input is larger than 8 MiB once"},
		{"commonAnnotations:\n" + repeated(100_000, 900), "", "kustomization.yaml: document 1: the input is larger than 8 MiB once"},
		{"resources: [thing.yaml]", thingInJSON + nested(9000, "1") + "}", "nested more than 100 levels"},
		{
			"resources: [thing.yaml]\ncommonAnnotations: {a: " + strings.Repeat("x", 100_000) + "}",
			strings.Repeat("---\n"+thingInYAML, 100), "8 MiB once each object has the kustomization's labels and annotations",
		},
		{"configMapGenerator: [{name: a, files: [thing.yaml]}]", strings.Repeat("x", 9<<20), "thing.yaml: the input is larger than 8 MiB"},
	} {
		root := s.folder(map[string]string{"kustomization.yaml": tc.kustomization, "thing.yaml": tc.thing})
		s.Expect(s.run("fleetwave create -f " + root)).To(fails(tc.phrase))
	}

	doubling := map[string]string{"20/kustomization.yaml": "namePrefix: a"}
	for i := range 20 {
		doubling[fmt.Sprint(i, "/kustomization.yaml")] = fmt.Sprintf("resources: [../%d, ../%[1]d]", i+1)
	}
	s.Expect(s.run("fleetwave create -f " + s.folder(doubling) + "/0")).To(fails("it is included more than 100 times"))
}
