package input_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
)

// build returns the error of a kustomization for one object.
func build(t *testing.T, kustomization, spec string) error {
	g, folder := NewWithT(t), t.TempDir()
	thing := "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, spec: " + spec + "}"
	g.Expect(os.WriteFile(filepath.Join(folder, "kustomization.yaml"), []byte("resources: [thing.yaml]\n"+kustomization), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(folder, "thing.yaml"), []byte(thing), 0o600)).To(Succeed())
	_, err := input.Read([]string{folder}, nil)
	return err
}

func TestPatchesThatDoubleAValueAreRefusedBeforeItIsLarge(t *testing.T) {
	const patch = "- target: {kind: Thing}\n  patch: |\n"
	one, many := "patches:\n"+patch, "patches:\n"
	for i := range 24 {
		operation := fmt.Sprintf("    - {op: copy, from: /spec, path: /spec/%c}\n", 'A'+i)
		one += operation
		many += patch + operation
	}
	for name, kustomization := range map[string]string{"one patch": one, "a patch for each step": many} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(build(t, kustomization, "{a: 1}")).To(MatchError(ContainSubstring("a patch copies more than 64 KiB")))
		})
	}
}

// doubling returns replacements that each double the spec.
func doubling(times int) string {
	kustomization := "replacements:\n"
	for i := range times {
		kustomization += fmt.Sprintf(`- source: {kind: Thing, fieldPath: spec}
  targets: [{select: {kind: Thing}, fieldPaths: [spec.copy%d], options: {create: true}}]
`, i)
	}
	return kustomization
}

func TestATextThatReplacementsMultiplyIsRefusedBeforeItIsWrittenOut(t *testing.T) {
	NewWithT(t).Expect(build(t, doubling(8), "{text: "+strings.Repeat("x", 1<<20)+"}")).To(
		MatchError(ContainSubstring("larger than 8 MiB once it is written out")))
}

// The build goes on after it is refused, so this test is the last of its process. Most tests of input are the CLI's.
func TestReplacementsThatMultiplyAValueAreRefused(t *testing.T) {
	NewWithT(t).Expect(build(t, doubling(22), "{a: 1}")).To(MatchError(ContainSubstring("building it takes more than 128 MiB of memory")))
}
