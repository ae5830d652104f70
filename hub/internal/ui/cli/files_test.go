package cli_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

const (
	thingInYAML = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec:\n"
	thingInJSON = `{"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": `
)

func nested(depth int, value string) string {
	return strings.Repeat(`{"a":`, depth) + value + strings.Repeat("}", depth)
}

// repeated is the fields of a spec, in which aliases repeat a text.
func repeated(bytes, times int) string {
	return "  text: &text " + strings.Repeat("x", bytes) + "\n  copies: [" + strings.Repeat("*text,", times) + "]\n"
}

// allocated counts garbage too, so it bounds both the memory and the work of a command on any machine.
func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func TestASmallFileThatSwellsIsRefusedAtAStatedLimit(t *testing.T) {
	const (
		large = "larger than 8 MiB once it is written out"
		many  = "more than 250000 keys and values"
		deep  = "nested more than 100 levels deep"
		list  = `{"apiVersion": "v1", "kind": "List", "items": [`
	)
	laughs := thingInYAML + "  l0: &l0 [a]\n"
	merges := thingInYAML + "  l0: &l0 {a: b}\n"
	for i := range 9 {
		laughs += fmt.Sprintf("  l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d,", i), 9))
		merges += fmt.Sprintf("  l%d: &l%[1]d {<<: [%s]}\n", i+1, strings.Repeat(fmt.Sprintf("*l%d,", i), 9))
	}
	stacked := thingInYAML + "  a: &a " + nested(60, "1") + "\n  b: " + nested(60, " *a ")
	item := "apiVersion: v1\nkind: List\nitems:\n- &item " + thingInJSON + `"` + strings.Repeat("x", 100_000) + "\"}\n"
	for name, tc := range map[string]struct{ content, phrase string }{
		"aliases of a long text":     {thingInYAML + repeated(1<<20, 900), large},
		"aliases of aliases":         {laughs, many},
		"merges of merges":           {merges, many},
		"aliases in each document":   {strings.Repeat("---\n"+thingInYAML+repeated(1000, 900), 10), large},
		"aliases of an item":         {item + strings.Repeat("- *item\n", 900), large},
		"aliases after JSON":         {thingInJSON + "{}}\n---\n" + thingInYAML + repeated(100_000, 900), large},
		"an anchor within itself":    {thingInYAML + "  a: &a [*a]\n", deep},
		"nesting by aliases":         {stacked, deep},
		"nesting in YAML":            {thingInYAML + "  " + nested(9000, "1"), deep},
		"nesting in JSON":            {thingInJSON + nested(9000, "1") + "}", deep},
		"nesting of Lists":           {strings.Repeat(list, 1000) + strings.Repeat("]}", 1000), deep},
		"many values, deep down":     {thingInJSON + nested(90, "["+strings.Repeat("1,", 100_000)+"1]") + "}", large},
		"many lines, deep down":      {thingInJSON + nested(90, `"`+strings.Repeat(`a\n`, 100_000)+`"`) + "}", large},
		"many words, deep down":      {thingInJSON + nested(90, `"`+strings.Repeat("a ", 100_000)+`"`) + "}", large},
		"too many values to parse":   {thingInYAML + "  a: [" + strings.Repeat("a,", 500_000) + "]", "more than 250000 of the characters"},
		"the densest that is parsed": {thingInYAML + "  a: {" + strings.Repeat("a,", 249_000) + "}", many},
		"a dense map":                {thingInYAML + "  a: {" + strings.Repeat("a,", 490_000) + "}", "more than 250000 of the characters"},
		"a long kind for each item": {
			`{"apiVersion": "v1", "kind": "` + strings.Repeat("X", 100_000) + `List", "items": [` + strings.Repeat("{},", 900) + "{}]}", large,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShell(t)
			s.stdin = tc.content
			for _, command := range []string{"create", "plan --offline", "convert"} {
				before := allocated()
				s.Expect(s.run("fleetwave "+command+" -f -")).To(And(HaveField("Out", ""), fails("stdin: document ", tc.phrase)), command)
				s.Expect(allocated()-before).To(BeNumerically("<", 200<<20), command)
			}
		})
	}
}

