package chart_test

import (
	"bytes"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hack/internal/chart"
	"github.com/fleetwave/fleetwave/manifests"
)

func renderHub(values string) (string, error) {
	files, err := chart.Render(manifests.Files, "fleetwave-system", "hub: {"+values+"}")
	return string(bytes.Join(files, nil)), err
}

func TestTheHubAndOneBuildShareTheMemoryLimit(t *testing.T) {
	limit := func(memory string) string { return "resources: {limits: {memory: " + memory + "}}" }
	for values, want := range map[string]struct{ build, heap string }{
		"":                          {"512Mi", "1280MiB"},
		"buildMemory: 1Gi":          {"1024Mi", "768MiB"},
		limit("1Gi"):                {"256Mi", "640MiB"},
		limit("1073741824"):         {"256Mi", "640MiB"},
		limit("0.5Gi"):              {"128Mi", "320MiB"},
		limit("4G"):                 {"512Mi", "2826MiB"},
		limit("200Mi"):              {build: "64Mi"},
		"resources: {limits: null}": {build: "512Mi"},
	} {
		t.Run(values, func(t *testing.T) {
			g := NewWithT(t)
			heap := ContainSubstring("{name: GOMEMLIMIT, value: " + want.heap + "}")
			if want.heap == "" {
				heap = Not(ContainSubstring("GOMEMLIMIT"))
			}
			g.Expect(renderHub(values)).To(And(ContainSubstring(`"--build-memory=`+want.build+`"`), heap))
		})
	}
}

func TestTheHubIsGivenTheSettingsForSources(t *testing.T) {
	NewWithT(t).Expect(renderHub(`allowSourceHosts: ["*.example.com", 10.0.0.0/8], buildTimeout: 1m30s`)).To(And(
		ContainSubstring(`"--allow-source-hosts=*.example.com,10.0.0.0/8"`), ContainSubstring(`"--build-timeout=1m30s"`)))
}

func TestABadLimitForBuildsIsNamed(t *testing.T) {
	for values, want := range map[string]string{
		"buildMemory: 2Gi": "raise that to 4096Mi", "buildMemory: 1Mi": "at least 64Mi", "buildMemory: much": "buildMemory",
		"buildTimeout: 0s": "buildTimeout",
	} {
		_, err := renderHub(values)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
