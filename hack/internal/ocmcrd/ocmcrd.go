// Package ocmcrd embeds Open Cluster Management's CRDs, which `go generate` copies from its API module.
package ocmcrd

import (
	"embed"
	"errors"
	"io/fs"
)

//go:generate sh copy.sh

// The "all:" prefix takes in .gitignore, so that the package compiles before the CRDs are copied.
//
//go:embed all:files
var files embed.FS

// Hub returns the CRDs of a hub.
func Hub() ([][]byte, error) {
	return read("files/hub/*.yaml")
}

// Spoke returns the CRDs of a managed cluster.
func Spoke() ([][]byte, error) {
	return read("files/spoke/*.yaml")
}

func read(pattern string) ([][]byte, error) {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, errors.New("this fleetwave-sandbox was built without OCM's CRDs: run `make build`")
	}
	crds := make([][]byte, len(names))
	for i, name := range names {
		crds[i], err = files.ReadFile(name)
		if err != nil {
			return nil, err
		}
	}
	return crds, nil
}
