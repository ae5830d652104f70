// Package build turns a chart or an artifact into manifests. Each build has a process of its own, since neither a template nor Kustomize
// can be stopped or held to a limit of memory. Package server is that process's side, so a caller links neither Helm nor Kustomize.
package build

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/child"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/unstable"
)

// Limits on one build.
const (
	// DefaultTime covers both renderings of a chart.
	DefaultTime = time.Minute
	// DefaultMemory is in bytes, and comes on top of what the calling process uses.
	DefaultMemory = 512 << 20
)

// Builder runs builds. Its zero value has the default limits.
type Builder struct {
	// Program is the path of a program that calls server.Main. It defaults to the running one.
	Program string
	Time    time.Duration
	Memory  uint64
}

// Request is what the build's process is asked for: a chart with its Release, or else an artifact with its Path.
type Request struct {
	Archive []byte
	IsChart bool
	Release Release
	Path    string
}

// Result is what a source gives.
type Result struct {
	// Manifests are ordered by kind, with Namespaces and CRDs before what needs them, and then by namespace and name. An object that names
	// no namespace is given none.
	Manifests []json.RawMessage
	// Notes say which of Helm's hooks were left out or changed.
	Notes []string
	// Unstable are the fields in which a second rendering of a chart differed.
	Unstable []unstable.Field
}

// Chart renders a Helm chart.
func (b Builder) Chart(ctx context.Context, archive source.Archive, release Release) (Result, error) {
	return b.run(ctx, Request{Archive: archive.Data, IsChart: true, Release: release})
}

// Artifact reads the manifests, or builds the Kustomization, at a path within an artifact. An empty path is its root.
func (b Builder) Artifact(ctx context.Context, archive source.Archive, path string) (Result, error) {
	return b.run(ctx, Request{Archive: archive.Data, Path: path})
}

func (b Builder) run(ctx context.Context, r Request) (Result, error) {
	limits := child.Limits{
		Time:   cmp.Or(b.Time, DefaultTime),
		Memory: cmp.Or(b.Memory, DefaultMemory),
		// The second half is for the notes and the unstable fields.
		Answer: 2 * source.MaxManifestBytes,
	}
	return child.Run[Request, Result](ctx, b.Program, limits, r)
}
