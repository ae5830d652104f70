package dist_test

import (
	"archive/tar"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/gomega"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/fleetwave/fleetwave/hack/internal/dist"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Compiling for five platforms takes many minutes, so each program here is a line that says what was asked for.
func TestEachProgramEndsUpWhereItsPlatformLooks(t *testing.T) {
	g := NewWithT(t)
	out := t.TempDir()
	g.Expect(dist.Build(t.Context(), out, "1.2.3", func(_ context.Context, pkg string, p dist.Platform, version, file string) error {
		return os.WriteFile(file, []byte(filepath.Base(pkg)+" "+p.OS+" "+p.Arch+" "+version), 0o700)
	})).To(Succeed())
	run := func(args ...string) string {
		command := exec.Command(args[0], args[1:]...)
		command.Dir = out
		return string(must(command.Output()))
	}

	g.Expect(run("sha256sum", "--check", "SHA256SUMS")).To(MatchRegexp(`^(.*: OK\n){8}$`))
	g.Expect(os.ReadFile(filepath.Join(out, "fleetwave-windows-amd64.exe"))).To(BeEquivalentTo("fleetwave windows amd64 v1.2.3"))
	g.Expect(must(loader.Load(filepath.Join(out, "fleetwave-1.2.3.tgz"))).AppVersion()).To(Equal("v1.2.3"))
	for program, held := range map[string][]string{"fleetwave-hub": {"fleetwave", "fleetwave-hub"}, "fleetwave-agent": {"fleetwave-agent"}} {
		folder := t.TempDir()
		run("tar", "-xf", program+".oci.tar", "-C", folder)
		top := must(layout.ImageIndexFromPath(folder))
		index := must(top.ImageIndex(must(top.IndexManifest()).Manifests[0].Digest))
		g.Expect(validate.Index(index)).To(Succeed())
		images := must(index.IndexManifest()).Manifests
		g.Expect(images).To(HaveExactElements(HaveField("Platform.Architecture", "amd64"), HaveField("Platform.Architecture", "arm64")))
		for _, entry := range images {
			image := must(index.Image(entry.Digest))
			g.Expect(must(image.ConfigFile()).Config).To(And(HaveField("User", "65532:65532"), HaveField("Entrypoint", []string{"/" + program})))
			files := tar.NewReader(mutate.Extract(image))
			for _, name := range held {
				g.Expect(files.Next()).To(And(HaveField("Name", name), HaveField("Mode", int64(0o555))))
				g.Expect(io.ReadAll(files)).To(BeEquivalentTo(name + " linux " + entry.Platform.Architecture + " v1.2.3"))
			}
			g.Expect(files.Next()).Error().To(MatchError(io.EOF))
		}
	}
}
