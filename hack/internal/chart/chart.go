// Package chart loads and renders Fleetwave's Helm chart with Helm's own library, so that nothing needs the program.
package chart

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
)

// Load returns the chart in the folder "chart".
func Load(manifests fs.FS) (*helmchart.Chart, error) {
	var files []*archive.BufferedFile
	err := fs.WalkDir(manifests, "chart", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			file := &archive.BufferedFile{Name: strings.TrimPrefix(name, "chart/")}
			file.Data, err = fs.ReadFile(manifests, name)
			files = append(files, file)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return loader.LoadFiles(files)
}

// Render returns the YAML of each template, given values as YAML.
func Render(manifests fs.FS, namespace, values string) ([][]byte, error) {
	chart, err := Load(manifests)
	if err != nil {
		return nil, err
	}
	given, err := common.ReadValues([]byte(values))
	if err != nil {
		return nil, err
	}
	all, err := util.ToRenderValues(chart, given, common.ReleaseOptions{Name: chart.Name(), Namespace: namespace, IsInstall: true}, nil)
	if err != nil {
		return nil, err
	}
	rendered, err := engine.Render(chart, all)
	var files [][]byte
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if path.Ext(name) == ".yaml" {
			files = append(files, []byte(rendered[name]))
		}
	}
	return files, err
}
