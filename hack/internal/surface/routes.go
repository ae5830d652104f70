package surface

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// A ServeMux does not list its patterns, so they are read from the source.
var routeCall = regexp.MustCompile(`\.Handle(?:Func)?\("([^"]+)"`)

func routeBreaks(_ context.Context, released, current string) ([]string, error) {
	return lost("route", released, current, func(root string) (sets.Set[string], error) {
		files, err := dashboardSource(root)
		if err != nil {
			return nil, err
		}
		routes := sets.New[string]()
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			for _, call := range routeCall.FindAllSubmatch(source, -1) {
				routes.Insert(string(call[1]))
			}
		}
		return routes, nil
	})
}

// dashboardSource finds the package by its name, since a release may have it in another folder.
func dashboardSource(root string) ([]string, error) {
	var files []string
	err := filepath.WalkDir(filepath.Join(root, "hub"), func(path string, _ fs.DirEntry, err error) error {
		isSource := strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go")
		if isSource && filepath.Base(filepath.Dir(path)) == "dashboard" {
			files = append(files, path)
		}
		return err
	})
	return files, err
}
