package chart

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/manifest"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/object"
)

// documentsOf returns the objects of crds/, and then those of the templates.
func documentsOf(chart *helmchart.Chart, rendered map[string]string, secret bool) ([]document.Document, error) {
	documents, err := crdsOf(chart)
	if err != nil {
		return nil, err
	}
	reader := manifest.NewReader()
	for _, file := range slices.Sorted(maps.Keys(rendered)) {
		if strings.HasSuffix(file, "NOTES.txt") {
			continue
		}
		if err := reader.Read(file, strings.NewReader(separated(rendered[file]))); err != nil {
			return nil, readFault(file, err, secret)
		}
	}
	for _, d := range reader.Documents() {
		// One such annotation hides all the others, and a hook would go out as a plain manifest.
		if _, _, err := unstructured.NestedNullCoercingStringMap(d.Object, "metadata", "annotations"); err != nil {
			return nil, source.Faultf(source.BuildFailed, "%s: metadata.annotations has a value that is no string; put it in quotes", d.File)
		}
	}
	return append(documents, reader.Documents()...), nil
}

// crdsOf takes the first of several CRDs of one name, as Helm does. A chart's own come before its subcharts'.
func crdsOf(chart *helmchart.Chart) ([]document.Document, error) {
	files := chart.CRDObjects()
	depth := func(crd helmchart.CRD) int { return strings.Count(filepath.ToSlash(crd.Filename), "/charts/") }
	slices.SortFunc(files, func(a, b helmchart.CRD) int { return cmp.Or(depth(a)-depth(b), cmp.Compare(a.Filename, b.Filename)) })
	reader := manifest.NewReader()
	for _, crd := range files {
		file := filepath.ToSlash(crd.Filename)
		if err := reader.Read(file, bytes.NewReader(crd.File.Data)); err != nil {
			return nil, readFault(file, err, false)
		}
	}
	var crds []document.Document
	seen := map[object.ID]bool{}
	for _, d := range reader.Documents() {
		if id := object.IDOf(d.Unstructured); !seen[id] {
			seen[id] = true
			crds = append(crds, d)
		}
	}
	return crds, nil
}

// separated gives each --- a line of its own. YAML needs that and Helm does not, which charts rely on.
func separated(text string) string {
	parts := releaseutil.SplitManifests(text)
	names := slices.Collect(maps.Keys(parts))
	sort.Sort(releaseutil.BySplitManifestsOrder(names))
	documents := make([]string, len(names))
	for i, name := range names {
		documents[i] = parts[name]
	}
	return strings.Join(documents, "---\n")
}

func readFault(file string, err error, secret bool) error {
	if limit, over := errors.AsType[document.LimitError](err); over {
		return source.Faultf(source.OverLimit, "%s gives too much: %v; split the application", file, limit)
	}
	// The reader has put the file before the cause.
	return source.Faultf(source.BuildFailed, "what %s gives is no manifest: %s", file, yamlDetail(errors.Unwrap(err), secret))
}
