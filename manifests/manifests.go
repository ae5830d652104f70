// Package manifests embeds what Fleetwave needs in a hub and in a managed cluster: CRDs, RBAC and admission policies.
package manifests

import (
	"embed"
	"io/fs"
)

//go:embed crds hub agent both
var files embed.FS

// Hub returns the YAML files for a hub, in the order in which to apply them.
func Hub() [][]byte {
	return read("crds/*_fleet*.yaml", "crds/*_clusterrolloutstatuses.yaml", "crds/*_rolloutapprovals.yaml", "crds/*_metrictemplates.yaml", "hub/*.yaml", "both/*.yaml")
}

// Agent returns the YAML files for a managed cluster, in the order in which to apply them.
func Agent() [][]byte {
	return read("crds/*_batchreleases.yaml", "crds/*_metrictemplates.yaml", "agent/*.yaml", "both/*.yaml")
}

// read panics on an error, which only a wrong pattern in this file can cause.
func read(patterns ...string) [][]byte {
	var contents [][]byte
	for _, pattern := range patterns {
		names, err := fs.Glob(files, pattern)
		if err != nil {
			panic(err)
		}
		for _, name := range names {
			content, err := files.ReadFile(name)
			if err != nil {
				panic(err)
			}
			contents = append(contents, content)
		}
	}
	return contents
}
