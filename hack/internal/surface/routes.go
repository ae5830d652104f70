package surface

import (
	"context"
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
		files, err := filepath.Glob(filepath.Join(root, "hub/internal/dashboard/*.go"))
		if err != nil {
			return nil, err
		}
		routes := sets.New[string]()
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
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
