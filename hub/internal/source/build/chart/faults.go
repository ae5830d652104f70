package chart

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

// withheld stands for a library's message. To strike the values from one would miss those that a template has encoded or cut.
const withheld = "the details are withheld, as some values are secret; run helm template with the same values to see them"

// Helm and the YAML parser give a place only within a text. It is taken from there to be shown, and decides nothing.
var (
	templatePlace = regexp.MustCompile(`^(?:(?:parse|execution) error at \(|template: )?([^:\n]+):\d+`)
	yamlPlace     = regexp.MustCompile(`^[\w ]+(?:: [\w ]+)*?: yaml: (line \d+):`)
)

func detail(err error, secret bool) string {
	if secret {
		return withheld
	}
	return strings.Join(strings.Fields(err.Error()), " ")
}

func yamlDetail(err error, secret bool) string {
	if place := yamlPlace.FindStringSubmatch(err.Error()); secret && place != nil {
		return place[1] + ": " + withheld
	}
	return detail(err, secret)
}

func templateFault(chart *helmchart.Chart, err error, secret bool) error {
	place := templatePlace.FindStringSubmatchIndex(err.Error())
	if text := err.Error(); secret && place != nil && hasTemplate(chart, text[place[2]:place[3]]) {
		return source.Faultf(source.BuildFailed, "a template fails at %s: %s", text[place[2]:place[1]], withheld)
	}
	return source.Faultf(source.BuildFailed, "a template of the chart %s fails: %s", chart.Name(), detail(err, secret))
}

func hasTemplate(chart *helmchart.Chart, file string) bool {
	return slices.ContainsFunc(chart.Templates, func(t *common.File) bool { return path.Join(chart.ChartFullPath(), t.Name) == file }) ||
		slices.ContainsFunc(chart.Dependencies(), func(sub *helmchart.Chart) bool { return hasTemplate(sub, file) })
}
