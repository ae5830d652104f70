package remote

import (
	"encoding/json"
	"io"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry"
	orasremote "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

const (
	ociScheme = "oci://"
	// maxManifestBytes is far below the library's default, since JSON can take forty times its size once it is decoded.
	maxManifestBytes = 256 << 10

	fluxConfigType  = "application/vnd.cncf.flux.config.v1+json"
	fluxContentType = "application/vnd.cncf.flux.content.v1.tar+gzip"
)

// format is a way to store an archive in a registry.
type format struct {
	name, publisher string
	layerTypes      []string
}

var (
	fluxArtifact = format{"an artifact of manifests", "fleetwave push or flux push artifact", []string{fluxContentType}}
	// Helm wrote the second type before 3.7.
	helmChart = format{"a Helm chart", "helm push", []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}}
)

// parseOCI does not repeat an address that it refuses, which may have a password in it.
func parseOCI(address string) (registry.Reference, error) {
	rest, isOCI := strings.CutPrefix(address, ociScheme)
	ref, err := registry.ParseReference(rest)
	if !isOCI || err != nil {
		return registry.Reference{}, source.Faultf(source.InvalidReference,
			"the address is not well formed; write oci://HOST/REPOSITORY, in lower case and with no login, before any :TAG or @sha256:DIGEST")
	}
	return ref, nil
}

func (c *call) authClient() *auth.Client {
	return &auth.Client{Client: newClient(c), Credential: c.Login.Credential, Cache: auth.NewCache()}
}

func (c *call) pull(ref registry.Reference, want format) (source.Archive, error) {
	client := c.authClient()
	// The guard judges token servers. The library's own check knows no allow-list, and would look up names that the guard refuses.
	client.BlockedRealmPrefixes = []netip.Prefix{}
	repository := &orasremote.Repository{Reference: ref, PlainHTTP: c.Insecure, Client: byContent{client}, MaxMetadataBytes: maxManifestBytes}
	resolved, manifest, err := oras.FetchBytes(c.ctx, repository, ref.Reference, oras.FetchBytesOptions{MaxBytes: maxManifestBytes})
	if err != nil {
		return source.Archive{}, err
	}
	layer, err := want.layerOf(manifest)
	if err != nil {
		return source.Archive{}, err
	}
	blob, err := repository.Blobs().Fetch(c.ctx, layer)
	if err != nil {
		return source.Archive{}, err
	}
	defer blob.Close()
	// content.ReadAll would take three times the memory.
	data := make([]byte, layer.Size)
	verified := content.NewVerifyReader(blob, layer)
	if _, err := io.ReadFull(verified, data); err != nil {
		return source.Archive{}, err
	}
	if err := verified.Verify(); err != nil {
		return source.Archive{}, err
	}
	return source.Archive{Digest: resolved.Digest.String(), Data: data}, nil
}

func (f format) layerOf(text []byte) (ocispec.Descriptor, error) {
	var manifest ocispec.Manifest
	err := json.Unmarshal(text, &manifest)
	i := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool {
		return slices.Contains(f.layerTypes, layer.MediaType) && layer.Digest.Validate() == nil && layer.Size > 0
	})
	if err != nil || i < 0 {
		return ocispec.Descriptor{}, source.Faultf(source.InvalidArchive,
			"it is not %s, which has a layer of the type %s; publish it with %s", f.name, f.layerTypes[0], f.publisher)
	}
	if manifest.Layers[i].Size > source.MaxArchiveBytes {
		return ocispec.Descriptor{}, tooLarge("the archive", source.MaxArchiveBytes)
	}
	return manifest.Layers[i], nil
}

// byContent has what is asked for by digest judged by its content alone. The library first compares a header, with an untyped error.
type byContent struct{ orasremote.Client }

func (b byContent) Do(request *http.Request) (*http.Response, error) {
	response, err := b.Client.Do(request)
	if asked := digest.Digest(path.Base(request.URL.Path)); err == nil && asked.Validate() == nil {
		response.Header.Set("Docker-Content-Digest", asked.String())
	}
	return response, err
}
