package surface

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var files = map[string]string{
	"go.mod": "module example.com/m\n\ngo 1.26\n",
	"pkg/p/p.go": `package p
type T struct{ Size int }
type I interface{ Do() }
func F(n int) {}
`,
	"hub/internal/dashboard/d.go": `package dashboard
type mux struct{}
func (mux) Handle(string) {}
func Serve(m mux) { m.Handle("GET /"); m.Handle("GET /api/rollouts") }
`,
	"bin/fleetwave": `#!/bin/sh
case $1 in
--help) printf 'Usage:\n  fleetwave [command]\n\nWrite:\n  plan   Plan it\n\n'
  printf 'Additional Commands:\n  version   Say it\n\nFlags:\n  -h, --help   help\n';;
*) printf 'Flags:\n  -f, --filename strings   files\n      --watch              go on\n';;
esac
`,
	"bin/fleetwave-hub": `#!/bin/sh
printf 'Usage:\n  -grace duration\n    \tHow long\n'
`,
	crdFolder + "/k.yaml": `spec:
  names: {kind: K, shortNames: [k]}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        required: [name]
        x-kubernetes-validations: [{rule: has(self.name)}]
        properties:
          name: {type: string, maxLength: 63}
          steps: {type: array, items: {type: object, properties: {mode: {type: string, enum: [A, B]}, size: {type: integer, minimum: 1}}}}
`,
}

func checkout(t *testing.T, edits ...string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		NewWithT(t).Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		NewWithT(t).Expect(os.WriteFile(path, []byte(strings.NewReplacer(edits...).Replace(text)), 0o700)).To(Succeed())
	}
	return root
}

func TestGrowthIsNoBreak(t *testing.T) {
	grown := checkout(t,
		"Size int", "Size, More int", "func Serve", "func Renamed", `m.Handle("GET /");`, `m.Handle("GET /"); m.Handle("POST /x");`,
		`go on\n`, `go on\n      --new   more\n`, "[A, B]", "[A, B, C]", "maxLength: 63", "maxLength: 64", "required: [name]", "required: []",
		"properties: {mode", "properties: {extra: {type: string}, mode",
		"[{rule: has(self.name)}]", `[{rule: has(self.name) == has(self.name)}, {rule: "self.steps.all(s, !has(s.extra))"}]`)
	NewWithT(t).Expect(Breaks(t.Context(), checkout(t), grown)).To(BeEmpty())
}

func TestEachPlantedBreakIsNamed(t *testing.T) {
	released := checkout(t)
	for _, c := range []struct {
		check          func(context.Context, string, string) ([]string, error)
		from, to, want string
	}{
		{goBreaks, "Size int", "Length int", "T.Size: removed"},
		{goBreaks, "F(n int)", "F(n, m int)", "F: changed"},
		{goBreaks, "Do() }", "Do(); Undo() }", "I.Undo: added"},
		{routeBreaks, "/api/rollouts", "/api/v2/rollouts", "route GET /api/rollouts"},
		{flagBreaks, "--watch", "--follow", "fleetwave plan --watch"},
		{flagBreaks, "-f, --filename", "    --filename", "fleetwave plan -f for --filename"},
		{flagBreaks, "  plan ", "  preview ", "command fleetwave plan: removed"},
		{flagBreaks, "  version ", "  about ", "command fleetwave version: removed"},
		{flagBreaks, "-grace duration", "-grace int", "fleetwave-hub -grace duration"},
		{crdBreaks, "size:", "count:", "K.steps[].size: removed"},
		{crdBreaks, "type: integer", "type: string", "K.steps[].size: its type"},
		{crdBreaks, "[A, B]", "[A, C]", "K.steps[].mode: it lost a value"},
		{crdBreaks, "maxLength: 63", "maxLength: 62", "K.name: its maximum"},
		{crdBreaks, "maxLength: 63", "maxLength: 63, pattern: a", "K.name: its pattern"},
		{crdBreaks, "minimum: 1", "minimum: 2", "K.steps[].size: its minimum"},
		{crdBreaks, "required: [name]", "required: [name, steps]", "K: it requires"},
		{crdBreaks, "has(self.name)", "has(self.steps)", "K: a new rule"},
		{crdBreaks, "has(self.name)", "has(self.name) == has(self.steps)", "K: a new rule"},
		{crdBreaks, "has(self.name)", "has(self.name) != has(self.name)", "K: a new rule"},
		{crdBreaks, "properties: {mode", "properties: {extra: {default: 1}, mode", "K.steps[].extra: a new field's default"},
		{crdBreaks, "served: true", "served: false", "K: v1 is not served"},
		{crdBreaks, "shortNames: [k]", "shortNames: []", "K: a short name"},
	} {
		NewWithT(t).Expect(c.check(t.Context(), released, checkout(t, c.from, c.to))).To(ContainElement(ContainSubstring(c.want)), c.to)
	}
}
