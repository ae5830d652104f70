// Package source has the terms for content that is given by reference, as a chart or an artifact. The packages below it fetch, unpack,
// build and store such content, and none of them knows of a rollout.
package source

import "github.com/fleetwave/fleetwave/apis/v1alpha1"

// Limits on one source.
const (
	// MaxArchiveBytes is for a chart or an artifact as it is downloaded.
	MaxArchiveBytes = 20 << 20
	// MaxUnpackedBytes is for its files together.
	MaxUnpackedBytes = 64 << 20
	// MaxFiles is for their number.
	MaxFiles = 10_000
	// MaxManifestBytes is for all that it gives for one cluster, as JSON.
	MaxManifestBytes = 32 << 20
)

// Archive is a chart or an artifact: a tar file, compressed with gzip.
type Archive struct {
	// Digest is what its reference was resolved to, such as sha256:0a1b...
	Digest string
	Data   []byte
}

// ChartOf returns a rollout's chart, or nil if it has another source or none.
func ChartOf(spec *v1alpha1.FleetRolloutSpec) *v1alpha1.HelmSource {
	if spec.Source == nil {
		return nil
	}
	return spec.Source.Helm
}
