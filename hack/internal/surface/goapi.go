package surface

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func goBreaks(ctx context.Context, released, current string) ([]string, error) {
	before, err := loadModule(ctx, released)
	if err != nil {
		return nil, err
	}
	after, err := loadModule(ctx, current)
	if err != nil {
		return nil, err
	}
	var breaks []string
	for _, change := range apidiff.ModuleChanges(before, after).Changes {
		if !change.Compatible {
			breaks = append(breaks, "Go API "+change.Message)
		}
	}
	return breaks, nil
}

// loadModule returns the packages that another module can import.
func loadModule(ctx context.Context, root string) (*apidiff.Module, error) {
	config := &packages.Config{Context: ctx, Dir: root, Mode: packages.NeedName | packages.NeedFiles}
	all, err := packages.Load(config, "./...")
	if err != nil {
		return nil, err
	}
	var public []string
	for _, p := range all {
		if p.Name != "main" && len(p.GoFiles) > 0 && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			public = append(public, p.PkgPath)
		}
	}
	if len(public) == 0 {
		return nil, fmt.Errorf("%s has no public package", root)
	}
	config.Mode = packages.NeedName | packages.NeedTypes | packages.NeedModule
	loaded, err := packages.Load(config, public...)
	if err != nil {
		return nil, err
	}
	module := &apidiff.Module{}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, p.Errors[0]
		}
		module.Path = p.Module.Path
		module.Packages = append(module.Packages, p.Types)
	}
	return module, nil
}
