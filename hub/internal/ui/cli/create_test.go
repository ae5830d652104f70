package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
)

// blockStyle is how people write YAML.
func blockStyle(flow string) string {
	raw, _ := yaml.JSONToYAML([]byte(asJSON(flow)))
	return string(raw)
}

func asJSON(text string) string {
	raw, _ := yaml.YAMLToJSON([]byte(text))
	return string(raw)
}

// asSaved returns the same documents in each form that people's tools give them.
func asSaved(documents ...string) map[string]string {
	var objects []string
	for _, document := range documents {
		objects = append(objects, asJSON(document))
	}
	clean := strings.Join(documents, "---\n")
	list := `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(objects, ",") + `]}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	return map[string]string{
		"CRLF":                 strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                   strings.ReplaceAll(clean, "\n", "\r"),
		"JSON after a comment": "# Source: shop\n---\n" + strings.Join(objects, "\n"),
		"BOM":                  "\ufeff" + clean,
		"UTF-16":               utf16,
		"no last newline":      strings.TrimSpace(clean),
		"empty documents":      "---\n# Source: none\n---\n\n---\n" + strings.Join(documents, "--- # next\nnull\n---\n") + "---\n",
		"JSON":                 strings.Join(objects, "\n"),
		"JSON List":            "\ufeff" + list,
		"YAML List":            blockStyle(list),
	}
}

func TestAFileAsPeopleSaveItWorksLikeACleanOne(t *testing.T) {
	s := newShell(t)
	config := blockStyle(fixture.Object("ConfigMap", "config", `data: {lines: "één\ntwo\n", big: "9007199254740993"}`))
	for command, documents := range map[string][]string{
		"create": {config, blockStyle(fixture.Deployment("v1"))},
		"plan":   {config, store},
	} {
		want := s.ok("fleetwave " + command + " -f " + s.file("clean.yaml", strings.Join(documents, "---\n")))
		for form, content := range asSaved(documents...) {
			s.stdin = content
			s.Expect(s.ok("fleetwave "+command+" -f -")).To(Equal(want), form)
		}
	}
}

func (s *shell) created(args string) (*v1alpha1.FleetRollout, result) {
	s.t.Helper()
	r := s.run("fleetwave create " + args)
	s.Expect(r.Code).To(BeZero(), r.Err)
	s.ok("fleetwave plan --offline -f " + s.file("created.yaml", r.Out))
	documents := strings.Split(r.Out, "\n---\n")
	return fixture.Decode[*v1alpha1.FleetRollout](documents[len(documents)-1]), r
}

func TestCreateWrapsAFolder(t *testing.T) {
	s := newShell(t)
	folder := filepath.Dir(s.file("web.yml", fixture.Deployment("v1")))
	s.Expect(os.WriteFile(filepath.Join(folder, "README.md"), []byte("# Shop"), 0o600)).To(Succeed())
	const account = `{"apiVersion":"v1","kind":"ServiceAccount","metadata":{"name":"web","uid":"1"}}`
	s.Expect(os.WriteFile(filepath.Join(folder, "account.json"), []byte(account), 0o600)).To(Succeed())
	rollout, r := s.created("-f " + folder)
	s.Expect(r.Out).To(And(says("kind: Placement\nmetadata:\n  name: web\n", "kind: Namespace"), Not(says("uid"))))
	s.Expect(rollout.Spec).To(And(HaveField("TargetNamespace", "shop"), HaveField("OnFailure", v1alpha1.FailureRollback),
		HaveField("ManifestWorkTemplate.Workload.Manifests", HaveLen(3)), HaveField("ReleaseDefaults.RolloutPlan.RolloutBatches", HaveLen(3))))

	rollout, r = s.created("store -n apps --placement staging,prod -f " + folder)
	s.Expect(r.Out).NotTo(says("kind: Placement"))
	s.Expect(rollout.Reference()).To(Equal(v1alpha1.RolloutReference{Namespace: "apps", Name: "store"}))
	s.Expect(rollout.Spec.PlacementRefs).To(HaveExactElements(HaveField("After", BeEmpty()), HaveField("After", []string{"staging"})))
	s.Expect(s.ok("fleetwave create -o json -f " + folder)).To(says(`"kind": "List"`))
}

func TestCreateWatchesTheFirstPodForAMinute(t *testing.T) {
	s := newShell(t)
	_, r := s.created("-f " + s.file("web.yaml", fixture.Deployment("v1")))
	page := s.ok("fleetwave plan --offline -f " + s.file("rollout.yaml", r.Out))
	s.Expect(page).To(And(MatchRegexp("batch 1  1 pod +1 in all, pause 1m0s\n"), says("1m0s for a cluster"), Not(says("Warning"))))
}

