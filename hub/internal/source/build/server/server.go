// Package server is the side of a build that has Helm and Kustomize. It runs in the process that a build.Builder starts.
package server

import (
	"errors"
	"net/http"
	"time"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/archive"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/artifact"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/chart"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/child"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/unstable"
)

// Main does the build and exits if the process was started for one, and otherwise returns at once. Call it first in main or TestMain.
func Main() { child.Serve(serve) }

func serve(r build.Request) (build.Result, error) {
	files, err := archive.Unpack(r.Archive)
	if err != nil {
		return build.Result{}, err
	}
	if r.IsChart {
		return renderTwice(files, r.Release)
	}
	return buildOffline(files, r.Path)
}

func renderTwice(files archive.Files, release build.Release) (build.Result, error) {
	now := time.Now()
	first, notes, err := chart.Render(files, release, now)
	if err != nil {
		return build.Result{}, err
	}
	// Every part of the date differs, or a timestamp would look stable for as long as its smallest unit lasts.
	second, _, err := chart.Render(files, release, now.AddDate(1, 1, 1).Add(time.Hour+time.Minute+time.Second+time.Second/9))
	if err != nil {
		return build.Result{}, err
	}
	fields, err := unstable.Compare(first, second)
	return build.Result{Manifests: first, Notes: notes, Unstable: fields}, err
}

// buildOffline also stops an address that no file shows, since a Kustomization can patch one into a transformer. Kustomize downloads
// with the default transport, and with no PATH it finds no git.
func buildOffline(files archive.Files, path string) (build.Result, error) {
	network := &noNetwork{}
	http.DefaultTransport = network
	manifests, err := artifact.Build(files, path)
	if network.asked {
		return build.Result{}, source.Faultf(source.ReachesOut, "the Kustomization asks for a download; put that file in the artifact")
	}
	return build.Result{Manifests: manifests}, err
}

type noNetwork struct{ asked bool }

func (n *noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	n.asked = true
	return nil, errors.ErrUnsupported
}
