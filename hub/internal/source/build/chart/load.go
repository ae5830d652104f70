package chart

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	helmarchive "helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/archive"
)

// load takes the files as helm package stores them, in one folder. Packed subcharts get what those leave of the limits.
func load(files archive.Files) (*helmchart.Chart, error) {
	var buffered []*helmarchive.BufferedFile
	left := int64(source.MaxUnpackedBytes)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		_, name, inFolder := strings.Cut(path, "/")
		if !inFolder {
			return nil, source.Faultf(source.InvalidArchive, "the archive is no chart, as %s is in no folder; make it with helm package", path)
		}
		buffered = append(buffered, &helmarchive.BufferedFile{Name: name, Data: bytes.TrimPrefix(files[path], []byte("\ufeff"))})
		left -= int64(len(files[path]))
	}
	chart, err := loader.LoadFilesWithBudget(buffered, helmarchive.NewBudgetedReader(left, source.MaxFiles-len(files)))
	if err != nil {
		return nil, source.Faultf(source.InvalidArchive, "the chart cannot be loaded: %v; check it with helm lint", err)
	}
	return chart, checkInstallable(chart)
}

func checkInstallable(chart *helmchart.Chart) error {
	if version := chart.Metadata.APIVersion; version != helmchart.APIVersionV1 && version != helmchart.APIVersionV2 {
		return source.Faultf(source.InvalidArchive, "the chart %s has apiVersion %s; use one with v1 or v2", chart.Name(), version)
	}
	if chart.Metadata.Type == "library" {
		return source.Faultf(source.InvalidArchive, "the chart %s is a library; use a chart of type application", chart.Name())
	}
	for _, wanted := range chart.Metadata.Dependencies {
		if !slices.ContainsFunc(chart.Dependencies(), func(sub *helmchart.Chart) bool { return sub.Name() == wanted.Name }) {
			return source.Faultf(source.InvalidArchive, "the chart %s lacks its subchart %s; run helm dependency build before helm package",
				chart.Name(), wanted.Name)
		}
	}
	return nil
}
