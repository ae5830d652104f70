package chart

import (
	"bytes"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
)

// valuesFor returns what the templates see. It also takes the subcharts that are turned off out of the chart.
func valuesFor(chart *helmchart.Chart, release build.Release, capabilities *common.Capabilities) (common.Values, error) {
	secret := release.HasSecret()
	merged := common.Values{}
	for _, layer := range release.Values {
		values, err := loader.LoadValues(bytes.NewReader(layer.Data))
		if err != nil {
			return nil, source.Faultf(source.InvalidValues, "%s: the values are no map in YAML: %s", layer.Name, yamlDetail(err, secret))
		}
		merged = loader.MergeMaps(merged, values)
	}
	if err := chartutil.ProcessDependencies(chart, merged); err != nil {
		return nil, mergeFault(chart, err, secret)
	}
	options := common.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	const skipSchema = true
	top, err := util.ToRenderValuesWithSchemaValidation(chart, merged, options, capabilities, skipSchema)
	if err != nil {
		return nil, mergeFault(chart, err, secret)
	}
	values, err := top.Table("Values")
	if err != nil {
		return nil, mergeFault(chart, err, secret)
	}
	return top, checkSchemas(chart, values, secret)
}

func mergeFault(chart *helmchart.Chart, err error, secret bool) error {
	return source.Faultf(source.InvalidValues, "the values do not fit the chart %s; a key that names a subchart must hold a map: %s",
		chart.Name(), detail(err, secret))
}