func TestTheLimitsHoldForAllFilesTogether(t *testing.T) {
	s := newShell(t)
	file := " -f " + s.file("thing.yaml", thingInYAML+repeated(10_000, 500))
	s.Expect(s.run("fleetwave create" + file + file)).To(fails("thing.yaml: document 1: the input is larger than 8 MiB once"))
}

func TestAliasesNestingAndEscapesWithinTheLimitsAreRead(t *testing.T) {
	s := newShell(t)
	s.stdin = thingInYAML + "  base: &base {size: 3}\n  more: {<<: *base, fast: true}\n  deep: " + nested(90, "1") + "\n...\n"
	_, r := s.created("-f -")
	s.Expect(r.Out).To(MatchRegexp(`more:\s+fast: true\s+size: 3\n`))
	s.stdin = thingInJSON + `{"text": "\ud83d\ude80\/"}}`
	s.Expect(s.ok("fleetwave create -o json -f -")).To(says(`"text": "🚀/"`))
}

func TestTheItemsOfATypedListGetItsKind(t *testing.T) {
	s := newShell(t)
	s.stdin = `{"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"metadata": {"name": "a"}}]}`
	s.Expect(s.ok("fleetwave create -f -")).To(says("kind: ConfigMap\n"))
	s.stdin = `{"apiVersion": "v1", "kind": "List", "items": [{"metadata": {"name": "a"}}]}`
	s.Expect(s.run("fleetwave create -f -")).To(fails("items[0]: it is not a Kubernetes object"))
}

func TestNoDocumentIsDroppedForWantOfASeparator(t *testing.T) {
	s := newShell(t)
	first, second := fixture.Object("ConfigMap", "a", ""), fixture.Object("ConfigMap", "b", "")
	for _, content := range []string{
		first + "\n" + second,
		blockStyle(first) + "...\n" + blockStyle(second),
		strings.ReplaceAll(blockStyle(first)+"---\n"+blockStyle(second), "\n", "\u0085"),
	} {
		s.stdin = content
		s.Expect(s.run("fleetwave create -f -")).To(fails("stdin: document 1: there is more after its end"), content)
	}
}

func TestAMisspelledKindIsAnErrorThatNamesTheCause(t *testing.T) {
	s := newShell(t)
	for _, tc := range []struct{ apiVersion, kind, phrase string }{
		{"v1", "configmap", "configmap a: kind: v1 has no such kind; did you mean ConfigMap?"},
		{"v1", "ConfigMaps", "did you mean ConfigMap?"},
		{"v1", "ConfigMop", "kind: v1 has no such kind\n"},
		{"v1", "Deployment", "did you mean Deployment of apps/v1?"},
		{"app/v1", "Deployment", "did you mean Deployment of apps/v1?"},
		{"Apps/V1", "Deployment", "did you mean Deployment of apps/v1?"},
		{"networking.k8s.io/v1", "ingress", "did you mean Ingress?"},
		{"cluster.open-cluster-management.io/v1beta1", "placement", "did you mean Placement?"},
		{"gateway.networking.k8s.io/v1", "httproute", "kind: it must be spelled as in its CRD"},
		{"Example.com/v1", "Thing", "apiVersion: the name of a group has no capital letters"},
	} {
		manifest := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}}\n", tc.apiVersion, tc.kind)
		s.stdin = manifest
		s.Expect(s.run("fleetwave create -f -")).To(And(HaveField("Out", ""), fails("stdin: ", tc.phrase)))
		s.stdin = store + "      - " + manifest
		s.Expect(s.run("fleetwave plan --offline -f -")).To(fails("manifests[1]", tc.phrase))
	}
}

func TestAKindThatTheCLICannotKnowIsLetThrough(t *testing.T) {
	s := newShell(t)
	s.stdin = "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: a}}"
	s.Expect(s.ok("fleetwave create -f -")).To(says("serving.knative.dev/v1"))
	s.stdin = "{apiVersion: apps/v1, kind: FutureSet, metadata: {name: a}}"
	s.Expect(s.ok("fleetwave create --validate=false -f -")).To(says("kind: FutureSet"))
}
