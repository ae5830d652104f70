package dist

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing/fstest"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// The kubelet can hold an image to runAsNonRoot only if its user is a number.
const nonRoot = "65532:65532"

// writeImage writes an OCI archive with one index, which has an image for each platform. The first package is the entrypoint.
func writeImage(ctx context.Context, file string, packages []string, version string, compile Compiler) error {
	scratch, err := os.MkdirTemp("", "fleetwave-image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var index v1.ImageIndex = empty.Index
	for _, platform := range imagePlatforms {
		var programs []string
		for _, pkg := range packages {
			program := filepath.Join(scratch, filepath.Base(pkg))
			if err := compile(ctx, pkg, platform, version, program); err != nil {
				return err
			}
			programs = append(programs, program)
		}
		image, err := imageOf(programs, platform, version)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add:        image,
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: platform.OS, Architecture: platform.Arch}},
		})
	}
	folder, err := layout.Write(filepath.Join(scratch, "layout"), empty.Index)
	if err != nil {
		return err
	}
	if err := folder.AppendIndex(index, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": version})); err != nil {
		return err
	}
	archive, err := os.Create(file)
	if err != nil {
		return err
	}
	writer := tar.NewWriter(archive)
	return errors.Join(writer.AddFS(os.DirFS(string(folder))), writer.Close(), archive.Close())
}

// imageOf holds the programs and nothing else. No time goes into it, so the same source gives the same digest.
func imageOf(programs []string, platform Platform, version string) (v1.Image, error) {
	layer, err := layerOf(programs)
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(base, &v1.ConfigFile{
		OS:           platform.OS,
		Architecture: platform.Arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/" + filepath.Base(programs[0])},
			User:       nonRoot,
			Labels:     map[string]string{"org.opencontainers.image.version": version},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

func layerOf(programs []string) (v1.Layer, error) {
	files := fstest.MapFS{}
	for _, program := range programs {
		content, err := os.ReadFile(program)
		if err != nil {
			return nil, err
		}
		files[filepath.Base(program)] = &fstest.MapFile{Data: content, Mode: 0o555}
	}
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if err := writer.AddFS(files); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}