func TestCreateRunsNoHelmHookAtTheWrongMoment(t *testing.T) {
	s := newShell(t)
	const class = `{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: edge}}`
	s.stdin = blockStyle(fixture.Deployment("v1")) + "---\n" + blockStyle(class)
	for name, hook := range map[string]string{"migrate": "pre-install, pre-upgrade", "wipe": "pre-delete", "smoke": "test"} {
		s.stdin += fmt.Sprintf("---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {helm.sh/hook: %q}}}\n", name, hook)
	}
	rollout, r := s.created("-f -")
	s.Expect(rollout.Spec.ReleaseDefaults.After).To(Equal([]v1alpha1.Predecessor{{Kind: "Job", Name: "migrate"}}))
	s.Expect(r.Out).NotTo(MatchRegexp("wipe|smoke"))
	s.Expect(r.Err).To(says("Job wipe: left out, as a Helm hook for pre-delete", "Job smoke: left out",
		"IngressClass; add --with-cluster-role"))

	_, r = s.created("--with-cluster-role -f -")
	s.Expect(s.ok("fleetwave plan -f " + s.file("granted.yaml", r.Out))).NotTo(says("Warning"))
}

func TestCreateSaysWhatIsTooLargeOrWrong(t *testing.T) {
	s := newShell(t)
	withConfig := func(bytes int) string {
		big := blockStyle(fixture.Object("ConfigMap", "big", "data: {a: "+strings.Repeat("x", bytes)+"}"))
		return "fleetwave create -f " + s.file("web.yaml", fixture.Deployment("v1")) + " -f " + s.file("big.yaml", big)
	}
	s.Expect(s.run(withConfig(1000))).To(And(HaveField("Code", 0), HaveField("Err", "")))
	s.Expect(s.run(withConfig(300_000))).To(And(HaveField("Code", 0), HaveField("Err", says("kubectl apply --server-side"))))
	s.Expect(s.run(withConfig(520_000))).To(And(HaveField("Out", ""), fails("ConfigMap", "512000")))
	s.Expect(s.run(withConfig(1_600_000))).To(And(HaveField("Out", ""), fails("a FleetRollout holds about", "fleetwave push")))

	web := fixture.Deployment("v1")
	for _, tc := range []struct{ content, phrase string }{
		{strings.Repeat("#", input.MaxBytes+1), "larger than 8 MiB"},
		{strings.Replace(web, "image", "imag", 1), `Deployment web: unknown field "spec.template.spec.containers[0].imag"`},
		{strings.Replace(web, "{app: web}", "{app: shop}", 1), "Deployment web: spec.selector: Invalid value: must select"},
		{"replicaCount: 3\n", "document 1: it is not a Kubernetes object"},
		{"apiVersion: v1\nkind: ConfigMap\ndata: {a: \"caf\xe9\"}", "invalid UTF-8"},
	} {
		s.Expect(s.run("fleetwave create -f " + s.file("web.yaml", tc.content))).To(And(HaveField("Out", ""), fails("web.yaml: ", tc.phrase)))
	}
	s.Expect(s.run("fleetwave create Shop -f " + s.file("web.yaml", fixture.Deployment("v1")))).To(fails("metadata.name"))
}

func TestConvertKeepsTheSpec(t *testing.T) {
	text := `{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet,
		metadata: {name: web, namespace: apps, labels: {team: shop}}, spec: {
		cascadeDeletionPolicy: Foreground, placementRefs: [{name: prod, rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 3}}}],
		manifestWorkTemplate: {deleteOption: {propagationPolicy: Orphan}, workload: {manifests: [` + fixture.Deployment("v1") + `]}}}}`
	s := newShell(t, fixture.Decode[*workv1alpha1.ManifestWorkReplicaSet](text))
	converted := s.ok("fleetwave convert web -n apps")
	want := strings.NewReplacer("work.open-cluster-management.io", "fleetwave.io", "ManifestWorkReplicaSet", "FleetRollout").Replace(text)
	s.Expect(fixture.Decode[v1alpha1.FleetRollout](converted)).To(Equal(fixture.Decode[v1alpha1.FleetRollout](want)))

	placement := blockStyle(`{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: prod},
		spec: {decisionStrategy: {groupStrategy: {}}}}`)
	s.stdin = placement + "---\n" + blockStyle(text)
	s.Expect(s.ok("fleetwave convert -f -")).To(Equal(placement + "---\n" + converted))
	s.Expect(s.ok("fleetwave convert --batches -f -")).To(says("releaseDefaults", "- pause: 1m0s\n        replicas: 1\n"))
	s.stdin = strings.Replace(s.stdin, "placementRefs", "placementRef", 1)
	s.Expect(s.run("fleetwave convert -f -")).To(fails("stdin: ManifestWorkReplicaSet web", "spec.placementRef"))
}
