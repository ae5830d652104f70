// Package dist builds what is released: the CLI, the two images and the chart. It needs no Docker daemon and no registry.
package dist

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/fleetwave/fleetwave/hack/internal/chart"
	"github.com/fleetwave/fleetwave/manifests"
)

const cli = "./hub/cmd/fleetwave"

// Platform is a GOOS and a GOARCH.
type Platform struct{ OS, Arch string }

var (
	imagePlatforms = []Platform{{"linux", "amd64"}, {"linux", "arm64"}}
	cliPlatforms   = append([]Platform{{"darwin", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}}, imagePlatforms...)
)

// Compiler writes the program of a package to a file.
type Compiler func(ctx context.Context, pkg string, platform Platform, version, file string) error

// GoBuild compiles static programs from the module in a folder.
func GoBuild(root string) Compiler {
	return func(ctx context.Context, pkg string, platform Platform, version, file string) error {
		log.Printf("Compiling %s for %s/%s", pkg, platform.OS, platform.Arch)
		build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", file, pkg)
		build.Dir = root
		build.Stderr = os.Stderr
		build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Arch)
		return build.Run()
	}
}

// Build fills a folder, which must be given as an absolute path. With no version it uses the chart's.
func Build(ctx context.Context, out, version string, compile Compiler) error {
	c, err := chart.Load(manifests.Files)
	if err != nil {
		return err
	}
	if version != "" {
		c.Metadata.Version = strings.TrimPrefix(version, "v")
		c.Metadata.AppVersion = "v" + c.Metadata.Version
	}
	packaged, err := chartutil.Save(c, out)
	if err != nil {
		return err
	}
	files := []string{packaged}
	for _, platform := range cliPlatforms {
		file := filepath.Join(out, "fleetwave-"+platform.OS+"-"+platform.Arch)
		if platform.OS == "windows" {
			file += ".exe"
		}
		if err := compile(ctx, cli, platform, c.AppVersion(), file); err != nil {
			return err
		}
		files = append(files, file)
	}
	// The hub runs the CLI to build charts and artifacts.
	for _, packages := range [][]string{{"./hub/cmd/fleetwave-hub", cli}, {"./agent/cmd/fleetwave-agent"}} {
		file := filepath.Join(out, filepath.Base(packages[0])+".oci.tar")
		if err := writeImage(ctx, file, packages, c.AppVersion(), compile); err != nil {
			return err
		}
		files = append(files, file)
	}
	return writeChecksums(out, files)
}

func writeChecksums(out string, files []string) error {
	var sums []byte
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), filepath.Base(file))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}
