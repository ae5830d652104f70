// Package artifact builds plain manifests or a Kustomization from files in memory.
package artifact

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/archive"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/manifest"
)

// Build reads a file or a folder as fleetwave create does. It has no limit of time or memory.
func Build(files archive.Files, at string) ([]json.RawMessage, error) {
	at = path.Clean(cmp.Or(strings.TrimLeft(at, "/"), "."))
	tree, reader := document.Memory(files), manifest.NewReader()
	switch _, err := tree.Stat(filepath.FromSlash(at)); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, source.Faultf(source.NotFound, "the artifact has no path %s; correct the path, or push an artifact that has it", at)
	case err != nil:
		return nil, source.Faultf(source.InvalidReference, "the path %s leaves the artifact; give one within it", at)
	}
	if err := reader.ReadPath(tree, filepath.FromSlash(at)); err != nil {
		return nil, faultOf(err, holdsSecret(files))
	}
	if len(reader.Documents()) == 0 {
		return nil, source.Faultf(source.BuildFailed, "the artifact has no Kubernetes object at %q; give the path of its manifests", at)
	}
	return manifest.List(reader.Documents(), false)
}

// secretSign finds what may be a Secret in files that cannot be parsed.
var secretSign = regexp.MustCompile(`(?i)kind\W+secret\b|secretGenerator`)

func holdsSecret(files archive.Files) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(files)), secretSign.Match)
}

func faultOf(err error, secret bool) error {
	address, remote := errors.AsType[document.RemoteError](err)
	_, overLimit := errors.AsType[document.LimitError](err)
	switch {
	case remote:
		// An address can hold a token.
		message := strings.ReplaceAll(err.Error(), string(address), "an entry")
		return source.Faultf(source.ReachesOut, "%s; put what it names in the artifact", message)
	case errors.Is(err, document.ErrOutside):
		return source.Faultf(source.ReachesOut, "%v; put that file in the artifact", err)
	case errors.Is(err, document.ErrHelmCharts):
		return source.Faultf(source.ReachesOut, "%v; use the chart as a source, or push what the Kustomization builds", err)
	case errors.Is(err, document.ErrKustomizationBelow), errors.Is(err, document.ErrStrayKustomization):
		return source.Faultf(source.BuildFailed, "%v; give the path of the folder that is to be built", err)
	case overLimit:
		return source.Faultf(source.OverLimit, "%v", err)
	case secret:
		// Kustomize and the YAML parser quote what they cannot read.
		return source.Faultf(source.BuildFailed,
			"the artifact cannot be built, and the error could show a value of one of its Secrets; to see it, run fleetwave create -f on its files")
	default:
		return source.Faultf(source.BuildFailed, "%v", err)
	}
}
