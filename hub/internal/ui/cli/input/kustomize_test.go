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

// The build goes on after it is refused, so this test has a process to itself. The other tests of input are the CLI's.
func TestAPatchThatMultipliesAValueIsRefused(t *testing.T) {
	g := NewWithT(t)
	kustomization := "resources: [thing.yaml]\npatches:\n- target: {kind: Thing}\n  patch: |\n"
	for i := range 8 {
		kustomization += fmt.Sprintf("    - {op: copy, from: /spec, path: /spec/copy%d}\n", i)
	}
	thing := "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, spec: {text: " + strings.Repeat("x", 1<<20) + "}}"
	folder := t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(folder, "kustomization.yaml"), []byte(kustomization), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(folder, "thing.yaml"), []byte(thing), 0o600)).To(Succeed())
	_, err := input.Read([]string{folder}, nil)
	g.Expect(err).To(MatchError(ContainSubstring("building it takes more than 128 MiB of memory")))
}
