// Package surface compares what two checkouts offer their users: the Go API, the CRDs, the commands and flags, and the
// dashboard's routes. Each may only grow.
package surface

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Breaks lists what works with the checkout at released, and not with the one at current. Both must have been built.
func Breaks(ctx context.Context, released, current string) ([]string, error) {
	var all []string
	for _, check := range []func(context.Context, string, string) ([]string, error){goBreaks, crdBreaks, flagBreaks, routeBreaks} {
		breaks, err := check(ctx, released, current)
		if err != nil {
			return nil, err
		}
		all = append(all, breaks...)
	}
	return all, nil
}

// lost compares two lists of names. An empty first one means that read no longer finds what it looks for.
func lost(what, released, current string, read func(root string) (sets.Set[string], error)) ([]string, error) {
	before, err := read(released)
	if err != nil {
		return nil, err
	}
	if before.Len() == 0 {
		return nil, fmt.Errorf("%s has no %s", released, what)
	}
	after, err := read(current)
	if err != nil {
		return nil, err
	}
	var breaks []string
	for _, name := range sets.List(before.Difference(after)) {
		breaks = append(breaks, fmt.Sprintf("%s %s: removed or changed", what, name))
	}
	return breaks, nil
}
