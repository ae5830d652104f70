package remote

import (
	"context"
	"net/http"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content/memory"
	"oras.land/oras-go/v2/registry"
	orasremote "oras.land/oras-go/v2/registry/remote"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

const pushTimeout = 10 * time.Minute

// Push uploads an archive to oci://HOST/REPOSITORY:TAG as Flux would, and returns the manifest's digest, which depends only on data.
// It is for a user's own machine: it has no guard, and uses the proxy that the environment names.
func Push(ctx context.Context, address string, data []byte, access Access) (string, error) {
	ref, err := parseOCI(address)
	if err != nil {
		return "", err
	}
	if ref.ValidateReferenceAsTag() != nil {
		return "", source.Faultf(source.InvalidReference, "%s does not end in a tag; write oci://HOST/REPOSITORY:TAG", address)
	}
	c := newCall(ctx, pushTimeout, access, &http.Transport{Proxy: http.ProxyFromEnvironment, OnProxyConnectResponse: proxyFault})
	defer c.close()
	manifest, err := c.push(ref, data)
	return manifest.Digest.String(), c.explain(address, err)
}

func (c *call) push(ref registry.Reference, data []byte) (ocispec.Descriptor, error) {
	staged := memory.New()
	layer, err := oras.PushBytes(c.ctx, staged, fluxContentType, data)
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	manifest, err := oras.PackManifest(c.ctx, staged, oras.PackManifestVersion1_0, fluxConfigType, oras.PackManifestOptions{
		Layers: []ocispec.Descriptor{layer},
		// The default is the present time, which would change the digest.
		ManifestAnnotations: map[string]string{ocispec.AnnotationCreated: "1970-01-01T00:00:00Z"},
	})
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	if err := staged.Tag(c.ctx, manifest, ref.Reference); err != nil {
		return ocispec.Descriptor{}, err
	}
	repository := &orasremote.Repository{Reference: ref, PlainHTTP: c.Insecure, Client: c.authClient()}
	return oras.Copy(c.ctx, staged, ref.Reference, repository, ref.Reference, oras.DefaultCopyOptions)
}
