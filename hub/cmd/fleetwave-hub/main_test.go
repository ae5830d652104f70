package main

import (
	"flag"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/controller"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
)

// Merely linking them nearly doubles the memory of a hub at rest.
func TestTheHubLinksNeitherHelmNorKustomize(t *testing.T) {
	g := NewWithT(t)
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	g.Expect(err).NotTo(HaveOccurred())
	packages := strings.Fields(string(listed))
	g.Expect(packages).To(ContainElement(HaveSuffix("/source/build")))
	for _, name := range packages {
		g.Expect(name).NotTo(Or(HavePrefix("helm.sh/"), HavePrefix("sigs.k8s.io/kustomize/")))
	}
}

func parsed(args ...string) (*controller.Options, error) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return addFlags(flags), flags.Parse(args)
}

func TestSourcesHaveAListAndLimitsOfTheirOwn(t *testing.T) {
	g := NewWithT(t)
	options, err := parsed(
		"--allow-gate-hosts=a.example.com", "--allow-source-hosts=b.example.com", "--build-memory=1Gi", "--build-timeout=2m")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(options.GateGuard.String()).To(Equal("a.example.com"))
	g.Expect(options.Fetcher.Guard.String()).To(Equal("b.example.com"))
	g.Expect(options.Fetcher.Guard.Flag).To(Equal("allow-source-hosts"))
	g.Expect(options.Builder).To(Equal(build.Builder{Memory: 1 << 30, Time: 2 * time.Minute}))
}

func TestABadFlagIsNamed(t *testing.T) {
	for name, values := range map[string][]string{
		"-build-memory":       {"512", "-1Gi", "much"},
		"-build-timeout":      {"0s", "-1m", "60"},
		"-allow-source-hosts": {"https://example.com"},
	} {
		for _, value := range values {
			_, err := parsed(name, value)
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(name)))
		}
	}
}
