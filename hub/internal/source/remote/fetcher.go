// Package remote fetches charts and artifacts from registries and chart repositories, and pushes artifacts. An error is a *source.Fault,
// unless the caller's context has ended. Nothing is retried or cached.
package remote

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"oras.land/oras-go/v2/registry"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// DefaultTimeout is for a Fetcher that sets none.
const DefaultTimeout = 2 * time.Minute

// Fetcher downloads archives, and checks them against their digests. It may be used concurrently.
type Fetcher struct {
	// Guard makes every connection, also to a token server and after a redirect. It is required.
	Guard *gate.Guard
	// Timeout is for all the requests of one fetch together.
	Timeout time.Duration
}

// Chart names one version of a Helm chart.
type Chart struct {
	// Repository is the URL of a chart repository. It is empty for a chart in a registry.
	Repository string
	// Name is the chart's name in the repository, or else oci://HOST/REPOSITORY.
	Name string
	// Version is matched letter for letter, so v1.2.3 is not 1.2.3.
	Version string
}

// Artifact fetches oci://HOST/REPOSITORY with a :TAG or an @DIGEST, which wins if there are both. The digest is that of the manifest.
func (f Fetcher) Artifact(ctx context.Context, address string, access Access) (source.Archive, error) {
	ref, err := parseArtifact(address)
	if err != nil {
		return source.Archive{}, err
	}
	c := f.open(ctx, access)
	defer c.close()
	archive, err := c.pull(ref, fluxArtifact)
	return archive, c.explain(address, err)
}

// CheckArtifact returns the fault that an address shows without any call.
func CheckArtifact(address string) error {
	_, err := parseArtifact(address)
	return err
}

func parseArtifact(address string) (registry.Reference, error) {
	ref, err := parseOCI(address)
	if err == nil && ref.Reference == "" {
		err = source.Faultf(source.InvalidReference, "%s names no version; add :TAG or @sha256:DIGEST", address)
	}
	return ref, err
}

// Check returns the fault that a chart's address or version shows without any call.
func (c Chart) Check() error {
	_, _, err := c.parse()
	return err
}

// parse returns the URL of a chart repository, or else nil and the place in a registry.
func (c Chart) parse() (base *url.URL, ref registry.Reference, err error) {
	if _, err := semver.NewVersion(c.Version); err != nil {
		return nil, ref, source.Faultf(source.InvalidReference, "the chart's version %q is not an exact one; give one such as 1.2.3", c.Version)
	}
	if c.Repository != "" {
		base, err = parseRepository(c.Repository)
		if err == nil && (c.Name == "" || strings.HasPrefix(c.Name, ociScheme)) {
			err = source.Faultf(source.InvalidReference,
				"a chart in the repository %s needs its plain name; for an oci:// address, give no repository", base)
		}
		return base, ref, err
	}
	ref, err = parseOCI(c.Name)
	if err == nil && ref.Reference != "" {
		err = source.Faultf(source.InvalidReference, "the chart %s has a tag or a digest; give only its version", c.Name)
	}
	// A tag cannot have a plus sign, so Helm writes an underscore.
	ref.Reference = strings.ReplaceAll(c.Version, "+", "_")
	return nil, ref, err
}

// Chart fetches a chart. The digest is that of the manifest for a registry, and that of the archive for a chart repository.
func (f Fetcher) Chart(ctx context.Context, chart Chart, access Access) (source.Archive, error) {
	base, ref, err := chart.parse()
	if err != nil {
		return source.Archive{}, err
	}
	c := f.open(ctx, access)
	defer c.close()
	if base == nil {
		archive, err := c.pull(ref, helmChart)
		return archive, c.explain(ociScheme+ref.String(), err)
	}
	archive, err := c.download(base, chart)
	return archive, c.explain("chart "+chart.Name+" "+chart.Version+" of "+chart.Repository, err)
}

// open uses no proxy, since the guard would then see only the proxy's address.
func (f Fetcher) open(ctx context.Context, access Access) *call {
	return newCall(ctx, cmp.Or(f.Timeout, DefaultTimeout), access, &http.Transport{DialContext: f.Guard.DialContext})
}
