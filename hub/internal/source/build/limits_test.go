package build_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
)

func TestAChartThatRunsAwayEndsAsAFault(t *testing.T) {
	small := build.Builder{Memory: 96 << 20}
	overMemory := beFault(source.OverLimit, "more than 96 MiB of memory")
	// The system may refuse an allocation, or Helm a recursion, before the limit is reached.
	ended := Or(overMemory, beFault(source.BuildFailed))
	for name, c := range map[string]struct {
		builder  build.Builder
		template string
		want     OmegaMatcher
	}{
		"until":    {small, `{{ until 1000000000 }}`, overMemory},
		"repeat":   {small, `{{ repeat 1000000000 "x" }}`, overMemory},
		"petabyte": {small, `{{ repeat 100000000000000 "x" }}`, ended},
		"doubling": {small, `{{ $s := "x" }}{{ range 60 }}{{ $s = print $s $s }}{{ end }}`, overMemory},
		"output":   {small, `{{ $s := repeat 100000 "x" }}{{ range 1000000000 }}{{ $s }}{{ end }}`, overMemory},
		"include":  {small, `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, ended},
		"template": {small, `{{ define "a" }}{{ template "a" . }}{{ end }}{{ template "a" . }}`, ended},
		"tpl":      {small, `{{ $t := "{{ tpl .t . }}" }}{{ tpl $t (dict "t" $t) }}`, ended},
		"cycle":    {small, `{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`, ended},
		"message":  {build.Builder{}, `{{ fail (repeat 1000000 "x") }}`, beFault(source.BuildFailed, "a.yaml:1")},
		"loop": {
			build.Builder{Time: 500 * time.Millisecond}, `{{ range 1000000000000 }}{{ end }}`, beFault(source.OverLimit, "longer than 500ms"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			_, err := c.builder.Chart(t.Context(), shop(t, files{"templates/a.yaml": c.template}), release())
			g.Expect(err).To(c.want)
			g.Expect(len(err.Error())).To(BeNumerically("<", 2100))
		})
	}
}

func TestManifestsPastTheirLimitAreRefused(t *testing.T) {
	// JSON takes six bytes for each of these characters.
	template := "{{ range 6 }}\n---\n" + configMap("a{{ . }}", `a: {{ repeat 1000000 "<" }}`) + "{{ end }}"
	_, err := build.Builder{Memory: 2 << 30}.Chart(t.Context(), shop(t, files{"templates/a.yaml": template}), release())
	NewWithT(t).Expect(err).To(beFault(source.OverLimit, "more than 32 MiB"))
}
